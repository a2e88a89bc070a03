// ILU(0) or IC(0) in one launch.
//
// A lane owns one entry (i, j) of the factor, and takes a step for each k of its row in order: it
// subtracts l(i, k)·u(k, j), where for Cholesky u(k, j) is the conjugate of l(j, k). First it finds
// each u in the earlier rows' patterns, which needs no waiting. Then it polls a window of steps and
// takes those that are ready, so that little is left to do when the last row that it needs is done.
// l(i, k) comes by shuffle from its owner, or through memory if the row has several warps.
#pragma once

#include <weft/solve/gpu/shared.hpp>

namespace weft::detail::solving {

template <class Scalar, class Offset, class Ordinal>
struct Eliminate {
  static constexpr int resident_teams = 4;
  static constexpr int batch = tuning::elimination_bytes / greater(int(sizeof(Scalar)), 8);
  using Signals = Signal<Scalar>;

  Order<Offset, Ordinal> order;
  Elimination<Scalar, Offset, Ordinal> step;
  Control* control;
  /// The steps whose places a lane holds in scratch, a multiple of the batch.
  int span;

  /// What a lane owns. Places in the row count from its first entry.
  struct Entry {
    Offset begin;
    Ordinal below;
    /// The first place that this warp owns.
    Ordinal skipped;
    /// -1 for a spare lane, which so comes before every step.
    Ordinal place;
    Ordinal column;
    int member;
    /// The pivot that an entry of L is still to be divided by, or -1.
    Offset pivot;
    Scalar value;
  };

  KOKKOS_FORCEINLINE_FUNCTION Offset pivot_of(Ordinal row) const {
    return step.half.pattern.row_map[row] + step.half.below[row];
  }

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const std::int64_t ticket = warp_ticket(team, &control->ticket);
    if (ticket >= order.num_slices) return;
    const Offset* row_map = step.half.pattern.row_map;
    const Slice<Ordinal> slice = order.slices[ticket];
    const Ordinal row = order.rows[slice.position(team)];
    Offset gate = slice.gate >= 0 ? pivot_of(order.rows[slice.gate]) : -1;
    Entry own{row_map[row], step.half.below[row], slice.skipped, -1, 0, slice.member(team), -1, {}};
    const Ordinal length = step.cholesky ? own.below + 1 : Ordinal(row_map[row + 1] - own.begin);
    if (own.member < length - own.skipped) {
      own.place = own.skipped + own.member;
      own.column = step.half.pattern.entries[own.begin + own.place];
      own.value = step.given[step.given_rows[row] + own.place];
      if (own.place < own.below) own.pivot = pivot_of(own.column);
    }
    if (!any_lane(team, own.place >= 0)) return;

    Offset* places =
        scratch_at<Offset>(team, ticket_bytes) + team.warp() * span * Team::width + team.lane();
    const Ordinal steps = own.skipped + lesser<Ordinal>(own.below - own.skipped, Team::width);
    // The rows of the warp end their steps together, with a full span.
    for (Ordinal left = warp_reduce(team, steps, Greatest()); left > 0;) {
      const int count = left <= span ? int(left) : int((left - 1) % span) + 1;
      const Ordinal first = steps - left;
      WEFT_KEEP_ROLLED
      for (int s = 0; s < count; s += batch) {
        search<Team::width>(own, first + s, lesser(own.place, steps), places + s * Team::width);
      }
      for (int done = 0, reach = batch; done < count;) {
        const int window = lesser(reach, count - done);
        const int taken =
            advance(team, own, first + done, window, places + done * Team::width, gate);
        done += taken;
        reach = taken == window || gate < 0 ? batch : 1;
        if (taken == 0 && gate >= 0) pause_for(tuning::gate_pause);
      }
      left -= count;
    }

    if (own.place < 0) return;
    Findings findings;
    if (own.place == own.below) own.value = step.settle(own.value, row, findings);
    if (own.place >= own.below) Signals::publish(step.values + own.begin + own.place, own.value);
    if (!is_finite(own.value)) findings.fault = fault_in(row, not_finite);
    if (findings.fault != no_fault)
      Kokkos::atomic_fetch_min(&control->findings.fault, findings.fault);
    if (findings.boosted != 0) Kokkos::atomic_add(&control->findings.boosted, findings.boosted);
  }

