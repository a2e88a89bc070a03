// The host's kernels, compiled once for all host spaces. Each returns false if the pattern is not
// valid.
#pragma once

#include <weft/apply/rows.hpp>
#include <weft/core/workers.hpp>

namespace weft::detail::applying {

template <class Scalar, class Offset, class Ordinal>
struct HostKernels {
  using Csr = Rows<Scalar, Offset, Ordinal, false>;
  using Bsr = Rows<Scalar, Offset, Ordinal, true>;
  using Tasks = std::span<const Task>;

  static bool multiply(const host::Workers& workers, Tasks tasks, const Csr& a,
                       const DenseUpdate<Scalar>& job);
  static bool multiply(const host::Workers& workers, Tasks tasks, const Bsr& a,
                       const DenseUpdate<Scalar>& job);
  /// y += α·Aᵀ·x on one thread, where `a` is A as stored.
  static bool add_transposed(const host::Workers& workers, const Csr& a,
                             const DenseUpdate<Scalar>& job);
  static bool sample(const host::Workers& workers, Tasks tasks, const Csr& c,
                     const SampledUpdate<Scalar>& job);
};

}  // namespace weft::detail::applying
