// A triangular solve in one launch.
//
// A team takes consecutive slices, one to a warp, and `columns` right-hand sides. Each lane loads
// its terms, and then waits for the unknowns that earlier teams publish. Where levels are narrow a
// team spans several, which pass their unknowns through scratch with a barrier between them, which
// is quicker than through memory. A row's terms are added in a fixed order.
#pragma once

#include <weft/solve/gpu/shared.hpp>

namespace weft::detail::solving {

template <class Scalar, class Offset, class Ordinal, int columns>
struct Substitute {
  static constexpr int resident_teams = columns == 1 ? 4 : 2;
  static constexpr int terms = tuning::terms_per_lane;

  Order<Offset, Ordinal> order;
  Substitution<Scalar> step;
  /// The unknowns by position, one column after another.
  Scalar* unknowns;
  Control* control;
  int panels;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const int ticket = team_ticket(team, &control->ticket);
    const int column = columns == 1 ? 0 : ticket % panels * columns;
    const int used = columns == 1 ? 1 : lesser(int(step.x.num_cols) - column, columns);
    const std::int64_t first = std::int64_t(columns == 1 ? ticket : ticket / panels) * team.warps();
    const std::int64_t last = lesser(first + team.warps(), order.num_slices) - 1;
    const Slice<Ordinal> slice = order.slices[lesser(first + team.warp(), last)];
    const Ordinal team_first = order.slices[first].first;
    const int levels_before = int(slice.level - order.slices[first].level);
    const int levels_after = int(order.slices[last].level - slice.level);
    // The team just before this one is about to publish, so it is no use as an early sign.
    const Ordinal gate =
        first == 0 ? -1 : lesser(slice.gate, order.slices[first - team.warps()].first - 1);
    if (first + team.warp() > last) return pass(team, levels_before);

    const Ordinal position = slice.position(team);
    const int member = slice.member(team);
    const Offset begin = order.starts[position];
    const auto count = Ordinal(order.starts[position + 1] - begin);
    const Ordinal row = order.rows[position];
    const int group = group_for(divide_up<std::int64_t>(count, terms), Team::width);
    const int largest_group = team.shuffle(group, 0);
    const bool solves = member == 0;
    const Scalar pivot = solves && !step.unit ? value_at(order.pivots[position]) : Scalar(1);
    Scalar sums[columns];
    WEFT_UNROLL
    for (int c = 0; c < columns; ++c) {
      sums[c] = solves && c < used ? step.alpha * step.b(row, column + c) : Scalar();
    }

    Scalar* published = unknowns + std::int64_t(column) * order.num_rows;
    Scalar* passed = scratch_at<Scalar>(team, ticket_bytes);
    bool caught_up = false;
    // Only a row that has the warp to itself takes several rounds. The last one is the full one.
    for (auto rounds = team.shuffle(count > 0 ? (count - 1) / (terms * group) : 0, 0);; --rounds) {
      Ordinal needs[terms];
      Scalar factors[terms];
      Scalar known[terms * columns];
      Ordinal latest = -1;
      bool from_team = false;
      WEFT_UNROLL
      for (int t = 0; t < terms; ++t) {
        const Ordinal j = count - rounds * terms * group - (terms - t) * group + member;
        const bool exists = j >= 0 && member < group;
        needs[t] = exists ? order.needs[begin + j] : -1;
        factors[t] = exists ? value_at(order.sources[begin + j]) : Scalar();
        const bool awaited = exists && needs[t] < team_first;
        if (awaited) latest = greater(latest, needs[t]);
        from_team |= needs[t] >= team_first;
        WEFT_UNROLL
        for (int c = 0; c < columns; ++c) {
          known[t * columns + c] = awaited && c < used ? Signal<Scalar>::mark() : Scalar();
        }
      }
      const Divisor<Scalar> divisor(pivot);
      const Ordinal watched = rounds == 0 ? gate : warp_reduce(team, latest, Greatest());
      await_gate(team, watched >= 0 ? published + watched : nullptr, tuning::gate_pause);
      await(team, known, [&](int i) {
        return published + std::int64_t(i % columns) * order.num_rows + needs[i / columns];
      });
      if (!caught_up && (rounds == 0 || any_lane(team, from_team))) {
        pass(team, levels_before);
        caught_up = true;
      }
      WEFT_UNROLL
      for (int i = 0; i < terms * columns; ++i) {
        const Ordinal slot = needs[i / columns] - team_first;
        if (slot >= 0) known[i] = passed[i % columns * threads_of(team) + int(slot)];
      }
      WEFT_UNROLL
      for (int i = 0; i < terms * columns; ++i)
        sums[i % columns] -= factors[i / columns] * known[i];
      if (rounds > 0) continue;

      WEFT_UNROLL
      for (int distance = 1; distance < Team::width; distance *= 2) {
        if (distance >= largest_group) break;
        WEFT_UNROLL
        for (Scalar& sum : sums) {
          const Scalar theirs = team.shuffle(sum, team.lane() ^ distance);
          if (distance < group) sum += theirs;
        }
      }
      WEFT_UNROLL
      for (int c = 0; c < columns; ++c) {
        if (!solves) break;
        if (!step.unit) sums[c] = divisor.quotient(sums[c]);
        if (c < used) {
          Signal<Scalar>::publish(published + std::int64_t(c) * order.num_rows + position, sums[c]);
        }
        passed[c * threads_of(team) + int(position - team_first)] = sums[c];
      }
      break;
    }
    pass(team, levels_after);

    if (!solves) return;
    if (pivot == Scalar())
      Kokkos::atomic_fetch_min(&control->findings.fault, fault_in(row, zero_pivot));
    WEFT_UNROLL
    for (int c = 0; c < columns; ++c) {
      if (c < used) step.x(row, column + c) = sums[c];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Scalar value_at(Offset source) const {
    return conjugated_if(step.conjugated, step.values[source]);
  }

  /// Lets that many of the team's levels go by.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void pass(const Team& team, int levels) {
    WEFT_KEEP_ROLLED
    for (int level = 0; level < levels; ++level) team.hand_over();
  }
};

/// `unknowns` has room for all of the step's columns.
template <int columns, class Space, class Scalar, class Offset, class Ordinal>
void launch_substitute(const Space& exec, const Order<Offset, Ordinal>& order,
                       const Substitution<Scalar>& step, Scalar* unknowns, Control* control) {
  using Kernel = Substitute<Scalar, Offset, Ordinal, columns>;
  const bool narrow = order.num_slices <= std::int64_t(order.num_levels) * tuning::narrow_level;
  const int warps = std::min(narrow ? tuning::narrow_team_warps : tuning::wide_team_warps,
                             Kernel::resident_teams * Team<Space>::max_warps);
  const int panels = divide_up(int(step.x.num_cols), columns);
  mark_unknown(exec, unknowns, order.num_rows * step.x.num_cols, control);
  Team<Space>::launch(exec, "weft::sptrsv::substitute",
                      {divide_up(order.num_slices, warps) * panels, warps,
                       ticket_bytes + warps * Team<Space>::width * columns * int(sizeof(Scalar))},
                      Kernel{order, step, unknowns, control, panels});
}

}  // namespace weft::detail::solving
