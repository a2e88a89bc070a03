// Dense arrays for the tests of batches, and their way to and from a subject's memory.
#pragma once

#include "subject.hpp"

#include <support/compare.hpp>
#include <support/generators.hpp>
#include <support/subject_test.hpp>

namespace weft::test {

struct Dense {
  Dense(Index first, Index second, Index third = 1)
      : extents{first, second, third}, values(first * second * third) {}

  Value& operator()(Index i, Index j, Index k = 0) {
    return values[(i * extents[1] + j) * extents[2] + k];
  }
  const Value& operator()(Index i, Index j, Index k = 0) const {
    return values[(i * extents[1] + j) * extents[2] + k];
  }

  std::array<Index, 3> extents;
  std::vector<Value> values;
};

/// Which index moves fastest in memory.
enum class Order { left, right };
inline constexpr Order both_orders[] = {Order::left, Order::right};

/// Singular values are real whatever the subject's scalar is.
enum class Numbers { scalar, real };

/// One subject for each space and scalar, for the calls that have no indices.
std::vector<BatchedSubject> scalar_subjects();

class BatchedTest : public SubjectTest<BatchedSubject> {
 protected:
  using Transfers::download;
  using Transfers::upload;

  ~BatchedTest() override { calls.reset(); }

  void use(const Options& options) { calls = subject().make_calls(options); }

  /// Both parts are from -1 to 1, and the subject's type holds it exactly.
  Value fraction();
  Dense fractions(Index first, Index second, Index third = 1);

  /// With a NaN of padding after each line.
  Strided upload(const Dense& m, Order order) const;
  /// All NaN.
  Strided blank(const std::array<Index, 3>& extents, Order order,
                Numbers numbers = Numbers::scalar) const;
  /// Fails the test if the padding has changed.
  Dense download(const Strided& m, Numbers numbers = Numbers::scalar) const;

  /// Makes the call twice, and fails the test unless the second allocates nothing, and keeps to its
  /// instance and to Weft's labels.
  void expect_clean_repeat(const std::function<void()>& call) const;

  Generator random{8};
  std::unique_ptr<BatchedCalls> calls = subject().make_calls({});

 private:
  std::size_t size_of(Numbers numbers) const;
};

}  // namespace weft::test
