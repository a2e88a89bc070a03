// Copies a sparse matrix's diagonal blocks out, and multiplies by their inverses. In both a thread
// owns a row, so repeats add in a fixed order; blocks are stored by columns, so threads coalesce.
#pragma once

#include <weft/core/arithmetic.hpp>
#include <weft/svd/engine.hpp>

namespace weft::detail::jacobi {

/// For each row of the padded blocks. Counts the rows whose part of the pattern is malformed.
template <class Scalar>
struct CopyBlocks {
  AnyArrays<Scalar> a;
  batched::RawBlocks<Scalar> blocks;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row, std::int64_t& malformed) const {
    const int size = int(blocks.first.num_rows);
    const std::int64_t block = row / size;
    const int i = int(row - block * size);
    for (int j = 0; j < size; ++j) blocks(block, i, j) = Scalar(0);
    const std::int64_t stored = row / a.height;
    if (stored >= a.num_rows || a.row_map.data == nullptr) return;
    const std::int64_t begin = a.row_map[stored];
    const std::int64_t end = a.row_map[stored + 1];
    bool valid = begin >= 0 && begin <= end && end <= a.nnz && (stored > 0 || begin == 0) &&
                 (stored + 1 < a.num_rows || end == a.nnz);
    for (std::int64_t k = valid ? begin : end; k < end; ++k) {
      const std::int64_t column = a.entries[k];
      if (column < 0 || column >= a.num_cols) {
        valid = false;
        continue;
      }
      const std::int64_t first = column * a.width - block * size;
      const Scalar* values = a.values + (k * a.height + row - stored * a.height) * a.width;
      for (auto j = greater(first, 0); j < lesser(first + a.width, size); ++j) {
        blocks(block, i, int(j)) += values[j - first];
      }
    }
    if (!valid) ++malformed;
  }
};

struct CountSingular {
  const int* ranks;
  std::int64_t rows;
  int size;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t block, std::int64_t& singular) const {
    if (ranks[block] < lesser(rows - block * size, size)) ++singular;
  }
};

/// For each element of y.
template <class Scalar>
struct MultiplyBlocks {
  batched::RawBlocks<Scalar> blocks;
  Scalar alpha, beta;
  RawDense<const Scalar> x;
  RawDense<Scalar> y;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t element) const {
    using Piece = typename RawDense<Scalar>::Piece;
    const Piece at = y.num_cols == 1 ? Piece{element, 0} : y.piece_at(element, y.num_cols);
    const int size = int(blocks.first.num_rows);
    const std::int64_t block = at.row / size;
    const std::int64_t first = block * size;
    const int count = alpha == Scalar(0) ? 0 : int(lesser(y.num_rows - first, size));
    const Scalar* row = &blocks(block, int(at.row - first), 0);
    Scalar sum = 0;
    for (int j = 0; j < count; ++j) sum += row[j * size] * x(first + j, at.place);
    Scalar& own = y(at.row, at.place);
    own = beta == Scalar(0) ? alpha * sum : alpha * sum + beta * own;
  }
};

}  // namespace weft::detail::jacobi
