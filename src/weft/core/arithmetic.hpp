// Small integer helpers that work in kernels on every supported Kokkos.
#pragma once

#include <Kokkos_Macros.hpp>

#include <type_traits>

namespace weft::detail {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T lesser(T a, std::type_identity_t<T> b) {
  return b < a ? b : a;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T greater(T a, std::type_identity_t<T> b) {
  return a < b ? b : a;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T divide_up(T count, std::type_identity_t<T> size) {
  return (count + size - 1) / size;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T round_up(T count, std::type_identity_t<T> size) {
  return divide_up(count, size) * size;
}

/// Rounded down.
KOKKOS_FORCEINLINE_FUNCTION constexpr int log2_of(int number) {
  int bits = 0;
  while (number >> (bits + 1) != 0) ++bits;
  return bits;
}

/// std::numeric_limits<T>::max() of a signed T, which nvcc would not call in a kernel.
template <class T>
inline constexpr T largest = T(~std::make_unsigned_t<T>(0) >> 1);

/// How many of the first `length` elements of an ascending array are below `bound`.
template <class Index, class T>
KOKKOS_FORCEINLINE_FUNCTION Index count_below(const T* sorted, Index length,
                                              std::type_identity_t<T> bound) {
  Index below = 0;
  while (length > 0) {
    const Index half = length / 2;
    const bool right = sorted[below + half] < bound;
    below = right ? below + half + 1 : below;
    length = right ? length - half - 1 : half;
  }
  return below;
}

/// The range that holds `position`, given the ends of `ranges` consecutive ranges.
template <class Index, class T>
KOKKOS_FORCEINLINE_FUNCTION Index range_holding(const T* ends, Index ranges,
                                                std::type_identity_t<T> position) {
  return count_below(ends, ranges, T(position + 1));
}

}  // namespace weft::detail
