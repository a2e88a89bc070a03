// Rows with few products, found in registers. Each product becomes a key, its column above the
// number of its entry of A. One sorting network then gives the row's columns, and comparing the low
// bits gives each entry's mask. No table is touched, and no branch depends on a column.
#pragma once

#include <weft/spgemm/host/avx512.hpp>
#include <weft/spgemm/host/plan.hpp>

#include <cstring>

namespace weft::detail::host {

/// Whether every column leaves room in a key, and stays below the network's padding.
constexpr bool columns_fit_keys(std::int64_t num_cols) {
  return num_cols < std::int64_t(1) << (32 - tuning::source_bits);
}

constexpr bool is_tiny_row(std::int64_t length, std::int64_t products) {
  return length <= 1 << tuning::source_bits && products <= tuning::most_sorted_keys;
}

template <class Ops>
struct TinyRows;

#ifdef WEFT_HOST_X86

template <>
struct TinyRows<Avx512> : private Avx512 {
  /// Writes the columns and masks of the row that picks `length` rows of B, which must be sorted
  /// and free of repeats, and returns its count. Writes up to a vector past the end of both.
  template <class Offset, class Ordinal>
  WEFT_AVX512 static int describe(const Ordinal* picks, int length,
                                  const RawPattern<Offset, Ordinal>& b, Ordinal* columns,
                                  std::byte* masks) {
    std::uint32_t keys[tuning::most_sorted_keys + 16];
    int products = 0;
    for (int k = 0; k < length; ++k) {
      const Ordinal* from = b.entries + b.row_map[picks[k]];
      const int count = int(b.row_map[picks[k] + 1] - b.row_map[picks[k]]);
      int i = 0;
      do {
        const __m512i high =
            _mm512_slli_epi32(load(from + i, first(count - i)), tuning::source_bits);
        store(keys + products + i, _mm512_or_si512(high, all(k)));
        i += 16;
      } while (i < count);
      products += count;
    }
    if (products <= 16) return finish<1>(keys, products, length, columns, masks);
    if (products <= 32) return finish<2>(keys, products, length, columns, masks);
    if (products <= 64) return finish<4>(keys, products, length, columns, masks);
    return finish<8>(keys, products, length, columns, masks);
  }

 private:
  template <int Vectors, class Ordinal>
  WEFT_AVX512 static int finish(const std::uint32_t* unsorted, int products, int length,
                                Ordinal* columns, std::byte* masks) {
    constexpr int halves = (Vectors + 3) / 4;  // Of 64 keys each.
    __m512i keys[Vectors];
    load_sorted<Vectors>(unsorted, products, keys);

    std::uint64_t ends[halves] = {};  // The last key of each column.
    __m512i sources[halves] = {};     // A byte for each key.
    int count = 0;
#pragma GCC unroll 8
    for (int v = 0; v < Vectors; ++v) {
      const __m512i after =
          _mm512_alignr_epi32(v + 1 < Vectors ? keys[v + 1] : all(-1), keys[v], 1);
      const __m512i column = _mm512_srli_epi32(keys[v], tuning::source_bits);
      const __mmask16 last =
          _mm512_cmpneq_epi32_mask(column, _mm512_srli_epi32(after, tuning::source_bits));
      store(columns + count, compress(last, column));
      count += std::popcount(unsigned(last));
      ends[v / 4] |= std::uint64_t(last) << (16 * (v % 4));
      const __m128i low =
          _mm512_cvtepi32_epi8(_mm512_and_si512(keys[v], all((1 << tuning::source_bits) - 1)));
      sources[v / 4] =
          _mm512_mask_broadcast_i32x4(sources[v / 4], __mmask16(0xF << (4 * (v % 4))), low);
    }

    // An entry has at most one key in a column. Adding the keys that are not last carries its bit
    // to the last one. The padding lies beyond all of those.
    const std::int64_t stride = mask_stride(count);
    for (int k = 0; k < length; ++k, masks += stride) {
      const __m512i source = _mm512_set1_epi8(char(k));
      const std::uint64_t low = _mm512_cmpeq_epi8_mask(sources[0], source) + ~ends[0];
      std::uint64_t mask[halves] = {_pext_u64(low, ends[0])};
      if constexpr (halves == 2) {
        const std::uint64_t carry = low < ~ends[0] ? 1 : 0;
        const std::uint64_t high =
            _pext_u64(_mm512_cmpeq_epi8_mask(sources[1], source) + ~ends[1] + carry, ends[1]);
        const int below = std::popcount(ends[0]);  // At least 2, as a column has at most 32 keys.
        mask[0] |= high << (below - 1) << 1;
        mask[1] = high >> (64 - below);
      }
      std::memcpy(masks, mask, sizeof(mask));
    }
    return count;
  }
};

#endif

}  // namespace weft::detail::host
