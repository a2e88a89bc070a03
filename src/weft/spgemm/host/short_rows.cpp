#include <weft/spgemm/host/short_rows.hpp>

#include <cstring>

#ifdef WEFT_HOST_X86

namespace weft::detail::host {
namespace {

constexpr std::uint32_t no_column = ~0U;

/// Finds keys among the sorted numbers in some vectors. Each step of the bisection reads only the
/// numbers that it may need, so all but the last steps read one vector.
template <int Vectors>
class Bisection : private Avx512 {
 public:
  WEFT_AVX512 explicit Bisection(const __m512i* sorted) : even_(every_other(sorted, 0).vectors) {
    odd_ = every_other(sorted, 1);
  }

  WEFT_AVX512 __m512i places_of(__m512i keys) const {
    const __m512i pairs = even_.places_of(keys);
    const __m512i places = _mm512_add_epi32(pairs, pairs);
    const __mmask16 later = _mm512_cmple_epu32_mask(pick<Vectors / 2>(odd_.vectors, pairs), keys);
    return _mm512_mask_add_epi32(places, later, places, all(1));
  }

 private:
  struct Half {
    __m512i vectors[Vectors / 2];
  };

  WEFT_AVX512 static Half every_other(const __m512i* numbers, int from) {
    const __m512i places = _mm512_add_epi32(_mm512_slli_epi32(lane_numbers(), 1), all(from));
    Half half;
    for (int v = 0; v < Vectors / 2; ++v) half.vectors[v] = pick<2>(numbers + 2 * v, places);
    return half;
  }

  /// Each lane takes the number at its place.
  template <int Count>
  WEFT_AVX512 static __m512i pick(const __m512i* numbers, __m512i places) {
    if constexpr (Count == 1) {
      return _mm512_permutexvar_epi32(places, numbers[0]);
    } else if constexpr (Count == 2) {
      return _mm512_permutex2var_epi32(numbers[0], places, numbers[1]);
    } else {
      return _mm512_mask_blend_epi32(_mm512_test_epi32_mask(places, all(32)),
                                     pick<2>(numbers, places), pick<2>(numbers + 2, places));
    }
  }

  Bisection<Vectors / 2> even_;
  Half odd_;
};

template <>
class Bisection<1> : private Avx512 {
 public:
  WEFT_AVX512 explicit Bisection(const __m512i* sorted) {
    for (int step = 0; step < 4; ++step) {
      pivots_[step] =
          _mm512_permutexvar_epi32(_mm512_add_epi32(lane_numbers(), all(8 >> step)), sorted[0]);
    }
  }

  WEFT_AVX512 __m512i places_of(__m512i keys) const {
    __m512i places = _mm512_setzero_si512();
#pragma GCC unroll 4
    for (int step = 0; step < 4; ++step) {
      const __mmask16 later =
          _mm512_cmple_epu32_mask(_mm512_permutexvar_epi32(places, pivots_[step]), keys);
      places = _mm512_mask_add_epi32(places, later, places, all(8 >> step));
    }
    return places;
  }

 private:
  __m512i pivots_[4];
};

/// Lists running sums of the bits that products have in one 32-bit part of a mask.
class RunningSums : private Avx512 {
 public:
  WEFT_AVX512 RunningSums(std::uint32_t* storage, int part)
      : sums_(storage + 16), part_(part), total_(_mm512_setzero_si512()) {
    sums_[-1] = 0;
  }

  /// For the 16 products from `product` on.
  WEFT_AVX512 void add(int product, __m512i slots) {
    const __m512i zero = _mm512_setzero_si512();
    __m512i x = _mm512_sllv_epi32(all(1), _mm512_sub_epi32(slots, all(32 * part_)));
    x = _mm512_add_epi32(x, _mm512_alignr_epi32(x, zero, 15));
    x = _mm512_add_epi32(x, _mm512_alignr_epi32(x, zero, 14));
    x = _mm512_add_epi32(x, _mm512_alignr_epi32(x, zero, 12));
    x = _mm512_add_epi32(x, _mm512_alignr_epi32(x, zero, 8));
    store(sums_ + product, _mm512_add_epi32(x, total_));
    total_ = _mm512_add_epi32(total_, _mm512_permutexvar_epi32(all(15), x));
  }

