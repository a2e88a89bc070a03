// Makes a chosen allocation fail, on any execution space.
#pragma once

#include <atomic>
#include <cstdint>

namespace weft::test {

/// While it lives, it numbers the allocations that Weft's calls make, from 0: workspace, results
/// and the host's containers. There is one at a time, and none beside a Recorder.
class Shortage {
 public:
  /// With `lasting`, all later workspace and results fail too.
  Shortage(std::int64_t failing, bool lasting);
  Shortage(const Shortage&) = delete;
  Shortage& operator=(const Shortage&) = delete;
  ~Shortage();

  /// Lets every allocation through from now on. Returns whether one has failed.
  bool end() {
    ended_ = true;
    return count_ > failing_;
  }

  /// Counts an allocation, and says whether it fails.
  bool refuses(bool container) {
    if (ended_ || open_regions == 0) return false;
    const std::int64_t number = count_++;
    return number == failing_ || (lasting_ && !container && number > failing_);
  }

  static inline std::atomic<Shortage*> current = nullptr;
  /// The workspace that this thread last took from the heap, and which has been counted.
  static inline thread_local const void* last_workspace = nullptr;

  std::atomic<int> open_regions = 0;
  /// Allocations with a label of Weft's that have not been freed.
  std::atomic<std::int64_t> live = 0;

 private:
  std::int64_t failing_;
  bool lasting_;
  std::atomic<bool> ended_ = false;
  std::atomic<std::int64_t> count_ = 0;
};

/// Whether this Kokkos lets several host threads launch kernels, each on its own instance.
bool kokkos_takes_threads();

}  // namespace weft::test
