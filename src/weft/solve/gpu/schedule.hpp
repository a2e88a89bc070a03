// A triangle's rows in the order of their levels, cut into the work of single warps.
//
// A row's level is the length of the longest chain of rows that it needs. Its place in the order is
// its position. Each row has a group of lanes, a power of two, and within a level the larger groups
// come first, so that all are aligned.
#pragma once

#include <weft/core/collectives.hpp>
#include <weft/core/memory.hpp>
#include <weft/solve/half.hpp>
#include <weft/solve/pivots.hpp>
#include <weft/solve/tuning.hpp>

namespace weft::detail::solving {

/// The least power of two that gives each of `items` a lane, up to `width`.
template <class Ordinal>
KOKKOS_FORCEINLINE_FUNCTION int group_for(Ordinal items, int width) {
  return items <= 1 ? 1 : items >= width ? width : 2 << highest_bit(std::uint32_t(items - 1));
}

/// A warp's rows, all of one level.
template <class Ordinal>
struct Slice {
  Ordinal first;
  Ordinal level;
  /// A position from tuning::gate_levels before, or -1.
  Ordinal gate;
  /// In a factorisation a long row has several slices; this is the first entry of this one.
  Ordinal skipped;
  /// The first lane of each group.
  std::uint32_t heads;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Ordinal position(const Team& team) const {
    return first + count_bits(heads & lanes_through(team)) - 1;
  }
  /// The lane's place in its group. Spare lanes at the end continue the last group's count.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int member(const Team& team) const {
    return team.lane() - highest_bit(heads & lanes_through(team));
  }
};

template <class Offset, class Ordinal>
struct Order {
  Ordinal num_rows = 0;
  Ordinal num_levels = 0;
  /// The most terms of a row, or a bound on them.
  std::int64_t longest = 0;
  std::int64_t num_slices = 0;
  const Slice<Ordinal>* slices = nullptr;
  /// By position.
  const Ordinal* rows = nullptr;

  /// Only for a solve: each position's terms, as the positions that they need and where their
  /// values are, and where its pivot's value is.
  const Offset* starts = nullptr;
  const Ordinal* needs = nullptr;
  const Offset* sources = nullptr;
  const Offset* pivots = nullptr;
};

template <class Space, class Offset, class Ordinal>
struct GpuSchedule {
  /// `half` has rows. Entry k has the value sources[k], or without `sources` the value k. The
  /// arrays come from `arena`, and point to nothing else.
  static Order<Offset, Ordinal> make(const Space& exec, const Half<Offset, Ordinal>& half,
                                     const Offset* sources, Job job, Arena& arena);

  /// For a factorisation, in one launch: the rows in their own order and with whole warps, some of
  /// which own nothing. It has no levels.
  static Order<Offset, Ordinal> unsorted(const Space& exec, const Half<Offset, Ordinal>& half,
                                         Arena& arena);
};

}  // namespace weft::detail::solving
