// A stable sort of (key, value) pairs, eight bits of the key to a pass.
//
// Each team owns a tile of the input. It counts the tile's digits; a scan over (digit, tile) turns
// the counts into destinations; and it then sorts the tile in scratch, so that it writes in runs.
#pragma once

#include <weft/core/arrays.hpp>
#include <weft/core/collectives.hpp>
#include <weft/core/memory.hpp>

#include <utility>

namespace weft::detail {

template <class Key, class Value>
struct RadixPass {
  static constexpr int resident_teams = 4;
  static constexpr int digit_bits = 8;
  static constexpr int digits = 1 << digit_bits;
  /// A tile's pairs take 20 KB of scratch.
  static constexpr int tile_size = 20480 / int(sizeof(Key) + sizeof(Value)) / 4 * 4;

  const Key* keys;
  const Value* values;
  Key* moved_keys;  // Null in the counting step.
  Value* moved_values;
  Value* table;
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
    for (int i = begin + team.lane(); i < end; i += Team::width) {
      team.scratch_fetch_add(own + digit_of(keys[first + i]), 1);
    }
    team.barrier();
    int placed = 0;
    for (int digit = thread_of(team); digit < digits; digit += threads_of(team)) {
      int total = 0;
      for (int warp = 0; warp < team.warps(); ++warp) total += counters[warp * digits + digit];
      Value& cell = table[std::int64_t(digit) * team.teams() + team.rank()];
      if (moved_keys == nullptr) {
        cell = total;
        continue;
      }
      const Prefix<int> prefix = team_scan(team, total);
      int place = placed + prefix.before;
      placed += prefix.total;
      tile.origins[digit] = cell - place;
      for (int warp = 0; warp < team.warps(); ++warp) {
        const int next = place + counters[warp * digits + digit];
        counters[warp * digits + digit] = place;
        place = next;
      }
    }
    if (moved_keys == nullptr) return;

    team.barrier();
    for (int base = begin; base < end; base += Team::width) {
      const int i = lesser(base + team.lane(), end - 1);
      place(team, base + team.lane() < end, keys[first + i], values[first + i], own, tile);
    }
    team.barrier();
    for (int i = thread_of(team); i < size; i += threads_of(team)) {
      const Value destination = tile.origins[digit_of(tile.keys[i])] + i;
      moved_keys[destination] = tile.keys[i];
      moved_values[destination] = tile.values[i];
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

/// Sorts by keys from 0 through `max_key`. Value must be able to hold `count`.
template <class Space, class Key, class Value>
void radix_sort(const Space& exec, Key* keys, Value* values, std::int64_t count, Key max_key,
                Arena& arena) {
  using Pass = RadixPass<Key, Value>;
  constexpr int warps = Team<Space>::max_warps;
  const LaunchShape shape{divide_up(count, Pass::tile_size), warps, Pass::scratch_bytes(warps)};
  const std::int64_t cells = shape.teams * Pass::digits;
  const Arena::Mark mark = arena.mark();
  arena.reserve(Arena::bytes_for<Key>(count) + Arena::bytes_for<Value>(count) +
                Arena::bytes_for<Value>(cells + 1));
  Key* from_keys = keys;
  Value* from_values = values;
  Key* to_keys = arena.take<Key>(count);
  Value* to_values = arena.take<Value>(count);
  Value* table = arena.take<Value>(cells + 1);

  for (int shift = 0; max_key != 0; shift += Pass::digit_bits, max_key >>= Pass::digit_bits) {
    Team<Space>::launch(exec, "weft::radix_count", shape,
                        Pass{from_keys, from_values, nullptr, nullptr, table, count, shift});
    prefix_sums(
        exec, cells, table, KOKKOS_LAMBDA(std::int64_t i) { return table[i]; });
    Team<Space>::launch(exec, "weft::radix_move", shape,
                        Pass{from_keys, from_values, to_keys, to_values, table, count, shift});
    std::swap(from_keys, to_keys);
    std::swap(from_values, to_values);
  }
  if (from_keys != keys) {
    Kokkos::parallel_for(
        "weft::radix_copy", indices(exec, count), KOKKOS_LAMBDA(std::int64_t i) {
          keys[i] = from_keys[i];
          values[i] = from_values[i];
        });
  }
  arena.rewind(mark);
}

}  // namespace weft::detail
