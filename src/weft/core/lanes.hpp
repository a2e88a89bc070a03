// What Kokkos lacks for warp-level algorithms, behind one class that assumes no warp width.
//
// A kernel is a functor that takes a Team: some warps, each of `width` lanes, with scratch memory.
// Every lane of a warp must reach each sync, ballot and shuffle. On a host a team is one warp of
// one lane, so the same kernels run there.
#pragma once

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#ifdef __CUDA_ARCH__
#define WEFT_UNROLL _Pragma("unroll")
#define WEFT_KEEP_ROLLED _Pragma("unroll 1")
#else
#define WEFT_UNROLL
#define WEFT_KEEP_ROLLED
#endif

namespace weft::detail {

struct LaunchShape {
  std::int64_t teams = 0;
  int warps = 1;
  int scratch_bytes = 0;
};

template <class Space>
inline constexpr int warp_width = 1;
#ifdef KOKKOS_ENABLE_CUDA
template <>
inline constexpr int warp_width<Kokkos::Cuda> = 32;
#endif

template <class Space>
class Team {
  using Member = typename Kokkos::TeamPolicy<Space>::member_type;
  static constexpr int scratch_alignment = 16;

 public:
  /// One bit a lane.
  using Mask = std::uint32_t;
  static constexpr int width = warp_width<Space>;
  static constexpr int max_warps = width == 1 ? 1 : 256 / width;

  /// The most scratch for a team such that two fit a multiprocessor.
  static int scratch_limit([[maybe_unused]] const Space& exec) {
    int limit = std::min(int(Kokkos::TeamPolicy<Space>::scratch_size_max(0)), 1 << 16);
    if constexpr (requires { exec.cuda_device_prop(); }) {
      constexpr int reserved = 2048;  // By the driver and by Kokkos.
      limit =
          std::min(limit, int(exec.cuda_device_prop().sharedMemPerMultiprocessor) / 2 - reserved);
    }
    return limit - scratch_alignment;
  }

  /// Kernel::resident_teams is how many full teams must fit a multiprocessor; it caps registers.
  template <class Kernel>
  static void launch(const Space& exec, const char* label, LaunchShape shape,
                     const Kernel& kernel) {
    if (shape.teams == 0) return;
    // Kokkos refuses a launch whose scratch does not leave room for the least number of blocks in
    // its bounds, so the same cap is stated with as few blocks as can be.
    constexpr unsigned threads = Kernel::resident_teams * max_warps * width;
    constexpr unsigned blocks = threads <= 1024 ? 1 : 2;
    using Bounds = Kokkos::LaunchBounds<(threads + blocks - 1) / blocks, blocks>;
    Kokkos::TeamPolicy<Space, Bounds> policy(exec, int(shape.teams), shape.warps, width);
    policy.set_scratch_size(0, Kokkos::PerTeam(shape.scratch_bytes + scratch_alignment));
    // Without the hint a large functor goes through constant memory, which waits on the host.
    Kokkos::parallel_for(label,
                         Kokkos::Experimental::require(
                             policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight),
                         Entry<Kernel>{kernel});
  }

  KOKKOS_FORCEINLINE_FUNCTION int rank() const { return member_.league_rank(); }
  KOKKOS_FORCEINLINE_FUNCTION int teams() const { return member_.league_size(); }
  KOKKOS_FORCEINLINE_FUNCTION int warps() const { return member_.team_size(); }
  /// Waits for the whole team, and orders its memory accesses.
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { member_.team_barrier(); }

#ifdef __CUDA_ARCH__
  __device__ __forceinline__ int lane() const {
    return int(threadIdx.x);
  }
  __device__ __forceinline__ int warp() const {
    return warp_;
  }
  /// All of the launch's shared memory, which Kokkos uses only for its own team collectives. Its
  /// constant address costs no register, and tells the compiler which instructions to use.
  __device__ __forceinline__ std::byte* scratch() const {
    extern __shared__ __align__(scratch_alignment) std::byte weft_scratch[];
    return weft_scratch;
  }
  /// A barrier that the warps may reach from different places in the code.
  __device__ __forceinline__ void hand_over() const {
    __barrier_sync(0);
  }
  /// Waits for the warp, and orders its memory accesses.
  __device__ __forceinline__ void sync() const {
    __syncwarp();
  }
  __device__ __forceinline__ Mask ballot(bool vote) const {
    return __ballot_sync(~0U, vote);
  }

  /// The value that lane `source`, modulo the width, passes in.
  template <class T>
  __device__ __forceinline__ T shuffle(T value, int source) const {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof(T));
    WEFT_UNROLL
    for (unsigned& word : words) word = __shfl_sync(~0U, word, source);
    memcpy(static_cast<void*>(&value), words, sizeof(T));
    return value;
  }

