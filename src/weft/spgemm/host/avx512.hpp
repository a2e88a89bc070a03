// The primitives of isa.hpp in AVX-512, and a sorting network. Masked loads and stores stand in for
// short loops, whose ends a processor mispredicts. Lanes hold 32 bits, so columns must be below
// 2^31 whatever type stores them.
#pragma once

#include <weft/core/host_isa.hpp>

#ifdef WEFT_HOST_X86

// GCC 12 warns about the deliberately undefined vectors inside its own intrinsics.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

namespace weft::detail::host {

struct Avx512 {
  static constexpr bool has_vectors = true;
  static constexpr bool fuses = true;

  template <class Body>
  WEFT_AVX512 __attribute__((noinline, flatten)) static auto call(const Body& body) {
    return body();
  }

  /// The first `count` lanes, or all 16.
  WEFT_AVX512 static __mmask16 first(std::int64_t count) {
    return __mmask16(_bzhi_u32(0xFFFF, unsigned(std::min<std::int64_t>(count, 16))));
  }

  WEFT_AVX512 static __m512i all(std::int64_t value) { return _mm512_set1_epi32(int(value)); }

  WEFT_AVX512 static __m512i lane_numbers() {
    return _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
  }

  template <class T>
  WEFT_AVX512 static __m512i load(const T* from, __mmask16 lanes) {
    if constexpr (sizeof(T) == 4) {
      return _mm512_maskz_loadu_epi32(lanes, from);
    } else {
      return _mm512_permutex2var_epi32(_mm512_maskz_loadu_epi64(__mmask8(lanes), from),
                                       _mm512_slli_epi32(lane_numbers(), 1),
                                       _mm512_maskz_loadu_epi64(__mmask8(lanes >> 8), from + 8));
    }
  }

  template <class T>
  WEFT_AVX512 static void store(T* to, __m512i x, __mmask16 lanes = 0xFFFF) {
    if constexpr (sizeof(T) == 4) {
      _mm512_mask_storeu_epi32(to, lanes, x);
    } else {
      _mm512_mask_storeu_epi64(to, __mmask8(lanes),
                               _mm512_cvtepu32_epi64(_mm512_castsi512_si256(x)));
      _mm512_mask_storeu_epi64(to + 8, __mmask8(lanes >> 8),
                               _mm512_cvtepu32_epi64(_mm512_extracti64x4_epi64(x, 1)));
    }
  }

  /// The marked lanes, moved together. The form that zeroes the rest waits, on AMD processors, for
  /// whatever last wrote its register, and so runs at a fifth of the speed.
  WEFT_AVX512 static __m512i compress(__mmask16 lanes, __m512i x) {
    return _mm512_mask_compress_epi32(x, lanes, x);
  }

  /// The bits of `x` at the places that `places` marks, moved together.
  WEFT_AVX512 static std::uint64_t extract_bits(std::uint64_t x, std::uint64_t places) {
    return _pext_u64(x, places);
  }

  template <class Ordinal>
  WEFT_AVX512 static bool equal_shifted(const Ordinal* x, const Ordinal* y, std::int64_t count,
                                        Ordinal shift) {
    for (std::int64_t i = 0; i < count; i += 16) {
      const __mmask16 lanes = first(count - i);
      const __m512i gap = _mm512_sub_epi32(load(x + i, lanes), load(y + i, lanes));
      if (_mm512_mask_cmpneq_epi32_mask(lanes, gap, all(shift)) != 0) return false;
    }
    return true;
  }

  template <class Ordinal>
  WEFT_AVX512 static void copy_shifted(const Ordinal* from, std::int64_t count, Ordinal shift,
                                       Ordinal* to) {
    for (std::int64_t i = 0; i < count; i += 16) {
      store(to + i, _mm512_add_epi32(load(from + i, 0xFFFF), all(shift)), first(count - i));
    }
  }

  template <class T>
  WEFT_AVX512 static void copy_few(const T* from, std::int64_t count, T* to) {
    store(to, load(from, first(count)));
  }

  WEFT_AVX512 static void fill_few(std::uint32_t value, std::uint32_t* to) {
    store(to, all(value));
  }

  template <class Ordinal>
  WEFT_AVX512 static void split_few(const Ordinal* columns, std::int64_t count, Ordinal* words,
                                    std::uint32_t* masks) {
    const __m512i x = load(columns, first(count));
    store(words, _mm512_srli_epi32(x, 5));
    store(masks, _mm512_rolv_epi32(all(1), x));
  }

  template <class Ordinal>
  WEFT_AVX512 static void list_bits(Ordinal word, std::uint32_t mask, Ordinal* to) {
    const __m512i low = _mm512_add_epi32(all(word * 32), lane_numbers());
    const __m512i high = _mm512_add_epi32(low, all(16));
    const int in_low = std::popcount(mask & 0xFFFF);
    store(to, compress(__mmask16(mask), low), first(in_low));
    store(to + in_low, compress(__mmask16(mask >> 16), high), first(std::popcount(mask >> 16)));
  }

