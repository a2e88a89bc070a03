// The value kernel for rows with masks. A strip of C's row stays in registers while the rows of B
// pass by: an expanding load spreads a row's next values to the slots that its mask marks. It reads
// no column, stores each sum once, and has no loop over a row of B. Rows of A with the same columns
// share the loads.
#pragma once

#include <weft/spgemm/host/prefetch.hpp>
#include <weft/spgemm/host/values.hpp>

#include <Kokkos_Complex.hpp>

#include <cstring>

namespace weft::detail::host {

template <class Scalar>
inline constexpr bool has_mask_kernel = false;

template <class Scalar, class Offset, class Ordinal>
class MaskedValues;

#ifdef WEFT_HOST_X86

template <>
inline constexpr bool has_mask_kernel<float> = true;
template <>
inline constexpr bool has_mask_kernel<double> = true;
template <class Real>
inline constexpr bool has_mask_kernel<Kokkos::complex<Real>> = has_mask_kernel<Real>;

/// A vector of scalars, with a mask bit for each real number in it.
template <class Scalar>
struct ScalarLanes;

template <>
struct ScalarLanes<double> {
  using Vector = __m512d;
  using Mask = __mmask8;
  WEFT_AVX512 static Mask lanes(std::uint64_t slots) { return Mask(slots); }
  WEFT_AVX512 static Vector expand(Vector others, Mask lanes, const void* from) {
    return _mm512_mask_expandloadu_pd(others, lanes, from);
  }
  WEFT_AVX512 static Vector add_product(Vector sum, Mask lanes, double x, Vector y) {
    return _mm512_mask3_fmadd_pd(_mm512_set1_pd(x), y, sum, lanes);
  }
  WEFT_AVX512 static void store(void* to, Mask lanes, Vector x) {
    _mm512_mask_storeu_pd(to, lanes, x);
  }
  /// Each pair (x, y) becomes (-y, x).
  WEFT_AVX512 static Vector turn(Vector x) {
    const Vector swapped = _mm512_permute_pd(x, 0x55);
    return _mm512_mask_xor_pd(swapped, 0x55, swapped, _mm512_set1_pd(-0.0));
  }
};

template <>
struct ScalarLanes<float> {
  using Vector = __m512;
  using Mask = __mmask16;
  WEFT_AVX512 static Mask lanes(std::uint64_t slots) { return Mask(slots); }
  WEFT_AVX512 static Vector expand(Vector others, Mask lanes, const void* from) {
    return _mm512_mask_expandloadu_ps(others, lanes, from);
  }
  WEFT_AVX512 static Vector add_product(Vector sum, Mask lanes, float x, Vector y) {
    return _mm512_mask3_fmadd_ps(_mm512_set1_ps(x), y, sum, lanes);
  }
  WEFT_AVX512 static void store(void* to, Mask lanes, Vector x) {
    _mm512_mask_storeu_ps(to, lanes, x);
  }
  WEFT_AVX512 static Vector turn(Vector x) {
    const Vector swapped = _mm512_permute_ps(x, 0xB1);
    return _mm512_mask_xor_ps(swapped, 0x5555, swapped, _mm512_set1_ps(-0.0F));
  }
};

template <class Real>
struct ScalarLanes<Kokkos::complex<Real>> : ScalarLanes<Real> {
  using Parts = ScalarLanes<Real>;
  using Vector = typename Parts::Vector;
  using Mask = typename Parts::Mask;
  WEFT_AVX512 static Mask lanes(std::uint64_t slots) {
    return Mask(3 * _pdep_u32(unsigned(slots), 0x5555));
  }
  WEFT_AVX512 static Vector add_product(Vector sum, Mask lanes, const Kokkos::complex<Real>& x,
                                        Vector y) {
    return Parts::add_product(Parts::add_product(sum, lanes, x.real(), y), lanes, x.imag(),
                              Parts::turn(y));
  }
};

template <class Scalar, class Offset, class Ordinal>
class MaskedValues {
  using Lanes = ScalarLanes<Scalar>;
  using Vector = typename Lanes::Vector;
  using Input = HostValues<Scalar, Offset, Ordinal>;
  static constexpr int width = 64 / sizeof(Scalar);      // Slots to a vector.
  static constexpr int strip = std::min(64, 8 * width);  // Slots to a strip.
  static constexpr int full = strip / width;

