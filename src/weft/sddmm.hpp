// A dense product sampled on a sparse pattern: C(i, j) = α·(U·V)(i, j) + β·C(i, j) for each entry
// that the CSR matrix C stores. U and V are rank-2 Views of any layout.
//
// C's rows may be unsorted, and each repeat of a column is computed on its own. With β = 0, C's
// values are not read. The same call gives the same bits every time. Every fault is a weft::Error,
// after which the handle works again.
#pragma once

#include <weft/apply/operand.hpp>

namespace weft {

/// Keeps what it has prepared for one pattern, and prepares again when it is given other arrays.
/// One thread uses a handle at a time.
template <detail::AnyCsr Matrix, class Space = detail::SpaceOf<Matrix>>
class SddmmHandle : public detail::ApplyHandle<Matrix, Space> {
 public:
  SddmmHandle() = default;
  explicit SddmmHandle(const Options& options) : SddmmHandle::ApplyHandle(options) {}
};

/// C's values are ready once `exec` has been fenced. A repeated call allocates nothing.
template <class Matrix, class Space, class Left, class Right, detail::AnyCsr Sampled>
void sddmm(const std::type_identity_t<Space>& exec, SddmmHandle<Matrix, Space>& handle,
           const detail::ScalarOf<Sampled>& alpha, const Left& U, const Right& V,
           const detail::ScalarOf<Sampled>& beta, const Sampled& C) {
  using Scalar = detail::ScalarOf<Sampled>;
  handle.engine().sample(exec, detail::raw_applied<Space>(C, "weft::sddmm", "C"),
                         {alpha, beta, detail::raw_dense<Space, const Scalar>(U),
                          detail::raw_dense<Space, const Scalar>(V), C.values.data()});
}

/// With default options, keeping nothing. C is complete on return.
template <class Space, class Left, class Right, detail::AnyCsr Sampled>
void sddmm(const Space& exec, const detail::ScalarOf<Sampled>& alpha, const Left& U, const Right& V,
           const detail::ScalarOf<Sampled>& beta, const Sampled& C) {
  SddmmHandle<Sampled, Space> handle;
  sddmm(exec, handle, alpha, U, V, beta, C);
}

}  // namespace weft
