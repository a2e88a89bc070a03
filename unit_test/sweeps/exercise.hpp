// One public operation on one subject, as the sweeps see it: a way to pose seeded problems with
// their answers, and a way to solve them on a handle.
#pragma once

#include <support/compare.hpp>
#include <support/generators.hpp>
#include <support/subject_test.hpp>

#include <array>

namespace weft::test {

/// Operands as the subject stores them, of any shape, distribution of rows and order. Results are
/// exact in every scalar type. One seed in five puts NaN and infinity among the values.
class Draw : public Generator {
 public:
  Draw(const Transfers& transfers, std::uint64_t seed, Index size);

  /// Up to the size, and now and then zero.
  Index extent();
  Value scalar();
  HostMatrix matrix(Index num_rows, Index num_cols);
  /// Also a stencil, or made of blocks.
  HostMatrix square();
  HostMatrix matrix();
  /// Stores every place, in order.
  HostMatrix dense(Index num_rows, Index num_cols);
  /// `a` with new values, `each` for an entry.
  HostMatrix filled(HostMatrix a, Index each = 1);

 private:
  HostMatrix disordered(HostMatrix a);

  const Transfers& transfers_;
  Index size_;
  bool special_;
};

struct Case {
  std::vector<HostMatrix> operands;
  HostMatrix expected;
  /// These mean what the exercise likes.
  std::array<int, 5> choices{};
  Value alpha = 1;
  Value beta = 0;
};

/// Owns a handle, and puts a case through each form of the call.
using Solver = std::function<testing::AssertionResult(const Case&)>;

struct Exercise : MatrixType {
  std::function<Case(Draw&)> pose;
  std::function<Solver(const Transfers&, const Options&)> open;
};

/// Each is called once, after main has started.
std::vector<std::function<void(std::vector<Exercise>&)>>& exercise_lists();

/// Enrols an operation, for each of `subjects()` that is a CsrMatrix on a real execution space.
/// open(subject, transfers, options) returns a Solver.
template <class Subjects, class Open>
bool enrol(const char* name, Subjects subjects, const std::function<Case(Draw&)>& pose, Open open) {
  exercise_lists().emplace_back([=](std::vector<Exercise>& exercises) {
    for (const auto& subject : subjects()) {
      if (subject.checks_lengths || subject.name.ends_with("_simulated")) continue;
      const MatrixType& type = subject;
      exercises.push_back({type, pose, std::bind_front(open, subject)});
      exercises.back().name = name + ("_" + subject.name);
    }
  });
  return true;
}

/// Values are equal, or both not finite: which of NaN and infinity a sum gives depends on its
/// order.
testing::AssertionResult agrees(HostMatrix actual, HostMatrix expected);

using Uploaded = std::vector<DeviceMatrix>;

/// Checks start(operands, false), which is the whole call, and then start(operands, true), which
/// plans, and refill(operands, result) on new arrays. The operands must stay as they were.
testing::AssertionResult in_each_form(
    const Transfers& transfers, const Case& posed,
    const std::function<DeviceMatrix(const Uploaded&, bool plan)>& start,
    const std::function<void(const Uploaded&, const DeviceMatrix&)>& refill);

}  // namespace weft::test