 public:
  /// Fills rows from `row` on while they have masks, and returns the first one left.
  WEFT_AVX512 __attribute__((noinline, flatten)) static std::int64_t fill(const Input& input,
                                                                          std::int64_t row,
                                                                          std::int64_t end,
                                                                          bool scattered) {
    const Input in = input;
    const Offset* a_row_map = in.a.pattern.row_map;
    const RowPlan* plans = in.plan.rows;
    const Scalar* cursors[tuning::most_masked_entries];

    while (row < end && plans[row].method == Method::masks) {
      const std::int64_t begin = a_row_map[row];
      const Row r{in.a.values + begin, a_row_map[row + 1] - begin, in.plan.maps[row],
                  in.c_values + in.c.row_map[row], in.c.row_map[row + 1] - in.c.row_map[row]};
      const auto start_of = [&in, begin, scattered](std::int64_t k, int lines) {
        const Scalar* start = in.b.values + in.b.pattern.row_map[in.a.pattern.entries[begin + k]];
        if (scattered) {
          prefetch_picked(in.a.pattern, begin + k, in.b.pattern.row_map, in.b.values);
        } else {
          for (int line = 0; line < lines; ++line) prefetch_onward(start, line);
        }
        return start;
      };
      int rows = 1;
      if (r.count > 2 * width) {
        while (rows < 5 && row + rows < end && plans[row + rows].repeats) ++rows;
        rows = rows == 4 ? 2 : std::min(rows, 3);  // Leaves no row alone.
      }
      if (rows == 1 && r.count <= strip) {
        last_strip<1>(
            r, 0, [&](std::int64_t k, int, int vectors) { return start_of(k, (vectors + 2) / 3); });
      } else {
        for (std::int64_t k = 0; k < r.length; ++k) cursors[k] = start_of(k, in.b_row_lines);
        for (int line = 0; line * 64 < r.length * mask_stride(r.count) && line < 8; ++line)
          prefetch_onward(r.masks, line);

        const auto kernel = rows == 1 ? all_strips<1> : rows == 2 ? all_strips<2> : all_strips<3>;
        kernel(r.factors, r.length, r.masks, r.sums, r.count, cursors);
      }
      row += rows;
    }
    return row;
  }

 private:
  /// The first of some consecutive rows with one pattern.
  struct Row {
    const Scalar* factors;
    std::int64_t length;
    const std::byte* masks;
    Scalar* sums;
    std::int64_t count;
  };

  /// Takes the row in registers: a copy through memory would wait for all earlier stores to C.
  template <int Rows>
  WEFT_AVX512 __attribute__((noinline, flatten)) static void all_strips(
      const Scalar* factors, std::int64_t length, const std::byte* masks, Scalar* sums,
      std::int64_t count, const Scalar** cursors) {
    const Row r{factors, length, masks, sums, count};
    const auto advance = [cursors](std::int64_t k, int taken, int) {
      return std::exchange(cursors[k], cursors[k] + taken);
    };
    std::int64_t slot = 0;
    for (; r.count - slot > strip; slot += strip) one_strip<Rows, full, true>(r, slot, advance);
    last_strip<Rows>(r, slot, [cursors](std::int64_t k, int, int) { return cursors[k]; });
  }

  /// Picks the fewest vectors that hold the rest of the row; for groups, of fewer choices.
  template <int Rows, int Vectors = (Rows == 1 ? 1 : 2), class Source>
  WEFT_AVX512 static void last_strip(const Row& r, std::int64_t slot, const Source& source) {
    if constexpr (Vectors < full) {
      if (r.count - slot > Vectors * width) {
        return last_strip<Rows, Vectors + (Rows == 1 ? 1 : 2)>(r, slot, source);
      }
    }
    one_strip<Rows, Vectors, false>(r, slot, source);
  }

  /// source(k, taken, Vectors) gives the next values of the k-th row of B, of which `taken` are
  /// used up.
  template <int Rows, int Vectors, bool Inner, class Source>
  WEFT_AVX512 static void one_strip(const Row& r, std::int64_t slot, const Source& source) {
    const std::uint64_t slots =
        _bzhi_u64(~std::uint64_t(0), unsigned(Inner ? strip : r.count - slot));
    const std::int64_t stride = mask_stride(r.count);
    const std::byte* masks = r.masks + slot / 8;
    Vector sums[Rows][Vectors] = {};
    // Each load merges into a register of its own, for the reason given at Avx512::compress.
    Vector loaded[Vectors] = {};
    for (std::int64_t k = 0; k < r.length; ++k, masks += stride) {
      std::uint64_t mask = 0;
      std::memcpy(&mask, masks, sizeof(mask));
      mask &= slots;
      const Scalar* from = source(k, std::popcount(mask), Vectors);
#pragma GCC unroll 8
      for (int v = 0; v < Vectors; ++v) {
        // A mask register is loaded faster from memory, where all but the last bits are the row's.
        auto lanes = Lanes::lanes(mask >> (v * width));
        if (sizeof(lanes) * 8 == width && (Inner || v < Vectors - (Rows == 1 ? 1 : 2))) {
          std::memcpy(&lanes, masks + v * sizeof(lanes), sizeof(lanes));
        }
        const int before = v == 0 ? 0 : std::popcount(mask << (64 - v * width));
        loaded[v] = Lanes::expand(loaded[v], lanes, from + before);
#pragma GCC unroll 3
        for (int i = 0; i < Rows; ++i) {
          sums[i][v] =
              Lanes::add_product(sums[i][v], lanes, r.factors[i * r.length + k], loaded[v]);
        }
      }
    }
#pragma GCC unroll 3
    for (int i = 0; i < Rows; ++i) {
#pragma GCC unroll 8
      for (int v = 0; v < Vectors; ++v) {
        prefetch_onward(r.sums + i * r.count + slot + v * width);
        Lanes::store(r.sums + i * r.count + slot + v * width, Lanes::lanes(slots >> (v * width)),
                     sums[i][v]);
      }
    }
  }
};

#endif

}  // namespace weft::detail::host