  /// The value of the lane `distance` below; for the first lanes, their own.
  __device__ __forceinline__ int shuffle_up(int value, int distance) const {
    return __shfl_up_sync(~0U, value, distance);
  }

  /// Kokkos's atomics go through generic addresses, which hides that the word is in scratch.
  /// Those that return a word return its past.

  __device__ __forceinline__ std::uint32_t scratch_or(std::uint32_t* word,
                                                      std::uint32_t bits) const {
    return atomicOr(word, bits);
  }
  __device__ __forceinline__ void scratch_max(int* word, int value) const {
    atomicMax(word, value);
  }
  __device__ __forceinline__ int scratch_fetch_add(int* word, int term) const {
    return atomicAdd(word, term);
  }
#else
  int lane() const {
    return 0;
  }
  int warp() const {
    return 0;
  }
  std::byte* scratch() const {
    return scratch_;
  }
  void hand_over() const {}
  void sync() const {}
  Mask ballot(bool vote) const {
    return vote ? 1 : 0;
  }
  template <class T>
  T shuffle(T value, int /*source*/) const {
    return value;
  }
  int shuffle_up(int value, int /*distance*/) const {
    return value;
  }
  std::uint32_t scratch_or(std::uint32_t* word, std::uint32_t bits) const {
    return std::exchange(*word, *word | bits);
  }
  void scratch_max(int* word, int value) const {
    *word = std::max(*word, value);
  }
  int scratch_fetch_add(int* word, int term) const {
    return (*word += term) - term;
  }
#endif

  template <class Kernel>
  struct Entry {
    Kernel kernel;
    KOKKOS_FORCEINLINE_FUNCTION void operator()(const Member& member) const {
#ifdef __CUDA_ARCH__
      // Kokkos wraps the functor in a loop over the league, which runs once. Leaving from here
      // frees the registers that the loop would hold and those that it makes the compiler hoist.
      if (int(gridDim.x) != member.league_size()) __trap();
      kernel(Team(member));
      asm volatile("exit;");
      __builtin_unreachable();
#else
      kernel(Team(member));
#endif
    }
  };

 private:
  KOKKOS_FORCEINLINE_FUNCTION explicit Team(const Member& member) : member_(member) {
#ifdef __CUDA_ARCH__
    // The shuffle shows the compiler that branches on the warp's index never split a warp.
    warp_ = shuffle(member.team_rank(), 0);
#else
    void* start = member.team_scratch(0).get_shmem(scratch_alignment);
    const auto padding = (0 - reinterpret_cast<std::uintptr_t>(start)) % scratch_alignment;
    scratch_ = static_cast<std::byte*>(start) + padding;
#endif
  }

  const Member& member_;
  int warp_ = 0;
  std::byte* scratch_ = nullptr;
};

/// Copies a record out of scratch in the widest accesses, which the compiler would not choose.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_whole(const T* record) {
  static_assert(alignof(T) == 16);
#ifdef __CUDA_ARCH__
  int4 words[sizeof(T) / 16];
  WEFT_UNROLL
  for (unsigned w = 0; w < sizeof(T) / 16; ++w) words[w] = reinterpret_cast<const int4*>(record)[w];
  T copy;
  memcpy(static_cast<void*>(&copy), words, sizeof(T));
  return copy;
#else
  return *record;
#endif
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void store_whole(T* record, const T& value) {
  static_assert(alignof(T) == 16);
#ifdef __CUDA_ARCH__
  int4 words[sizeof(T) / 16];
  memcpy(words, &value, sizeof(T));
  WEFT_UNROLL
  for (unsigned w = 0; w < sizeof(T) / 16; ++w) reinterpret_cast<int4*>(record)[w] = words[w];
#else
  *record = value;
#endif
}

/// a·b, which the compiler may not fuse with a later add. Kernels that multiply in one place and
/// add in another then give the same bits as those that do both at once.
template <class Scalar, class Factor>
KOKKOS_FORCEINLINE_FUNCTION auto rounded_product(Scalar a, Factor b) -> decltype(a * b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Scalar, float>) {
    return __fmul_rn(a, b);
  } else if constexpr (std::is_same_v<Scalar, double>) {
    return __dmul_rn(a, b);
  } else if constexpr (std::is_same_v<Scalar, Kokkos::complex<float>> ||
                       std::is_same_v<Scalar, Kokkos::complex<double>>) {
    return {fma(a.real(), b.real(), -rounded_product(a.imag(), b.imag())),
            fma(a.real(), b.imag(), rounded_product(a.imag(), b.real()))};
  } else {
    return a * b;
  }
#else
  return a * b;
#endif
}

KOKKOS_FORCEINLINE_FUNCTION int count_bits(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

/// The position of the highest set bit. There must be one.
KOKKOS_FORCEINLINE_FUNCTION int highest_bit(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return 31 - __clz(int(bits));
#else
  return 31 - __builtin_clz(bits);
#endif
}

}  // namespace weft::detail
