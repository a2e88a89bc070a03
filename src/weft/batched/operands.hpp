// The Views of a batch as the precompiled code sees them, and the checks on their shapes.
#pragma once

#include <weft/core/raw_dense.hpp>

namespace weft::detail::batched {

/// A View of rank 2, or one of rank 1 as a single column.
template <class Space, class Scalar, class View>
RawDense<Scalar> raw_columns(const View& view) {
  using Exec = typename Space::execution_space;
  if constexpr (unsigned(View::rank) == 1) {
    static_assert(Kokkos::SpaceAccessibility<Exec, typename View::memory_space>::accessible,
                  "The execution space cannot reach this View's memory");
    return {view.data(), std::int64_t(view.extent(0)), 1, std::int64_t(view.stride(0)), 0};
  } else {
    return raw_dense<Exec, Scalar>(view);
  }
}

/// Matrices of one shape, each `stride` after the one before.
template <class Scalar>
struct RawBlocks {
  RawDense<Scalar> first{};
  std::int64_t count = 0;
  std::int64_t stride = 0;

  KOKKOS_INLINE_FUNCTION Scalar& operator()(std::int64_t block, int row, int col) const {
    return (&first(row, col))[block * stride];
  }
  RawBlocks transposed() const {
    return {{first.data, first.num_cols, first.num_rows, first.col_stride, first.row_stride},
            count,
            stride};
  }
};

template <class Space, class Scalar, class View>
RawBlocks<Scalar> raw_blocks(const View& view) {
  static_assert(unsigned(View::rank) == 3, "Blocks are a View of rank 3: (block, row, column)");
  static_assert(Kokkos::SpaceAccessibility<typename Space::execution_space,
                                           typename View::memory_space>::accessible,
                "The execution space cannot reach this View's memory");
  return {{view.data(), std::int64_t(view.extent(1)), std::int64_t(view.extent(2)),
           std::int64_t(view.stride(1)), std::int64_t(view.stride(2))},
          std::int64_t(view.extent(0)),
          std::int64_t(view.stride(0))};
}

/// A View without its type. Its extents are (row, column, block), and its steps are in bytes.
struct Operand {
  template <class Scalar>
  Operand(const char* called, const RawBlocks<Scalar>& m)
      : name(called),
        start(reinterpret_cast<std::intptr_t>(m.first.data)),
        element(sizeof(Scalar)),
        extents{m.first.num_rows, m.first.num_cols, m.count},
        steps{m.first.row_stride * element, m.first.col_stride * element, m.stride * element} {}
  template <class Scalar>
  Operand(const char* called, const RawDense<Scalar>& m)
      : Operand(called, RawBlocks<Scalar>{m, 1, 0}) {}

  const char* name;
  std::int64_t start, element, extents[3], steps[3];
};

/// Whether the two have the same extents, and the same steps wherever an extent is above 1.
bool same_layout(const Operand& a, const Operand& b);

/// Throws if the two surely share an element: they start at one place, or have no gaps and meet.
void require_apart(const Operand& written, const Operand& other);

/// The same, but they may be one View.
void require_apart_or_same(const Operand& written, const Operand& other);

/// Throws unless a View of rank 1 or 2 has this shape.
void require_shape(const Operand& operand, std::int64_t rows, std::int64_t cols);

/// The same for a View of rank 3.
void require_shape(const Operand& operand, std::int64_t count, std::int64_t rows,
                   std::int64_t cols);

}  // namespace weft::detail::batched
