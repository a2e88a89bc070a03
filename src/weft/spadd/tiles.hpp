// The sum of two sorted matrices as one long merge, cut into tiles of equal work.
//
// The merge has a step for each entry of A, each entry of B and each end of a row, so a tile may
// hold many empty rows or a part of a long one. Matching a tile leaves two bits for each of its
// entries in C: whether A has it, and whether B has. From these alone the columns and values are
// spread out, with no regard for rows. Tiles write to places of their own, so nothing is atomic.
#pragma once

#include <weft/core/arithmetic.hpp>
#include <weft/core/raw_csr.hpp>

namespace weft::detail::sums {

/// A point of the merge: the entries and rows that lie before it.
template <class Index, class Column>
struct Cut {
  Index a;
  Index b;
  Index row;
  Column last;  ///< The greatest column before it in its row, or -1.
};
using TileStart = Cut<std::int64_t, std::int64_t>;

/// For 32 consecutive entries of a tile of C.
struct alignas(8) Word {
  std::uint32_t in_a;
  std::uint32_t in_b;
};

struct Tiles {
  std::int64_t count = 0;
  int words_each = 0;
  TileStart* starts = nullptr;  ///< One more than there are tiles.
  /// Each tile's count of entries, and after the scan its first entry in C. Two more follow the
  /// last tile's: C's count, and a number that is not zero if the operands cannot be merged.
  std::int64_t* firsts = nullptr;
  Word* words = nullptr;

  KOKKOS_INLINE_FUNCTION std::int64_t& trouble() const { return firsts[count + 1]; }
};

/// The cut after `steps` steps, or after one more if that would part a column of A from its match
/// in B. `rows`, of which there is at least one, has the members of Operands below.
/// It reads only between a row's begin and the next one's, whatever their order.
template <class Column, class Index, class Rows>
KOKKOS_FORCEINLINE_FUNCTION Cut<Index, Column> find_cut(const Rows& rows, Index num_rows,
                                                        Index steps) {
  Index row = 0;
  for (Index beyond = num_rows; beyond - row > 1;) {
    const Index middle = row + (beyond - row) / 2;
    const bool reached = rows.steps_before(middle) <= steps;
    row = reached ? middle : row;
    beyond = reached ? beyond : middle;
  }
  const Index a = rows.a_begin(row);
  const Index b = rows.b_begin(row);
  const Index a_length = greater(rows.a_begin(row + 1) - a, 0);
  const Index b_length = greater(rows.b_begin(row + 1) - b, 0);
  const Index both = lesser(greater(steps - rows.steps_before(row), 0), a_length + b_length);

  Index of_a = greater(both - b_length, 0);
  for (Index most = lesser(both, a_length); of_a < most;) {
    const Index middle = of_a + (most - of_a) / 2;
    const bool taken = rows.a_column(a + middle) <= rows.b_column(b + both - 1 - middle);
    of_a = taken ? middle + 1 : of_a;
    most = taken ? most : middle;
  }
  Index of_b = both - of_a;
  Column last = of_a > 0 ? rows.a_column(a + of_a - 1) : -1;
  if (of_a > 0 && of_b < b_length && rows.b_column(b + of_b) == last) ++of_b;
  if (of_b > 0) last = greater(last, rows.b_column(b + of_b - 1));
  return {a + of_a, b + of_b, row, last};
}

/// Two matrices of one shape, whose arrays may hold anything.
template <class Offset, class Ordinal>
struct Operands {
  RawPattern<Offset, Ordinal> a;
  RawPattern<Offset, Ordinal> b;

  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t offset(const RawPattern<Offset, Ordinal>& m,
                                                         std::int64_t row) {
    return m.row_map == nullptr ? 0 : m.row_map[row];
  }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t a_begin(std::int64_t row) const {
    return lesser(greater(offset(a, row), 0), a.nnz);
  }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t b_begin(std::int64_t row) const {
    return lesser(greater(offset(b, row), 0), b.nnz);
  }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t steps_before(std::int64_t row) const {
    return a_begin(row) + b_begin(row) + row;
  }
  KOKKOS_FORCEINLINE_FUNCTION Ordinal a_column(std::int64_t k) const { return a.entries[k]; }
  KOKKOS_FORCEINLINE_FUNCTION Ordinal b_column(std::int64_t k) const { return b.entries[k]; }
};

template <class Offset, class Ordinal>
struct FindTiles {
  Operands<Offset, Ordinal> operands;
  Tiles tiles;
  int tile_steps;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t tile) const {
    const auto& a = operands.a;
    const auto& b = operands.b;
    if (tile == tiles.count) {
      tiles.starts[tile] = {a.nnz, b.nnz, a.num_rows, -1};
      const bool spanned = operands.offset(a, 0) == 0 && operands.offset(a, a.num_rows) == a.nnz &&
                           operands.offset(b, 0) == 0 && operands.offset(b, b.num_rows) == b.nnz;
      tiles.trouble() = spanned ? 0 : 1;
    } else {
      tiles.starts[tile] =
          find_cut<std::int64_t>(operands, std::int64_t(a.num_rows), tile * tile_steps);
    }
  }
};

