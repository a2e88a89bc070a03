// Dense operands, and the update y = α·sum + β·y that ends every operation on them.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/raw_dense.hpp>

namespace weft::detail {

/// A rank-1 View as a matrix of one column.
template <class Space, class Scalar, class View>
RawDense<Scalar> raw_column(const View& vector) {
  static_assert(unsigned(View::rank) == 1, "A dense vector is a View of rank 1");
  static_assert(Kokkos::SpaceAccessibility<Space, typename View::memory_space>::accessible,
                "The execution space cannot reach this View's memory");
  return {vector.data(), std::int64_t(vector.extent(0)), 1, std::int64_t(vector.stride(0)), 1};
}

template <class Scalar>
RawDense<Scalar> flipped(const RawDense<Scalar>& m) {
  return {m.data, m.num_cols, m.num_rows, m.col_stride, m.row_stride};
}

/// A RawDense in bytes.
struct Footprint {
  template <class Scalar>
  Footprint(const RawDense<Scalar>& m)
      : start(reinterpret_cast<std::intptr_t>(m.data)),
        element(sizeof(Scalar)),
        counts{m.num_rows, m.num_cols},
        steps{m.row_stride * element, m.col_stride * element} {}

  std::int64_t start, element, counts[2], steps[2];
};

/// Throws if the two may share an element. Parts of one array that interleave are told apart.
void check_apart(const Footprint& written, const char* written_name, const Footprint& read,
                 const char* read_name);

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar conjugate_if(bool conjugated, const Scalar& value) {
  if constexpr (std::is_arithmetic_v<Scalar>) {
    return value;
  } else {
    return {value.real(), conjugated ? -value.imag() : value.imag()};
  }
}

/// With β = 0 the old value is not read, so a NaN there does not survive.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION void update(Scalar& y, const Scalar& alpha, const Scalar& sum,
                                        const Scalar& beta) {
  y = beta == Scalar() ? alpha * sum : alpha * sum + beta * y;
}

}  // namespace weft::detail