  /// An entry's products have distinct slots, so the sum of their bits is its mask. The last part
  /// may spill into the next entry's first, which must therefore come later.
  WEFT_AVX512 void write(const std::uint16_t* starts, int length, std::int64_t stride,
                         std::byte* masks) const {
    const std::int64_t base = starts[0] + 1;
    std::uint32_t before = 0;
    masks += part_ * sizeof(before);
#pragma GCC unroll 4
    for (int k = 1; k <= length; ++k, masks += stride) {
      const std::uint32_t sum = sums_[starts[k] - base];
      const std::uint32_t mask = sum - std::exchange(before, sum);
      std::memcpy(masks, &mask, sizeof(mask));
    }
  }

 private:
  std::uint32_t* sums_;
  int part_;
  __m512i total_;
};

}  // namespace

WEFT_AVX512 int ShortRows<Avx512>::sift(const std::uint32_t* keys, int products) {
  if (products == 0) return -1;
  constexpr std::uint32_t last_cell = tuning::short_row_cells - 1;
  std::uint32_t* const cells = cells_;
  if (!std::exchange(cleared_, true)) std::fill_n(cells, last_cell + 1, no_column);
  // No address depends on what a cell held, so the loads need not wait for one another.
  std::uint32_t* const held = sums_;
  const auto visit = [=](int i, std::uint32_t column) {
    held[i] = std::exchange(cells[column & last_cell], column);
  };
  int i = 0;
  for (; i + 8 <= products; i += 8) {
#pragma GCC unroll 8
    for (int j = 0; j < 8; ++j) visit(i + j, keys[i + j]);
  }
#pragma GCC unroll 7
  for (int j = 0; j < 7; ++j) visit(i + j, keys[std::min(i + j, products - 1)]);

  int count = 0;
  for (i = 0; i < products && count <= tuning::most_sorted_keys; i += 16) {
    const __m512i columns = load(keys + i, 0xFFFF);
    const __mmask16 fresh =
        _mm512_mask_cmpneq_epi32_mask(first(products - i), columns, load(held + i, 0xFFFF));
    store(found_ + count, compress(fresh, columns));
    count += std::popcount(unsigned(fresh));
  }
  cleared_ = count <= tuning::most_sorted_keys;
  store(found_ + count, all(0));
  for (i = 0; i < count; i += 16) {
#pragma GCC unroll 16
    for (int j = 0; j < 16; ++j) cells[found_[i + j] & last_cell] = no_column;
  }
  return cleared_ ? count : -1;
}

template <int Vectors>
WEFT_AVX512 __attribute__((flatten)) int ShortRows<Avx512>::finish_in(const Row& selected) {
  const auto [keys, starts, length, sifted, masks] = selected;
  __m512i row[Vectors];
  load_sorted<Vectors>(found_, sifted, row);
  int count = 0;
#pragma GCC unroll 8
  for (int v = 0; v < Vectors; ++v) {
    const __m512i after = _mm512_alignr_epi32(v + 1 < Vectors ? row[v + 1] : all(-1), row[v], 1);
    const __mmask16 last = _mm512_cmpneq_epi32_mask(row[v], after);
    store(found_ + count, compress(last, row[v]));
    count += std::popcount(unsigned(last));
  }
  // Two columns may have shared a cell, so that one was listed twice.
  if (count < sifted) load_padded<Vectors>(found_, count, row);

  const Bisection<Vectors> bisection(row);
  const int products = starts[length] - starts[0];
  const std::int64_t stride = mask_stride(count);
  std::uint8_t* const slots = slots_;
  // Two vectors a step, as each search is one long chain.
  for (int i = 0; i < products; i += 32) {
    __m512i places[2] = {load(keys + i, 0xFFFF), load(keys + i + 16, 0xFFFF)};
    places[0] = bisection.places_of(places[0]);
    places[1] = bisection.places_of(places[1]);
    _mm_store_si128(reinterpret_cast<__m128i*>(slots + i), _mm512_cvtepi32_epi8(places[0]));
    _mm_store_si128(reinterpret_cast<__m128i*>(slots + i + 16), _mm512_cvtepi32_epi8(places[1]));
  }
  for (int part = (count - 1) / 32; part >= 0; --part) {
    RunningSums sums(sums_, part);
    for (int i = 0; i < products; i += 16) {
      sums.add(i,
               _mm512_cvtepu8_epi32(_mm_load_si128(reinterpret_cast<const __m128i*>(slots + i))));
    }
    sums.write(starts, length, stride, masks);
  }
  return count;
}

WEFT_AVX512 int ShortRows<Avx512>::finish(const Row& row) {
  if (row.sifted <= 16) return finish_in<1>(row);
  if (row.sifted <= 32) return finish_in<2>(row);
  if (row.sifted <= 64) return finish_in<4>(row);
  return finish_in<8>(row);
}

}  // namespace weft::detail::host

#endif
