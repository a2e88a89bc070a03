// The product and sum C = α·A·B + β·D, for any pattern of D.
//
// The result is that of spgemm followed by spadd, and their contracts hold. A·B lives in the
// handle, where it counts against the memory budget.
#pragma once

#include <weft/core/handle.hpp>
#include <weft/spadd/engine.hpp>

namespace weft {

/// Owns the product, and the workspace and plans of both steps. One thread uses a handle at a time.
template <detail::AnyCsr Matrix, class Space = detail::SpaceOf<Matrix>>
class SpgemmAddHandle
    : public detail::Handle<detail::EngineFor<detail::SpaddEngine, Matrix, Space>, Space> {
 public:
  SpgemmAddHandle() = default;
  explicit SpgemmAddHandle(const Options& options) : SpgemmAddHandle::Handle(options) {}
};

/// Returns α·A·B + β·D, complete, in A's type. The handle keeps its workspace and drops any plan.
template <class Matrix, class Space, detail::AnyCsr Left, detail::AnyCsr Right,
          detail::AnyCsr Addend>
Left spgemm_add(const std::type_identity_t<Space>& exec, SpgemmAddHandle<Matrix, Space>& handle,
                detail::ScalarOf<Left> alpha, const Left& A, const Right& B,
                detail::ScalarOf<Left> beta, const Addend& D) {
  const auto a = detail::raw<Space>(A, "weft::spgemm_add", "A");
  const auto b = detail::raw<Space>(B, "weft::spgemm_add", "B");
  const auto d = detail::raw<Space>(D, "weft::spgemm_add", "D");
  detail::ViewStorage<Left, Space> c(exec);
  handle.engine().add_product(exec, alpha, a, b, beta, d, c);
  return c.matrix(d.pattern.num_rows, d.pattern.num_cols);
}

/// Returns α·A·B + β·D with default options, and keeps nothing.
template <class Space, detail::AnyCsr Left, detail::AnyCsr Right, detail::AnyCsr Addend>
Left spgemm_add(const Space& exec, detail::ScalarOf<Left> alpha, const Left& A, const Right& B,
                detail::ScalarOf<Left> beta, const Addend& D) {
  SpgemmAddHandle<Left, Space> handle;
  return spgemm_add(exec, handle, alpha, A, B, beta, D);
}

/// Returns the pattern of A·B + D with zero values, and leaves a plan for spgemm_add_numeric in the
/// handle. It reads no values, so the operands need not have any yet.
template <class Matrix, class Space, detail::AnyCsr Left, detail::AnyCsr Right,
          detail::AnyCsr Addend>
Left spgemm_add_symbolic(const std::type_identity_t<Space>& exec,
                         SpgemmAddHandle<Matrix, Space>& handle, const Left& A, const Right& B,
                         const Addend& D) {
  constexpr const char* operation = "weft::spgemm_add_symbolic";
  const auto a = detail::raw<Space>(A, operation, "A", detail::Reads::pattern);
  const auto b = detail::raw<Space>(B, operation, "B", detail::Reads::pattern);
  const auto d = detail::raw<Space>(D, operation, "D", detail::Reads::pattern);
  detail::ViewStorage<Left, Space> c(exec);
  handle.engine().product_symbolic(exec, a.pattern, b.pattern, d.pattern, c);
  return c.matrix(d.pattern.num_rows, d.pattern.num_cols);
}

/// Overwrites C's values with those of α·A·B + β·D. All four must have the patterns of the handle's
/// last spgemm_add_symbolic call, in the same or in new arrays. C may be D if that has the result's
/// pattern. Allocates nothing. The values are ready once `exec` has been fenced.
template <class Matrix, class Space, detail::AnyCsr Left, detail::AnyCsr Right,
          detail::AnyCsr Addend, detail::AnyCsr Sum>
void spgemm_add_numeric(const std::type_identity_t<Space>& exec,
                        SpgemmAddHandle<Matrix, Space>& handle, detail::ScalarOf<Left> alpha,
                        const Left& A, const Right& B, detail::ScalarOf<Left> beta, const Addend& D,
                        const Sum& C) {
  const auto a = detail::raw<Space>(A, "weft::spgemm_add_numeric", "A");
  const auto b = detail::raw<Space>(B, "weft::spgemm_add_numeric", "B");
  const auto d = detail::raw<Space>(D, "weft::spgemm_add_numeric", "D");
  const auto c = detail::raw<Space>(C, "weft::spgemm_add_numeric", "C");
  handle.engine().product_numeric(exec, alpha, a, b, beta, d, c.pattern, C.values.data());
}

}  // namespace weft
