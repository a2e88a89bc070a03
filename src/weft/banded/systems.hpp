// A batch of banded systems as the kernels read it, and the elimination step that they all share.
#pragma once

#include <weft/batched/faults.hpp>
#include <weft/batched/scalars.hpp>
#include <weft/core/raw_dense.hpp>

namespace weft::detail::banded {

using batched::Cause;
using batched::FaultKey;
using batched::no_fault;

/// Each row has `half` entries on either side of the diagonal.
template <class Scalar, int half>
struct Systems {
  static constexpr int band = 2 * half + 1;
  /// The band, then the right-hand side.
  using Row = Scalar[band + 1];

  const Scalar* diagonals[band];
  std::int64_t row_stride, system_stride;
  RawDense<const Scalar> b;
  RawDense<Scalar> x;
  batched::FaultSink faults;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t rows() const { return x.num_rows; }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t count() const { return x.num_cols; }
  /// Whether neighbouring systems are closer in memory than neighbouring rows.
  bool interleaved() const { return count() > 1 && x.col_stride < x.row_stride; }

  /// Past its end a system goes on as the identity.
  KOKKOS_FORCEINLINE_FUNCTION void load(std::int64_t system, std::int64_t i, Row& row) const {
    const std::int64_t at = i * row_stride + system * system_stride;
    WEFT_UNROLL
    for (int d = 0; d < band; ++d) {
      row[d] = Scalar(d == half ? 1 : 0);
      if (i >= half - d && i < rows() - greater(d - half, 0)) row[d] = diagonals[d][at];
    }
    row[band] = Scalar(0);
    if (i < rows()) row[band] = b(i, system);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(std::int64_t system, std::int64_t i, const Scalar& value,
                                         FaultKey& fault) const {
    x(i, system) = value;
    if (!batched::is_finite(value)) fault = lesser(fault, faults.key(system, Cause::not_finite, i));
  }

  KOKKOS_FORCEINLINE_FUNCTION void note_zero_pivot(std::int64_t system, std::int64_t i,
                                                   FaultKey& fault) const {
    fault = lesser(fault, faults.key(system, Cause::zero_pivot, lesser(i, rows() - 1)));
  }
};

/// No pivot was zero.
inline constexpr int sound = largest<int>;

/// Gaussian elimination of columns `k` up to `end` from a few dense rows. Each pivot row is left
/// divided by its pivot. Returns the first column whose pivot is zero, or `sound`.
template <bool pivoting, int k, int end, class Scalar, int height, int length>
KOKKOS_FORCEINLINE_FUNCTION int eliminate(Scalar (&rows)[height][length]) {
  if constexpr (pivoting) {
    WEFT_UNROLL
    for (int r = k + 1; r < height; ++r) {
      const bool larger = batched::magnitude(rows[r][k]) > batched::magnitude(rows[k][k]);
      WEFT_UNROLL
      for (int c = k; c < length; ++c) {
        const Scalar top = rows[k][c];
        rows[k][c] = batched::either(larger, rows[r][c], top);
        rows[r][c] = batched::either(larger, top, rows[r][c]);
      }
    }
  }
  const batched::Divisor<Scalar> pivot(rows[k][k]);
  bool zero = pivot.value == Scalar(0);
  WEFT_UNROLL
  for (int r = k + 1; r < height; ++r) {
    // A NaN from an earlier fault loses to a zero, and must not pass for a fault of its own.
    if (pivoting) zero &= rows[r][k] == Scalar(0);
    const Scalar multiplier = pivot.quotient(rows[r][k]);
    WEFT_UNROLL
    for (int c = k + 1; c < length; ++c) rows[r][c] -= multiplier * rows[k][c];
  }
  WEFT_UNROLL
  for (int c = k + 1; c < length; ++c) rows[k][c] *= pivot.inverse;
  int later = sound;
  if constexpr (k + 1 < end) later = eliminate<pivoting, k + 1, end>(rows);
  return zero ? k : later;
}

/// After eliminating column 0, drops it with its pivot row. The first `band` columns move along the
/// diagonal, and the others stay. The last row is then free.
template <int band, class Scalar, int height, int length>
KOKKOS_FORCEINLINE_FUNCTION void advance(Scalar (&rows)[height][length]) {
  WEFT_UNROLL
  for (int r = 0; r + 1 < height; ++r) {
    WEFT_UNROLL
    for (int c = 0; c < length; ++c) {
      rows[r][c] = c == band - 1 ? Scalar(0) : rows[r + 1][c < band ? c + 1 : c];
    }
  }
}

}  // namespace weft::detail::banded
