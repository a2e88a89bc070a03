// Products over other semirings, and of scalars that the library was not compiled for.
//
// A file that includes this header compiles the value kernels for the types that it uses. All code
// that finds patterns and builds plans comes from the library, as do the shipped scalars' kernels.
//
// A custom scalar is a trivially copyable type with +, += and * that kernels can call, whose
// default value is its zero. A semiring is a type like the two below. In both, addition must be
// associative and commutative, and multiplication must distribute over it.
#pragma once

#include <weft/bsr_spgemm.hpp>
#include <weft/masked.hpp>
#include <weft/semiring/engines.hpp>
#include <weft/spgemm.hpp>

#include <limits>

namespace weft {

/// Shortest paths: the least sum. The zero is infinity, or an integer type's largest value, which
/// sums that overflow also become.
template <class T>
struct MinPlus {
  using value_type = T;

  KOKKOS_INLINE_FUNCTION static T zero() { return infinity; }
  KOKKOS_INLINE_FUNCTION static T add(T x, T y) { return y < x ? y : x; }
  KOKKOS_INLINE_FUNCTION static T multiply(T x, T y) {
    if constexpr (std::is_integral_v<T>) {
      if (x == infinity || y == infinity || (y > 0 && x > infinity - y)) return infinity;
      if (y <= 0 && x < lowest - y) return lowest;
    }
    return T(x + y);
  }

  static constexpr T infinity = std::numeric_limits<T>::has_infinity
                                    ? std::numeric_limits<T>::infinity()
                                    : std::numeric_limits<T>::max();
  static constexpr T lowest = std::numeric_limits<T>::lowest();
};

/// Reachability. Any value but 0 is true, and results are 0 or 1.
template <class T = bool>
struct OrAnd {
  using value_type = T;

  KOKKOS_INLINE_FUNCTION static T zero() { return T(0); }
  KOKKOS_INLINE_FUNCTION static T add(T x, T y) { return T((x != T(0)) | (y != T(0))); }
  KOKKOS_INLINE_FUNCTION static T multiply(T x, T y) { return T((x != T(0)) & (y != T(0))); }
};

/// Makes a handle compute in Semiring, as in SpgemmHandle<WithSemiring<Matrix, MinPlus<double>>>.
/// The operands and the result stay of type Matrix.
template <detail::AnyCsr Matrix, detail::AnySemiring Semiring>
struct WithSemiring : Matrix {
  WithSemiring() = delete;
};

template <class Matrix, class Semiring>
struct detail::MatrixTraits<WithSemiring<Matrix, Semiring>> : MatrixTraits<Matrix> {
  static_assert(
      std::is_same_v<typename MatrixTraits<Matrix>::Scalar, typename Semiring::value_type>,
      "The semiring's value_type must be the matrix's scalar type");
  using Scalar = ValuesOf<Semiring>;
};

/// Returns A·B in a semiring, with default options, and keeps nothing.
template <class Space, detail::AnyCsr Left, detail::AnyCsr Right, detail::AnySemiring Semiring>
Left spgemm(const Space& exec, const Left& A, const Right& B, Semiring /*semiring*/) {
  SpgemmHandle<WithSemiring<Left, Semiring>, Space> handle;
  return spgemm(exec, handle, A, B);
}

/// The same, under a mask.
template <class Space, detail::AnyCsr Left, detail::AnyCsr Right, detail::AnyCsr Mask,
          detail::AnySemiring Semiring>
Left masked_spgemm(const Space& exec, const Left& A, const Right& B, const Mask& M, Keep keep,
                   Semiring /*semiring*/) {
  MaskedSpgemmHandle<WithSemiring<Left, Semiring>, Space> handle;
  return masked_spgemm(exec, handle, A, B, M, keep);
}

}  // namespace weft
