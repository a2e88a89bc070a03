// Writes a tile's columns or values: with AVX-512 a vector at a time, spread out by the tile's
// bits, and otherwise one by one.
#include <weft/spadd/host/kernels.hpp>
#include <weft/spgemm/host/isa.hpp>

#include <Kokkos_Complex.hpp>

namespace weft::detail::sums {
namespace {

/// The elements of one tile.
template <class Element>
struct Stretch {
  const Word* words;
  std::int64_t a;
  std::int64_t b;
  std::int64_t a_end;
  std::int64_t b_end;
  Element* c;
  int count;
};

template <class Source, class Element>
void expand_one_by_one(const Source source, Stretch<Element> at) {
  const Element zero{};
  for (int first = 0; first < at.count; first += 32) {
    const Word word = at.words[first / 32];
    const Word wanted = to_read(source, word);
    for (int k = 0; k < std::min(32, at.count - first); ++k) {
      const bool has_x = (wanted.in_a >> k & 1) != 0;
      const bool has_y = (wanted.in_b >> k & 1) != 0;
      at.c[first + k] = combine(source, has_x, *(has_x ? source.a + at.a : &zero), has_y,
                                *(has_y ? source.b + at.b : &zero));
      at.a += word.in_a >> k & 1;
      at.b += word.in_b >> k & 1;
    }
  }
}

#ifdef WEFT_HOST_X86
template <class Element>
inline constexpr int lanes = 64 / sizeof(Element);

/// The next elements of `data`, in the lanes of `mask`, with zeros between. It reads no more than
/// `left`. Masked accesses are the slower ones, so only the end of a tile uses them.
template <class Element>
WEFT_AVX512 __m512i spread(const Element* data, std::int64_t left, std::uint32_t mask) {
  __m512i next;
  if (left >= lanes<Element>) {
    fetch_ahead(data);
    next = _mm512_loadu_si512(data);
  } else {
    next = _mm512_maskz_loadu_epi32(host::Avx512::first(left * (16 / lanes<Element>)), data);
  }
  if constexpr (sizeof(Element) == 4) {
    return _mm512_maskz_expand_epi32(__mmask16(mask), next);
  } else {
    return _mm512_maskz_expand_epi64(__mmask8(mask), next);
  }
}

template <class Ordinal>
WEFT_AVX512 __m512i combine_lanes(const Columns<Ordinal>& /*source*/, Word /*has*/, __m512i x,
                                  __m512i y) {
  return _mm512_or_si512(x, y);
}

WEFT_AVX512 __m512i combine_lanes(const Terms<float>& source, Word has, __m512i x, __m512i y) {
  const __m512 left = _mm512_maskz_mul_ps(__mmask16(has.in_a), _mm512_set1_ps(source.alpha),
                                          _mm512_castsi512_ps(x));
  const __m512 right = _mm512_mask_mul_ps(left, __mmask16(has.in_b), _mm512_set1_ps(source.beta),
                                          _mm512_castsi512_ps(y));
  return _mm512_castps_si512(
      _mm512_mask_add_ps(right, __mmask16(has.in_a & has.in_b), left, right));
}

WEFT_AVX512 __m512i combine_lanes(const Terms<double>& source, Word has, __m512i x, __m512i y) {
  const __m512d left =
      _mm512_maskz_mul_pd(__mmask8(has.in_a), _mm512_set1_pd(source.alpha), _mm512_castsi512_pd(x));
  const __m512d right = _mm512_mask_mul_pd(left, __mmask8(has.in_b), _mm512_set1_pd(source.beta),
                                           _mm512_castsi512_pd(y));
  return _mm512_castpd_si512(_mm512_mask_add_pd(right, __mmask8(has.in_a & has.in_b), left, right));
}

template <class Source, class Element>
WEFT_AVX512 __attribute__((flatten)) void expand_in_vectors(const Source source,
                                                            Stretch<Element> at) {
  constexpr std::uint32_t all = (1U << lanes<Element>)-1;
  const bool reads_a = to_read(source, {all, 0}).in_a != 0;
  const bool reads_b = to_read(source, {0, all}).in_b != 0;
  for (int first = 0; first < at.count; first += lanes<Element>) {
    const Word& whole = at.words[first / 32];
    const Word word{whole.in_a >> first % 32 & all, whole.in_b >> first % 32 & all};
    const Word has{reads_a ? word.in_a : 0, reads_b ? word.in_b : 0};
    const __m512i x =
        reads_a ? spread(source.a + at.a, at.a_end - at.a, word.in_a) : _mm512_setzero_si512();
    const __m512i y =
        reads_b ? spread(source.b + at.b, at.b_end - at.b, word.in_b) : _mm512_setzero_si512();
    const __m512i result = combine_lanes(source, has, x, y);
    if (at.count - first >= lanes<Element>) {
      fetch_ahead(at.c + first);
      _mm512_storeu_si512(at.c + first, result);
    } else {
      _mm512_mask_storeu_epi32(
          at.c + first, host::Avx512::first((at.count - first) * (16 / lanes<Element>)), result);
    }
    at.a += _mm_popcnt_u32(word.in_a);
    at.b += _mm_popcnt_u32(word.in_b);
  }
}
#endif

}  // namespace

template <class Source>
void expand_on_host([[maybe_unused]] host::Isa isa, const Tiles& tiles, std::int64_t tile,
                    const Source& source, typename Source::Element* c) {
  using Element = typename Source::Element;
  const Stretch<Element> stretch{tiles.words + tile * tiles.words_each,
                                 tiles.starts[tile].a,
                                 tiles.starts[tile].b,
                                 tiles.starts[tile + 1].a,
                                 tiles.starts[tile + 1].b,
                                 c + tiles.firsts[tile],
                                 int(tiles.firsts[tile + 1] - tiles.firsts[tile])};
#ifdef WEFT_HOST_X86
  if constexpr (std::is_arithmetic_v<Element>) {
    if (isa == host::Isa::avx512) return expand_in_vectors(source, stretch);
  }
#endif
  expand_one_by_one(source, stretch);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define WEFT_EXPAND(Source, Element)                                                          \
  template void expand_on_host(host::Isa, const Tiles&, std::int64_t, const Source<Element>&, \
                               Element*)
// NOLINTEND(bugprone-macro-parentheses)
WEFT_EXPAND(Columns, std::int32_t);
WEFT_EXPAND(Columns, std::int64_t);
WEFT_EXPAND(Terms, float);
WEFT_EXPAND(Terms, double);
WEFT_EXPAND(Terms, Kokkos::complex<float>);
WEFT_EXPAND(Terms, Kokkos::complex<double>);

}  // namespace weft::detail::sums
