// The columns of the products of some consecutive entries of A, side by side. Gathering them for
// many rows at once leaves no short loop to mispredict, and no fresh store for a load to wait for.
#pragma once

#include <weft/spgemm/host/avx512.hpp>
#include <weft/spgemm/host/prefetch.hpp>

#ifdef WEFT_HOST_X86

namespace weft::detail::host {

/// A key is a column above the lowest `SourceBits` bits of the number of its entry of A.
template <int SourceBits, int MostEntries, int MostKeys>
class KeyWindow : private Avx512 {
 public:
  bool holds(std::int64_t begin, std::int64_t end) const { return begin >= first_ && end <= stop_; }

  /// Moves on to the row made of A's entries [begin, end), and takes as much of it as fits. The
  /// longer a run of used rows has been, the more it takes of the next ones.
  template <class Offset, class Ordinal>
  WEFT_AVX512 void gather(const Operands<Offset, Ordinal>& in, std::int64_t begin, std::int64_t end,
                          bool scattered) {
    const RawPattern<Offset, Ordinal> a = in.a;
    const RawPattern<Offset, Ordinal> b = in.b;
    const std::int64_t ahead = begin == run_end_ ? begin - run_begin_ : 0;
    const std::int64_t stop = std::min<std::int64_t>({end + ahead, begin + MostEntries, a.nnz});

    __m512i source = all(begin);
    std::int64_t used = 0;
    std::int64_t entry = begin;
    for (std::uint16_t* start = starts_; entry < stop; ++entry) {
      if (scattered) prefetch_picked(a, entry, b.row_map, b.entries);
      const Offset* row = b.row_map + a.entries[entry];
      const Ordinal* from = b.entries + row[0];
      std::int64_t count = row[1] - row[0];
      if (used + count > MostKeys) break;
      for (; __builtin_expect(count > 16, 0); count -= 16, from += 16, used += 16) {
        prefetch_onward(from);
        store(keys_ + used, to_keys(load(from, 0xFFFF), source));
      }
      prefetch_onward(from);
      store(keys_ + used,
            to_keys(load(from, __mmask16(_bzhi_u32(0xFFFF, unsigned(count)))), source));
      used += count;
      *++start = std::uint16_t(used);
      source = _mm512_add_epi32(source, all(1));
    }
    first_ = begin;
    stop_ = entry;
  }

  void note_used(std::int64_t begin, std::int64_t end) {
    run_begin_ = begin == run_end_ ? run_begin_ : begin;
    run_end_ = end;
  }

  /// The places of the keys of this entry and the later ones.
  const std::uint16_t* starts(std::int64_t entry) const { return starts_ + (entry - first_); }

  /// May be read 32 keys further.
  const std::uint32_t* keys(std::int64_t entry) const { return keys_ + *starts(entry); }

  int products(std::int64_t begin, std::int64_t end) const { return *starts(end) - *starts(begin); }

 private:
  WEFT_AVX512 static __m512i to_keys(__m512i columns, __m512i entry) {
    const __m512i source = _mm512_and_si512(entry, all((1 << SourceBits) - 1));
    return SourceBits == 0 ? columns
                           : _mm512_or_si512(_mm512_slli_epi32(columns, SourceBits), source);
  }

  std::int64_t first_ = 0;  // The entries of A whose keys are at hand.
  std::int64_t stop_ = 0;
  std::int64_t run_begin_ = 0;  // The entries of the latest run of used rows.
  std::int64_t run_end_ = 0;
  std::uint16_t starts_[MostEntries + 1] = {};
  std::uint32_t keys_[MostKeys + 32];
};

}  // namespace weft::detail::host

#endif
