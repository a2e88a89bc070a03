// Tridiagonal and pentadiagonal systems: one, one with many right-hand sides, or a batch.
//
// Every array is a View of any layout, indexed (row) or (row, system). So LayoutLeft is a strided
// batch and LayoutRight an interleaved one. Diagonals of one column serve every column of b.
// Only x is written, and it may be b itself. A zero pivot, or a solution that is not finite, is a
// PivotError that names the first such system and the row; the other systems are still solved.
#pragma once

#include <weft/banded/engine.hpp>
#include <weft/core/handle.hpp>
#include <weft/solve/pivots.hpp>

namespace weft {

/// Row i is lower(i), diagonal(i), upper(i). All have one shape and the same strides. The elements
/// that fall outside the matrix, lower(0) and upper(n - 1), are never read.
template <class View>
struct Tridiagonal {
  View lower, diagonal, upper;
};
template <class View>
Tridiagonal(View, View, View) -> Tridiagonal<View>;

/// The same with two more: row i starts with second_lower(i), in column i - 2.
template <class View>
struct Pentadiagonal {
  View second_lower, lower, diagonal, upper, second_upper;
};
template <class View>
Pentadiagonal(View, View, View, View, View) -> Pentadiagonal<View>;

/// Keeps the workspace. With `check_pattern = false` a solve returns without waiting and can be
/// captured in a graph, which is valid until the workspace grows; check_pivots() then reports its
/// faults. One thread uses a handle at a time.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace>
class BandedHandle : public detail::Handle<detail::BandedEngine<Space, Scalar>, Space> {
 public:
  BandedHandle() = default;
  explicit BandedHandle(const Options& options) : BandedHandle::Handle(options) {}
};

/// Solves A·x = b. Pivoting::none suits diagonally dominant and definite matrices.
template <class Scalar, class Space, class View, class B, class X>
void solve_tridiagonal(const std::type_identity_t<Space>& exec, BandedHandle<Scalar, Space>& handle,
                       const Tridiagonal<View>& A, const B& b, const X& x,
                       Pivoting pivoting = Pivoting::partial) {
  using detail::batched::raw_columns;
  const auto raw = raw_columns<Space, const Scalar, View>;
  handle.engine().tridiagonal(exec, {raw(A.lower), raw(A.diagonal), raw(A.upper)},
                              raw_columns<Space, const Scalar>(b), raw_columns<Space, Scalar>(x),
                              pivoting);
}

/// Solves A·x = b with partial pivoting.
template <class Scalar, class Space, class View, class B, class X>
void solve_pentadiagonal(const std::type_identity_t<Space>& exec,
                         BandedHandle<Scalar, Space>& handle, const Pentadiagonal<View>& A,
                         const B& b, const X& x) {
  using detail::batched::raw_columns;
  const auto raw = raw_columns<Space, const Scalar, View>;
  handle.engine().pentadiagonal(
      exec, {raw(A.second_lower), raw(A.lower), raw(A.diagonal), raw(A.upper), raw(A.second_upper)},
      raw_columns<Space, const Scalar>(b), raw_columns<Space, Scalar>(x));
}

/// Waits for `exec`, and throws if a solve that did not wait has failed since the last report.
template <class Scalar, class Space>
void check_pivots(const std::type_identity_t<Space>& exec, BandedHandle<Scalar, Space>& handle) {
  handle.engine().finish(exec);
}

// The same calls with default options, keeping nothing.

template <class Space, class View, class B, class X>
void solve_tridiagonal(const Space& exec, const Tridiagonal<View>& A, const B& b, const X& x,
                       Pivoting pivoting = Pivoting::partial) {
  BandedHandle<typename View::non_const_value_type, Space> handle;
  solve_tridiagonal(exec, handle, A, b, x, pivoting);
}

template <class Space, class View, class B, class X>
void solve_pentadiagonal(const Space& exec, const Pentadiagonal<View>& A, const B& b, const X& x) {
  BandedHandle<typename View::non_const_value_type, Space> handle;
  solve_pentadiagonal(exec, handle, A, b, x);
}

}  // namespace weft
