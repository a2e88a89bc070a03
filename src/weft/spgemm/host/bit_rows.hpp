// Rows of a product with few columns, such as a coarse level's. Each row of B is one or two vectors
// of bits, and a row of C is their union. One permutation then moves the bits of 32 of its columns
// into an entry's mask. So the work is for each entry of A, whatever its products.
#pragma once

#include <weft/spgemm/host/avx512.hpp>
#include <weft/spgemm/host/plan.hpp>

#include <cstring>
#include <span>

namespace weft::detail::host {

/// Without masks a row gets no map, since a row with so few columns is summed in a dense copy.
template <class Ops>
class BitRows {
 public:
  /// The count of the row made of A's entries [begin, end).
  template <class Offset, class Ordinal>
  int select(const Operands<Offset, Ordinal>& in, std::int64_t begin, std::int64_t end) {
    const std::span picks(in.a.entries + begin, in.a.entries + end);
    if (in.bits.stride <= 4) return join<4>(in.bits, picks);
    return in.bits.stride <= 16 ? join<16>(in.bits, picks) : join<32>(in.bits, picks);
  }

  template <class Ordinal>
  void list(Ordinal* columns) const {
    for (std::uint32_t rest = filled_; rest != 0; rest &= rest - 1) {
      const int word = std::countr_zero(rest);
      Ops::list_bits(Ordinal(word), words_[word], columns);
      columns += std::popcount(words_[word]);
    }
  }

 private:
  /// A row of B with fewer words is read with the ones after it.
  template <int Words, class Picks>
  int join(const BitMatrix b, const Picks picks) {
    using Quad [[gnu::vector_size(16)]] = std::uint32_t;
    Quad joined[Words / 4] = {};
    for (const auto pick : picks) {
#pragma GCC unroll 8
      for (std::int64_t q = 0; q < Words / 4; ++q) {
        Quad quad;
        std::memcpy(&quad, b.row(pick) + 4 * q, sizeof(quad));
        joined[q] |= quad;
      }
    }
#pragma GCC unroll 8
    for (std::int64_t q = 0; q < Words / 4; ++q)
      std::memcpy(words_ + 4 * q, joined + q, sizeof(Quad));
    int count = 0;
    std::uint32_t filled = 0;
    for (std::int64_t word = b.stride; word-- > 0;) {
      count += std::popcount(words_[word]);
      filled += filled + (words_[word] != 0 ? 1 : 0);
    }
    filled_ = filled;
    return count;
  }

  std::uint32_t words_[tuning::most_bit_columns / 32];
  std::uint32_t filled_ = 0;  // A bit for each word that is not zero.
};

#ifdef WEFT_HOST_X86

template <>
class BitRows<Avx512> : private Avx512 {
 public:
  /// The count of the row made of A's entries [begin, end) if masks suit it, and otherwise -1.
  template <class Offset, class Ordinal>
  WEFT_AVX512 int select(const Operands<Offset, Ordinal>& in, std::int64_t begin, std::int64_t end,
                         bool /*scattered*/) {
    if (end - begin > tuning::most_masked_entries) return -1;
    // A row of B that is less than a vector is read with the ones after it.
    __m512i low = _mm512_setzero_si512();
    __m512i high = low;
    const BitMatrix b = in.bits;
    const std::int64_t upper = b.upper_half();
#pragma GCC unroll 2
    for (const Ordinal* pick = in.a.entries + begin; pick != in.a.entries + end; ++pick) {
      low = _mm512_or_si512(low, _mm512_loadu_si512(b.row(*pick)));
      high = _mm512_or_si512(high, _mm512_loadu_si512(b.row(*pick) + upper));
    }
    alignas(64) std::uint32_t words[32];
    store(words, low);
    store(words + 16, high);
    const __mmask32 filled =
        _mm512_kunpackw(_mm512_test_epi32_mask(high, high), _mm512_test_epi32_mask(low, low));
    int count = 0;
    for (unsigned rest = _bzhi_u32(filled, unsigned(b.stride)); rest != 0; rest &= rest - 1) {
      const int word = std::countr_zero(rest);
      list_bits(std::uint32_t(word), words[word], found_ + count);
      count += std::popcount(words[word]);
    }
    const bool suits = masks_suit(end - begin, count, 0) ||
                       masks_suit(end - begin, count, count_products(in, begin, end));
    return suits ? count : -1;
  }

  /// Writes the selected row's columns and masks, and returns its count. Writes up to 4 bytes past
  /// the masks, and 16 columns past the columns.
  template <class Offset, class Ordinal>
  WEFT_AVX512 int describe(const Operands<Offset, Ordinal>& in, std::int64_t row, int count,
                           Ordinal* columns, std::byte* masks) const {
    const std::int64_t begin = in.a.row_map[row];
    const int length = int(in.a.row_map[row + 1] - begin);
    for (int i = 0; i < count; i += 16) store(columns + i, load(found_ + i, 0xFFFF));
    const BitMatrix b = in.bits;
    const std::int64_t upper = b.upper_half();
    const Ordinal* const picks = in.a.entries + begin;
    const std::int64_t stride = mask_stride(count);
    // The last 32 slots may spill into the next entry's first, which must therefore come later.
    for (int slot = (count - 1) & -32; slot >= 0; slot -= 32) {
      const __m512i wanted = _mm512_inserti64x4(
          _mm512_castsi256_si512(_mm512_cvtepi32_epi16(load(found_ + slot, 0xFFFF))),
          _mm512_cvtepi32_epi16(load(found_ + slot + 16, 0xFFFF)), 1);
      const __m512i places = _mm512_srli_epi16(wanted, 4);
      const __m512i bits = _mm512_maskz_sllv_epi16(
          _bzhi_u32(~0U, unsigned(std::min(count - slot, 32))), _mm512_set1_epi16(1),
          _mm512_and_si512(wanted, _mm512_set1_epi16(15)));
      std::byte* next = masks + slot / 8;
#pragma GCC unroll 2
      for (int k = 0; k < length; ++k, next += stride) {
        const std::uint32_t* words = b.row(picks[k]);
        const __m512i picked = _mm512_permutex2var_epi16(_mm512_loadu_si512(words), places,
                                                         _mm512_loadu_si512(words + upper));
        const __mmask32 mask = _mm512_test_epi16_mask(picked, bits);
        std::memcpy(next, &mask, sizeof(mask));
      }
    }
    return count;
  }

 private:
  std::uint32_t found_[tuning::most_bit_columns + 32] = {};
};

#endif

}  // namespace weft::detail::host
