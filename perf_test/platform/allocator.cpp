#include "platform/allocator.hpp"

#include "platform/device_cache.hpp"

#include <cstdlib>

#ifdef __GLIBC__
#if __GLIBC_PREREQ(2, 33)
#define WEFT_BENCH_KEEPS_HEAP
#include <malloc.h>
#endif
#endif

namespace bench {
namespace {

/// Ordinarily, a block this large comes fresh from the operating system every time.
[[maybe_unused]] constexpr int mapped_bytes = 32 << 20;

void set_warm([[maybe_unused]] bool warm) {
#ifdef WEFT_BENCH_DEVICE_CACHE
  enable_device_cache(warm);
#endif
#ifdef WEFT_BENCH_KEEPS_HEAP
  // Left alone, glibc settles on these thresholds once a program has freed a large block.
  mallopt(M_MMAP_THRESHOLD, mapped_bytes);
  mallopt(M_TRIM_THRESHOLD, warm ? -1 : 2 * mapped_bytes);
  mallopt(M_MMAP_MAX, warm ? 0 : 65536);
#endif
}

}  // namespace

void start_warm_allocator() {
#ifdef WEFT_BENCH_KEEPS_HEAP
  // Other threads' arenas would map and unmap large blocks whatever the settings.
  mallopt(M_ARENA_MAX, 1);
#endif
  set_warm(true);
}

void release_cached_blocks() {
#ifdef WEFT_BENCH_DEVICE_CACHE
  empty_device_cache();
#endif
}

OrdinaryAllocations::OrdinaryAllocations() {
  release_cached_blocks();
  set_warm(false);
#ifdef WEFT_BENCH_KEEPS_HEAP
  // The kept heap's free space would still serve large blocks with their pages in place. Take it.
  plugs_.resize(mallinfo2().fordblks / mapped_bytes);
  for (void*& plug : plugs_) plug = std::malloc(mapped_bytes);
#endif
}

OrdinaryAllocations::~OrdinaryAllocations() {
  set_warm(true);
  for (void* plug : plugs_) std::free(plug);
}

}  // namespace bench
