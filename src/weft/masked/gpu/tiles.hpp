// The values of A·B at the places of a known pattern C. No other product is multiplied.
//
// A warp owns a *tile*: some consecutive entries of C, summed in scratch. They may be many rows or
// a part of one. Each lane matches one entry of B against the tile's columns; lanes that find the
// same place add in turn, so every sum is in the order of A's entries.
#pragma once

#include <weft/core/arrays.hpp>
#include <weft/core/lane_search.hpp>
#include <weft/core/memory.hpp>
#include <weft/core/raw_csr.hpp>
#include <weft/masked/tuning.hpp>

namespace weft::detail::masked {

template <class Offset, class Ordinal>
struct Tiles {
  /// Where a tile starts.
  struct Edge {
    Ordinal row;
    Offset entry;
  };

  std::int64_t count = 0;
  const Edge* edges = nullptr;  ///< One more than there are tiles.
};

/// An entry of a tile has in scratch a sum, a column, a word of claims and a flag.
template <class Ordinal>
KOKKOS_INLINE_FUNCTION constexpr int slot_bytes(int scalar_bytes) {
  return scalar_bytes + int(sizeof(Ordinal) + sizeof(std::uint32_t)) + 1;
}

/// The most entries of a tile: a multiple of 8, which keeps its arrays aligned.
template <class Ordinal>
KOKKOS_INLINE_FUNCTION constexpr int tile_slots(int scalar_bytes) {
  return round_up(greater(tuning::tile_bytes / slot_bytes<Ordinal>(scalar_bytes), 1), 8);
}

/// Lines up each row's entries of A and then its entries of C, and cuts that line evenly. So a tile
/// has few entries of A even where the mask has emptied many rows.
template <class Space, class Offset, class Ordinal>
Tiles<Offset, Ordinal> cut_tiles(const Space& exec, const RawPattern<Offset, Ordinal> a,
                                 const RawPattern<Offset, Ordinal> c, int slots, Arena& arena) {
  const std::int64_t length = std::int64_t(a.nnz) + c.nnz;
  const std::int64_t count = divide_up(length, slots);
  auto* edges = arena.take<typename Tiles<Offset, Ordinal>::Edge>(count + 1);
  Kokkos::parallel_for(
      "weft::masked::cut_tiles", indices(exec, count + 1), KOKKOS_LAMBDA(std::int64_t tile) {
        const std::int64_t position = lesser(tile * slots, length);
        Ordinal row = 0;
        for (Ordinal last = c.num_rows - 1; row < last;) {
          const Ordinal middle = row + (last - row) / 2;
          if (std::int64_t(a.row_map[middle + 1]) + c.row_map[middle + 1] <= position) {
            row = middle + 1;
          } else {
            last = middle;
          }
        }
        edges[tile] = {row, Offset(greater(position - a.row_map[row + 1], c.row_map[row]))};
      });
  return {count, edges};
}

/// B's rows are sorted and free of repeats.
template <class Scalar, class Offset, class Ordinal>
struct AddTiles {
  static constexpr int resident_teams = sizeof(Scalar) + sizeof(Offset) > 12 ? 4 : 5;
  static constexpr int slots = tile_slots<Ordinal>(sizeof(Scalar));
  static constexpr int warp_bytes = round_up(slots * slot_bytes<Ordinal>(sizeof(Scalar)), 16);

  Tiles<Offset, Ordinal> tiles;
  RawCsr<Scalar, Offset, Ordinal> a, b;
  RawPattern<Offset, Ordinal> c;
  Scalar* c_values;       ///< If it is null, no values are read.
  std::uint8_t* reached;  ///< Set to 0 or 1 for each place, unless it is null.

  using Edge = typename Tiles<Offset, Ordinal>::Edge;

  /// The entries of B that one entry of A selects, and the slots that they may add to.
  struct Part {
    Offset begin = 0, length = 0;
    std::int16_t first_slot = 0, slot_count = 0;

