// Solves op(T)·x = α·b, where T is a triangle of a square CSR or BSR matrix A.
//
// op(A) is A, transposed(A), conjugate_transposed(A) or conjugated(A). The triangle is named as A
// stores it, and the entries outside it are ignored. Rows may be unsorted and may repeat columns.
// b and x are Views of rank 1, or of rank 2 for many right-hand sides, in any layout; they may
// overlap. The same call gives the same bits every time. Every fault is a weft::Error, after which
// the handle works again; a zero or missing pivot is a PivotError.
#pragma once

#include <weft/solve/operand.hpp>
#include <weft/solve/sptrsv_engine.hpp>

namespace weft {

/// Keeps an analysis for each triangle and for each one's transpose, so one handle serves both
/// solves of a preconditioner. Values are read at every solve, so they may change at any time. One
/// thread uses a handle at a time, and its calls must not overlap on the device.
template <class Matrix, class Space = detail::solving::SpaceFor<Matrix>>
class SptrsvHandle : public detail::solving::HandleFor<detail::SptrsvEngine, Matrix, Space> {
 public:
  SptrsvHandle() = default;
  explicit SptrsvHandle(const Options& options) : SptrsvHandle::Handle(options) {}
};

/// Analyses a triangle, in place of any that the handle holds for it. It reads no values, so A need
/// not have any yet.
template <class Matrix, class Space, class Operand>
void sptrsv_symbolic(const std::type_identity_t<Space>& exec, SptrsvHandle<Matrix, Space>& handle,
                     Triangle triangle, const Operand& A) {
  const auto [a, orientation] = detail::solving::unwrap(A);
  handle.engine().symbolic(
      exec, {detail::solving::raw_blocks<Space>(a, "weft::sptrsv_symbolic", detail::Reads::pattern),
             triangle, orientation});
}

/// Analyses the triangle if the handle has not yet. Otherwise A must have the analysed pattern, in
/// the same or in new arrays. x is ready once `exec` has been fenced. A repeated call allocates
/// nothing.
template <class Matrix, class Space, class Operand, class B, class X>
void sptrsv(const std::type_identity_t<Space>& exec, SptrsvHandle<Matrix, Space>& handle,
            Triangle triangle, Diagonal diagonal, const Operand& A, const B& b, const X& x,
            const typename X::value_type& alpha = 1) {
  using Scalar = typename X::value_type;
  const auto [a, orientation] = detail::solving::unwrap(A);
  handle.engine().solve(
      exec, {detail::solving::raw_blocks<Space>(a, "weft::sptrsv"), triangle, orientation},
      diagonal, alpha, detail::solving::raw_columns<Space, const Scalar>(b),
      detail::solving::raw_columns<Space, Scalar>(x));
}

/// With default options, keeping nothing. x is complete on return.
template <class Space, class Operand, class B, class X>
void sptrsv(const Space& exec, Triangle triangle, Diagonal diagonal, const Operand& A, const B& b,
            const X& x, const typename X::value_type& alpha = 1) {
  // A handle's first solve checks everything; the option only spares it a hash for later ones.
  SptrsvHandle<detail::solving::Unwrapped<Operand>, Space> handle({.check_pattern = false});
  sptrsv(exec, handle, triangle, diagonal, A, b, x, alpha);
}

/// Waits for the handle's last solve, and throws if that met a zero pivot. It is needed only on a
/// GPU with `check_pattern` off, where a repeated solve returns before it knows.
template <class Matrix, class Space>
void check_pivots(const std::type_identity_t<Space>& exec, SptrsvHandle<Matrix, Space>& handle) {
  handle.engine().check_pivots(exec);
}

}  // namespace weft
