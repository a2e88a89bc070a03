// The kernels on a sparse vector whose indices are valid. Those that write y need them distinct.
#pragma once

#include <weft/core/collectives.hpp>
#include <weft/sparse_vector/engine.hpp>

namespace weft::detail::vectors {

/// Orders the faults, so that the least is the worst: a range fault at k is k, and a descent nnz.
template <class Ordinal>
struct FindFault {
  const Ordinal* indices;
  std::int64_t nnz, length;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t k, std::int64_t& least) const {
    if (indices[k] < 0 || indices[k] >= length) least = lesser(least, k);
    if (k > 0 && indices[k] <= indices[k - 1]) least = lesser(least, nnz);
  }
};

template <class Offset>
struct OneRow {
  Offset* row_map;
  Offset nnz;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const { row_map[i] = i == 0 ? 0 : nnz; }
};

enum class Move { gather, scatter, add, rotate };

/// The operations that pair each value of x with its element of y. Adding scales by `c`.
template <class Scalar, class Ordinal>
struct MovePairs {
  Move move;
  RawVector<Scalar, Ordinal> x;
  RawDense<Scalar> y;
  Scalar c, s;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t k) const {
    Scalar& dense = y(x.indices[k], 0);
    Scalar& sparse = x.values[k];
    if (move == Move::gather) {
      sparse = dense;
    } else if (move == Move::scatter) {
      dense = sparse;
    } else if (move == Move::add) {
      dense += c * sparse;
    } else {
      const Scalar old = sparse;
      sparse = c * old + s * dense;
      dense = conjugate_if(true, c) * dense - conjugate_if(true, s) * old;
    }
  }
};

template <class Scalar, class Ordinal>
struct AddProduct {
  RawVector<Scalar, Ordinal> x;
  RawDense<const Scalar> y;
  bool conjugated;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t k, Scalar& sum) const {
    sum += conjugate_if(conjugated, x.values[k]) * y(x.indices[k], 0);
  }
};

/// A group of `lanes` shares each row of m. Neighbouring groups take neighbouring rows.
template <class Scalar, class Ordinal>
struct MultiplyColumns {
  static constexpr int resident_teams = 4;

  Scalar alpha, beta;
  RawDense<const Scalar> m;
  RawVector<Scalar, Ordinal> x;
  RawDense<Scalar> y;
  int lanes;
  int warp_rows;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const std::int64_t first = global_warp(team) * warp_rows;
    const std::int64_t end = lesser(first + warp_rows, m.num_rows);
    for (std::int64_t base = first; base < end; base += Team::width / lanes) {
      const std::int64_t row = base + team.lane() / lanes;
      Scalar sum{};
      for (std::int64_t k = team.lane() % lanes; row < end && k < x.nnz; k += lanes) {
        sum += m(row, x.indices[k]) * x.values[k];
      }
      sum = group_reduce(team, lanes, sum, Sum());
      if (row < end && team.lane() % lanes == 0) update(y(row, 0), alpha, sum, beta);
    }
  }
};

}  // namespace weft::detail::vectors