    KOKKOS_FORCEINLINE_FUNCTION bool is_bisected() const {
      return length > tuning::entries_per_bisection * slot_count;
    }
    KOKKOS_FORCEINLINE_FUNCTION int steps() const {
      return is_bisected() ? slot_count : int(length);
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION Part part_of(Offset k, Edge first, Edge last,
                                           const Ordinal* columns) const {
    const Ordinal row = first.row + range_holding(a.pattern.row_map + first.row + 1,
                                                  Ordinal(last.row - first.row), k);
    const Offset c_begin = c.row_map[row];
    const Offset c_end = c.row_map[row + 1];
    const int low = int(greater(c_begin, first.entry) - first.entry);
    const int high = int(lesser(c_end, last.entry) - first.entry);
    if (low >= high) return {};
    const Ordinal b_row = a.pattern.entries[k];
    Offset begin = b.pattern.row_map[b_row];
    Offset end = b.pattern.row_map[b_row + 1];
    const Ordinal* entries = b.pattern.entries;
    if (c_begin < first.entry)
      begin += count_below(entries + begin, Offset(end - begin), columns[low]);
    if (c_end > last.entry) {
      end = begin + range_holding(entries + begin, Offset(end - begin), columns[high - 1]);
    }
    return {begin, Offset(end - begin), std::int16_t(low), std::int16_t(high - low)};
  }

  /// Whether a step of a part finds a product that C has a slot for.
  KOKKOS_FORCEINLINE_FUNCTION bool match(const Part& part, int step, const Ordinal* columns,
                                         Offset& b_entry, int& slot) const {
    const Ordinal* entries = b.pattern.entries;
    if (part.is_bisected()) {
      slot = part.first_slot + step;
      b_entry =
          part.begin + count_below(entries + part.begin, Offset(part.length - 1), columns[slot]);
    } else {
      b_entry = part.begin + step;
      slot = part.first_slot +
             count_below(columns + part.first_slot, part.slot_count - 1, entries[b_entry]);
    }
    return entries[b_entry] == columns[slot];
  }

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    if (global_warp(team) >= tiles.count) return;
    const Edge first = tiles.edges[global_warp(team)];
    const Edge last = tiles.edges[global_warp(team) + 1];
    const int count = int(last.entry - first.entry);
    if (count == 0) return;
    auto* sums = scratch_at<Scalar>(team, team.warp() * warp_bytes);
    auto* columns = reinterpret_cast<Ordinal*>(sums + slots);
    auto* claims = reinterpret_cast<std::uint32_t*>(columns + slots);
    auto* flags = reinterpret_cast<std::uint8_t*>(claims + slots);
    for (int slot = team.lane(); slot < count; slot += Team::width) {
      sums[slot] = Scalar();
      columns[slot] = c.entries[first.entry + slot];
      claims[slot] = 0;
      flags[slot] = 0;
    }
    team.sync();

    const Offset a_end = a.pattern.row_map[last.row + (last.entry > c.row_map[last.row] ? 1 : 0)];
    for (std::int64_t k = a.pattern.row_map[first.row]; k < a_end; k += Team::width) {
      const Part own =
          k + team.lane() < a_end ? part_of(Offset(k + team.lane()), first, last, columns) : Part();
      const Prefix<int> steps = warp_scan(team, own.steps());
      for (int done = 0; done < steps.total; done += Team::width) {
        const int step = done + team.lane();
        const int owner = lane_holding(team, steps.before, step);
        const Part part = team.shuffle(own, owner);
        const int before = team.shuffle(steps.before, owner);
        Offset b_entry = 0;
        int slot = 0;
        const bool found = step < steps.total && match(part, step - before, columns, b_entry, slot);
        if (found && reached != nullptr) flags[slot] = 1;
        if (c_values == nullptr) continue;
        Scalar product{};
        if (found) {
          product = rounded_product(a.values[k + owner], b.values[b_entry]);
          team.scratch_or(claims + slot, std::uint32_t(1) << team.lane());
        }
        team.sync();
        const int turn = found ? count_bits(claims[slot] & lanes_before(team)) : -1;
        team.sync();
        for (int round = 0; any_lane(team, turn >= round); ++round) {
          if (turn == round) {
            sums[slot] += product;
            claims[slot] = 0;
          }
          team.sync();
        }
      }
    }
    team.sync();
    for (int slot = team.lane(); slot < count; slot += Team::width) {
      if (c_values != nullptr) c_values[first.entry + slot] = sums[slot];
      if (reached != nullptr) reached[first.entry + slot] = flags[slot];
    }
  }
};

template <class Space, class Kernel>
void add_tiles(const Space& exec, const Kernel& kernel) {
  Team<Space>::launch(exec, "weft::masked::add_tiles",
                      warp_shape(exec, kernel.tiles.count, tuning::tile_warps, Kernel::warp_bytes),
                      kernel);
}

}  // namespace weft::detail::masked
