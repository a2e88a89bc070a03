// The threads of an execution space instance, behind an interface, so that the kernels are compiled
// once for all host spaces and without Kokkos's headers.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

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

/// Deals out the tasks below `count`. Worker w starts with task w; the rest go to whoever is free.
class TaskQueue {
 public:
  TaskQueue(int workers, std::int64_t count) : next_(workers), count_(count) {}

  template <class Body>
  void drain(int worker, const Body& body) {
    for (std::int64_t task = worker; task < count_; task = next_++) body(task);
  }

 private:
  std::atomic<std::int64_t> next_;
  std::int64_t count_;
};

/// Where part `part` of `parts` nearly equal ones begins.
constexpr std::int64_t part_begin(std::int64_t length, std::int64_t part, std::int64_t parts) {
  return length / parts * part + length % parts * part / parts;
}

}  // namespace weft::detail::host
