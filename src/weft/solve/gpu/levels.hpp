// Finds every row's level in one launch.
//
// A lane takes a row, in the order of substitution. In each round it reads the levels of some of
// the rows that it needs from other warps. The warp then settles the needs among its own lanes by
// shuffles, and publishes each row as soon as it is known: a warp that held its rows back until the
// last was known would chain together all the lines of a grid.
#pragma once

#include <weft/solve/gpu/schedule.hpp>
#include <weft/solve/gpu/signals.hpp>

namespace weft::detail::solving {

struct LevelTally {
  int ticket;
  std::int64_t last_level, longest, terms, lanes;
};

/// The lanes of a row: a group, or in a factorisation as many whole warps as its entries fill.
template <class Offset, class Ordinal>
KOKKOS_FORCEINLINE_FUNCTION std::int64_t lanes_of(const Half<Offset, Ordinal>& half, Ordinal row,
                                                  Ordinal terms, Job job, int width) {
  if (job == Job::substitute) {
    return group_for(divide_up<std::int64_t>(terms, tuning::terms_per_lane), width);
  }
  const std::int64_t length =
      job == Job::lu ? half.pattern.row_map[row + 1] - half.pattern.row_map[row] : terms + 1;
  return length > width ? round_up(length, width) : group_for(length, width);
}

template <class Offset, class Ordinal>
struct FindLevels {
  static constexpr int resident_teams = 6;
  /// A key is a level, and then how many times the row's group must be doubled to fill a warp.
  static constexpr int group_bits = 3;
  static constexpr Ordinal level_limit = largest<Ordinal> >> group_bits;
  static constexpr Ordinal unknown = largest<Ordinal> / 2;
  using Terms = typename Half<Offset, Ordinal>::Terms;

  Half<Offset, Ordinal> half;
  Job job;
  /// By row; negative until known.
  Ordinal* keys;
  LevelTally* tally;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    using Mask = typename Team::Mask;
    const std::int64_t first = warp_ticket(team, &tally->ticket) * Team::width;
    const bool exists = first + team.lane() < half.pattern.num_rows;
    const Ordinal row = exists ? half.turn(Ordinal(first + team.lane())) : 0;
    const Terms terms = exists ? half.terms(row) : Terms{0, 0, 0};
    const std::int64_t lanes = exists ? lanes_of(half, row, terms.count, job, Team::width) : 0;
    const int doublings = highest_bit(Team::width / group_for(lanes, Team::width));

    Mask inside = 0;  // The lanes that this one needs.
    Ordinal outside = terms.count;
    for (; outside > 0; --outside) {
      const Ordinal needed = half.turn(half.pattern.entries[half.entry(terms, outside - 1)]);
      if (needed < first) break;
      inside |= Mask(1) << (needed - first);
    }
    const Mask links = team.ballot(inside != 0);
    const bool chained = !any_lane(team, inside != 0 && inside != Mask(1) << team.lane() >> 1);
    const Mask wanted = chained ? 0 : ~warp_reduce(team, Mask(~inside), Common());

    Ordinal level = 0;
    Ordinal next = 0;
    for (Mask open = team.ballot(exists); open != 0;) {
      const int reads = int(lesser<Ordinal>(outside - next, tuning::level_reads));
      const int known = read(terms, next, 1, reads, level);
      next += known;
      const Mask needy = team.ballot(known == reads && outside - next > tuning::helped_row);
      if (needy != 0) help(team, highest_bit(needy & (0 - needy)), terms, outside, next, level);

      const bool is_open = (open >> team.lane() & 1) != 0;
      if (!any_lane(team, is_open && next == outside && (inside & open) == 0)) {
        if (!any_lane(team, known > 0)) pause_for(tuning::level_pause);
        continue;
      }
      const Ordinal own = next == outside ? level : unknown;
      const Ordinal settled =
          chained ? settle_chains(team, links, own) : settle(team, wanted, inside, own);
      if (is_open && settled < unknown) {
        level = lesser(settled, level_limit);
        post(keys + row, Ordinal(level << group_bits | doublings));
      }
      open = team.ballot(is_open && settled >= unknown);
    }

    const std::int64_t last_level = team_reduce(team, level, Greatest());
    const std::int64_t longest = team_reduce(team, terms.count, Greatest());
    if (thread_of(team) == 0) {
      if (last_level > peek(&tally->last_level))
        Kokkos::atomic_fetch_max(&tally->last_level, last_level);
      if (longest > peek(&tally->longest)) Kokkos::atomic_fetch_max(&tally->longest, longest);
    }
    team_add(team, &tally->terms, terms.count);
    team_add(team, &tally->lanes, lanes);
  }

  /// Raises `level` for `count` terms, `stride` apart. Returns how many lead the first unknown one.
  KOKKOS_FORCEINLINE_FUNCTION int read(const Terms& terms, Ordinal first, int stride, int count,
                                       Ordinal& level) const {
    Ordinal found[tuning::level_reads];
    WEFT_UNROLL
    for (int i = 0; i < tuning::level_reads; ++i) {
      found[i] = i < count ? half.pattern.entries[half.entry(terms, first + i * stride)] : -1;
    }
    WEFT_UNROLL
    for (int i = 0; i < tuning::level_reads; ++i) {
      if (i < count) found[i] = peek(keys + found[i]);
    }
    int known = 0;
    WEFT_UNROLL
    for (int i = tuning::level_reads - 1; i >= 0; --i) {
      known = found[i] < 0 ? 0 : known + 1;
      level = greater(level, (found[i] >> group_bits) + 1);
    }
    return known;
  }

  /// The whole warp reads on in the row of lane `owner`.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void help(const Team& team, int owner, const Terms& terms,
                                        Ordinal outside, Ordinal& next, Ordinal& level) const {
    const Terms theirs{team.shuffle(terms.begin, owner), team.shuffle(terms.count, owner), 0};
    const Ordinal first = team.shuffle(next, owner) + team.lane();
    const Ordinal left = team.shuffle(outside, owner) - first;
    const int count = int(lesser<Ordinal>(divide_up(left, Team::width), tuning::level_reads));
    Ordinal highest = 0;
    const int known = read(theirs, first, Team::width, count, highest);
    const Ordinal reached = warp_reduce(team, Ordinal(first + known * Team::width), Least());
    highest = warp_reduce(team, highest, Greatest());
    if (team.lane() != owner) return;
    next = reached;
    level = greater(level, highest);
  }

  template <class Team, class Mask>
  KOKKOS_FORCEINLINE_FUNCTION static Ordinal settle(const Team& team, Mask wanted, Mask inside,
                                                    Ordinal level) {
    WEFT_UNROLL
    for (int lane = 0; lane < Team::width - 1; ++lane) {
      if (wanted >> lane == 0) break;
      const Ordinal theirs = team.shuffle(level, lane);
      if ((inside >> lane & 1) != 0) level = greater(level, theirs + 1);
    }
    return level;
  }

  /// Where no lane needs any but the one before it, as in a stencil, a scan does the same.
  template <class Team, class Mask>
  KOKKOS_FORCEINLINE_FUNCTION static Ordinal settle_chains(const Team& team, Mask links,
                                                           Ordinal level) {
    const int depth = team.lane() - highest_bit(~links & lanes_through(team));
    WEFT_UNROLL
    for (int step = 1; step < Team::width; step *= 2) {
      const Ordinal theirs = team.shuffle(level, team.lane() - step);
      if (step <= depth) level = greater(level, theirs + step);
    }
    return level;
  }
};

}  // namespace weft::detail::solving
