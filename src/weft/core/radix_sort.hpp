// A stable sort of (key, value) pairs, eight bits of the key to a pass.
//
// Each team owns a tile of the input. It counts the tile's digits; a scan over each digit's tiles
// turns the counts into places; and it then sorts the tile in scratch, so that it writes in runs.
#pragma once

#include <weft/core/arrays.hpp>
#include <weft/core/collectives.hpp>
#include <weft/core/memory.hpp>

#include <utility>

namespace weft::detail {

template <class Key, class Value>
struct Pairs {
  Key* keys = nullptr;
  Value* values = nullptr;
};

template <class Key, class Value>
struct RadixPass {
  static constexpr int resident_teams = 4;
  static constexpr int digit_bits = 8;
  static constexpr int digits = 1 << digit_bits;
  /// A tile's pairs take 20 KB of scratch.
  static constexpr int tile_size = 20480 / int(sizeof(Key) + sizeof(Value)) / 4 * 4;

  /// Loads that a lane keeps in flight.
  static constexpr int batch = sizeof(Key) + sizeof(Value) > 8 ? 5 : 10;

  const Key* keys;
  const Value* values;      // Null for the keys' positions.
  Pairs<Key, Value> moved;  // Null in the counting step.
  Value* table;             // Each digit's tiles, and then each digit's total.
  std::int64_t count;
  int shift;

  struct Scratch {
    Key keys[tile_size];
    Value values[tile_size];
    Value origins[digits];  // What to add to a place in the sorted tile to get one in the output.
  };

  static int scratch_bytes(int warps) {
    return collective_bytes + int(sizeof(Scratch)) + warps * digits * int(sizeof(int));
  }

  KOKKOS_FORCEINLINE_FUNCTION int digit_of(Key key) const {
    return int(key >> shift) & (digits - 1);
  }

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    Scratch& tile = *scratch_at<Scratch>(team, collective_bytes);
    int* counters = reinterpret_cast<int*>(&tile + 1);
    int* own = counters + team.warp() * digits;
    const std::int64_t first = std::int64_t(team.rank()) * tile_size;
    const int size = int(lesser(count - first, tile_size));
    const int share = divide_up(tile_size, team.warps());
    const int begin = team.warp() * share;
    const int end = lesser(begin + share, size);

    for (int digit = team.lane(); digit < digits; digit += Team::width) own[digit] = 0;
    team.sync();
    for (int base = begin + team.lane(); base < end; base += batch * Team::width) {
      Key loaded[batch];
      WEFT_UNROLL
      for (int b = 0; b < batch; ++b)
        loaded[b] = keys[first + lesser(base + b * Team::width, end - 1)];
      WEFT_UNROLL
      for (int b = 0; b < batch; ++b) {
        if (base + b * Team::width < end) team.scratch_fetch_add(own + digit_of(loaded[b]), 1);
      }
    }
    team.barrier();
    int placed = 0;
    Value lower = 0;  // Keys of all tiles with a digit below this round's.
    for (int digit = thread_of(team); digit < digits; digit += threads_of(team)) {
      int total = 0;
      for (int warp = 0; warp < team.warps(); ++warp) total += counters[warp * digits + digit];
      Value& cell = table[std::int64_t(digit) * team.teams() + team.rank()];
      if (moved.keys == nullptr) {
        cell = total;
        continue;
      }
      const Prefix<Value> all = team_scan(team, table[std::int64_t(digits) * team.teams() + digit]);
      const Prefix<int> prefix = team_scan(team, total);
      int place = placed + prefix.before;
      placed += prefix.total;
      tile.origins[digit] = lower + all.before + cell - place;
      lower += all.total;
      for (int warp = 0; warp < team.warps(); ++warp) {
        const int next = place + counters[warp * digits + digit];
        counters[warp * digits + digit] = place;
        place = next;
      }
    }
    if (moved.keys == nullptr) return;

    team.barrier();
    for (int base = begin; base < end; base += batch * Team::width) {
      Key own_keys[batch];
      Value own_values[batch];
      WEFT_UNROLL
      for (int b = 0; b < batch; ++b) {
        const std::int64_t i = first + lesser(base + b * Team::width + team.lane(), end - 1);
        own_keys[b] = keys[i];
        own_values[b] = values != nullptr ? values[i] : Value(i);
      }
      WEFT_UNROLL
      for (int b = 0; b < batch; ++b) {
        if (base + b * Team::width >= end) break;
        place(team, base + b * Team::width + team.lane() < end, own_keys[b], own_values[b], own,
              tile);
      }
    }
    team.barrier();
    for (int i = thread_of(team); i < size; i += threads_of(team)) {
      const Value destination = tile.origins[digit_of(tile.keys[i])] + i;
      moved.keys[destination] = tile.keys[i];
      moved.values[destination] = tile.values[i];
    }
  }

