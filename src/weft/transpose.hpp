// The transpose T = Aᵀ, or with Conjugate::yes T = Aᴴ.
//
// Rows of A may be unsorted and may repeat columns; A is not modified. Rows of T are sorted and
// free of repeats, and keep stored zeros. The same call gives the same bits every time. Every fault
// is a weft::Error, after which the handle works again.
#pragma once

#include <weft/core/handle.hpp>
#include <weft/transpose/engine.hpp>

namespace weft {

/// Owns the workspace, the plan and any vendor handle of one transposition at a time. One thread
/// uses a handle at a time.
template <detail::AnyCsr Matrix, class Space = detail::SpaceOf<Matrix>>
class TransposeHandle
    : public detail::Handle<detail::EngineFor<detail::TransposeEngine, Matrix, Space>, Space> {
 public:
  TransposeHandle() = default;
  explicit TransposeHandle(const Options& options) : TransposeHandle::Handle(options) {}
};

/// Returns the transpose, complete, in A's type. The handle keeps its workspace and drops any plan.
template <class Matrix, class Space, detail::AnyCsr Operand>
Operand transpose(const std::type_identity_t<Space>& exec, TransposeHandle<Matrix, Space>& handle,
                  const Operand& A, Conjugate conjugate = Conjugate::no) {
  const auto a = detail::raw<Space>(A, "weft::transpose", "A");
  detail::ViewStorage<Operand, Space> t(exec);
  handle.engine().transpose(exec, a, conjugate, t);
  return t.matrix(a.pattern.num_cols, a.pattern.num_rows);
}

/// Returns the transpose with default options, and keeps nothing.
template <class Space, detail::AnyCsr Operand>
Operand transpose(const Space& exec, const Operand& A, Conjugate conjugate = Conjugate::no) {
  TransposeHandle<Operand, Space> handle;
  return transpose(exec, handle, A, conjugate);
}

/// Returns the transpose's pattern with zero values, and leaves a plan for transpose_numeric in the
/// handle. It reads no values, so A need not have any yet.
template <class Matrix, class Space, detail::AnyCsr Operand>
Operand transpose_symbolic(const std::type_identity_t<Space>& exec,
                           TransposeHandle<Matrix, Space>& handle, const Operand& A) {
  const auto a = detail::raw<Space>(A, "weft::transpose_symbolic", "A", detail::Reads::pattern);
  detail::ViewStorage<Operand, Space> t(exec);
  handle.engine().symbolic(exec, a, t);
  return t.matrix(a.pattern.num_cols, a.pattern.num_rows);
}

/// Overwrites T's values with those of A's transpose. Both must have the patterns of the handle's
/// last transpose_symbolic call, in the same or in new arrays. Allocates nothing. The values are
/// ready once `exec` has been fenced.
template <class Matrix, class Space, detail::AnyCsr Operand, detail::AnyCsr Transpose>
void transpose_numeric(const std::type_identity_t<Space>& exec,
                       TransposeHandle<Matrix, Space>& handle, const Operand& A, const Transpose& T,
                       Conjugate conjugate = Conjugate::no) {
  const auto a = detail::raw<Space>(A, "weft::transpose_numeric", "A");
  const auto t = detail::raw<Space>(T, "weft::transpose_numeric", "T");
  handle.engine().numeric(exec, a, conjugate, t, T.values.data());
}

}  // namespace weft
