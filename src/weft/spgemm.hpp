// The sparse matrix product C = A·B. For either operand, transposed(M) or conjugate_transposed(M)
// may stand in; the handle then keeps a transposed copy, as workspace or as part of its plan.
//
// Rows of A and B may be unsorted and may repeat columns; neither matrix is modified. Rows of C are
// sorted and free of repeats, and keep stored zeros and cancellations. The same call gives the same
// bits every time. Every fault is a weft::Error, after which the handle works again.
#pragma once

#include <weft/core/handle.hpp>
#include <weft/spgemm/engine.hpp>

namespace weft {

/// Owns the workspace, the plan and any vendor descriptors of one product at a time. One thread
/// uses a handle at a time. Matrix is a CsrMatrix or a KokkosSparse::CrsMatrix.
template <detail::AnyCsr Matrix, class Space = detail::SpaceOf<Matrix>>
class SpgemmHandle
    : public detail::Handle<detail::EngineFor<detail::SpgemmEngine, Matrix, Space>, Space> {
 public:
  SpgemmHandle() = default;
  explicit SpgemmHandle(const Options& options) : SpgemmHandle::Handle(options) {}
};

/// Returns A·B, complete, in A's type. The handle keeps its workspace and drops any plan.
template <class Matrix, class Space, detail::AnyOperand Left, detail::AnyOperand Right>
detail::Stored<Left> spgemm(const std::type_identity_t<Space>& exec,
                            SpgemmHandle<Matrix, Space>& handle, const Left& A, const Right& B) {
  const auto a = detail::raw_operand<Space>(A, "weft::spgemm", "A");
  const auto b = detail::raw_operand<Space>(B, "weft::spgemm", "B");
  detail::ViewStorage<detail::Stored<Left>, Space> c(exec);
  handle.engine().multiply(exec, a, b, c);
  return c.matrix(a.shape().num_rows, b.shape().num_cols);
}

/// Returns A·B with default options, and keeps nothing.
template <class Space, detail::AnyOperand Left, detail::AnyOperand Right>
detail::Stored<Left> spgemm(const Space& exec, const Left& A, const Right& B) {
  SpgemmHandle<detail::Stored<Left>, Space> handle;
  return spgemm(exec, handle, A, B);
}

/// Returns the pattern of A·B with zero values, and leaves a plan for spgemm_numeric in the handle.
/// It reads no values, so A and B need not have any yet.
template <class Matrix, class Space, detail::AnyOperand Left, detail::AnyOperand Right>
detail::Stored<Left> spgemm_symbolic(const std::type_identity_t<Space>& exec,
                                     SpgemmHandle<Matrix, Space>& handle, const Left& A,
                                     const Right& B) {
  const auto a =
      detail::raw_operand<Space>(A, "weft::spgemm_symbolic", "A", detail::Reads::pattern);
  const auto b =
      detail::raw_operand<Space>(B, "weft::spgemm_symbolic", "B", detail::Reads::pattern);
  detail::ViewStorage<detail::Stored<Left>, Space> c(exec);
  handle.engine().symbolic(exec, a, b, c);
  return c.matrix(a.shape().num_rows, b.shape().num_cols);
}

/// Overwrites C's values with those of A·B. All three must have the patterns of the handle's last
/// spgemm_symbolic call, in the same or in new arrays. Allocates nothing. The values are ready once
/// `exec` has been fenced.
template <class Matrix, class Space, detail::AnyOperand Left, detail::AnyOperand Right,
          detail::AnyCsr Product>
void spgemm_numeric(const std::type_identity_t<Space>& exec, SpgemmHandle<Matrix, Space>& handle,
                    const Left& A, const Right& B, const Product& C) {
  const auto a = detail::raw_operand<Space>(A, "weft::spgemm_numeric", "A");
  const auto b = detail::raw_operand<Space>(B, "weft::spgemm_numeric", "B");
  const auto c = detail::raw<Space>(C, "weft::spgemm_numeric", "C");
  handle.engine().numeric(exec, a, b, c, C.values.data());
}

}  // namespace weft
