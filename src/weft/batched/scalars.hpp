// Arithmetic that reads the same for real and complex scalars, in kernels on every supported
// Kokkos.
#pragma once

#include <Kokkos_Core.hpp>

#include <cmath>
#include <limits>
#include <type_traits>

namespace weft::detail::batched {

template <class Scalar>
struct RealPart {
  using type = Scalar;
};
template <class Real>
struct RealPart<Kokkos::complex<Real>> {
  using type = Real;
};
template <class Scalar>
using RealOf = typename RealPart<Scalar>::type;

template <class Scalar>
inline constexpr bool is_real = std::is_floating_point_v<Scalar>;
template <class Real>
inline constexpr Real epsilon = std::numeric_limits<Real>::epsilon();
template <class Real>
inline constexpr Real largest_finite = std::numeric_limits<Real>::max();

/// Within a factor of two of the modulus, which serves to choose a pivot or a scale. It is finite
/// if both parts are.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION RealOf<Scalar> magnitude(const Scalar& x) {
  if constexpr (is_real<Scalar>) {
    return std::fabs(x);
  } else {
    return std::fabs(x.real()) / 2 + std::fabs(x.imag()) / 2;
  }
}

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(const Scalar& x) {
  return magnitude(x) <= largest_finite<RealOf<Scalar>>;
}

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION RealOf<Scalar> squared_modulus(const Scalar& x) {
  if constexpr (is_real<Scalar>) {
    return x * x;
  } else {
    return x.real() * x.real() + x.imag() * x.imag();
  }
}

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar conjugated(const Scalar& x) {
  if constexpr (is_real<Scalar>) {
    return x;
  } else {
    return {x.real(), -x.imag()};
  }
}

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION RealOf<Scalar> real_part(const Scalar& x) {
  if constexpr (is_real<Scalar>) {
    return x;
  } else {
    return x.real();
  }
}

/// Chooses between values. Choosing between objects would take their addresses, and so move arrays
/// out of a GPU's registers.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar either(bool first, Scalar a, Scalar b) {
  if constexpr (is_real<Scalar>) {
    return first ? a : b;
  } else {
    return {first ? a.real() : b.real(), first ? a.imag() : b.imag()};
  }
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real inverse_root(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) {
    return rsqrtf(x);
  } else {
    return rsqrt(x);
  }
#else
  return 1 / std::sqrt(x);
#endif
}

/// A number that several others are divided by.
template <class Scalar>
struct Divisor {
  KOKKOS_FORCEINLINE_FUNCTION explicit Divisor(const Scalar& divisor) : value(divisor) {
    if constexpr (is_real<Scalar>) {
      inverse = 1 / value;
    } else {
      // Scaled, since the squared modulus has half the range.
      const auto scale = 1 / magnitude(value);
      const Scalar unit = value * scale;
      inverse = conjugated(unit) * (scale / squared_modulus(unit));
    }
  }

  /// A quotient that the type can hold comes out exactly, so that equal rows cancel to zero.
  KOKKOS_FORCEINLINE_FUNCTION Scalar quotient(const Scalar& dividend) const {
#ifndef __CUDA_ARCH__
    if constexpr (is_real<Scalar>) {
      return dividend / value;
    } else
#endif
    {
      const Scalar guess = dividend * inverse;
      return guess + (dividend - guess * value) * inverse;
    }
  }

  Scalar value;
  Scalar inverse;
};

}  // namespace weft::detail::batched
