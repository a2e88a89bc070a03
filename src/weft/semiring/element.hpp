// A semiring's values as a scalar type, so that the value kernels take them as they are.
#pragma once

#include <Kokkos_Macros.hpp>

namespace weft::detail {

template <class Semiring>
concept AnySemiring = requires(typename Semiring::value_type x) {
  x = Semiring::zero();
  x = Semiring::add(x, x);
  x = Semiring::multiply(x, x);
};

/// Has the layout of its one member, so it can be laid over a matrix's values.
template <class Semiring>
struct Element {
  using Value = typename Semiring::value_type;

  Value value;

  KOKKOS_FORCEINLINE_FUNCTION Element() : value(Semiring::zero()) {}
  KOKKOS_FORCEINLINE_FUNCTION explicit Element(const Value& given) : value(given) {}

  KOKKOS_FORCEINLINE_FUNCTION Element operator+(const Element& other) const {
    return Element(Semiring::add(value, other.value));
  }
  KOKKOS_FORCEINLINE_FUNCTION Element operator*(const Element& other) const {
    return Element(Semiring::multiply(value, other.value));
  }
  KOKKOS_FORCEINLINE_FUNCTION Element& operator+=(const Element& other) {
    return *this = *this + other;
  }
};

}  // namespace weft::detail
