#pragma once

#include "oracles.hpp"
#include "subject.hpp"

#include <support/compare.hpp>
#include <support/generators.hpp>
#include <support/subject_test.hpp>

namespace weft::test {

class OperationsTest : public SubjectTest<OperationsSubject> {
 protected:
  DeviceMatrix run(const Request& request, const std::shared_ptr<void>& handle = nullptr) const;
  HostMatrix result(const Request& request) const { return download(run(request)); }
  void refill(const std::shared_ptr<void>& handle, const Request& request,
              const DeviceMatrix& b) const;

  /// Runs a call that can plan, with and without a handle, and then refills its result.
  testing::AssertionResult gives(const Request& request, const HostMatrix& expected) const;

  Array ordinals(const std::vector<Index>& indices) const;
  Array scalars(const std::vector<Value>& values) const;
  std::vector<Value> values_of(const Array& values) const;
  DeviceMatrix upload_coo(Index num_rows, Index num_cols, const Triplets& triplets) const;

  /// Sorted and unsorted matrices, as the subject stores them: empty ones, ones with long rows and
  /// long runs of empty rows, and ones with repeats. Their dimensions are multiples of 6.
  std::vector<HostMatrix> samples();
  std::vector<Index> random_order(Index length);

  Generator random{5};
};

}  // namespace weft::test
