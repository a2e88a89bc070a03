// The masked calls with their types erased.
#pragma once

#include <support/matrix_type.hpp>
#include <weft/masked/keep.hpp>

namespace weft::test {

class MaskedCalls {
 public:
  virtual ~MaskedCalls() = default;

  /// masked_spgemm, or masked_spgemm_symbolic if `plan`.
  virtual DeviceMatrix start(const Instance& on, const DeviceMatrix& a, const DeviceMatrix& b,
                             const DeviceMatrix& m, Keep keep, bool plan) = 0;
  virtual void numeric(const Instance& on, const DeviceMatrix& a, const DeviceMatrix& b,
                       const DeviceMatrix& c) = 0;
  virtual std::size_t peak_memory_bytes() const = 0;
};

struct MaskedSubject : MatrixType {
  std::unique_ptr<MaskedCalls> (*make_handle)(const Options& options) = nullptr;
  /// So slow that it takes only small problems.
  bool simulated = false;
};

/// The public calls, for every shipped type.
std::vector<MaskedSubject> masked_subjects();

/// Kernels that those do not reach on this machine: the host's for older processors, and the GPU's
/// on the host. They take no empty or misshapen problem.
std::vector<MaskedSubject> masked_kernel_subjects();

}  // namespace weft::test
