// Matches a tile row by row: with AVX-512 up to 16 columns of each operand at once, and otherwise a
// column at a time. Neither branches on how the columns compare.
#include <weft/spadd/host/kernels.hpp>
#include <weft/spadd/tuning.hpp>
#include <weft/spgemm/host/isa.hpp>

#include <span>

namespace weft::detail::sums {
namespace {

class WordWriter {
 public:
  explicit WordWriter(Word* words) : words_(words) {}

  /// At most 32 entries.
  void append(std::uint64_t in_a, std::uint64_t in_b, unsigned entries) {
    const unsigned used = count_ % 32;
    in_a_ |= in_a << used;
    in_b_ |= in_b << used;
    flush();
    count_ += entries;
    in_a_ >>= (used + entries) & 32;
    in_b_ >>= (used + entries) & 32;
  }
  void flush() { words_[count_ / 32] = {std::uint32_t(in_a_), std::uint32_t(in_b_)}; }
  unsigned count() const { return count_; }

 private:
  Word* words_;
  std::uint64_t in_a_ = 0;
  std::uint64_t in_b_ = 0;
  unsigned count_ = 0;
};

template <class Ordinal>
using Run = std::span<const Ordinal>;

/// False unless the columns of both runs rise, from 0 or more to below `num_cols`.
template <class Ordinal>
bool match_runs(host::Portable /*ops*/, Run<Ordinal> a, Run<Ordinal> b, Ordinal num_cols,
                WordWriter& out) {
  Ordinal last = -1;
  bool rising = true;
  std::size_t i = 0;
  std::size_t j = 0;
  while (i < a.size() && j < b.size()) {
    std::uint64_t in_a = 0;
    std::uint64_t in_b = 0;
    unsigned entries = 0;
    for (; entries < 32 && i < a.size() && j < b.size(); ++entries) {
      const Ordinal x = a[i];
      const Ordinal y = b[j];
      in_a |= std::uint64_t(x <= y) << entries;
      in_b |= std::uint64_t(y <= x) << entries;
      i += std::size_t(x <= y);
      j += std::size_t(y <= x);
      rising &= std::min(x, y) > last;
      last = std::min(x, y);
    }
    out.append(in_a, in_b, entries);
  }
  const bool of_a = i < a.size();
  for (Run<Ordinal> rest = of_a ? a.subspan(i) : b.subspan(j); !rest.empty();) {
    const auto entries = unsigned(std::min<std::size_t>(rest.size(), 32));
    for (const Ordinal column : rest.first(entries)) rising &= column > std::exchange(last, column);
    const std::uint64_t all = (std::uint64_t(1) << entries) - 1;
    out.append(of_a ? all : 0, of_a ? 0 : all, entries);
    rest = rest.subspan(entries);
  }
  return rising && last < num_cols;
}

#ifdef WEFT_HOST_X86
/// The next columns of a run. Lanes past its end hold a number above any column.
struct Window {
  WEFT_AVX512 Window(Run<std::int32_t> run, __m512i num_cols)
      : lanes(host::Avx512::first(std::ssize(run))) {
    fetch_ahead(run.data());
    const __m512i beyond = _mm512_set1_epi32(largest<std::int32_t>);
    columns = _mm512_mask_loadu_epi32(beyond, lanes, run.data());
    const __m512i next = _mm512_mask_loadu_epi32(
        num_cols, host::Avx512::first(std::ssize(run) - (run.empty() ? 0 : 1)),
        run.data() + (run.empty() ? 0 : 1));
    // As unsigned numbers, so that each is below the next and the last below num_cols. A run is
    // thus sound only once its last window is, and until then a column may be anything.
    faults = _mm512_mask_cmpge_epu32_mask(lanes, columns, next);
  }

