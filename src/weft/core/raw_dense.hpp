// Dense Views as the precompiled code sees them.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace weft::detail {

template <class Scalar>
struct RawDense {
  Scalar* data;
  std::int64_t num_rows, num_cols, row_stride, col_stride;

  KOKKOS_INLINE_FUNCTION Scalar& operator()(std::int64_t row, std::int64_t col) const {
    return data[row * row_stride + col * col_stride];
  }
  KOKKOS_INLINE_FUNCTION bool by_columns() const { return row_stride < col_stride; }

  struct Piece {
    std::int64_t row, place;
  };

  /// Numbers the pieces that the rows are cut into, so that neighbours are close in memory.
  KOKKOS_INLINE_FUNCTION Piece piece_at(std::int64_t index, std::int64_t per_row) const {
    const std::int64_t line = by_columns() ? num_rows : per_row;
    const std::int64_t outer = index / line;
    const std::int64_t inner = index - outer * line;
    return by_columns() ? Piece{inner, outer} : Piece{outer, inner};
  }
};

template <class Space, class Scalar, class View>
RawDense<Scalar> raw_dense(const View& dense) {
  static_assert(unsigned(View::rank) == 2, "A dense matrix is a View of rank 2");
  static_assert(Kokkos::SpaceAccessibility<Space, typename View::memory_space>::accessible,
                "The execution space cannot reach this View's memory");
  return {dense.data(), std::int64_t(dense.extent(0)), std::int64_t(dense.extent(1)),
          std::int64_t(dense.stride(0)), std::int64_t(dense.stride(1))};
}

}  // namespace weft::detail
