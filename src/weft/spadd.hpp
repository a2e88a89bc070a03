// The sparse matrix sum C = αA + βB.
//
// Rows of A and B may be unsorted and may repeat columns. C's pattern is the union of theirs,
// whatever α and β are: its rows are sorted and free of repeats, and keep stored zeros and
// cancellations. An operand whose coefficient is zero gives zeros, even where it holds NaN. The
// same call gives the same bits every time. Every fault is a weft::Error, after which the handle
// works again.
#pragma once

#include <weft/core/handle.hpp>
#include <weft/spadd/engine.hpp>

namespace weft {

/// Owns the workspace, the plan and any vendor handle of one sum at a time. One thread uses a
/// handle at a time.
template <detail::AnyCsr Matrix, class Space = detail::SpaceOf<Matrix>>
class SpaddHandle
    : public detail::Handle<detail::EngineFor<detail::SpaddEngine, Matrix, Space>, Space> {
 public:
  SpaddHandle() = default;
  explicit SpaddHandle(const Options& options) : SpaddHandle::Handle(options) {}
};

/// Returns αA + βB, complete, in A's type. The handle keeps its workspace and drops any plan.
template <class Matrix, class Space, detail::AnyCsr Left, detail::AnyCsr Right>
Left spadd(const std::type_identity_t<Space>& exec, SpaddHandle<Matrix, Space>& handle,
           detail::ScalarOf<Left> alpha, const Left& A, detail::ScalarOf<Left> beta,
           const Right& B) {
  const auto a = detail::raw<Space>(A, "weft::spadd", "A");
  const auto b = detail::raw<Space>(B, "weft::spadd", "B");
  detail::ViewStorage<Left, Space> c(exec);
  handle.engine().add(exec, alpha, a, beta, b, c);
  return c.matrix(a.pattern.num_rows, a.pattern.num_cols);
}

/// Returns αA + βB with default options, and keeps nothing.
template <class Space, detail::AnyCsr Left, detail::AnyCsr Right>
Left spadd(const Space& exec, detail::ScalarOf<Left> alpha, const Left& A,
           detail::ScalarOf<Left> beta, const Right& B) {
  SpaddHandle<Left, Space> handle;
  return spadd(exec, handle, alpha, A, beta, B);
}

/// Returns the pattern of A + B with zero values, and leaves a plan for spadd_numeric in the
/// handle. It reads no values, so A and B need not have any yet.
template <class Matrix, class Space, detail::AnyCsr Left, detail::AnyCsr Right>
Left spadd_symbolic(const std::type_identity_t<Space>& exec, SpaddHandle<Matrix, Space>& handle,
                    const Left& A, const Right& B) {
  const auto a = detail::raw<Space>(A, "weft::spadd_symbolic", "A", detail::Reads::pattern);
  const auto b = detail::raw<Space>(B, "weft::spadd_symbolic", "B", detail::Reads::pattern);
  detail::ViewStorage<Left, Space> c(exec);
  handle.engine().symbolic(exec, a.pattern, b.pattern, c);
  return c.matrix(a.pattern.num_rows, a.pattern.num_cols);
}

/// Overwrites C's values with those of αA + βB. All three must have the patterns of the handle's
/// last spadd_symbolic call, in the same or in new arrays. C may be an operand that has the sum's
/// pattern. Allocates nothing. The values are ready once `exec` has been fenced.
template <class Matrix, class Space, detail::AnyCsr Left, detail::AnyCsr Right, detail::AnyCsr Sum>
void spadd_numeric(const std::type_identity_t<Space>& exec, SpaddHandle<Matrix, Space>& handle,
                   detail::ScalarOf<Left> alpha, const Left& A, detail::ScalarOf<Left> beta,
                   const Right& B, const Sum& C) {
  const auto a = detail::raw<Space>(A, "weft::spadd_numeric", "A");
  const auto b = detail::raw<Space>(B, "weft::spadd_numeric", "B");
  const auto c = detail::raw<Space>(C, "weft::spadd_numeric", "C");
  handle.engine().numeric(exec, alpha, a, beta, b, c.pattern, C.values.data());
}

}  // namespace weft
