// Cuts a pattern into tasks of equal weight, where each row and each element weighs one.
//
// Task t has the rows that start within its stretch of that weight. On a GPU, a row that covers
// whole stretches is shared by their tasks, which would otherwise have nothing to do.
#pragma once

#include <weft/apply/plan.hpp>
#include <weft/apply/transposed_copy.hpp>
#include <weft/core/arrays.hpp>
#include <weft/core/collectives.hpp>
#include <weft/core/operation.hpp>

namespace weft::detail::applying {

template <class Offset, class Ordinal>
struct CutTasks {
  Rows<int, Offset, Ordinal, true> a;
  int bits;
  bool shares_rows;
  Task* tasks;
  std::int64_t count;
  int* has_parts;

  KOKKOS_INLINE_FUNCTION std::int64_t rows() const {
    return std::int64_t(a.pattern.num_rows) * a.block.height;
  }

  KOKKOS_INLINE_FUNCTION std::int64_t weight_before(std::int64_t row) const {
    return row + a.position(row);
  }

  KOKKOS_INLINE_FUNCTION std::int64_t first_row(std::int64_t task, std::int64_t low,
                                                std::int64_t high) const {
    while (low < high) {
      const std::int64_t middle = low + (high - low) / 2;
      if (weight_before(middle) < task << bits) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /// The tasks after a row's own in which no row starts, if they are to share it.
  KOKKOS_INLINE_FUNCTION std::int64_t parts_of(std::int64_t row) const {
    const std::int64_t next = row + 1 == rows() ? count : weight_before(row + 1) >> bits;
    const std::int64_t idle = next - (weight_before(row) >> bits) - 1;
    return shares_rows && idle >= tuning::least_parts ? idle : 0;
  }

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t t) const {
    const std::int64_t first = first_row(t, 0, rows());
    std::int64_t end = first_row(t + 1, first, lesser(first + (1 << bits), rows()));
    const auto parts = int(parts_of(end - 1));
    if (first == end && parts > 0) {
      tasks[t] = {end - 1, -1, 1, int(t - (weight_before(end - 1) >> bits) - 1), parts};
      *has_parts = 1;
      return;
    }
    if (parts > 0) --end;
    tasks[t] = {first, -1, int(end - first), 0, 0};
  }
};

/// Gives a task whose columns lie close together a copy of them in 16 bits.
template <class Offset, class Ordinal>
struct NarrowColumns {
  static constexpr int resident_teams = 6;

  RawPattern<Offset, Ordinal> pattern;
  Task* tasks;
  std::int64_t count;
  std::uint16_t* narrow_columns;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    if (global_warp(team) >= count) return;
    Task& task = tasks[global_warp(team)];
    std::int64_t begin = pattern.row_map[task.first_row];
    std::int64_t end = pattern.row_map[task.first_row + task.rows];
    task.narrow_to_part(begin, end);
    Ordinal least = largest<Ordinal>;
    Ordinal most = 0;
    for (std::int64_t k = begin + team.lane(); k < end; k += Team::width) {
      least = lesser(least, pattern.entries[k]);
      most = greater(most, pattern.entries[k]);
    }
    least = warp_reduce(team, least, Least());
    if (warp_reduce(team, most, Greatest()) - least >= 1 << 16 || begin == end) return;
    for (std::int64_t k = begin + team.lane(); k < end; k += Team::width) {
      narrow_columns[k] = std::uint16_t(pattern.entries[k] - least);
    }
    if (team.lane() == 0) task.column_base = least;
  }
};

template <class Space, class Offset, class Ordinal>
void Plan<Space, Offset, Ordinal>::build(const Space& exec, const Pattern& a,
                                         BlockShape stored_block, bool transposed, bool fixed,
                                         int task_bits) {
  constexpr int width = Team<Space>::width;
  pattern = a;
  block = stored_block;

  if (transposed) {
    const auto copy = transposed_copy(exec, a, arena_);
    pattern = copy.pattern;
    block = {stored_block.width, stored_block.height};
    sources = copy.sources;
  }

  const std::int64_t weight = (std::int64_t(a.nnz) * block.width + pattern.num_rows) * block.height;

  task_count = divide_up(weight, std::int64_t(1) << task_bits);
  const std::size_t zeroed = Arena::bytes_for<Findings>(1) + Arena::bytes_for<int>(task_count);
  arena_.reserve(zeroed + Arena::bytes_for<Task>(task_count));
  findings = arena_.take<Findings>(1);
  arrivals = arena_.take<int>(task_count);
  tasks = arena_.take<Task>(task_count);
  fill_zero(exec, &findings->fault, std::int64_t(zeroed / sizeof(int)));
  Kokkos::parallel_for(
      "weft::apply::cut_tasks", indices(exec, task_count),
      CutTasks<Offset, Ordinal>{rows<true, int>(nullptr, false), task_bits, width > 1, tasks,
                                task_count, &findings->has_parts});

  // The narrow copy only saves time, so it takes no share of a budget, and may find no memory.
  const MemoryLedger& ledger = arena_.ledger();
  const bool unlimited = !ledger.has_budget();
  if (unlimited && (fixed || transposed) && block == BlockShape() &&
      arena_.try_reserve(Arena::bytes_for<std::uint16_t>(a.nnz))) {
    narrow_columns = arena_.take<std::uint16_t>(a.nnz);
    Team<Space>::launch(exec, "weft::apply::narrow_columns",
                        warp_shape(exec, task_count, tuning::team_warps, 0),
                        NarrowColumns<Offset, Ordinal>{pattern, tasks, task_count, narrow_columns});
  }
  has_parts = read_back(exec, findings).has_parts != 0;
}

}  // namespace weft::detail::applying
