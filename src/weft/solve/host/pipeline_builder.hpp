// Cuts given stages into steps, lists what each waits for, and foretells how long they will take.
#pragma once

#include <weft/solve/half.hpp>
#include <weft/solve/host/pipeline.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace weft::detail::solving {

/// What a row with so many terms costs.
inline int row_weight(std::int64_t terms) {
  return int(std::min<std::int64_t>(terms, largest<int> / 2)) + 2;
}

template <class Offset, class Ordinal>
class PipelineBuilder {
  using Made = Pipeline<Ordinal>;

 public:
  /// Stage s has the turns from starts[s] to starts[s + 1], and they weigh `weight` in all. If
  /// `work` has no room, the time is endless.
  PipelineBuilder(const Half<Offset, Ordinal>& half, const Ordinal* starts, std::int64_t stages,
                  std::int64_t weight, int threads, int effort, Arena& work)
      : half_(half),
        starts_(starts),
        step_weight_(std::max<std::int64_t>(tuning::step_weight / effort, tuning::step_weight / 4)),
        overhead_(tuning::jump_weight / effort),
        lag_(tuning::wait_weight / effort) {
    made_.lanes = int(std::min<std::int64_t>(threads, stages));
    made_.stages = stages;
    const std::int64_t steps = weight / step_weight_ + stages + 1;
    const std::int64_t waits = std::min<std::int64_t>(steps * made_.lanes, half.pattern.nnz);
    if (!work.try_reserve(bytes(steps, waits) + Arena::bytes_for<std::int64_t>(steps))) return;
    take_arrays(made_, steps, waits, work);
    times_ = work.take<std::int64_t>(steps);
    made_.steps[0] = {0, 0};
    made_.first_steps[0] = 1;
    times_[0] = 0;
    for (std::int64_t s = 0; s < stages; ++s) cut(s);
    time_ = times_[steps_ - 1];
  }

  /// In weights.
  std::int64_t time() const { return time_; }

  /// A copy in no more of `arena` than it needs; one without lanes if that is not to be had.
  Made keep(Arena& arena) const {
    if (!arena.try_reserve(bytes(steps_, waits_))) return {};
    Made kept = made_;
    take_arrays(kept, steps_, waits_, arena);
    std::copy_n(made_.first_steps, made_.stages + 1, kept.first_steps);
    std::copy_n(made_.steps, steps_, kept.steps);
    std::copy_n(made_.waits, waits_, kept.waits);
    return kept;
  }

 private:
  std::size_t bytes(std::int64_t steps, std::int64_t waits) const {
    return Arena::bytes_for<std::int64_t>(made_.stages + 1) +
           Arena::bytes_for<typename Made::Step>(steps) +
           Arena::bytes_for<typename Made::Wait>(waits) +
           Arena::bytes_for<typename Made::Lane>(made_.lanes);
  }

  static void take_arrays(Made& made, std::int64_t steps, std::int64_t waits, Arena& arena) {
    made.first_steps = arena.take<std::int64_t>(made.stages + 1);
    made.steps = arena.take<typename Made::Step>(steps);
    made.waits = arena.take<typename Made::Wait>(waits);
    made.progress = arena.take<typename Made::Lane>(made.lanes);
  }

  std::int64_t end_time(std::int64_t stage) const {
    return stage < 0 ? 0 : times_[made_.first_steps[stage + 1] - 1];
  }

  /// When a stage that has been cut has reached a turn.
  std::int64_t time_of(std::int64_t stage, Ordinal turn) const {
    const auto* step = std::partition_point(
        made_.steps + made_.first_steps[stage], made_.steps + made_.first_steps[stage + 1],
        [&](const auto& earlier) { return earlier.end < turn; });
    return times_[step - made_.steps];
  }

  void cut(std::int64_t stage) {
    const std::int64_t oldest = std::max<std::int64_t>(stage - made_.lanes + 1, 0);
    // For each stage from the oldest that may be running: what is needed, and what has been
    // awaited.
    needed_.assign(stage - oldest, 0);
    awaited_ = needed_;
    std::int64_t now = end_time(stage - made_.lanes);
    std::int64_t weight = 0;
    for (Ordinal turn = starts_[stage]; turn < starts_[stage + 1]; ++turn) {
      const auto terms = half_.terms(half_.turn(turn));
      std::int64_t source = stage - 1;
      for (Ordinal j = terms.count; j-- > 0;) {
        const Ordinal term = half_.turn(half_.pattern.entries[half_.entry(terms, j)]);
        if (term < starts_[oldest]) break;
        if (term >= starts_[stage]) continue;
        while (term < starts_[source]) --source;
        needed_[source - oldest] = std::max<Ordinal>(needed_[source - oldest], term + 1);
      }
      weight += row_weight(terms.count);
      if (weight < step_weight_ && turn + 1 < starts_[stage + 1]) continue;

      for (source = oldest; source < stage; ++source) {
        const Ordinal needed = needed_[source - oldest];
        if (needed == std::exchange(awaited_[source - oldest], needed)) continue;
        made_.waits[waits_++] = {int(source % made_.lanes), needed};
        now = std::max(now + overhead_, time_of(source, needed) + lag_);
      }
      now += std::exchange(weight, 0) + overhead_;
      made_.steps[steps_] = {turn + 1, waits_};
      times_[steps_++] = now;
    }
    times_[steps_ - 1] = std::max(now + lag_, end_time(stage - 1));
    made_.first_steps[stage + 1] = steps_;
  }

  const Half<Offset, Ordinal>& half_;
  const Ordinal* starts_;
  std::int64_t step_weight_, overhead_, lag_;
  Made made_;
  /// When each step ends.
  std::int64_t* times_ = nullptr;
  std::int64_t steps_ = 1, waits_ = 0;
  std::int64_t time_ = largest<std::int64_t>;
  std::vector<Ordinal> needed_, awaited_;
};

}  // namespace weft::detail::solving
