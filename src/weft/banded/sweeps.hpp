// Gaussian elimination down a system and substitution back up it, by one thread. This is the least
// arithmetic, and serves hosts, and GPUs that have a system for most of their threads.
//
// A thread keeps the rows of U in a workspace of its own, which it uses again for its next system.
// A host thread takes a group of systems in turns, to overlap their chains of divisions.
#pragma once

#include <weft/banded/systems.hpp>
#include <weft/banded/tuning.hpp>

namespace weft::detail::banded {

template <class Scalar, int half, bool pivoting>
struct Sweeps {
  static constexpr int resident_teams = sizeof(Scalar) * half > 16 ? 1 : 2;
  static constexpr int band = 2 * half + 1;
  /// A row of U right of its diagonal. Exchanging rows makes it twice as long.
  static constexpr int reach = pivoting ? 2 * half : half;
  /// With the right-hand side.
  static constexpr int kept = reach + 1;
  static constexpr int depth = tuning::sweep_depth;

  Systems<Scalar, half> systems;
  Scalar* workspace;
  std::int64_t threads;
  int group;

  /// One system's rows of U.
  struct Upper {
    Scalar* data;
    std::int64_t pitch;

    KOKKOS_FORCEINLINE_FUNCTION Scalar& operator()(std::int64_t i, int c) const {
      return data[(i * kept + c) * pitch];
    }
  };

  /// The rows that may still become a pivot row. They start as rows of the identity above the
  /// matrix, so that the first steps are like the rest.
  struct Front {
    Scalar rows[half + 1][band + 1];

    KOKKOS_FORCEINLINE_FUNCTION void reset() {
      WEFT_UNROLL
      for (int r = 0; r <= half; ++r) {
        WEFT_UNROLL
        for (int c = 0; c <= band; ++c) rows[r][c] = Scalar(r == c ? 1 : 0);
      }
    }
  };

  /// The unknowns just below a row.
  struct Tail {
    Scalar x[reach];
  };

  /// Takes in `depth` rows from `first` on.
  KOKKOS_FORCEINLINE_FUNCTION Front descend(std::int64_t system, std::int64_t first, Front front,
                                            const Upper& upper, FaultKey& fault) const {
    Scalar rows[depth][band + 1];
    WEFT_UNROLL
    for (int j = 0; j < depth; ++j) systems.load(system, first + j, rows[j]);
    WEFT_UNROLL
    for (int j = 0; j < depth; ++j) {
      const std::int64_t i = first + j - half;
      if (i >= systems.rows()) break;
      WEFT_UNROLL
      for (int c = 0; c <= band; ++c) front.rows[half][c] = rows[j][c];
      if (eliminate<pivoting, 0, 1>(front.rows) != sound) systems.note_zero_pivot(system, i, fault);
      if (i >= 0) {
        WEFT_UNROLL
        for (int c = 0; c < kept; ++c) upper(i, c) = front.rows[0][c < reach ? c + 1 : band];
      }
      advance<band>(front.rows);
    }
    return front;
  }

  /// Finds `depth` unknowns from `last` up.
  KOKKOS_FORCEINLINE_FUNCTION Tail ascend(std::int64_t system, std::int64_t last, Tail tail,
                                          const Upper& upper, FaultKey& fault) const {
    Scalar rows[depth][kept];
    WEFT_UNROLL
    for (int j = 0; j < depth; ++j) {
      WEFT_UNROLL
      for (int c = 0; c < kept; ++c) rows[j][c] = upper(greater<std::int64_t>(last - j, 0), c);
    }
    WEFT_UNROLL
    for (int j = 0; j < depth; ++j) {
      if (last < j) break;
      Scalar value = rows[j][reach];
      WEFT_UNROLL
      for (int c = reach - 1; c >= 0; --c) {
        value -= rows[j][c] * tail.x[c];
        tail.x[c] = batched::either(c > 0, tail.x[greater(c - 1, 0)], value);
      }
      systems.store(system, last - j, value, fault);
    }
    return tail;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    constexpr bool host = Team::width == 1;
    constexpr int most = host ? tuning::host_interleaved_group : 1;
    const std::int64_t thread = global_warp(team) * Team::width + team.lane();
    const std::int64_t n = systems.rows();
    // A host thread's workspace and systems are in one piece. Those of a GPU's threads alternate.
    const std::int64_t share = divide_up(divide_up(systems.count(), group), threads) * group;
    const std::int64_t end = host ? lesser(systems.count(), (thread + 1) * share)
                                  : (thread < threads ? systems.count() : 0);
    const auto upper = [&](int member) {
      return host ? Upper{workspace + thread * group * n * kept + member, group}
                  : Upper{workspace + thread, threads};
    };
    FaultKey fault = no_fault;
    for (std::int64_t first = host ? thread * share : thread; first < end;
         first += host ? group : threads) {
      const int members = host ? int(lesser<std::int64_t>(group, end - first)) : 1;
      Front fronts[most];
      for (int m = 0; m < members; ++m) fronts[m].reset();
      for (std::int64_t i = 0; i < n + half; i += depth) {
        for (int m = 0; m < members; ++m) {
          fronts[m] = descend(first + m, i, fronts[m], upper(m), fault);
        }
      }
      Tail tails[most] = {};
      for (std::int64_t i = n - 1; i >= 0; i -= depth) {
        for (int m = 0; m < members; ++m)
          tails[m] = ascend(first + m, i, tails[m], upper(m), fault);
      }
    }
    systems.faults.report(team, fault);
  }
};

/// Uses fewer threads if the budget has no room for the workspace of all.
template <bool pivoting, class Space, class Scalar, int half>
void sweep(const Space& exec, const Systems<Scalar, half>& systems, Arena& arena) {
  using Kernel = Sweeps<Scalar, half, pivoting>;
  constexpr int width = Team<Space>::width;
  const std::int64_t each = systems.rows() * Kernel::kept;
  const std::size_t budget = arena.ledger().budget() / Arena::alignment * Arena::alignment;
  const auto room = greater<std::int64_t>(budget / sizeof(Scalar) / each, 1);
  std::int64_t threads = exec.concurrency();
  std::int64_t group = 1;
  if constexpr (width == 1) {
    threads = std::clamp<std::int64_t>(
        systems.rows() * systems.count() / tuning::host_rows_per_thread, 1, lesser(threads, room));
    group = systems.interleaved() ? tuning::host_interleaved_group : tuning::host_strided_group;
    group = std::min({group, divide_up(systems.count(), threads), room / threads});
  } else {
    threads = lesser(threads / tuning::threads_per_resident_sweep, room);
  }
  // As few as need the same number of turns, in whole warps if they fit.
  const std::int64_t groups = divide_up(systems.count(), group);
  threads =
      std::min({threads, groups, round_up(divide_up(groups, divide_up(groups, threads)), width)});
  const Kernel kernel{systems, arena.take<Scalar>(threads * group * each), threads, int(group)};
  Team<Space>::launch(exec, "weft::banded::sweep",
                      warp_shape(exec, divide_up(threads, width), tuning::sweep_warps, 0), kernel);
}

}  // namespace weft::detail::banded
