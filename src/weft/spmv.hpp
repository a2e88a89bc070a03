// y = α·op(A)·x + β·y, for a CSR or BSR matrix A and rank-1 Views of any stride.
//
// op(A) is A, transposed(A), conjugate_transposed(A) or conjugated(A). Rows of A may be unsorted
// and may repeat columns. With β = 0, y is not read; with α = 0, neither are x and A's values. The
// same call gives the same bits every time. Every fault is a weft::Error, after which the handle
// works again.
#pragma once

#include <weft/apply/operand.hpp>

namespace weft {

/// Keeps what it has prepared for one matrix and for its transpose, and prepares again when it is
/// given other arrays. It copies no values, so they may change at any time. One thread uses a
/// handle at a time, and its calls must not overlap on the device.
template <detail::Applicable Matrix, class Space = detail::SpaceOf<detail::CsrOf<Matrix>>>
class SpmvHandle : public detail::ApplyHandle<Matrix, Space> {
 public:
  SpmvHandle() = default;
  explicit SpmvHandle(const Options& options) : SpmvHandle::ApplyHandle(options) {}
};

/// y is ready once `exec` has been fenced. A repeated call allocates nothing.
template <class Matrix, class Space, detail::AppliedOperand Operand, class X, class Y>
void spmv(const std::type_identity_t<Space>& exec, SpmvHandle<Matrix, Space>& handle,
          const detail::AppliedScalar<Operand>& alpha, const Operand& A, const X& x,
          const detail::AppliedScalar<Operand>& beta, const Y& y) {
  using Scalar = detail::AppliedScalar<Operand>;
  handle.engine().apply(exec, detail::Application::vector,
                        detail::raw_applied<Space>(A, "weft::spmv"),
                        {alpha, beta, detail::raw_column<Space, const Scalar>(x),
                         detail::raw_column<Space, Scalar>(y)});
}

/// With default options, keeping nothing. y is complete on return.
template <class Space, detail::AppliedOperand Operand, class X, class Y>
void spmv(const Space& exec, const detail::AppliedScalar<Operand>& alpha, const Operand& A,
          const X& x, const detail::AppliedScalar<Operand>& beta, const Y& y) {
  SpmvHandle<detail::Applied<Operand>, Space> handle;
  spmv(exec, handle, alpha, A, x, beta, y);
}

}  // namespace weft
