// Finds the runs in one pass, sorts them by level, and keeps them only if threads would gain.
#pragma once

#include <weft/solve/host/pipeline_builder.hpp>
#include <weft/solve/host/schedule.hpp>

#include <numeric>

namespace weft::detail::solving {

/// A row joins the open run if it needs one of that run's rows, or would get the same level. So a
/// grid's lines and planes begin runs of their own, which need not wait for the last one's end.
template <class Offset, class Ordinal>
Ordinal HostSchedule<Offset, Ordinal>::find_runs(const Half<Offset, Ordinal>& half,
                                                 std::int64_t most_weight, Ordinal* levels,
                                                 Run* runs) {
  Ordinal count = 0;
  Run open{0, 0, 0, 0};
  for (Ordinal turn = 0; turn < half.pattern.num_rows; ++turn) {
    const auto terms = half.terms(half.turn(turn));
    Ordinal level = 0;
    Ordinal j = 0;
    for (; j < terms.count; ++j) {
      const Ordinal needed = half.turn(half.pattern.entries[half.entry(terms, j)]);
      if (needed >= open.begin) break;
      level = std::max<Ordinal>(level, levels[needed] + 1);
    }
    const bool attached = j < terms.count;
    if (open.weight >= most_weight || (!attached && level != open.level)) {
      std::fill(levels + open.begin, levels + turn, open.level);
      runs[count++] = open;
      open = {turn, turn, attached ? open.level + 1 : 0, 0};
    }
    open.end = turn + 1;
    open.level = std::max(open.level, level);
    open.weight += row_weight(terms.count);
  }
  runs[count++] = open;
  return count;
}

/// A run whose level is no higher than the last one's does not need it, so it may start a stage.
template <class Offset, class Ordinal>
Ordinal HostSchedule<Offset, Ordinal>::find_stages(const Run* runs, Ordinal count,
                                                   std::int64_t least_weight, Ordinal* starts) {
  Ordinal stages = 0;
  std::int64_t weight = 0;
  for (Ordinal r = 0; r < count; weight += runs[r++].weight) {
    if (r > 0 && (weight < least_weight || runs[r].level > runs[r - 1].level)) continue;
    starts[stages++] = runs[r].begin;
    weight = 0;
  }
  starts[stages] = runs[count - 1].end;
  return stages;
}

template <class Offset, class Ordinal>
HostSchedule<Offset, Ordinal> HostSchedule<Offset, Ordinal>::make(const Half<Offset, Ordinal>& half,
                                                                  int threads, int effort,
                                                                  Arena& arena) {
  const Ordinal n = half.pattern.num_rows;
  HostSchedule schedule;
  schedule.num_rows_ = n;
  if (threads == 1 || std::int64_t(half.pattern.nnz) + n < tuning::shared_weight / effort) {
    return schedule;
  }
  // One thread needs none of this, so a lack of memory is no error.
  Arena work(arena.ledger(), "weft::solve::workspace");
  const std::int64_t bound = std::int64_t(n) + 1;
  if (!work.try_reserve(Arena::bytes_for<Ordinal>(bound) + 2 * Arena::bytes_for<Run>(n) +
                        Arena::bytes_for<Task>(bound))) {
    return schedule;
  }
  auto* levels = work.take<Ordinal>(bound);
  Run* found = work.take<Run>(n);
  Run* sorted = work.take<Run>(n);
  Task* tasks = work.take<Task>(bound);
  const std::int64_t task_weight = std::max(tuning::task_weight / effort, tuning::task_weight / 4);
  const Ordinal runs = find_runs(half, task_weight, levels, found);

  Ordinal* places = levels;
  std::fill_n(places, std::int64_t(runs) + 1, 0);
  for (Ordinal r = 0; r < runs; ++r) ++places[found[r].level + 1];
  std::partial_sum(places, places + runs + 1, places);
  for (Ordinal r = 0; r < runs; ++r) sorted[places[found[r].level]++] = found[r];

  Ordinal count = 0;
  Ordinal widest = 1;
  std::int64_t alone = 0;
  std::int64_t shared = 0;
  for (Ordinal r = 0; r < runs;) {
    const Ordinal earlier = count;
    std::int64_t total = 0;
    std::int64_t heaviest = 0;
    for (const Ordinal level = sorted[r].level; r < runs && sorted[r].level == level;) {
      tasks[count++] = {r, earlier};
      std::int64_t weight = 0;
      for (; r < runs && sorted[r].level == level && weight < task_weight; ++r) {
        weight += sorted[r].weight + tuning::jump_weight / effort;
        alone += sorted[r].weight;
      }
      total += weight;
      heaviest = std::max(heaviest, weight);
    }
    widest = std::max<Ordinal>(widest, count - earlier);
    shared += std::max(total / threads, heaviest) + tuning::wait_weight / effort;
  }
  tasks[count] = {runs, count};

  Ordinal* starts = places;
  const Ordinal stages = find_stages(found, runs, task_weight, starts);
  const PipelineBuilder<Offset, Ordinal> builder(half, starts, stages, alone, threads, effort,
                                                 work);
  if (double(builder.time()) <
      std::min(tuning::shared_time * double(alone), tuning::level_penalty * double(shared))) {
    schedule.pipeline_ = builder.keep(arena);
    schedule.workers_ = std::max(schedule.pipeline_.lanes, 1);
    return schedule;
  }
  if (double(shared) >= tuning::shared_time * double(alone) ||
      !arena.try_reserve(Arena::bytes_for<Run>(runs) + Arena::bytes_for<Task>(count + 1))) {
    return schedule;
  }
  schedule.workers_ = int(std::min<Ordinal>(threads, widest));
  schedule.runs_ = std::copy_n(sorted, runs, arena.take<Run>(runs)) - runs;
  schedule.tasks_ = std::copy_n(tasks, count + 1, arena.take<Task>(count + 1)) - (count + 1);
  schedule.num_tasks_ = count;
  return schedule;
}

}  // namespace weft::detail::solving
