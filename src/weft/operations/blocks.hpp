// The kernels that move values between CSR and BSR.
#pragma once

#include <weft/operations/patterns.hpp>

namespace weft::detail::operations {

/// Flags the entries that may be the first of their block: those whose block holds neither the
/// entry before nor one of the row above. Of a full block that is exactly one.
template <class Offset, class Ordinal>
struct OpensBlock {
  RawPattern<Offset, Ordinal> a;
  BlockShape block;
  Flags flags;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Ordinal row, Ordinal column, Offset k) const {
    const Ordinal first = column - column % block.width;
    const auto in_block = [&](Offset other) {
      return a.entries[other] >= first && a.entries[other] < first + block.width;
    };
    const Offset begin = a.row_map[row];
    bool opens = k == begin || !in_block(k - 1);
    if (opens && row % block.height != 0) {
      // Rows of one block row tend to be alike, so the same place is tried before a search.
      const Offset above = a.row_map[row - 1];
      Offset other = above + (k - begin);
      if (other >= begin || !in_block(other)) {
        other = above + count_below(a.entries + above, Offset(begin - above), first);
      }
      opens = other == begin || !in_block(other);
    }
    flags.bytes[k] = opens ? 1 : 0;
  }
};

/// Stores each entry of a sorted matrix in its block of `b`. `walk` is over `a`.
template <class Space, class Scalar, class Offset, class Ordinal>
void fill_blocks(const Space& exec, const Walk<Offset, Ordinal>& walk,
                 const RawCsr<Scalar, Offset, Ordinal>& a, const RawPattern<Offset, Ordinal>& b,
                 BlockShape block, Scalar* values) {
  const std::int64_t length = std::int64_t(b.nnz) * block.height * block.width;
  const bool full = length == a.pattern.nnz;
  if (!full) fill_zero(exec, values, length);
  for_each_position(
      exec, "weft::to_bsr::fill", walk, KOKKOS_LAMBDA(Ordinal row, Offset k) {
        const Ordinal block_row = row / block.height;
        const Offset begin = b.row_map[block_row];
        const Ordinal column = full ? Ordinal(k - a.pattern.row_map[row]) : a.pattern.entries[k];
        const Ordinal block_column = column / block.width;
        const std::int64_t place =
            begin + (full ? block_column
                          : count_below(b.entries + begin, Offset(b.row_map[block_row + 1] - begin),
                                        block_column));
        values[(place * block.height + (row - block_row * block.height)) * block.width +
               (column - block_column * block.width)] = a.values[k];
      });
}

/// Writes every element of valid blocks as a CSR entry. A block row's elements fill the same range
/// of both matrices, in another order.
template <class Scalar, class Offset, class Ordinal>
struct ExpandBlocks {
  RawBsr<Scalar, Offset, Ordinal> a;
  TileRows<Offset, Ordinal> rows;
  Offset* row_map;
  Ordinal* entries;
  Scalar* values;

  KOKKOS_FORCEINLINE_FUNCTION Offset offset_of(Ordinal block_row, int i) const {
    const Offset begin = a.pattern.row_map[block_row];
    const Offset length = i == 0 ? 0 : a.pattern.row_map[block_row + 1] - begin;
    return (begin * a.block.height + length * i) * a.block.width;
  }

  KOKKOS_FORCEINLINE_FUNCTION void move(Offset block, int i, int j, Offset place) const {
    entries[place] = a.pattern.entries[block] * a.block.width + j;
    values[place] = a.values[(block * a.block.height + i) * a.block.width + j];
  }

  /// A host thread takes a whole block.
  KOKKOS_INLINE_FUNCTION void operator()(Ordinal block_row, Offset block) const {
    const Offset before = (block - a.pattern.row_map[block_row]) * a.block.width;
    for (int i = 0; i < a.block.height; ++i) {
      const Offset place = offset_of(block_row, i) + before;
      for (int j = 0; j < a.block.width; ++j) move(block, i, j, place + j);
    }
  }

  /// A GPU thread takes one entry of the result, so that a warp writes side by side.
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t index) const {
    const auto place = Offset(index);
    const int area = a.block.height * a.block.width;
    const Ordinal block_row = rows.row_of(place / area);
    const Offset begin = a.pattern.row_map[block_row];
    const Offset length = (a.pattern.row_map[block_row + 1] - begin) * a.block.width;
    const Offset within = place - begin * area;
    const Offset along = within % length;
    move(begin + along / a.block.width, int(within / length), int(along % a.block.width), place);
  }
};

template <class Space, class Scalar, class Offset, class Ordinal>
void expand_blocks(const Space& exec, const Walk<Offset, Ordinal>& walk,
                   const ExpandBlocks<Scalar, Offset, Ordinal>& expand) {
  const int height = expand.a.block.height;
  Kokkos::parallel_for(
      "weft::to_csr::offsets", indices(exec, std::int64_t(expand.a.pattern.num_rows) * height + 1),
      KOKKOS_LAMBDA(std::int64_t row) {
        expand.row_map[row] = expand.offset_of(Ordinal(row) / height, int(Ordinal(row) % height));
      });
  if constexpr (runs_on_host<Space>) {
    for_each_position(exec, "weft::to_csr::expand", walk, expand);
  } else {
    const std::int64_t nnz = std::int64_t(expand.a.pattern.nnz) * height * expand.a.block.width;
    Kokkos::parallel_for("weft::to_csr::expand", indices(exec, nnz), expand);
  }
}

}  // namespace weft::detail::operations