  template <class Ordinal>
  WEFT_AVX512 static int list_nonzero(const std::uint32_t* masks, Ordinal begin, Ordinal* to) {
    const __m512i x = _mm512_loadu_si512(masks + begin);
    return list_lanes(_mm512_test_epi32_mask(x, x), begin, to);
  }

  template <class Flag, class Ordinal>
  WEFT_AVX512 static std::int64_t take_flags(Flag* flags, Ordinal begin, Ordinal end, Ordinal* to) {
    std::int64_t count = 0;
    for (Ordinal group = begin / 64 * 64; group < end; group += 64) {
      const __m512i x = _mm512_loadu_si512(flags + group);
      const std::uint64_t set = _mm512_test_epi8_mask(x, x);
      if (set == 0) continue;
      _mm512_storeu_si512(flags + group, _mm512_setzero_si512());
      for (int i = 0; i < 64; i += 16)
        count += list_lanes(__mmask16(set >> i), group + i, to + count);
    }
    return count;
  }

  /// Between arrays that do not overlap.
  WEFT_AVX512 static void copy_bytes(const void* from, std::int64_t count, void* to) {
    for (std::int64_t i = 0; i < count; i += 64) {
      const __mmask64 bytes = _bzhi_u64(~0ULL, unsigned(std::min<std::int64_t>(count - i, 64)));
      _mm512_mask_storeu_epi8(static_cast<char*>(to) + i, bytes,
                              _mm512_maskz_loadu_epi8(bytes, static_cast<const char*>(from) + i));
    }
  }

  /// Loads `count` keys into `Vectors` vectors, and pads them with the largest key.
  template <int Vectors, class T>
  WEFT_AVX512 static void load_padded(const T* from, int count, __m512i* keys) {
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) {
      const __mmask16 lanes = first(std::max(count - 16 * v, 0));
      keys[v] = _mm512_mask_mov_epi32(all(-1), lanes, load(from + 16 * v, lanes));
    }
  }

  template <int Vectors, class T>
  WEFT_AVX512 static void load_sorted(const T* from, int count, __m512i* keys) {
    load_padded<Vectors>(from, count, keys);
    sort_runs<Vectors, 16 * Vectors>(keys);
  }

  /// A bitonic network that sorts each run of `Run` keys.
  template <int Vectors, int Run>
  WEFT_AVX512 static void sort_runs(__m512i* keys) {
    if constexpr (Run > 1) {
      sort_runs<Vectors, Run / 2>(keys);
      order_pairs<Vectors, Run - 1>(keys);
      merge_halves<Vectors, Run / 4>(keys);
    }
  }

  /// Sorts at most 128 numbers in place.
  template <class T>
  WEFT_AVX512 static void sort_few(T* numbers, int count) {
    if (count <= 16) return sort_in<1>(numbers, count);
    if (count <= 32) return sort_in<2>(numbers, count);
    if (count <= 64) return sort_in<4>(numbers, count);
    sort_in<8>(numbers, count);
  }

 private:
  template <class Ordinal>
  WEFT_AVX512 static int list_lanes(__mmask16 lanes, std::int64_t begin, Ordinal* to) {
    store(to, compress(lanes, _mm512_add_epi32(all(begin), lane_numbers())));
    return std::popcount(unsigned(lanes));
  }

  template <int Vectors, class T>
  WEFT_AVX512 static void sort_in(T* numbers, int count) {
    __m512i keys[Vectors];
    load_sorted<Vectors>(numbers, count, keys);
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) {
      store(numbers + 16 * v, keys[v], first(std::max(count - 16 * v, 0)));
    }
  }

  /// Lane i takes lane i ^ Flip.
  template <int Flip>
  WEFT_AVX512 static __m512i partners(__m512i x) {
    if constexpr (Flip == 0) {
      return x;
    } else if constexpr (Flip < 4) {
      return _mm512_shuffle_epi32(x, _MM_PERM_ENUM(0xE4 ^ (Flip * 0x55)));
    } else {
      return _mm512_permutexvar_epi32(_mm512_xor_si512(lane_numbers(), all(Flip)), x);
    }
  }

  /// Orders every pair of keys i and i ^ Flip.
  template <int Vectors, int Flip>
  WEFT_AVX512 static void order_pairs(__m512i* keys) {
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) {
      const int other = v ^ (Flip / 16);
      if (other < v) continue;
      const __m512i x = keys[v];
      const __m512i y = partners<Flip % 16>(keys[other]);
      keys[v] = _mm512_min_epu32(x, y);
      if constexpr (Flip < 16) {
        constexpr __mmask16 upper = Flip >= 8   ? 0xFF00
                                    : Flip >= 4 ? 0xF0F0
                                    : Flip >= 2 ? 0xCCCC
                                                : 0xAAAA;
        keys[v] = _mm512_mask_max_epu32(keys[v], upper, x, y);
      } else {
        keys[other] = partners<Flip % 16>(_mm512_max_epu32(x, y));
      }
    }
  }

  template <int Vectors, int Distance>
  WEFT_AVX512 static void merge_halves(__m512i* keys) {
    if constexpr (Distance > 0) {
      order_pairs<Vectors, Distance>(keys);
      merge_halves<Vectors, Distance / 2>(keys);
    }
  }
};

}  // namespace weft::detail::host

#endif