  /// Looks once at what the `window` steps from `first` on need, and takes those that are ready.
  /// Returns how many. `gate` becomes -1 once it has been published.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int advance(const Team& team, Entry& own, Ordinal first, int window,
                                          const Offset* places, Offset& gate) const {
    const auto look = [&](bool wanted, Offset place) {
      return wanted ? Signals::read(step.values + place) : Scalar();
    };
    Scalar u[batch];
    WEFT_UNROLL
    for (int b = 0; b < batch; ++b) {
      const Offset place = b < window ? places[b * Team::width] : -1;
      u[b] = look(place >= 0, place);
    }
    const bool due = own.pivot >= 0 && own.place - first < window;
    const Scalar pivot = look(due, own.pivot);
    const Ordinal k_distant = first + own.member;
    const Scalar distant = look(own.member < window && k_distant >= 0 && k_distant < own.skipped,
                                own.begin + k_distant);
    if (!any_lane(team, Signals::is_mark(look(gate >= 0, gate)))) gate = -1;

    int ready = window;
    WEFT_UNROLL
    for (int b = batch - 1; b >= 0; --b) ready = Signals::is_mark(u[b]) ? b : ready;
    if (Signals::is_mark(pivot)) ready = lesser(ready, int(own.place - first));
    if (Signals::is_mark(distant)) ready = lesser(ready, own.member);
    ready = warp_reduce(team, ready, Least());
    const bool divides = due && !Signals::is_mark(pivot);
    if (ready == 0 && !any_lane(team, divides && own.place == first)) return 0;

    const Divisor<Scalar> divisor(divides ? pivot : Scalar(1));
    WEFT_UNROLL
    for (int b = 0; b < batch; ++b) {
      const Ordinal k = first + b;
      // l(i, k) does not wait for its own step: in Cholesky, the next row's step waits for it.
      const Scalar quotient = divisor.quotient(own.value);
      if (divides && own.place == k) {
        own.value = quotient;
        own.pivot = -1;
        Signals::publish(step.values + own.begin + k, quotient);
      }
      if (b == ready) break;
      const bool near = k >= own.skipped;
      const Scalar l = team.shuffle(near ? own.value : distant,
                                    near ? team.lane() - own.member + int(k - own.skipped) : b);
      const Scalar other = step.cholesky && own.place == own.below ? l : u[b];
      if (k >= 0 && k < own.place) own.value -= l * conjugated_if(step.cholesky, other);
    }
    return ready;
  }

  /// Finds where u is, or else gives -1, for a batch of the steps from `first` that are below
  /// `limit`. The bisections advance side by side, so that their loads overlap.
  template <int stride>
  KOKKOS_FORCEINLINE_FUNCTION void search(const Entry& own, Ordinal first, Ordinal limit,
                                          Offset* found) const {
    const Offset* row_map = step.half.pattern.row_map;
    const Ordinal* entries = step.half.pattern.entries;
    const bool searches = !step.cholesky || own.place < own.below;
    Offset places[batch];
    Ordinal keys[batch];
    Ordinal lengths[batch];
    Ordinal longest = 0;
    WEFT_UNROLL
    for (int b = 0; b < batch; ++b) {
      const bool wanted = searches && first + b >= 0 && first + b < limit;
      const Ordinal k = wanted ? entries[own.begin + first + b] : 0;
      keys[b] = step.cholesky ? k : own.column;
      places[b] = step.cholesky ? row_map[own.column] : pivot_of(k) + 1;
      const Offset end = step.cholesky ? own.pivot : row_map[k + 1];
      lengths[b] = wanted ? Ordinal(end - places[b]) : 0;
      longest = greater(longest, lengths[b]);
    }
    for (; longest > 1; longest -= longest / 2) {
      WEFT_UNROLL
      for (int b = 0; b < batch; ++b) {
        const Ordinal skip = lengths[b] >> 1;
        const Ordinal middle = skip > 0 ? entries[places[b] + skip] : 0;
        places[b] += middle <= keys[b] ? skip : 0;
        lengths[b] -= skip;
      }
    }
    WEFT_UNROLL
    for (int b = 0; b < batch; ++b) {
      const Ordinal column = lengths[b] > 0 ? entries[places[b]] : -1;
      found[b * stride] = column == keys[b] ? places[b] : -1;
    }
  }
};

template <class Space, class Scalar, class Offset, class Ordinal>
Findings launch_eliminate(const Space& exec, const Order<Offset, Ordinal>& order,
                          const Elimination<Scalar, Offset, Ordinal>& step, Control* control) {
  using Kernel = Eliminate<Scalar, Offset, Ordinal>;
  const int warps = tuning::elimination_warps;
  const int most = tuning::span_bytes / int(sizeof(Offset));
  const int span = round_up(int(std::clamp<std::int64_t>(order.longest, 1, most)), Kernel::batch);
  mark_unknown(exec, step.values, step.half.pattern.nnz, control);
  Team<Space>::launch(exec, "weft::factor::eliminate",
                      {divide_up(order.num_slices, warps), warps,
                       ticket_bytes + warps * Team<Space>::width * span * int(sizeof(Offset))},
                      Kernel{order, step, control, span});
  return read_back(exec, control).findings;
}

}  // namespace weft::detail::solving
