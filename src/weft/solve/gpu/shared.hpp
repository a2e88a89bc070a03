// What a solve and a factorisation on a GPU have in common.
#pragma once

#include <weft/core/arrays.hpp>
#include <weft/solve/gpu/schedule.hpp>
#include <weft/solve/gpu/signals.hpp>
#include <weft/solve/steps.hpp>

namespace weft::detail::solving {

struct Control {
  int ticket;
  Findings findings;
};

/// Readies `control` for a launch, and marks the `count` places that it will publish.
template <class Space, class Scalar>
void mark_unknown(const Space& exec, Scalar* places, std::int64_t count, Control* control) {
  Kokkos::parallel_for(
      "weft::solve::mark_unknown", indices(exec, count), KOKKOS_LAMBDA(std::int64_t i) {
        places[i] = Signal<Scalar>::mark();
        if (i == 0) *control = Control{};
      });
}

/// Inverts a pivot ahead of time. One correction then makes a quotient exact where it can be, so
/// that rows which cancel give a pivot of exactly zero.
template <class Scalar>
class Divisor {
 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit Divisor(const Scalar& pivot)
      : pivot_(pivot), inverse_(Scalar(1) / pivot), invertible_(is_finite(inverse_ * pivot)) {}

  KOKKOS_FORCEINLINE_FUNCTION Scalar quotient(const Scalar& value) const {
    if (!invertible_) return divide(value, pivot_);
    const Scalar guess = value * inverse_;
    return guess + (value - guess * pivot_) * inverse_;
  }

 private:
  /// Out of line, or the compiler would divide every time in order to spare the branch.
  __attribute__((noinline)) KOKKOS_FUNCTION static Scalar divide(Scalar value, Scalar pivot) {
    return value / pivot;
  }

  Scalar pivot_;
  Scalar inverse_;
  bool invertible_;
};

}  // namespace weft::detail::solving
