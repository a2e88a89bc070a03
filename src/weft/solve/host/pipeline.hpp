// Shares a triangle's rows among threads in their own order, each thread following the last.
//
// A *stage* is consecutive rows, such as a plane of a grid, which one thread takes in *steps*.
// After each step it publishes the turn that it has reached, and before each it waits for the turns
// that the step needs of the stages just before. Stages are taken by ticket and end in order, so
// those further back than there are lanes have ended. Every thread streams through memory, and none
// waits for a whole level.
#pragma once

#include <weft/core/memory.hpp>
#include <weft/core/workers.hpp>
#include <weft/solve/tuning.hpp>

#include <algorithm>
#include <atomic>
#include <thread>

namespace weft::detail::solving {

/// Returns what `counter` holds once that is at least `wanted`.
inline std::int64_t await_count(std::int64_t& counter, std::int64_t wanted) {
  for (std::int64_t looks = 0;; ++looks) {
    const std::int64_t count = std::atomic_ref(counter).load(std::memory_order_acquire);
    if (count >= wanted) return count;
    if (looks > tuning::spins) std::this_thread::yield();
  }
}

template <class Ordinal>
struct Pipeline {
  struct Step {
    Ordinal end;
    /// The end of its waits, which start where the last step's end.
    std::int64_t waits_end;
  };
  struct Wait {
    int lane;
    Ordinal turn;
  };
  /// Stage s publishes in lane s mod `lanes`. A lane's turn only grows.
  struct Lane {
    std::int64_t turn;
    std::byte apart[Arena::alignment - sizeof(turn)];
  };

  int lanes = 0;
  std::int64_t stages = 0;
  /// For each stage, and one more. Step 0 is empty, and in none.
  std::int64_t* first_steps = nullptr;
  Step* steps = nullptr;
  Wait* waits = nullptr;
  Lane* progress = nullptr;

  /// As HostSchedule::run, on at most `lanes` workers.
  template <class Body>
  void run(const host::Workers& workers, int count, const char* label, const Body& body) const {
    std::fill_n(progress, lanes, Lane{});
    alignas(Arena::alignment) std::atomic<std::int64_t> ticket{0};
    alignas(Arena::alignment) std::int64_t ended = 0;
    workers.run(label, count, [&](int worker) {
      // A ticket also passes on what the stages that have ended wrote.
      for (std::int64_t s; (s = ticket.fetch_add(1, std::memory_order_acq_rel)) < stages;) {
        const std::atomic_ref own(progress[s % lanes].turn);
        // Looking at a lane takes its line from the thread that is writing it.
        Wait seen{-1, 0};
        for (const Step* step = steps + first_steps[s]; step != steps + first_steps[s + 1];
             ++step) {
          for (const Wait* wait = waits + step[-1].waits_end; wait != waits + step->waits_end;
               ++wait) {
            if (wait->lane == seen.lane && wait->turn <= seen.turn) continue;
            seen = {wait->lane, Ordinal(await_count(progress[wait->lane].turn, wait->turn))};
          }
          body(worker, step[-1].end, step->end);
          own.store(step->end, std::memory_order_release);
        }
        await_count(ended, s);
        std::atomic_ref(ended).store(s + 1, std::memory_order_release);
      }
    });
  }
};

}  // namespace weft::detail::solving
