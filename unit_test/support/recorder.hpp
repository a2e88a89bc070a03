// Listens to Kokkos Tools.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace weft::test {

/// Records what happens during its life. There is one at a time.
class Recorder {
 public:
  struct Event {
    std::string label;
    std::uint32_t instance = 0;  ///< Of a kernel or fence.
    std::uint64_t bytes = 0;     ///< Of an allocation.
  };

  Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  /// Bytes that were allocated under a label starting with "weft::" and are not yet freed.
  std::uint64_t live_bytes() const;

  std::vector<Event> kernels;
  /// Without those that Kokkos adds around tool callbacks and in its memory spaces.
  std::vector<Event> fences;
  std::vector<Event> allocations;
  std::vector<Event> regions;
  int open_regions = 0;

 private:
  std::map<const void*, std::uint64_t> live_;
};

}  // namespace weft::test
