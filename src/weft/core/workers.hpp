// The threads of an execution space instance, behind an interface, so that the kernels are compiled
// once for all host spaces and without Kokkos's headers.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <new>
#include <span>

namespace weft::detail::host {

class Workers {
 public:
  virtual int concurrency() const = 0;

  /// Calls body(worker) for each worker below `count`, and waits for all.
  template <class Body>
  void run(const char* label, int count, const Body& body) const {
    launch(label, count, std::cref(body));
  }

 protected:
  ~Workers() = default;

 private:
  virtual void launch(const char* label, int count, const std::function<void(int)>& body) const = 0;
};

/// Where part `part` of `parts` nearly equal ones begins.
constexpr std::int64_t part_begin(std::int64_t length, std::int64_t part, std::int64_t parts) {
  return length / parts * part + length % parts * part / parts;
}

/// Deals out numbered tasks. Worker w starts with task w, goes on through a range of its own, and
/// then helps with the others' ranges. So rows mostly stay with one core's cache from pass to pass.
class TaskQueue {
 public:
  struct alignas(64) Range {
    std::atomic<std::int64_t> next;
    std::int64_t end;
  };

  /// `ranges` is storage, one for each worker; there are at least as many tasks.
  TaskQueue(std::span<Range> ranges, std::int64_t tasks) : ranges_(ranges) {
    const std::int64_t workers = std::ssize(ranges);
    for (std::int64_t w = 0; w < workers; ++w) {
      new (ranges.data() + w) Range{workers + part_begin(tasks - workers, w, workers),
                                    workers + part_begin(tasks - workers, w + 1, workers)};
    }
  }

  template <class Body>
  void drain(int worker, const Body& body) const {
    auto task = std::size_t(worker);
    for (std::size_t finished = 0; finished < ranges_.size();) {
      body(task);
      for (; finished < ranges_.size(); ++finished) {
        Range& range = ranges_[(std::size_t(worker) + finished) % ranges_.size()];
        if (range.next.load(std::memory_order_relaxed) >= range.end) continue;
        task = std::size_t(range.next.fetch_add(1, std::memory_order_relaxed));
        if (task < std::size_t(range.end)) break;
      }
    }
  }

 private:
  std::span<Range> ranges_;
};

}  // namespace weft::detail::host
