// Cuts a pattern into tasks that are as full as its rows allow.
//
// Each task starts where the last ended, so a warp cuts a stretch of rows in turn. The stretches
// weigh the same, in entries and rows. The kernel runs twice: to count tasks, and to write them.
#pragma once

#include <weft/apply/gpu/strips.hpp>

namespace weft::detail::applying {

template <class Offset, class Ordinal>
struct CutTasks {
  static constexpr int resident_teams = 4;

  Rows<Offset, Ordinal> a;
  CutRule rule;
  int row_weight;
  std::int64_t part_length;
  std::int64_t stretches;
  /// For each stretch its parts, and then for each its other tasks: their counts, or their starts.
  std::int64_t* tallies;
  Task* tasks;  // Null while counting.
  Strips strips;

  KOKKOS_INLINE_FUNCTION std::int64_t first_row(std::int64_t stretch) const {
    std::int64_t low = 0;
    std::int64_t high = a.element_rows();
    while (low < high) {
      const std::int64_t middle = low + (high - low) / 2;
      if (a.position(middle) + middle * row_weight <
          stretch * rule.entries * tuning::tasks_per_stretch) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /// How many of the next `rows` rows fit a task; perhaps none.
  template <class Team>
  KOKKOS_INLINE_FUNCTION int fitting(const Team& team, std::int64_t row, int rows) const {
    int fit = rows;
    for (int r = team.lane(); r < rows; r += Team::width) {
      const std::int64_t size = a.position(row + r + 1) - a.position(rule.padded ? row + r : row);
      if (size > rule.entries) {
        fit = lesser(fit, r);
      } else if (rule.padded && size > 0) {
        fit = lesser(fit, greater(r, 1 << highest_bit(unsigned(rule.entries) / unsigned(size))));
      }
    }
    return warp_reduce(team, fit, Least());
  }

  /// One warp adds up the parts, so they are no more in number than each is long.
  KOKKOS_INLINE_FUNCTION int parts_of(std::int64_t length) const {
    if (length <= part_length) return 0;
    std::int64_t parts = divide_up(length, part_length);
    while (parts > 2 && parts > length / parts) parts -= divide_up(parts, 4);
    return int(parts);
  }

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const std::int64_t stretch = global_warp(team);
    if (stretch >= stretches) return;
    std::int64_t next_part = tasks != nullptr ? tallies[stretch] : 0;
    std::int64_t next_whole = tasks != nullptr ? tallies[stretches + stretch] : 0;
    const std::int64_t last = first_row(stretch + 1);
    for (std::int64_t row = first_row(stretch); row < last;) {
      const int rows = greater(fitting(team, row, int(lesser(last - row, rule.rows))), 1);
      const std::int64_t begin = a.position(row);
      const std::int64_t end = a.position(row + rows);
      const int parts = parts_of(end - begin);
      std::int64_t& next = parts == 0 ? next_whole : next_part;
      for (int p = team.lane(); tasks != nullptr && p < greater(parts, 1); p += Team::width) {
        Task task{row, begin, 0, rows, p, parts};
        std::int64_t to = end;
        task.narrow_to_part(task.begin, to);
        task.count = int(to - task.begin);
        const std::int64_t first_whole = tallies[stretches];
        tasks[parts == 0 ? first_whole + strips.place(next - first_whole) : next + p] = task;
      }
      next += greater(parts, 1);
      row += rows;
    }
    if (tasks != nullptr || team.lane() != 0) return;
    tallies[stretch] = next_part;
    tallies[stretches + stretch] = next_whole;
  }
};

/// `a` is valid and has entries.
template <class Space, class Offset, class Ordinal>
Tasks cut_tasks(const Space& exec, const Rows<Offset, Ordinal>& a, CutRule rule, Arena& arena) {
  const std::int64_t entries = std::int64_t(a.pattern.nnz) * a.block.height;
  const int row_weight = divide_up(rule.entries, rule.rows);
  const std::int64_t stretches = divide_up<std::int64_t>(entries + a.element_rows() * row_weight,
                                                         rule.entries * tuning::tasks_per_stretch);
  const std::int64_t part_length =
      std::clamp<std::int64_t>(entries * Team<Space>::width / exec.concurrency(),
                               rule.entries * (rule.padded ? tuning::shortest_padded_part : 1),
                               rule.entries * tuning::longest_part);
  auto* tallies = arena.take<std::int64_t>(2 * stretches + 1);
  const auto run = [&](Task* tasks, Strips strips) {
    Team<Space>::launch(exec, "weft::apply::cut_tasks",
                        warp_shape(exec, stretches, tuning::team_warps, 0),
                        CutTasks<Offset, Ordinal>{a, rule, row_weight, part_length, stretches,
                                                  tallies, tasks, strips});
  };
  run(nullptr, {});
  prefix_sums(
      exec, 2 * stretches, tallies, KOKKOS_LAMBDA(std::int64_t i) { return tallies[i]; });
  const std::int64_t parts = read_back(exec, tallies + stretches);
  const std::int64_t count = read_back(exec, tallies + 2 * stretches);
  arena.reserve(Arena::bytes_for<Task>(count) + Arena::bytes_for<int>(parts));
  auto* list = arena.take<Task>(count);
  int* arrivals = arena.take<int>(parts);
  fill_zero(exec, arrivals, parts);
  run(list, find_strips(exec, a, rule.strip_rows, count - parts, arena));
  return {list, count, parts, arrivals, int(exec.concurrency()) / Team<Space>::width};
}

}  // namespace weft::detail::applying
