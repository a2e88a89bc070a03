#pragma once

#include <cstdlib>

#ifdef __linux__
#include <sched.h>
#endif

namespace bench {

/// OpenMP's thread binding pins the main thread to one core, and threads that it starts inherit
/// that. While one of these exists, they may run anywhere.
class UnpinnedThreads {
 public:
  UnpinnedThreads(const UnpinnedThreads&) = delete;
  UnpinnedThreads& operator=(const UnpinnedThreads&) = delete;

#ifdef __linux__
  UnpinnedThreads()
      : pinned_((std::getenv("OMP_PROC_BIND") != nullptr || std::getenv("OMP_PLACES") != nullptr) &&
                sched_getaffinity(0, sizeof before_, &before_) == 0) {
    if (!pinned_) return;
    cpu_set_t all;
    CPU_ZERO(&all);
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) CPU_SET(cpu, &all);
    sched_setaffinity(0, sizeof all, &all);
  }
  ~UnpinnedThreads() {
    if (pinned_) sched_setaffinity(0, sizeof before_, &before_);
  }

 private:
  cpu_set_t before_{};
  bool pinned_;
#else
  UnpinnedThreads() = default;
#endif
};

}  // namespace bench