  __m512i columns;
  __mmask16 lanes;
  __mmask16 faults;
};

WEFT_AVX512 bool match_runs(host::Avx512 /*ops*/, Run<std::int32_t> a, Run<std::int32_t> b,
                            std::int32_t num_cols, WordWriter& out) {
  const __m512i lane = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const __m512i one = _mm512_set1_epi32(1);
  while (!a.empty() || !b.empty()) {
    const Window x(a, _mm512_set1_epi32(num_cols));
    const Window y(b, _mm512_set1_epi32(num_cols));
    if ((x.faults | y.faults) != 0) return false;
    // Columns above the last of a full window must wait for that operand's next one.
    const __m512i final_lane = _mm512_set1_epi32(15);
    const __m512i limit = _mm512_min_epu32(_mm512_permutexvar_epi32(final_lane, x.columns),
                                           _mm512_permutexvar_epi32(final_lane, y.columns));
    const __mmask16 of_a = _mm512_mask_cmple_epu32_mask(x.lanes, x.columns, limit);
    const __mmask16 of_b = _mm512_mask_cmple_epu32_mask(y.lanes, y.columns, limit);
    if ((of_a | of_b) == 0) return false;

    // A binary search in every lane for B's first column that is not below the lane's own. That of
    // a column within the limit is in the window.
    __m512i rank = _mm512_setzero_si512();
#pragma GCC unroll 4
    for (int step = 8; step > 0; step /= 2) {
      const __m512i probe =
          _mm512_permutexvar_epi32(_mm512_or_si512(rank, _mm512_set1_epi32(step - 1)), y.columns);
      rank = _mm512_mask_or_epi32(rank, _mm512_cmplt_epu32_mask(probe, x.columns), rank,
                                  _mm512_set1_epi32(step));
    }
    const __mmask16 shared =
        _mm512_mask_cmpeq_epi32_mask(of_a, _mm512_permutexvar_epi32(rank, y.columns), x.columns);

    // A bit for each step of the merge. The step after a shared column of A is its match in B.
    const auto a_steps = std::uint32_t(
        _mm512_reduce_or_epi32(_mm512_maskz_sllv_epi32(of_a, one, _mm512_add_epi32(rank, lane))));
    const std::uint32_t shared_steps = _pdep_u32(shared, a_steps);
    const std::uint32_t kept = ~(shared_steps << 1);
    const auto a_count = unsigned(_mm_popcnt_u32(of_a));
    const auto b_count = unsigned(_mm_popcnt_u32(of_b));
    const unsigned entries = a_count + b_count - unsigned(_mm_popcnt_u32(shared));
    out.append(_pext_u32(a_steps, kept),
               _bzhi_u32(_pext_u32(~a_steps | shared_steps, kept), entries), entries);
    a = a.subspan(a_count);
    b = b.subspan(b_count);
  }
  return true;
}
#endif

template <class Ops, class Offset, class Ordinal>
bool match_tile(const Operands<Offset, Ordinal> operands, const Tiles& tiles, std::int64_t tile,
                Offset* row_map) {
  const TileStart from = tiles.starts[tile];
  const TileStart to = tiles.starts[tile + 1];
  if (!is_tile(from, to, host_tile_steps)) return false;
  if (tile == 0 && from.a + from.b + from.row != 0) return false;
  WordWriter out(tiles.words + tile * tiles.words_each);
  std::int64_t a = from.a;
  std::int64_t b = from.b;
  for (std::int64_t row = from.row; row <= to.row; ++row) {
    const bool whole = row < to.row;
    const std::int64_t a_end = whole ? operands.offset(operands.a, row + 1) : to.a;
    const std::int64_t b_end = whole ? operands.offset(operands.b, row + 1) : to.b;
    if (a_end < a || a_end > to.a || b_end < b || b_end > to.b) return false;
    const Run<Ordinal> left(operands.a.entries + a, std::size_t(a_end - a));
    const Run<Ordinal> right(operands.b.entries + b, std::size_t(b_end - b));
    if (row == from.row &&
        ((!left.empty() && left[0] <= from.last) || (!right.empty() && right[0] <= from.last))) {
      return false;
    }
    if (!match_runs(Ops(), left, right, operands.a.num_cols, out)) return false;
    if (whole) row_map[row + 1] = Offset(out.count());
    a = a_end;
    b = b_end;
  }
  out.flush();
  tiles.firsts[tile] = out.count();
  return true;
}

}  // namespace

template <class Offset, class Ordinal>
bool match_on_host([[maybe_unused]] host::Isa isa, const Operands<Offset, Ordinal>& operands,
                   const Tiles& tiles, std::int64_t tile, Offset* row_map) {
  tiles.firsts[tile] = 0;
#ifdef WEFT_HOST_X86
  if constexpr (sizeof(Ordinal) == 4) {
    if (isa == host::Isa::avx512) {
      return host::Avx512::call(
          [&] { return match_tile<host::Avx512>(operands, tiles, tile, row_map); });
    }
  }
#endif
  return match_tile<host::Portable>(operands, tiles, tile, row_map);
}

using std::int32_t, std::int64_t;
template bool match_on_host(host::Isa, const Operands<int32_t, int32_t>&, const Tiles&, int64_t,
                            int32_t*);
template bool match_on_host(host::Isa, const Operands<int64_t, int32_t>&, const Tiles&, int64_t,
                            int64_t*);
template bool match_on_host(host::Isa, const Operands<int64_t, int64_t>&, const Tiles&, int64_t,
                            int64_t*);

}  // namespace weft::detail::sums
