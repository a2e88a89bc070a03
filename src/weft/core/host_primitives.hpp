// The smallest steps of the host kernels.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft::detail::host {

/// sum += x * y. If `fused`, each multiplication rounds with its addition; Scalar is then real or
/// complex.
template <bool fused, class Scalar>
inline void multiply_add(Scalar& sum, const Scalar& x, const Scalar& y) {
  if constexpr (!fused) {
    sum += x * y;
  } else if constexpr (std::is_floating_point_v<Scalar>) {
    sum = std::fma(x, y, sum);
  } else {
    sum = Scalar(std::fma(x.imag(), -y.imag(), std::fma(x.real(), y.real(), sum.real())),
                 std::fma(x.imag(), y.real(), std::fma(x.real(), y.imag(), sum.imag())));
  }
}

/// The address may lie beyond the array. Always inlined, because GCC drops a call that holds
/// nothing else as having no effect.
__attribute__((always_inline)) inline void prefetch(const void* array, std::size_t bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not be moved out of its array.
  __builtin_prefetch(reinterpret_cast<const void*>(std::uintptr_t(array) + bytes));
}

}  // namespace weft::detail::host
