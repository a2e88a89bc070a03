// Rows with few products, found in registers. Each product becomes a key, its column above the
// number of its entry of A. One sorting network then gives the row's columns, and comparing the low
// bits gives each entry's mask. No table is touched, and no branch depends on a column.
#pragma once

#include <weft/spgemm/host/key_window.hpp>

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
    if (!window_.holds(begin, end)) {
      // Every column must leave room in a key, and stay below the network's padding.
      if (!in.masks_allowed || in.b.num_cols >= 1 << (32 - tuning::source_bits) ||
          count_products(in, begin, end) > tuning::most_sorted_keys) {
        return -1;
      }
      window_.gather(in, begin, end, scattered);
    }
    const int products = window_.products(begin, end);
    if (products > tuning::most_sorted_keys) return -1;
    window_.note_used(begin, end);
    return products;
  }

  /// Writes the selected row's columns and masks, and returns its count. Writes up to 64 bytes past
  /// the masks, and 16 columns past the columns.
  template <class Offset, class Ordinal>
  WEFT_AVX512 int describe(const Operands<Offset, Ordinal>& in, std::int64_t row, int products,
                           Ordinal* columns, std::byte* masks) {
    const std::int64_t begin = in.a.row_map[row];
    const int length = int(in.a.row_map[row + 1] - begin);
    if (products <= 32 && (is_sorted_ahead(row) || (products > 16 && sort_ahead(in.a, row)))) {
      return finish<2>(ahead_ + 2 * (row - ahead_row_), begin, length, columns, masks);
    }
    if (products <= 16) return sort_and_finish<1>(begin, length, products, columns, masks);
    if (products <= 32) return sort_and_finish<2>(begin, length, products, columns, masks);
    if (products <= 64) return sort_and_finish<4>(begin, length, products, columns, masks);
    return sort_and_finish<8>(begin, length, products, columns, masks);
  }

 private:
  static constexpr int sources = 1 << tuning::source_bits;
  static constexpr int rows_ahead = 4;

  bool is_sorted_ahead(std::int64_t row) const {
    return row >= ahead_row_ && row < ahead_row_ + rows_ahead;
  }

  /// A network for two vectors mostly waits for its own results. So this sorts the first 32 keys of
  /// several rows side by side, if the window holds them.
  template <class Offset, class Ordinal>
  WEFT_AVX512 bool sort_ahead(const RawPattern<Offset, Ordinal>& a, std::int64_t row) {
    const Offset* bounds = a.row_map + row;
    if (row + rows_ahead > a.num_rows || !window_.holds(bounds[0], bounds[rows_ahead]))
      return false;
    __m512i keys[2 * rows_ahead];
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < rows_ahead; ++i) {
      load_padded<2>(window_.keys(bounds[i]), window_.products(bounds[i], bounds[i + 1]),
                     keys + 2 * i);
    }
    sort_runs<2 * rows_ahead, 32>(keys);
#pragma GCC unroll 8
    for (int v = 0; v < 2 * rows_ahead; ++v) ahead_[v] = keys[v];
    ahead_row_ = row;
    return true;
  }

  template <int Vectors, class Ordinal>
  WEFT_AVX512 int sort_and_finish(std::int64_t begin, int length, int products, Ordinal* columns,
                                  std::byte* masks) const {
    __m512i keys[Vectors];
    load_sorted<Vectors>(window_.keys(begin), products, keys);
    return finish<Vectors>(keys, begin, length, columns, masks);
  }

  template <int Vectors, class Ordinal>
  WEFT_AVX512 static int finish(const __m512i* keys, std::int64_t begin, int length,
                                Ordinal* columns, std::byte* masks) {
    constexpr int halves = (Vectors + 3) / 4;  // Of 64 keys each.
    std::uint64_t ends[halves] = {};           // The last key of each column.
    __m512i tags[halves] = {};                 // A byte for each key: its entry's place in the row.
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

  KeyWindow<tuning::source_bits, tuning::window_entries, tuning::window_keys> window_;
  std::int64_t ahead_row_ = -rows_ahead;
  __m512i ahead_[2 * rows_ahead];
};

#endif

}  // namespace weft::detail::host