/// Whether two cuts bound a tile. Those of sorted, valid operands always do.
KOKKOS_FORCEINLINE_FUNCTION bool is_tile(const TileStart& from, const TileStart& to,
                                         int tile_steps) {
  return from.a <= to.a && from.b <= to.b && from.row <= to.row &&
         (to.a - from.a) + (to.b - from.b) + (to.row - from.row) <= tile_steps + 1;
}

struct CountOf {
  const std::int64_t* counts;
  KOKKOS_INLINE_FUNCTION std::int64_t operator()(std::int64_t tile) const { return counts[tile]; }
};

/// Adds the tile's first entry to the offsets of the rows that end in it, as one of `workers`.
template <class Offset>
KOKKOS_FORCEINLINE_FUNCTION void finish_offsets(const Tiles& tiles, std::int64_t tile,
                                                Offset* row_map, int worker, int workers) {
  const auto first = Offset(tiles.firsts[tile]);
  const std::int64_t end = tiles.starts[tile + 1].row;
  if (tile == 0 && worker == 0) row_map[0] = 0;
  for (std::int64_t row = tiles.starts[tile].row + worker; row < end; row += workers)
    row_map[row + 1] += first;
}

/// What is spread over C: the operands' columns...
template <class Ordinal>
struct Columns {
  using Element = Ordinal;
  const Ordinal* a;
  const Ordinal* b;
};

/// ...or their values. An operand whose coefficient is zero is not read.
template <class Scalar>
struct Terms {
  using Element = Scalar;
  Scalar alpha;
  const Scalar* a;
  Scalar beta;
  const Scalar* b;
};

/// Keeps the bits of the elements that must be read.
template <class Ordinal>
KOKKOS_FORCEINLINE_FUNCTION Word to_read(const Columns<Ordinal>& /*source*/, Word word) {
  return {word.in_a, word.in_b & ~word.in_a};
}
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Word to_read(const Terms<Scalar>& source, Word word) {
  return {source.alpha == Scalar() ? 0 : word.in_a, source.beta == Scalar() ? 0 : word.in_b};
}

/// An element of C. What was not read is passed as zero.
template <class Ordinal>
KOKKOS_FORCEINLINE_FUNCTION Ordinal combine(const Columns<Ordinal>& /*source*/, bool /*has_x*/,
                                            Ordinal x, bool /*has_y*/, Ordinal y) {
  return x | y;
}
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar combine(const Terms<Scalar>& source, bool has_x, Scalar x,
                                           bool has_y, Scalar y) {
  if (has_x) x = source.alpha * x;
  if (has_y) y = source.beta * y;
  return has_x && has_y ? x + y : has_x ? x : y;
}

}  // namespace weft::detail::sums
