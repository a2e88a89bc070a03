// What the SpGEMM tests share: moving matrices to and from a subject, and checking a product.
#pragma once

#include <spgemm/subject.hpp>
#include <support/compare.hpp>
#include <support/problems.hpp>

#include <gtest/gtest.h>

namespace weft::test {

/// How GoogleTest shows a subject.
std::ostream& operator<<(std::ostream& stream, const Subject& subject);

const std::vector<Subject>& all_subjects();
/// One type for each execution space and back end.
std::vector<Subject> representative_subjects();

/// Runs the TEST_P tests of a fixture on each of `subjects`.
#define WEFT_RUN_ON(Fixture, subjects)                             \
  INSTANTIATE_TEST_SUITE_P(, Fixture, testing::ValuesIn(subjects), \
                           testing::PrintToStringParamName())

/// Two small operands and their product.
HostMatrix small_p();
HostMatrix small_q();
HostMatrix small_pq();
/// mixed_problem(), made once.
const Problem& mixed();

class SpgemmTest : public testing::TestWithParam<Subject> {
 protected:
  static const Subject& subject() { return GetParam(); }

  /// A handle on the subject's back end, whatever `options` names.
  std::unique_ptr<Handle> make_handle(SpgemmOptions options = {}) const;

  DeviceMatrix upload(const HostMatrix& a) const;
  /// Writes over arrays of the same lengths.
  void overwrite(const DeviceMatrix& target, const HostMatrix& a) const;
  void fill_with_nan(const Array& values) const;
  HostMatrix download(const DeviceMatrix& a) const;
  /// Rows `first` up to `last`.
  HostMatrix download(const DeviceMatrix& a, Index first, Index last) const;
  Bytes bits_of(const Array& values) const;

  /// The operand as the subject sees it: real or complex, and rounded.
  HostMatrix as_stored(HostMatrix a) const;

  /// The one-call form gives `expected`, and so do symbolic and numeric.
  testing::AssertionResult multiplies(Handle& handle, const DeviceMatrix& a, const DeviceMatrix& b,
                                      const HostMatrix& expected,
                                      const std::vector<double>& bounds = {}) const;
  testing::AssertionResult multiplies(Handle& handle, const HostMatrix& a, const HostMatrix& b,
                                      const HostMatrix& expected) const;
  testing::AssertionResult solves(Handle& handle, const Problem& problem) const;
  /// Equal to the oracle's product up to rounding, for values of any kind.
  testing::AssertionResult approximates(Handle& handle, const HostMatrix& a,
                                        const HostMatrix& b) const;
  /// A small product comes out right.
  testing::AssertionResult works(Handle& handle) const;

  std::unique_ptr<Instance> instance = subject().make_instance(true);

 private:
  std::vector<Index> read_indices(const Array& array, std::size_t size, Index first,
                                  Index last) const;
};

}  // namespace weft::test
