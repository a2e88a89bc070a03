// The warm allocator, which serves every contestant alike: the C library keeps its heap, and freed
// device blocks are cached beneath cudaMalloc.
#pragma once

#include <vector>

namespace bench {

/// Call it before any thread starts.
void start_warm_allocator();

/// Gives cached device blocks back, so that one contestant's do not crowd out the next one's.
void release_cached_blocks();

/// While one exists, memory is allocated as in any other program.
class OrdinaryAllocations {
 public:
  OrdinaryAllocations();
  OrdinaryAllocations(const OrdinaryAllocations&) = delete;
  OrdinaryAllocations& operator=(const OrdinaryAllocations&) = delete;
  ~OrdinaryAllocations();

 private:
  std::vector<void*> plugs_;
};

}  // namespace bench
