// The instruction sets that host kernels choose between at run time, so that the library needs no
// architecture flag. A function marked WEFT_AVX2 or WEFT_AVX512 may be called only if best_isa()
// allows it.
#pragma once

#if defined(__x86_64__) && defined(__GNUC__) && !defined(__NVCOMPILER)
#define WEFT_HOST_X86
#define WEFT_AVX2 __attribute__((target("avx2,fma,bmi,bmi2,popcnt")))
#define WEFT_AVX512 \
  __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,fma,bmi,bmi2,popcnt")))
#endif

#ifdef __NVCC__
#pragma nv_diag_suppress 1675  // nvcc does not know `GCC unroll`, but passes it on.
#endif

namespace weft::detail::host {

enum class Isa { portable, avx2, avx512 };

/// The best that this processor runs.
inline Isa best_isa() {
#ifdef WEFT_HOST_X86
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi2"))
    return Isa::portable;
  const bool wide = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                    __builtin_cpu_supports("avx512vl");
  return wide ? Isa::avx512 : Isa::avx2;
#else
  return Isa::portable;
#endif
}

}  // namespace weft::detail::host
