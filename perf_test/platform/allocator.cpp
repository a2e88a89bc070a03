#include "platform/allocator.hpp"

#include "platform/device_cache.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>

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

bool is_warm = false;

void set_warm(bool warm) {
  is_warm = warm;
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

#ifdef WEFT_BENCH_KEEPS_HEAP
// Kokkos allocates through these. glibc cannot serve an aligned request from the block that an
// equal one has freed, so for several calls the heap would grow by C, on fresh pages. Plain malloc
// can.
void* operator new(std::size_t bytes, std::align_val_t alignment, const std::nothrow_t&) noexcept {
  const std::size_t step = std::max(std::size_t(alignment), sizeof(void*));
  if (bytes > SIZE_MAX - 2 * step) return nullptr;
  void* const block = bench::is_warm ? std::malloc(bytes + step)
                                     : std::aligned_alloc(step, (bytes / step + 2) * step);
  if (block == nullptr) return nullptr;
  char* const data = static_cast<char*>(block) + (step - std::uintptr_t(block) % step);
  std::memcpy(data - sizeof(block), &block, sizeof(block));
  return data;
}

void* operator new(std::size_t bytes, std::align_val_t alignment) {
  void* const data = operator new(bytes, alignment, std::nothrow);
  if (data == nullptr) throw std::bad_alloc();
  return data;
}

void operator delete(void* data, std::align_val_t) noexcept {
  void* block = nullptr;
  if (data != nullptr) std::memcpy(&block, static_cast<char*>(data) - sizeof(block), sizeof(block));
  std::free(block);
}

void operator delete(void* data, std::size_t, std::align_val_t alignment) noexcept {
  operator delete(data, alignment);
}

void operator delete(void* data, std::align_val_t alignment, const std::nothrow_t&) noexcept {
  operator delete(data, alignment);
}
#endif