  /// Lanes with the same digit take its next places in their order, which keeps the sort stable.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void place(const Team& team, bool exists, Key key, Value value,
                                         int* next, Scratch& tile) const {
    const int digit = digit_of(key);
    auto peers = team.ballot(exists);
    WEFT_UNROLL
    for (int bit = 0; bit < digit_bits; ++bit) {
      const bool set = (digit >> bit & 1) != 0;
      const auto votes = team.ballot(set);
      peers &= set ? votes : ~votes;
    }
    const int index = next[digit] + count_bits(peers & lanes_before(team));
    team.sync();
    if (exists) {
      if (highest_bit(peers) == team.lane()) next[digit] = index + 1;
      tile.keys[index] = key;
      tile.values[index] = value;
    }
    team.sync();
  }
};

/// A team turns one digit's counts into the sums over earlier tiles, and notes their total.
template <class Value>
struct ScanDigit {
  static constexpr int resident_teams = 8;

  Value* table;
  std::int64_t tiles;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    Value* cells = table + team.rank() * tiles;
    Value sum = 0;
    for (std::int64_t tile = thread_of(team); tile - thread_of(team) < tiles;
         tile += threads_of(team)) {
      const Prefix<Value> prefix = team_scan(team, tile < tiles ? cells[tile] : Value(0));
      if (tile < tiles) cells[tile] = sum + prefix.before;
      sum += prefix.total;
    }
    if (thread_of(team) == 0) table[team.teams() * tiles + team.rank()] = sum;
  }
};

/// The passes write to a copy that they take from the arena and to `spare` in turn. Returns the one
/// that ends up sorted. Null `values` stand for the keys' positions.
template <class Space, class Key, class Value>
Pairs<Key, Value> radix_passes(const Space& exec, const Key* keys, const Value* values,
                               std::int64_t count, Key max_key, Pairs<Key, Value> spare,
                               Arena& arena) {
  using Pass = RadixPass<Key, Value>;
  constexpr int warps = Team<Space>::max_warps;
  const LaunchShape shape{divide_up(count, Pass::tile_size), warps, Pass::scratch_bytes(warps)};
  const std::int64_t cells = (shape.teams + 1) * Pass::digits;
  arena.reserve(Arena::bytes_for<Key>(count) + Arena::bytes_for<Value>(count) +
                Arena::bytes_for<Value>(cells));
  Pairs<Key, Value> moved{arena.take<Key>(count), arena.take<Value>(count)};
  Value* table = arena.take<Value>(cells);

  for (int shift = 0;; shift += Pass::digit_bits) {
    Team<Space>::launch(exec, "weft::radix_count", shape,
                        Pass{keys, values, {}, table, count, shift});
    Team<Space>::launch(exec, "weft::radix_scan", {Pass::digits, warps, collective_bytes},
                        ScanDigit<Value>{table, shape.teams});
    Team<Space>::launch(exec, "weft::radix_move", shape,
                        Pass{keys, values, moved, table, count, shift});
    if (max_key >> shift < Pass::digits) return moved;
    keys = moved.keys;
    values = moved.values;
    std::swap(moved, spare);
  }
}

/// Sorts in place by keys from 0 through `max_key`. Value must be able to hold `count`.
template <class Space, class Key, class Value>
void radix_sort(const Space& exec, Key* keys, Value* values, std::int64_t count, Key max_key,
                Arena& arena) {
  if (count == 0 || max_key == 0) return;
  const Arena::Mark mark = arena.mark();
  const auto sorted =
      radix_passes(exec, keys, values, count, max_key, Pairs<Key, Value>{keys, values}, arena);
  if (sorted.keys != keys) {
    Kokkos::parallel_for(
        "weft::radix_copy", indices(exec, count), KOKKOS_LAMBDA(std::int64_t i) {
          keys[i] = sorted.keys[i];
          values[i] = sorted.values[i];
        });
  }
  arena.rewind(mark);
}

/// The keys in order, each with its position among them, in arrays taken from the arena.
template <class Position, class Space, class Key>
Pairs<Key, Position> sorted_with_positions(const Space& exec, const Key* keys, std::int64_t count,
                                           Key max_key, Arena& arena) {
  arena.reserve(Arena::bytes_for<Key>(count) + Arena::bytes_for<Position>(count));
  const Pairs<Key, Position> spare{arena.take<Key>(count), arena.take<Position>(count)};
  return radix_passes<Space, Key, Position>(exec, keys, nullptr, count, max_key, spare, arena);
}

}  // namespace weft::detail
