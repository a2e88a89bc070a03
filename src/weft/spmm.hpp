// Y = α·op(A)·X + β·Y and Y = α·X·op(A) + β·Y, for a CSR or BSR matrix A and rank-2 Views of any
// layout. All else is as in spmv.hpp.
#pragma once

#include <weft/apply/operand.hpp>

namespace weft {

/// As SpmvHandle. The dense operands may change their shapes from call to call.
template <detail::Applicable Matrix, class Space = detail::SpaceOf<detail::CsrOf<Matrix>>>
class SpmmHandle : public detail::ApplyHandle<Matrix, Space> {
 public:
  SpmmHandle() = default;
  explicit SpmmHandle(const Options& options) : SpmmHandle::ApplyHandle(options) {}
};

/// One of `left` and `right` is op(A), and the other is X. Y is ready once `exec` has been fenced.
/// A repeated call allocates nothing.
template <class Matrix, class Space, class Left, class Right, class Dense,
          class Scalar = typename Dense::value_type>
requires(detail::AppliedOperand<Left> != detail::AppliedOperand<Right>) void spmm(
    const std::type_identity_t<Space>& exec, SpmmHandle<Matrix, Space>& handle,
    const typename Dense::value_type& alpha, const Left& left, const Right& right,
    const typename Dense::value_type& beta, const Dense& Y) {
  const auto y = detail::raw_dense<Space, Scalar>(Y);
  if constexpr (detail::AppliedOperand<Left>) {
    handle.engine().apply(exec, detail::Application::dense_on_right,
                          detail::raw_applied<Space>(left, "weft::spmm"),
                          {alpha, beta, detail::raw_dense<Space, const Scalar>(right), y});
  } else {
    handle.engine().apply(exec, detail::Application::dense_on_left,
                          detail::raw_applied<Space>(right, "weft::spmm"),
                          {alpha, beta, detail::raw_dense<Space, const Scalar>(left), y});
  }
}

/// With default options, keeping nothing. Y is complete on return.
template <class Space, class Left, class Right, class Dense>
requires(detail::AppliedOperand<Left> != detail::AppliedOperand<Right>) void spmm(
    const Space& exec, const typename Dense::value_type& alpha, const Left& left,
    const Right& right, const typename Dense::value_type& beta, const Dense& Y) {
  using Sparse = std::conditional_t<detail::AppliedOperand<Left>, Left, Right>;
  SpmmHandle<detail::Applied<Sparse>, Space> handle;
  spmm(exec, handle, alpha, left, right, beta, Y);
}

}  // namespace weft
