// Neighbouring numbers in a vector register. Compilers vectorise these kernels only now and then.
// A pack is never passed by value, since the convention for that depends on the instruction set.
#pragma once

#include <weft/core/host_primitives.hpp>
#include <weft/spgemm/host/isa.hpp>

#include <cstring>

namespace weft::detail::applying::cpu {

template <class Scalar, int count>
struct Register {
  using type [[gnu::vector_size(count * sizeof(Scalar))]] = Scalar;
};

template <class Scalar>
struct Register<Scalar, 1> {
  using type = Scalar;
};

/// The most elements in a register, in code for Ops.
template <class Ops, class Scalar>
inline constexpr int register_lanes = std::is_floating_point_v<Scalar> ? (Ops::has_vectors ? 64
                                                                          : Ops::fuses     ? 32
                                                                                           : 16) /
                                                                             int(sizeof(Scalar))
                                                                       : 1;

/// Whether code for Ops may use the functions below that only x86 has.
template <class Ops, class Scalar>
inline constexpr bool has_x86_packs =
    std::conjunction_v<std::bool_constant<Ops::fuses>, std::is_floating_point<Scalar>>;

template <class Scalar, int count>
struct alignas(count > 1 ? count * sizeof(Scalar) : alignof(Scalar)) Pack {
  using Raw = typename Register<Scalar, count>::type;

  void load(const Scalar* from) { std::memcpy(static_cast<void*>(&raw), from, sizeof(raw)); }
  void store(Scalar* to) const { std::memcpy(static_cast<void*>(to), &raw, sizeof(raw)); }
  void operator+=(const Pack& other) { raw += other.raw; }

  Raw raw{};
};

#ifdef WEFT_HOST_X86

// For code in which has_x86_packs holds.

WEFT_AVX2 inline void fuse(Pack<float, 4>& sum, const Pack<float, 4>& x, const Pack<float, 4>& y) {
  sum.raw = _mm_fmadd_ps(x.raw, y.raw, sum.raw);
}
WEFT_AVX2 inline void fuse(Pack<float, 8>& sum, const Pack<float, 8>& x, const Pack<float, 8>& y) {
  sum.raw = _mm256_fmadd_ps(x.raw, y.raw, sum.raw);
}
WEFT_AVX512 inline void fuse(Pack<float, 16>& sum, const Pack<float, 16>& x,
                             const Pack<float, 16>& y) {
  sum.raw = _mm512_fmadd_ps(x.raw, y.raw, sum.raw);
}
WEFT_AVX2 inline void fuse(Pack<double, 4>& sum, const Pack<double, 4>& x,
                           const Pack<double, 4>& y) {
  sum.raw = _mm256_fmadd_pd(x.raw, y.raw, sum.raw);
}
WEFT_AVX512 inline void fuse(Pack<double, 8>& sum, const Pack<double, 8>& x,
                             const Pack<double, 8>& y) {
  sum.raw = _mm512_fmadd_pd(x.raw, y.raw, sum.raw);
}

/// Written in a function without these instructions, it would fill one lane at a time.
template <class Scalar, int count>
WEFT_AVX2 inline void broadcast(Pack<Scalar, count>& pack, Scalar value) {
  pack.raw = value - decltype(pack.raw){};
}
WEFT_AVX512 inline void broadcast(Pack<float, 16>& pack, float value) {
  pack.raw = _mm512_set1_ps(value);
}
WEFT_AVX512 inline void broadcast(Pack<double, 8>& pack, double value) {
  pack.raw = _mm512_set1_pd(value);
}

/// Reads only the first `count` elements, and makes the others zero.
WEFT_AVX2 inline void load_first(Pack<float, 4>& pack, const float* from, int count) {
  pack.raw =
      _mm_maskload_ps(from, _mm_cmpgt_epi32(_mm_set1_epi32(count), _mm_setr_epi32(0, 1, 2, 3)));
}
WEFT_AVX2 inline void load_first(Pack<double, 4>& pack, const double* from, int count) {
  pack.raw = _mm256_maskload_pd(
      from, _mm256_cmpgt_epi64(_mm256_set1_epi64x(count), _mm256_setr_epi64x(0, 1, 2, 3)));
}

/// Of four elements, `stride` apart.
template <class Scalar>
WEFT_AVX2 inline void load_across(Pack<Scalar, 4>& pack, const Scalar* from, std::int64_t stride) {
  pack.raw = decltype(pack.raw){from[0], from[stride], from[2 * stride], from[3 * stride]};
}

/// load_across() for `from`, and for the element after it.
inline void load_pairs(Pack<float, 4>& own, Pack<float, 4>& next, const float* from,
                       std::int64_t stride) {
  load_across(own, from, stride);
  load_across(next, from + 1, stride);
}
WEFT_AVX2 inline void load_pairs(Pack<double, 4>& own, Pack<double, 4>& next, const double* from,
                                 std::int64_t stride) {
  const __m256d even = _mm256_loadu2_m128d(from + 2 * stride, from);
  const __m256d odd = _mm256_loadu2_m128d(from + 3 * stride, from + stride);
  own.raw = _mm256_unpacklo_pd(even, odd);
  next.raw = _mm256_unpackhi_pd(even, odd);
}

#endif

template <class Ops, class Scalar, int count>
inline void fill(Pack<Scalar, count>& pack, const Scalar& value) {
  if constexpr (count == 1) {
    pack.raw = value;
  } else if constexpr (Ops::fuses) {
    broadcast(pack, value);
  } else {
    pack.raw = value - decltype(pack.raw){};
  }
}

/// sum += x * y in each lane, rounded as multiply_add rounds it.
template <class Ops, class Scalar, int count>
inline void multiply_add(Pack<Scalar, count>& sum, const Pack<Scalar, count>& x,
                         const Pack<Scalar, count>& y) {
  if constexpr (count > 1 && Ops::fuses) {
    fuse(sum, x, y);
  } else {
    host::multiply_add<Ops::fuses>(sum.raw, x.raw, y.raw);
  }
}

}  // namespace weft::detail::applying::cpu
