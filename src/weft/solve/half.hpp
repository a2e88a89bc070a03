// A triangle of a square pattern whose rows are sorted and free of repeats.
#pragma once

#include <weft/core/arithmetic.hpp>
#include <weft/core/raw_csr.hpp>

namespace weft::detail::solving {

template <class Offset, class Ordinal>
struct Half {
  RawPattern<Offset, Ordinal> pattern;
  /// How many of each row's entries lie below the diagonal.
  const Ordinal* below;
  bool upper;

  /// A row's entries in the triangle, off the diagonal.
  struct Terms {
    Offset begin;
    Ordinal count;
    /// The diagonal entry, or -1.
    Offset pivot;
  };

  KOKKOS_FORCEINLINE_FUNCTION Terms terms(Ordinal row) const {
    const Offset begin = pattern.row_map[row];
    const Offset end = pattern.row_map[row + 1];
    const Offset split = begin + below[row];
    const bool stored = split < end && pattern.entries[split] == row;
    const Offset after = stored ? split + 1 : split;
    return {upper ? after : begin, Ordinal(upper ? end - after : split - begin),
            stored ? split : -1};
  }

  /// The entry of term j, counting from the one farthest from the diagonal, which is solved first.
  KOKKOS_FORCEINLINE_FUNCTION Offset entry(const Terms& terms, Ordinal j) const {
    return terms.begin + (upper ? terms.count - 1 - j : j);
  }

  /// When substitution reaches a row; and as it is its own inverse, the row of a turn.
  KOKKOS_FORCEINLINE_FUNCTION Ordinal turn(Ordinal row) const {
    return upper ? pattern.num_rows - 1 - row : row;
  }
};

}  // namespace weft::detail::solving
