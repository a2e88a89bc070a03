// Shares a triangle's rows among threads, in an order that respects their dependencies.
//
// Consecutive rows that hang together form a run, which keeps the locality of the matrix's own
// order. Runs have levels, and those of one level are packed into tasks. Threads take the tasks by
// ticket, so what one waits for has been started by another, however few of them have a core.
// Where it promises more, as on grids, the runs are joined into the stages of a pipeline instead.
#pragma once

#include <weft/solve/half.hpp>
#include <weft/solve/host/pipeline.hpp>

namespace weft::detail::solving {

template <class Offset, class Ordinal>
class HostSchedule {
 public:
  /// `effort` is the cost of an entry, over its cost in a solve. The arrays come from `arena`.
  static HostSchedule make(const Half<Offset, Ordinal>& half, int threads, int effort,
                           Arena& arena);

  int workers() const { return workers_; }
  bool is_pipeline() const { return pipeline_.lanes > 0; }

  /// Calls body(worker, begin, end) for ranges that cover all turns, each after those that it
  /// needs.
  template <class Body>
  void run(const host::Workers& workers, const char* label, const Body& body) const {
    const int count = std::min(workers_, workers.concurrency());
    if (count == 1) return workers.run(label, 1, [&](int) { body(0, Ordinal(0), num_rows_); });
    if (is_pipeline()) return pipeline_.run(workers, count, label, body);
    alignas(Arena::alignment) std::atomic<std::int64_t> ticket{0};
    alignas(Arena::alignment) std::int64_t finished = 0;
    workers.run(label, count, [&](int worker) {
      for (std::int64_t t; (t = ticket.fetch_add(1, std::memory_order_relaxed)) < num_tasks_;) {
        // No task can finish before all those of lower levels have.
        await_count(finished, tasks_[t].earlier);
        for (Ordinal r = tasks_[t].first_run; r < tasks_[t + 1].first_run; ++r) {
          body(worker, runs_[r].begin, runs_[r].end);
        }
        std::atomic_ref(finished).fetch_add(1, std::memory_order_release);
      }
    });
  }

 private:
  struct Run {
    Ordinal begin, end;
    Ordinal level;
    int weight;
  };
  struct Task {
    Ordinal first_run;
    /// The tasks of lower levels.
    Ordinal earlier;
  };

  static Ordinal find_runs(const Half<Offset, Ordinal>& half, std::int64_t most_weight,
                           Ordinal* levels, Run* runs);

  /// Writes the turn at which each stage starts, and the last one's end, and returns their number.
  static Ordinal find_stages(const Run* runs, Ordinal count, std::int64_t least_weight,
                             Ordinal* starts);

  Ordinal num_rows_ = 0;
  int workers_ = 1;
  const Run* runs_ = nullptr;
  const Task* tasks_ = nullptr;
  std::int64_t num_tasks_ = 0;
  Pipeline<Ordinal> pipeline_;
};

}  // namespace weft::detail::solving
