// Rows with few products, found in registers. Each product becomes a key, its column above the
// number of its entry of A. One sorting network then gives the row's columns, and comparing the low
// bits gives each entry's mask. No table is touched, and no branch depends on a column.
#pragma once

#include <weft/spgemm/host/avx512.hpp>
#include <weft/spgemm/host/prefetch.hpp>

#include <cstring>

namespace weft::detail::host {

/// Without vectors there is no network.
template <class Ops>
class TinyRows {};

#ifdef WEFT_HOST_X86

template <>
class TinyRows<Avx512> : private Avx512 {
 public:
  /// The products of the row made of A's entries [begin, end) if it is tiny, and otherwise -1.
  template <class Offset, class Ordinal>
  WEFT_AVX512 int select(const Operands<Offset, Ordinal>& in, std::int64_t begin, std::int64_t end,
                         bool scattered) {
    if (end - begin > sources) return -1;
    if (begin < first_ || end > stop_) {
      // Every column must leave room in a key, and stay below the network's padding.
      if (!in.masks_allowed || in.b.num_cols >= 1 << (32 - tuning::source_bits) ||
          count_products(in, begin, end) > tuning::most_sorted_keys) {
        return -1;
      }
      // The longer a run of tiny rows has been, the further it is likely to go on.
      const std::int64_t ahead = begin == run_end_ ? begin - run_begin_ : 0;
      gather(in, begin,
             std::min<std::int64_t>({end + ahead, begin + tuning::window_entries, in.a.nnz}),
             scattered);
    }
    const int products = starts_[end - first_] - starts_[begin - first_];
    if (products > tuning::most_sorted_keys) return -1;
    run_begin_ = begin == run_end_ ? run_begin_ : begin;
    run_end_ = end;
    return products;
  }

  /// Writes the selected row's columns and masks, and returns its count. Writes up to 64 bytes past
  /// the masks, and 16 columns past the columns.
  template <class Ordinal>
  WEFT_AVX512 int describe(std::int64_t begin, int length, int products, Ordinal* columns,
                           std::byte* masks) const {
    if (products <= 16) return finish<1>(begin, length, products, columns, masks);
    if (products <= 32) return finish<2>(begin, length, products, columns, masks);
    if (products <= 64) return finish<4>(begin, length, products, columns, masks);
    return finish<8>(begin, length, products, columns, masks);
  }

 private:
  static constexpr int sources = 1 << tuning::source_bits;

  /// Makes the keys of entries from `begin` up to `stop`, as far as they fit, regardless of rows.
  template <class Offset, class Ordinal>
  WEFT_AVX512 void gather(const Operands<Offset, Ordinal>& in, std::int64_t begin,
                          std::int64_t stop, bool scattered) {
    const RawPattern<Offset, Ordinal> a = in.a;
    const RawPattern<Offset, Ordinal> b = in.b;

    std::int64_t used = 0;
    std::int64_t entry = begin;
    for (; entry < stop; ++entry) {
      if (scattered) prefetch_picked(a, entry, b.row_map, b.entries);
      const Offset* row = b.row_map + a.entries[entry];
      const Ordinal* from = b.entries + row[0];
      const std::int64_t count = row[1] - row[0];
      if (used + count > tuning::window_keys) break;
      const __m512i source = _mm512_and_si512(all(entry), all(sources - 1));
      std::int64_t i = 0;
      do {
        prefetch_onward(from + i);
        const __m512i columns = load(from + i, first(count - i));
        store(keys_ + used + i,
              _mm512_or_si512(_mm512_slli_epi32(columns, tuning::source_bits), source));
        i += 16;
      } while (i < count);
      used += count;
      starts_[entry - begin + 1] = std::uint16_t(used);
    }
    first_ = begin;
    stop_ = entry;
  }

  template <int Vectors, class Ordinal>
  WEFT_AVX512 int finish(std::int64_t begin, int length, int products, Ordinal* columns,
                         std::byte* masks) const {
    constexpr int halves = (Vectors + 3) / 4;  // Of 64 keys each.
    __m512i keys[Vectors];
    load_sorted<Vectors>(keys_ + starts_[begin - first_], products, keys);

    std::uint64_t ends[halves] = {};  // The last key of each column.
    __m512i tags[halves] = {};        // A byte for each key: its entry's place in the row.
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
      const __m128i low = _mm512_cvtepi32_epi8(
          _mm512_and_si512(_mm512_sub_epi32(keys[v], all(begin)), all(sources - 1)));
      tags[v / 4] = _mm512_mask_broadcast_i32x4(tags[v / 4], __mmask16(0xF << (4 * (v % 4))), low);
    }

    // An entry has at most one key in a column. Adding the keys that are not last carries its bit
    // to the last one. The padding lies beyond all of those.
    const std::int64_t stride = mask_stride(count);
    __m512i source = _mm512_setzero_si512();
    // By fours, so that the shortest rows have no loop to mispredict.
    const int fours = (length + 3) / 4;
#pragma GCC unroll 4
    for (int k = 0; k < 4 * fours; ++k, masks += stride) {
      const std::uint64_t low = _mm512_cmpeq_epi8_mask(tags[0], source) + ~ends[0];
      std::uint64_t mask[halves] = {_pext_u64(low, ends[0])};
      if constexpr (halves == 2) {
        const std::uint64_t carry = low < ~ends[0] ? 1 : 0;
        const std::uint64_t high =
            _pext_u64(_mm512_cmpeq_epi8_mask(tags[1], source) + ~ends[1] + carry, ends[1]);
        const int below = std::popcount(ends[0]);  // At least 2, as a column has at most 32 keys.
        mask[0] |= high << (below - 1) << 1;
        mask[1] = high >> (64 - below);
      }
      std::memcpy(masks, mask, sizeof(mask));
      source = _mm512_add_epi8(source, _mm512_set1_epi8(1));
    }
    return count;
  }

  std::int64_t first_ = 0;  // The entries of A whose keys are at hand.
  std::int64_t stop_ = 0;
  std::int64_t run_begin_ = 0;  // The entries of the latest run of tiny rows.
  std::int64_t run_end_ = 0;
  std::uint16_t starts_[tuning::window_entries + 1] = {};
  std::uint32_t keys_[tuning::window_keys + 16];
};

#endif

}  // namespace weft::detail::host
