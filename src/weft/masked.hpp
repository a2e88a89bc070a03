// The product A·B at the places that a mask stores, or at all others.
//
// Only the mask's pattern counts: its values are never read, and may be absent or of any type. C
// holds the entries of A·B that the mask lets through, and no others. Rows of A, B and the mask may
// be unsorted and may repeat columns. The contracts are those of spgemm.hpp.
#pragma once

#include <weft/core/handle.hpp>
#include <weft/masked/engine.hpp>

namespace weft {

/// Owns the workspace and the plan of one masked product at a time. One thread uses a handle at a
/// time. Matrix is a CsrMatrix or a KokkosSparse::CrsMatrix.
template <detail::AnyCsr Matrix, class Space = detail::SpaceOf<Matrix>>
class MaskedSpgemmHandle
    : public detail::Handle<detail::EngineFor<detail::MaskedEngine, Matrix, Space>, Space> {
 public:
  MaskedSpgemmHandle() = default;
  explicit MaskedSpgemmHandle(const Options& options) : MaskedSpgemmHandle::Handle(options) {}
};

/// Returns the entries of A·B that M keeps, complete, in A's type. The handle keeps its workspace
/// and drops any plan.
template <class Matrix, class Space, detail::AnyCsr Left, detail::AnyCsr Right, detail::AnyCsr Mask>
Left masked_spgemm(const std::type_identity_t<Space>& exec,
                   MaskedSpgemmHandle<Matrix, Space>& handle, const Left& A, const Right& B,
                   const Mask& M, Keep keep = Keep::mask) {
  const auto a = detail::raw<Space>(A, "weft::masked_spgemm", "A");
  const auto b = detail::raw<Space>(B, "weft::masked_spgemm", "B");
  const auto m = detail::raw<Space>(M, "weft::masked_spgemm", "M", detail::Reads::pattern);
  detail::ViewStorage<Left, Space> c(exec);
  handle.engine().multiply(exec, a, b, m.pattern, keep, c);
  return c.matrix(a.pattern.num_rows, b.pattern.num_cols);
}

/// The same with default options, keeping nothing.
template <class Space, detail::AnyCsr Left, detail::AnyCsr Right, detail::AnyCsr Mask>
Left masked_spgemm(const Space& exec, const Left& A, const Right& B, const Mask& M,
                   Keep keep = Keep::mask) {
  MaskedSpgemmHandle<Left, Space> handle;
  return masked_spgemm(exec, handle, A, B, M, keep);
}

/// Returns the pattern of the masked product with zero values, and leaves a plan for
/// masked_spgemm_numeric in the handle. It reads no values, so A and B need not have any yet.
template <class Matrix, class Space, detail::AnyCsr Left, detail::AnyCsr Right, detail::AnyCsr Mask>
Left masked_spgemm_symbolic(const std::type_identity_t<Space>& exec,
                            MaskedSpgemmHandle<Matrix, Space>& handle, const Left& A,
                            const Right& B, const Mask& M, Keep keep = Keep::mask) {
  constexpr const char* operation = "weft::masked_spgemm_symbolic";
  const auto a = detail::raw<Space>(A, operation, "A", detail::Reads::pattern);
  const auto b = detail::raw<Space>(B, operation, "B", detail::Reads::pattern);
  const auto m = detail::raw<Space>(M, operation, "M", detail::Reads::pattern);
  detail::ViewStorage<Left, Space> c(exec);
  handle.engine().symbolic(exec, a.pattern, b.pattern, m.pattern, keep, c);
  return c.matrix(a.pattern.num_rows, b.pattern.num_cols);
}

/// Overwrites C's values with those of A·B. All three must have the patterns of the handle's last
/// masked_spgemm_symbolic call, in the same or in new arrays; C's stands for the mask. Allocates
/// nothing. The values are ready once `exec` has been fenced.
template <class Matrix, class Space, detail::AnyCsr Left, detail::AnyCsr Right,
          detail::AnyCsr Product>
void masked_spgemm_numeric(const std::type_identity_t<Space>& exec,
                           MaskedSpgemmHandle<Matrix, Space>& handle, const Left& A, const Right& B,
                           const Product& C) {
  const auto a = detail::raw<Space>(A, "weft::masked_spgemm_numeric", "A");
  const auto b = detail::raw<Space>(B, "weft::masked_spgemm_numeric", "B");
  const auto c = detail::raw<Space>(C, "weft::masked_spgemm_numeric", "C");
  handle.engine().numeric(exec, a, b, c.pattern, C.values.data());
}

}  // namespace weft
