// What the SpGEMM tests share: the subjects, and checking a product.
#pragma once

#include <spgemm/subject.hpp>
#include <support/compare.hpp>
#include <support/problems.hpp>
#include <support/subject_test.hpp>

#include <gtest/gtest.h>

namespace weft::test {

const std::vector<Subject>& all_subjects();
/// One type for each execution space and back end.
std::vector<Subject> representative_subjects();

/// Two small operands and their product.
HostMatrix small_p();
HostMatrix small_q();
HostMatrix small_pq();
/// mixed_problem(), made once.
const Problem& mixed();

class SpgemmTest : public SubjectTest<Subject> {
 protected:
  /// A handle on the subject's back end, whatever `options` names.
  std::unique_ptr<Handle> make_handle(SpgemmOptions options = {}) const;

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
};

}  // namespace weft::test
