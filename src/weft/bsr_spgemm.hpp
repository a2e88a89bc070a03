// The product C = A·B of block matrices.
//
// A's blocks must be as wide as B's are high; C's are as high as A's and as wide as B's. The
// contracts are those of spgemm.hpp, with blocks for entries.
#pragma once

#include <weft/bsr_spgemm/engine.hpp>
#include <weft/core/handle.hpp>

namespace weft {

/// Owns the workspace and the plan of one product of BsrMatrix operands at a time. One thread uses
/// a handle at a time.
template <class Bsr, class Space = typename Bsr::execution_space>
class BsrSpgemmHandle
    : public detail::Handle<
          detail::EngineFor<detail::BsrSpgemmEngine, typename Bsr::csr_type, Space>, Space> {
 public:
  BsrSpgemmHandle() = default;
  explicit BsrSpgemmHandle(const Options& options) : BsrSpgemmHandle::Handle(options) {}
};

/// Returns A·B, complete. The handle keeps its workspace and drops any plan.
template <class Bsr, class Space>
Bsr spgemm(const std::type_identity_t<Space>& exec, BsrSpgemmHandle<Bsr, Space>& handle,
           const Bsr& A, const Bsr& B) {
  const auto a = detail::raw_bsr<Space>(A, "weft::spgemm", "A");
  const auto b = detail::raw_bsr<Space>(B, "weft::spgemm", "B");
  detail::BsrStorage<Bsr, Space> c(exec, {a.block.height, b.block.width});
  handle.engine().multiply(exec, a, b, c);
  return c.matrix(a.pattern.num_rows, b.pattern.num_cols);
}

/// Returns A·B with default options, and keeps nothing.
template <class Space, class... Types>
BsrMatrix<Types...> spgemm(const Space& exec, const BsrMatrix<Types...>& A,
                           const BsrMatrix<Types...>& B) {
  BsrSpgemmHandle<BsrMatrix<Types...>, Space> handle;
  return spgemm(exec, handle, A, B);
}

/// Returns the pattern of A·B with zero values, and leaves a plan for spgemm_numeric in the handle.
/// It reads no values, so A and B need not have any yet.
template <class Bsr, class Space>
Bsr spgemm_symbolic(const std::type_identity_t<Space>& exec, BsrSpgemmHandle<Bsr, Space>& handle,
                    const Bsr& A, const Bsr& B) {
  const auto a = detail::raw_bsr<Space>(A, "weft::spgemm_symbolic", "A", detail::Reads::pattern);
  const auto b = detail::raw_bsr<Space>(B, "weft::spgemm_symbolic", "B", detail::Reads::pattern);
  detail::BsrStorage<Bsr, Space> c(exec, {a.block.height, b.block.width});
  handle.engine().symbolic(exec, a, b, c);
  return c.matrix(a.pattern.num_rows, b.pattern.num_cols);
}

/// Overwrites C's values with those of A·B. All three must have the patterns of the handle's last
/// spgemm_symbolic call, in the same or in new arrays; one plan serves blocks of any shapes that
/// agree. Allocates nothing. The values are ready once `exec` has been fenced.
template <class Bsr, class Space>
void spgemm_numeric(const std::type_identity_t<Space>& exec, BsrSpgemmHandle<Bsr, Space>& handle,
                    const Bsr& A, const Bsr& B, const Bsr& C) {
  const auto a = detail::raw_bsr<Space>(A, "weft::spgemm_numeric", "A");
  const auto b = detail::raw_bsr<Space>(B, "weft::spgemm_numeric", "B");
  const auto c = detail::raw_bsr<Space>(C, "weft::spgemm_numeric", "C");
  handle.engine().numeric(exec, a, b, c, C.values.data());
}

}  // namespace weft
