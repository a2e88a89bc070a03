// The steps of the operations that know no scalar type. Most end in a source map: a pattern, and
// for each of its entries the operand's entries that it is the sum of.
#pragma once

#include <weft/core/host_memory.hpp>
#include <weft/core/result.hpp>
#include <weft/core/sorted_rows.hpp>
#include <weft/operations/arguments.hpp>
#include <weft/operations/marks.hpp>
#include <weft/operations/walk.hpp>

namespace weft::detail::operations {

/// Every array that is not a Result's comes from `work`. The operand is called A.
template <class Space, class Offset, class Ordinal>
struct Patterns {
  using Pattern = RawPattern<Offset, Ordinal>;
  /// Here null `sources` mean that every entry stays where it is.
  using Map = SortedRows<Space, Offset, Ordinal>;

  const Space& exec;
  Arena& work;

  /// The same pattern, with a row_map even if it had none. The other steps need one.
  Pattern with_offsets(Pattern a) const;

  /// For a pattern that has rows and entries. Checks nothing.
  TileRows<Offset, Ordinal> tile_rows(const Pattern& a) const;
  Walk<Offset, Ordinal> walk(const Pattern& a) const;
  /// After for_each_entry: throws for a malformed pattern, and otherwise tells whether its rows are
  /// sorted and free of repeats.
  bool finish(const Walk<Offset, Ordinal>& walk) const;
  /// The same, without a walk.
  bool inspect(const Pattern& a) const;

  /// Sorts and merges a valid pattern that has entries. If they came from `origins`, so does the
  /// map.
  Map sort(const Pattern& a, const Offset* origins = nullptr) const;
  /// Checks any pattern, and sorts it if need be.
  Map sorted(const Pattern& a) const;
  Map permute(const Pattern& a, std::span<const Ordinal> rows,
              std::span<const Ordinal> columns) const;
  /// Continues from what copy_triplets has found and has written to `row_map`.
  Map assemble(const RawTriplets<Offset, Ordinal>& a, unsigned found, Offset* row_map) const;

  /// Completes marks whose words are set.
  Marks count(Marks marks) const;
  Marks count(const Flags& flags) const;
  /// Allocates and fills b's pattern with the flagged entries. Returns their positions in `a`.
  const Offset* select(const Pattern& a, const Flags& flags, Result<Offset, Ordinal>& b) const;

  /// The sorted pattern of the blocks that hold an entry of a valid pattern. `flags` are set by
  /// OpensBlock.
  Pattern blocks(const Pattern& a, const Flags& flags, BlockShape block) const;

  /// The bit pattern that `rank` of the `count` patterns precede in ascending order.
  std::uint64_t nth_smallest(const std::uint64_t* keys, std::int64_t count,
                             std::int64_t rank) const;

  /// Allocates b's pattern, and fills its row_map with a's. Returns its entries, not yet filled.
  Ordinal* start_like(const Pattern& a, Result<Offset, Ordinal>& b) const;
  /// Allocates and fills b's pattern.
  void copy(const Pattern& a, Result<Offset, Ordinal>& b) const;
  /// A copy in `arena`; null for null.
  const Offset* keep(const Offset* array, std::int64_t length, Arena& arena) const;
};

/// An array of a result, which on a host gets huge pages.
template <class Space, class T>
T* fresh(T* array, std::int64_t length) {
  return runs_on_host<Space> ? prefer_huge_pages(array, length) : array;
}

}  // namespace weft::detail::operations
