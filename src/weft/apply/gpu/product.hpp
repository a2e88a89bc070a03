// What the kernels for y = α·A·x + β·y share: their operands, and the end of a shared row.
#pragma once

#include <weft/apply/gpu/tasks.hpp>
#include <weft/core/lane_copies.hpp>

namespace weft::detail::applying {

template <class Scalar, class Offset, class Ordinal>
struct Product {
  Rows<Offset, Ordinal> a;
  const Scalar* values;
  bool conjugated;
  DenseUpdate<Scalar> job;
  int* fault;
  Tasks tasks = {};
  /// A row of them for each part.
  Scalar* partial_sums = nullptr;

  /// For a kernel that finds a task's entries from the offsets: they then arrive together.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void fetch_first_entries(const Team& team, const Task& task) const {
    if (team.lane() * per_line<Scalar> >= task.count) return;
    const std::int64_t k = task.begin + team.lane() * per_line<Scalar>;
    fetch_ahead(a.pattern.entries + k);
    if (a.sources == nullptr) fetch_ahead(values + k);
  }

  /// Takes a task's sum for one element of y.
  KOKKOS_FORCEINLINE_FUNCTION void put(const Task& task, std::int64_t t, std::int64_t row,
                                       std::int64_t column, const Scalar& sum) const {
    if (task.parts == 0) {
      update(job.y(row, column), job.alpha, sum, job.beta);
    } else {
      partial_sums[t * job.y.num_cols + column] = sum;
    }
  }

  /// Ends a task. The part of a row that arrives last adds up all of them, in a fixed order, so
  /// nothing waits and the bits repeat.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void finish(const Team& team, bool faulty) const {
    const std::int64_t t = global_warp(team);
    if (faulty) *fault = 1;
    if (t >= tasks.parts) return;
    const Task task = load_whole(tasks.list + t);
    const std::int64_t first = t - task.part;
    Kokkos::memory_fence();
    team.sync();
    const int earlier = team.lane() == 0 ? Kokkos::atomic_fetch_add(tasks.arrivals + first, 1) : 0;
    if (team.shuffle(earlier, 0) + 1 != task.parts) return;
    Kokkos::memory_fence();
    team.sync();
    if (team.lane() == 0) tasks.arrivals[first] = 0;

    const auto columns = int(job.y.num_cols);
    const int members = Team::width >> bits_for(lesser(columns, Team::width));
    const int member = team.lane() & (members - 1);
    const int first_column = team.lane() >> bits_for(members);
    WEFT_KEEP_ROLLED
    for (int column = first_column; column - first_column < columns; column += Team::width) {
      Scalar sum{};
      for (int p = member; column < columns && p < task.parts; p += members)
        sum += partial_sums[(first + p) * columns + column];
      sum = group_reduce(team, members, sum, Sum());
      if (member == 0 && column < columns)
        update(job.y(task.first_row, column), job.alpha, sum, job.beta);
    }
  }
};

}  // namespace weft::detail::applying
