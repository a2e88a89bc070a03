// What the GPU's transposing kernels share. Each gives a team a *tile* of consecutive entries, and
// each of its threads a few *items* of those.
#pragma once

#include <weft/core/collectives.hpp>
#include <weft/transpose/target.hpp>
#include <weft/transpose/tile_rows.hpp>
#include <weft/transpose/tuning.hpp>

namespace weft::detail::transposition {

inline constexpr int items = tuning::entries_per_thread;

struct Findings {
  std::int64_t fullest_bin;
  int malformed;
  int repeats;
  /// Positive if the matrix is scattered.
  int scatter;
  /// Set if the pattern is not symmetric, or not sorted.
  int lopsided;
};

struct alignas(16) WideCargo {
  std::uint64_t words[2];
};

/// The cargo of the operand's entry `k`.
template <class Cargo>
KOKKOS_FORCEINLINE_FUNCTION Cargo cargo_of(const void* values, std::int64_t k) {
  if constexpr (std::is_integral_v<Cargo>) {
    if (values == nullptr) return Cargo(k);
  }
  return static_cast<const Cargo*>(values)[k];
}

template <class Offset, class Ordinal>
struct Tiles {
  TileRows<Offset, Ordinal> rows;
  Findings* found;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static int place_in_tile(const Team& team, int item) {
    return (team.warp() * items + item) * Team::width + team.lane();
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Offset tile_begin(const Team& team) const {
    return Offset(team.rank()) << rows.bits;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION bool exists(const Team& team, int item) const {
    return place_in_tile(team, item) < rows.pattern.nnz - tile_begin(team);
  }

  /// An item that does not exist stands for the last entry.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Offset entry_of(const Team& team, int item) const {
    const Offset begin = tile_begin(team);
    return begin + lesser(rows.pattern.nnz - 1 - begin, place_in_tile(team, item));
  }

  /// Finds each item's row. The offsets are sound. They are searched in `copy`, which is scratch
  /// with a place for each entry of the tile, unless empty rows make them too many.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void find_rows(const Team& team, Offset* copy,
                                             Ordinal* item_rows) const {
    const Ordinal first_row = rows.first_rows[team.rank()];
    const Ordinal count = rows.first_rows[team.rank() + 1] - first_row + 1;
    const Offset* starts = rows.pattern.row_map + first_row;
    if (count > items * threads_of(team)) {
      WEFT_UNROLL
      for (int item = 0; item < items; ++item) item_rows[item] = rows.row_of(entry_of(team, item));
      return;
    }
    for (int i = thread_of(team); i < count; i += threads_of(team)) copy[i] = starts[i];
    team.barrier();
    // All the items' searches take the same steps, so their loads overlap.
    int places[items] = {};
    for (auto left = int(count); left > 1;) {
      const int half = left / 2;
      WEFT_UNROLL
      for (int item = 0; item < items; ++item) {
        if (copy[places[item] + half] <= entry_of(team, item)) places[item] += half;
      }
      left -= half;
    }
    WEFT_UNROLL
    for (int item = 0; item < items; ++item) item_rows[item] = first_row + places[item];
  }
};

}  // namespace weft::detail::transposition
