// Moves of device memory that go on while the lane does other work, and take none of its registers.
// Where the hardware has none, a copy is an assignment and a hint is ignored.
#pragma once

#include <weft/core/lanes.hpp>

namespace weft::detail {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void start_copy(T* in_scratch, const T* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  constexpr int step = alignof(T);
  static_assert(step == 4 || step == 8 || step == 16);
  WEFT_UNROLL
  for (int done = 0; done < int(sizeof(T)); done += step) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(
                     unsigned(__cvta_generic_to_shared(in_scratch)) + done),
                 "l"(reinterpret_cast<const char*>(from) + done), "n"(step));
  }
#else
  *in_scratch = *from;
#endif
}

/// Waits for this lane's own copies.
KOKKOS_FORCEINLINE_FUNCTION void finish_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// A hint to bring a line into the second-level cache.
KOKKOS_FORCEINLINE_FUNCTION void fetch_ahead([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

/// The elements in such a line.
template <class T>
inline constexpr int per_line = sizeof(T) < 128 ? 128 / int(sizeof(T)) : 1;

/// As store_whole, with a hint that the cache need not keep the record.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void store_in_passing(T* record, const T& value) {
  static_assert(alignof(T) == 16 && sizeof(T) == 16);
#ifdef __CUDA_ARCH__
  int4 word;
  memcpy(&word, &value, sizeof(T));
  __stcs(reinterpret_cast<int4*>(record), word);
#else
  *record = value;
#endif
}

}  // namespace weft::detail
