// Votes, reductions and scans across a warp or a team, built on the primitives of lanes.hpp.
#pragma once

#include <weft/core/arithmetic.hpp>
#include <weft/core/lanes.hpp>

#include <algorithm>

namespace weft::detail {

template <class Team>
KOKKOS_FORCEINLINE_FUNCTION int thread_of(const Team& team) {
  return team.warp() * Team::width + team.lane();
}

template <class Team>
KOKKOS_FORCEINLINE_FUNCTION int threads_of(const Team& team) {
  return team.warps() * Team::width;
}

/// This warp's place in the whole launch.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION std::int64_t global_warp(const Team& team) {
  return std::int64_t(team.rank()) * team.warps() + team.warp();
}

template <class Team>
KOKKOS_FORCEINLINE_FUNCTION typename Team::Mask lanes_before(const Team& team) {
  return (typename Team::Mask(1) << team.lane()) - 1;
}

template <class Team>
KOKKOS_FORCEINLINE_FUNCTION typename Team::Mask lanes_through(const Team& team) {
  return lanes_before(team) * 2 + 1;
}

template <class Team>
KOKKOS_FORCEINLINE_FUNCTION bool any_lane(const Team& team, bool vote) {
  return team.ballot(vote) != 0;
}

struct Sum {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(T a, T b) const {
    return a + b;
  }
};
struct Least {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(T a, T b) const {
    return lesser(a, b);
  }
};
struct Greatest {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(T a, T b) const {
    return greater(a, b);
  }
};
struct Common {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(T a, T b) const {
    return a & b;
  }
};

/// Every lane gets the result for its aligned group of `lanes`, a power of two.
template <class Team, class T, class Join>
KOKKOS_FORCEINLINE_FUNCTION T group_reduce(const Team& team, int lanes, T value, Join join) {
  WEFT_UNROLL
  for (int step = 1; step < Team::width; step *= 2) {
    if (step >= lanes) break;
    value = join(value, team.shuffle(value, team.lane() ^ step));
  }
  return value;
}

template <class Team, class T, class Join>
KOKKOS_FORCEINLINE_FUNCTION T warp_reduce(const Team& team, T value, Join join) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<T, int>) {
    if constexpr (std::is_same_v<Join, Sum>) return __reduce_add_sync(~0U, value);
    if constexpr (std::is_same_v<Join, Least>) return __reduce_min_sync(~0U, value);
    if constexpr (std::is_same_v<Join, Greatest>) return __reduce_max_sync(~0U, value);
  }
#endif
  return group_reduce(team, Team::width, value, join);
}

template <class T>
struct Prefix {
  T before;  ///< The sum over earlier threads.
  T total;
};

template <class Team, class T>
KOKKOS_FORCEINLINE_FUNCTION Prefix<T> warp_scan(const Team& team, T value) {
  T sum = value;
  WEFT_UNROLL
  for (int step = 1; step < Team::width; step *= 2) {
    T earlier;
    if constexpr (std::is_same_v<T, int>) {
      earlier = team.shuffle_up(sum, step);
    } else {
      earlier = team.shuffle(sum, team.lane() - step);
    }
    if (team.lane() >= step) sum += earlier;
  }
  return {sum - value, team.shuffle(sum, Team::width - 1)};
}

/// The team-wide collectives use this much at the start of scratch. Each is also a barrier.
inline constexpr int collective_bytes = 64;

template <class T, class Team>
KOKKOS_FORCEINLINE_FUNCTION T* scratch_at(const Team& team, int offset) {
  return reinterpret_cast<T*>(team.scratch() + offset);
}

/// Calls visit(warp, that warp's value) for each warp in order.
template <class Team, class T, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void visit_warps(const Team& team, T value, Visit visit) {
  static_assert(sizeof(T) * Team::max_warps <= collective_bytes);
  if (team.warps() == 1) {
    team.sync();
    return visit(0, team.shuffle(value, 0));
  }
  T* values = scratch_at<T>(team, 0);
  if (team.lane() == 0) values[team.warp()] = value;
  team.barrier();
  for (int warp = 0; warp < team.warps(); ++warp) visit(warp, values[warp]);
  team.barrier();
}

template <class Team, class T, class Join>
KOKKOS_FORCEINLINE_FUNCTION T team_reduce(const Team& team, T value, Join join) {
  visit_warps(team, warp_reduce(team, value, join),
              [&](int warp, T part) { value = warp == 0 ? part : join(value, part); });
  return value;
}

template <class Team, class T>
KOKKOS_FORCEINLINE_FUNCTION Prefix<T> team_scan(const Team& team, T value) {
  const Prefix<T> own = warp_scan(team, value);
  Prefix<T> prefix{own.before, 0};
  visit_warps(team, own.total, [&](int warp, T part) {
    if (warp < team.warp()) prefix.before += part;
    prefix.total += part;
  });
  return prefix;
}

/// Adds the team's values to a counter in global memory.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void team_add(const Team& team, std::int64_t* counter,
                                          std::int64_t value) {
  value = team_reduce(team, value, Sum());
  if (thread_of(team) == 0 && value != 0) Kokkos::atomic_add(counter, value);
}

/// Advances a cursor in global memory by `count`, which all threads agree on, and returns its past.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION std::int64_t team_take(const Team& team, std::int64_t* cursor,
                                                   std::int64_t count) {
  std::int64_t start = thread_of(team) == 0 ? Kokkos::atomic_fetch_add(cursor, count) : 0;
  visit_warps(team, start, [&](int warp, std::int64_t value) {
    if (warp == 0) start = value;
  });
  return start;
}

/// The whole warp calls visit(key, lanes that hold it) once for each key among its active lanes.
template <class Team, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_key(const Team& team, bool active, int key, Visit visit) {
  for (auto left = team.ballot(active); left != 0;) {
    const int chosen = team.shuffle(key, highest_bit(left));
    const auto holders = team.ballot(active && key == chosen);
    visit(chosen, holders);
    left &= ~holders;
  }
}

/// The lanes, a power of two, that read each row of a pattern together, so that each takes fewer
/// than `entries_per_lane` of an average one. The pattern has rows.
template <class Space, class Pattern>
int lanes_per_row(const Pattern& pattern, int entries_per_lane) {
  int lanes = 1;
  while (lanes < Team<Space>::width && lanes * entries_per_lane <= pattern.nnz / pattern.num_rows) {
    lanes *= 2;
  }
  return lanes;
}

/// A launch of full teams for `threads` units of work that a loop strides over: no more teams than
/// the device holds at once, which bounds the atomics with which they end.
template <class Space>
LaunchShape striding_shape(const Space& exec, std::int64_t threads, int scratch_bytes) {
  constexpr int size = Team<Space>::max_warps * Team<Space>::width;
  const std::int64_t resident = std::max(1, int(exec.concurrency()) / size);
  return {std::min(divide_up(threads, size), resident), Team<Space>::max_warps, scratch_bytes};
}

/// A launch that gives each of `tasks` a warp with its own scratch.
template <class Space>
LaunchShape warp_shape(const Space& exec, std::int64_t tasks, int warps, int warp_bytes) {
  warps = std::clamp(Team<Space>::scratch_limit(exec) / std::max(warp_bytes, 1), 1,
                     std::min(warps, Team<Space>::max_warps));
  return {divide_up(tasks, warps), warps, warps * warp_bytes};
}

}  // namespace weft::detail
