// What the host's and the GPU's kernels are asked to do, and the arithmetic that they share.
#pragma once

#include <weft/core/raw_dense.hpp>
#include <weft/solve/half.hpp>
#include <weft/solve/pivots.hpp>

#include <cmath>

namespace weft::detail::solving {

template <class Scalar>
struct Parts {
  using Real = Scalar;
  static constexpr bool complex = false;
};
template <class T>
struct Parts<Kokkos::complex<T>> {
  using Real = T;
  static constexpr bool complex = true;
};

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar conjugated_if(bool wanted, Scalar value) {
  if constexpr (Parts<Scalar>::complex) {
    if (wanted) value.imag() = -value.imag();
  }
  return value;
}

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(const Scalar& value) {
  return value * typename Parts<Scalar>::Real(0) == Scalar();
}

KOKKOS_FORCEINLINE_FUNCTION Fault fault_in(std::int64_t row, Flaw flaw) {
  return row * flaws + flaw;
}

/// x = α·T⁻¹·b. Each element of x is either apart from b or the same as b's.
template <class Scalar>
struct Substitution {
  const Scalar* values;
  bool unit;
  bool conjugated;
  Scalar alpha;
  RawDense<const Scalar> b;
  RawDense<Scalar> x;
};

/// What a factorisation or a solve found.
struct Findings {
  Fault fault = no_fault;
  std::int64_t boosted = 0;
};

/// Fills `values`, which go with the lower Half's pattern. Every row stores its diagonal.
template <class Scalar, class Offset, class Ordinal>
struct Elimination {
  using Real = typename Parts<Scalar>::Real;

  Half<Offset, Ordinal> half;
  Scalar* values;
  /// Row i starts out as given[given_rows[i]] and what follows.
  const Scalar* given;
  const Offset* given_rows;
  /// Rows end at their diagonal, whatever else the pattern has.
  bool cholesky;
  /// A zero boost replaces nothing.
  Real tolerance, boost;

  /// Returns what the factor stores for a row's pivot. After a fault that is 1, so that the rows
  /// that wait for it can finish.
  KOKKOS_INLINE_FUNCTION Scalar settle(Scalar pivot, Ordinal row, Findings& findings) const {
    const auto fail = [&](Flaw flaw) {
      findings.fault = lesser(findings.fault, fault_in(row, flaw));
      return Scalar(1);
    };
    if (!is_finite(pivot)) return fail(not_finite);
    Real size = 0;
    if constexpr (Parts<Scalar>::complex) {
      size = cholesky ? pivot.real() : Real(hypot(pivot.real(), pivot.imag()));
    } else {
      size = cholesky || pivot >= 0 ? pivot : -pivot;
    }
    if (size <= tolerance) {
      if (boost == 0) return fail(size == 0 ? zero_pivot : negative_pivot);
      ++findings.boosted;
      pivot = size = boost;
    }
    return cholesky ? Scalar(Real(sqrt(size))) : pivot;
  }
};

}  // namespace weft::detail::solving
