// A warp matches a tile. It copies the tile's columns and row ends to scratch, and each lane finds
// its own cut and merges from there.
//
// The merge is the check as well. If each lane ends where the next one starts, then together they
// took every entry once, in the right row; and if the columns always rose, both operands are sorted
// and free of repeats.
#pragma once

#include <weft/core/collectives.hpp>
#include <weft/spadd/tiles.hpp>
#include <weft/spadd/tuning.hpp>

namespace weft::detail::sums {

/// A tile in scratch: A's columns, B's columns, and for each row the slots where it begins in both.
/// The last row is the part of one that the next tile goes on with, and may be empty.
template <class Ordinal>
struct StagedTile {
  Ordinal* slots;
  int a_end;
  int b_end;
  int whole_rows;

  KOKKOS_FORCEINLINE_FUNCTION Ordinal& bounds(int row) const { return slots[b_end + row]; }
  KOKKOS_FORCEINLINE_FUNCTION static Ordinal packed(int a, int b) { return a | b << 16; }
  KOKKOS_FORCEINLINE_FUNCTION int a_begin(int row) const { return int(bounds(row)) & 0xFFFF; }
  KOKKOS_FORCEINLINE_FUNCTION int b_begin(int row) const { return int(bounds(row)) >> 16; }
  KOKKOS_FORCEINLINE_FUNCTION int steps_before(int row) const {
    return a_begin(row) + b_begin(row) - a_end + row;
  }
  KOKKOS_FORCEINLINE_FUNCTION Ordinal a_column(int k) const { return slots[k]; }
  KOKKOS_FORCEINLINE_FUNCTION Ordinal b_column(int k) const { return slots[k]; }
};

template <class Offset, class Ordinal>
struct MatchTiles {
  static constexpr int resident_teams = sizeof(Ordinal) == 4 ? 5 : 3;
  using Staged = StagedTile<Ordinal>;
  using Place = Cut<int, Ordinal>;

  Operands<Offset, Ordinal> operands;
  Tiles tiles;
  Offset* row_map;

  /// A slot for each step, one for a step past the tile's nominal end, and two for row bounds.
  KOKKOS_INLINE_FUNCTION static constexpr int warp_bytes(int width) {
    return round_up((width * steps_per_lane + 3) * int(sizeof(Ordinal)), 16);
  }

  /// What a lane has merged. Its entries and row ends together have a bit each in `row_ends`.
  struct Share {
    Word word;
    std::uint32_t row_ends;
    int count;
    bool sound;
  };

  /// False if an offset lies outside the tile.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION bool stage(const Team& team, const TileStart& from,
                                         const TileStart& to, const Staged& tile) const {
    const Ordinal* a = operands.a.entries + from.a;
    const Ordinal* b = operands.b.entries + from.b;
    WEFT_KEEP_ROLLED
    for (int base = team.lane(); base < tile.b_end; base += columns_in_flight * Team::width) {
      Ordinal columns[columns_in_flight];
      WEFT_UNROLL
      for (int u = 0; u < columns_in_flight; ++u) {
        const int k = lesser(base + u * Team::width, tile.b_end - 1);
        columns[u] = *(k < tile.a_end ? a + k : b + (k - tile.a_end));
      }
      WEFT_UNROLL
      for (int u = 0; u < columns_in_flight; ++u) {
        if (base + u * Team::width < tile.b_end) tile.slots[base + u * Team::width] = columns[u];
      }
    }
    bool inside = true;
    for (int row = team.lane(); row < tile.whole_rows; row += Team::width) {
      const std::int64_t a_end = operands.offset(operands.a, from.row + row + 1);
      const std::int64_t b_end = operands.offset(operands.b, from.row + row + 1);
      inside = inside && from.a <= a_end && a_end <= to.a && from.b <= b_end && b_end <= to.b;
      if (inside)
        tile.bounds(row + 1) =
            Staged::packed(int(a_end - from.a), int(b_end - from.b) + tile.a_end);
    }
    if (team.lane() == 0) {
      tile.bounds(0) = Staged::packed(0, tile.a_end);
      tile.bounds(tile.whole_rows + 1) = Staged::packed(tile.a_end, tile.b_end);
    }
    team.sync();
    return !any_lane(team, !inside);
  }

