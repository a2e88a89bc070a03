// Brings any operand to the one form that the kernels take: a pattern of elements, as it is read,
// with sorted rows and no repeats. It is compiled once for all scalar types.
#pragma once

#include <weft/core/sorted_rows.hpp>
#include <weft/solve/half.hpp>
#include <weft/solve/pivots.hpp>

namespace weft::detail::solving {

template <class Space, class Offset, class Ordinal>
struct Canonical {
  using Pattern = RawPattern<Offset, Ordinal>;

  /// Null `sources` mean that entry k has the operand's value k.
  SortedRows<Space, Offset, Ordinal> rows;
  /// The operand has the form already, so no copy of its pattern is kept.
  bool borrowed = false;
  const Ordinal* below = nullptr;
  /// The first row without a diagonal entry.
  Fault missing = no_fault;

  /// `operand` is the pattern that this was made from, in any arrays.
  Half<Offset, Ordinal> half(const Pattern& operand, bool upper) const {
    return {borrowed ? operand : rows.pattern, below, upper};
  }

  /// `blocks` is square, and not yet checked. The arrays come from `arena`.
  static Canonical make(const Space& exec, const Pattern& blocks, int block_size, bool transposed,
                        Arena& arena);

  /// Throws if the pattern is malformed. Returns whether its rows are sorted and free of repeats.
  static bool survey(const Space& exec, const Pattern& pattern);
};

}  // namespace weft::detail::solving
