// Ways to find the entries of B whose columns are among the sorted ones that a row wants.
//
// match() looks at up to 16 entries from `first` on. It lists the hits' entries in `b` and their
// places among the wanted columns in `c`, and returns their number; it may write 16 of each. None
// branches on a hit, which no processor could predict. A matcher with `gives_columns` leaves the
// columns in `c`, and slot() turns those into places.
#pragma once

#include <weft/spgemm/host/isa.hpp>
#include <weft/spgemm/host/word_table.hpp>

#include <limits>

namespace weft::detail::masked {

/// Whether a WordTable's row has `column`.
template <class Finder, class Ordinal>
bool holds(const Finder& finder, Ordinal column) {
  const Ordinal word = column >> 5;
  std::size_t at = finder.home(word);
  if constexpr (std::is_same_v<Finder, typename host::WordTable<Ordinal>::template Finder<true>>) {
    while (finder.masks[at] != 0 && finder.keys[at] != word) at = finder.after(at);
  }
  return (finder.masks[at] >> (column & 31) & 1) != 0;
}

/// Looks each column up in a table.
template <class Finder>
struct TableMatcher {
  static constexpr bool gives_columns = true;

  Finder finder;

  template <class Offset, class Ordinal>
  int match(const Ordinal* entries, std::int64_t first, std::int64_t end, Offset* b,
            Offset* c) const {
    std::int64_t hits = 0;
    for (std::int64_t l = first; l < std::min(end, first + 16); ++l) {
      const Ordinal column = entries[l];
      b[hits] = Offset(l);
      c[hits] = column;
      hits += holds(finder, column);
    }
    return int(hits);
  }

  template <class Ordinal>
  std::size_t slot(Ordinal column) const {
    return finder.slot(column >> 5, 1U << (column & 31));
  }
};

template <class Finder>
struct GatherMatcher;

template <int Size>
class RegisterMatcher;

#ifdef WEFT_HOST_X86

template <class Offset>
WEFT_AVX512 int list_hits(__mmask16 hits, std::int64_t first, __m512i places, Offset* b,
                          Offset* c) {
  using Ops = host::Avx512;
  Ops::store(b, Ops::compress(hits, _mm512_add_epi32(Ops::all(first), Ops::lane_numbers())));
  Ops::store(c, Ops::compress(hits, places));
  return std::popcount(unsigned(hits));
}

/// Gathers 16 words of a direct table at a time.
template <class Finder>
struct GatherMatcher : TableMatcher<Finder> {
  template <class Offset, class Ordinal>
  WEFT_AVX512 int match(const Ordinal* entries, std::int64_t first, std::int64_t end, Offset* b,
                        Offset* c) const {
    using Ops = host::Avx512;
    const __mmask16 lanes = Ops::first(end - first);
    const __m512i columns = Ops::load(entries + first, lanes);
    const __m512i words = _mm512_mask_i32gather_epi32(
        _mm512_setzero_si512(), lanes, _mm512_srli_epi32(columns, 5), this->finder.masks, 4);
    const __mmask16 hits = _mm512_test_epi32_mask(words, _mm512_rolv_epi32(Ops::all(1), columns));
    return list_hits(hits, first, columns, b, c);
  }
};

/// Holds up to Size wanted columns in registers, which every lane bisects. It needs no table.
template <int Size>
class RegisterMatcher {
  using Ops = host::Avx512;

 public:
  static constexpr bool gives_columns = false;

  template <class Ordinal>
  WEFT_AVX512 RegisterMatcher(const Ordinal* wanted, std::int64_t count, std::int64_t first_place)
      : first_place_(Ops::all(first_place)) {
    for (int v = 0; v < vectors; ++v) {
      const std::int64_t before = std::min<std::int64_t>(16 * v, count);
      const __mmask16 lanes = Ops::first(count - before);
      keys_[v] = _mm512_mask_mov_epi32(Ops::all(std::numeric_limits<std::int32_t>::max()), lanes,
                                       Ops::load(wanted + before, lanes));
    }
  }

  template <class Offset, class Ordinal>
  WEFT_AVX512 int match(const Ordinal* entries, std::int64_t first, std::int64_t end, Offset* b,
                        Offset* c) const {
    const __mmask16 lanes = Ops::first(end - first);
    const __m512i columns = Ops::load(entries + first, lanes);
    __m512i slots = _mm512_setzero_si512();
#pragma GCC unroll 8
    for (int step = Size / 2; step > 0; step /= 2) {
      const __m512i further = _mm512_or_si512(slots, Ops::all(step));
      slots = _mm512_mask_mov_epi32(slots, _mm512_cmple_epi32_mask(key(further), columns), further);
    }
    const __mmask16 hits = _mm512_mask_cmpeq_epi32_mask(lanes, key(slots), columns);
    return list_hits(hits, first, _mm512_add_epi32(slots, first_place_), b, c);
  }

 private:
  static constexpr int vectors = (Size + 15) / 16;

  WEFT_AVX512 __m512i key(__m512i slots) const {
    if constexpr (vectors == 1) {
      return _mm512_permutexvar_epi32(slots, keys_[0]);
    } else {
      return _mm512_permutex2var_epi32(keys_[0], slots, keys_[1]);
    }
  }

  __m512i keys_[vectors];
  __m512i first_place_;
};

#endif

}  // namespace weft::detail::masked