  /// Advances `at` until `end` steps of the tile lie before it.
  KOKKOS_FORCEINLINE_FUNCTION Share merge(const Staged& tile, Place& at, int end) const {
    using Unsigned = std::make_unsigned_t<Ordinal>;
    Share share{{0, 0}, 0, 0, true};
    int a_end = tile.a_begin(at.row + 1);
    int b_end = tile.b_begin(at.row + 1);
    std::uint32_t entry_bit = 1;
    end += tile.a_end;
    for (int turn = 0; turn < steps_per_lane && at.a + at.b + at.row < end; ++turn) {
      // No valid column is as large as the one that stands for the end of a row.
      const Ordinal x = at.a < a_end ? tile.slots[at.a] : largest<Ordinal>;
      const Ordinal y = at.b < b_end ? tile.slots[at.b] : largest<Ordinal>;
      const Ordinal column = lesser(x, y);
      if (Unsigned(column) < Unsigned(operands.a.num_cols)) {
        share.sound = share.sound && column > at.last;
        at.last = column;
        if (x == column) {
          share.word.in_a |= entry_bit;
          ++at.a;
        }
        if (y == column) {
          share.word.in_b |= entry_bit;
          ++at.b;
        }
        entry_bit *= 2;
      } else {
        share.sound = share.sound && at.a == a_end && at.b == b_end && at.row < tile.whole_rows;
        share.row_ends |= 1U << turn;
        at.row = lesser(at.row + 1, tile.whole_rows);
        at.last = -1;
        a_end = tile.a_begin(at.row + 1);
        b_end = tile.b_begin(at.row + 1);
      }
    }
    share.count = highest_bit(entry_bit);
    return share;
  }

  /// Joins the lanes' shares in scratch, whose columns are no longer needed, and writes them out.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void publish(const Team& team, std::int64_t index, const Staged& tile,
                                           int first_row, const Share& share) const {
    const Prefix<int> entries = warp_scan(team, share.count);
    auto* words = reinterpret_cast<Word*>(tile.slots);
    auto* offsets = reinterpret_cast<std::uint16_t*>(words + Team::width);
    team.sync();
    words[team.lane()] = {0, 0};
    team.sync();
    Word* low = words + entries.before / 32;
    const int shift = entries.before % 32;
    team.scratch_or(&low->in_a, share.word.in_a << shift);
    team.scratch_or(&low->in_b, share.word.in_b << shift);
    if (shift + share.count > 32) {
      team.scratch_or(&low[1].in_a, share.word.in_a >> (32 - shift));
      team.scratch_or(&low[1].in_b, share.word.in_b >> (32 - shift));
    }
    for (std::uint32_t left = share.row_ends; left != 0;) {
      const int turn = highest_bit(left);
      left ^= 1U << turn;
      const int earlier_rows = count_bits(left);
      offsets[first_row + earlier_rows] = std::uint16_t(entries.before + turn - earlier_rows);
    }
    team.sync();
    if (team.lane() < tiles.words_each)
      tiles.words[index * tiles.words_each + team.lane()] = words[team.lane()];
    if (team.lane() == 0) tiles.firsts[index] = entries.total;
    Offset* ends = row_map + tiles.starts[index].row + 1;
    for (int row = team.lane(); row < tile.whole_rows; row += Team::width) ends[row] = offsets[row];
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION bool match(const Team& team, std::int64_t index) const {
    const TileStart from = tiles.starts[index];
    const TileStart to = tiles.starts[index + 1];
    if (!is_tile(from, to, Team::width * steps_per_lane)) return false;
    const Staged tile{scratch_at<Ordinal>(team, team.warp() * warp_bytes(Team::width)),
                      int(to.a - from.a), int(to.a - from.a + to.b - from.b),
                      int(to.row - from.row)};
    if (!stage(team, from, to, tile)) return false;

    const int steps = tile.b_end + tile.whole_rows;
    const int begin = lesser(team.lane() * steps_per_lane, steps);
    Place at = find_cut<Ordinal>(tile, tile.whole_rows + 1, begin);
    if (at.row == 0) at.last = greater(at.last, Ordinal(from.last));
    const int first_row = at.row;
    const auto key = [](int a, int b, int row) { return a | b << 10 | row << 20; };
    static_assert(Team::width * steps_per_lane + 1 < 1 << 10);
    const int start = key(at.a, at.b, at.row);
    const Share share = merge(tile, at, lesser(begin + steps_per_lane, steps));

    const int next = team.shuffle(start, team.lane() + 1);
    const int goal =
        team.lane() + 1 < Team::width ? next : key(tile.a_end, tile.b_end, tile.whole_rows);
    const bool joined =
        key(at.a, at.b, at.row) == goal && (team.lane() > 0 || start == key(0, tile.a_end, 0));
    if (any_lane(team, !share.sound || !joined)) return false;
    publish(team, index, tile, first_row, share);
    return true;
  }

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const std::int64_t index = global_warp(team);
    if (index >= tiles.count || match(team, index) || team.lane() != 0) return;
    tiles.firsts[index] = 0;
    tiles.trouble() = 1;
  }
};

}  // namespace weft::detail::sums
