// Singular value decompositions and pseudo-inverses of many small dense blocks.
//
// Blocks are a View of rank 3 and any layout, indexed (block, row, column), with at most
// weft::largest_svd_block rows and columns. Below, a block is m x n and k is the lesser of the two.
// Every call is complete on return. A block that is not finite is a weft::Error that names it.
#pragma once

#include <weft/core/handle.hpp>
#include <weft/svd/engine.hpp>

namespace weft {

/// Keeps the word in which kernels report a fault. One thread uses a handle at a time.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace>
class SvdHandle : public detail::Handle<detail::SvdEngine<Space, Scalar>, Space> {
 public:
  SvdHandle() = default;
  explicit SvdHandle(const Options& options) : SvdHandle::Handle(options) {}
};

/// A = U·diag(S)·Vᴴ for each block. S(block, j) is real and descends. U is m x k and V is n x k,
/// with orthonormal columns even if the block is singular. Either may be A itself.
template <class Scalar, class Space, class Blocks, class Left, class Values, class Right>
void svd(const std::type_identity_t<Space>& exec, SvdHandle<Scalar, Space>& handle, const Blocks& A,
         const Left& U, const Values& S, const Right& V) {
  using namespace detail::batched;
  handle.engine().svd(exec, raw_blocks<Space, const Scalar>(A), raw_blocks<Space, Scalar>(U),
                      raw_columns<Space, RealOf<Scalar>>(S), raw_blocks<Space, Scalar>(V));
}

/// S alone.
template <class Scalar, class Space, class Blocks, class Values>
void singular_values(const std::type_identity_t<Space>& exec, SvdHandle<Scalar, Space>& handle,
                     const Blocks& A, const Values& S) {
  using namespace detail::batched;
  handle.engine().singular_values(exec, raw_blocks<Space, const Scalar>(A),
                                  raw_columns<Space, RealOf<Scalar>>(S));
}

/// Sets each n x m block of X, which may be A itself, to the Moore–Penrose inverse of A's. Singular
/// values up to `cutoff` times the block's largest count as zero; by default it is 4·max(m, n)·ε.
template <class Scalar, class Space, class Blocks, class Inverses>
void pseudo_inverse(const std::type_identity_t<Space>& exec, SvdHandle<Scalar, Space>& handle,
                    const Blocks& A, const Inverses& X, std::optional<double> cutoff = {}) {
  using namespace detail::batched;
  handle.engine().pseudo_inverse(exec, raw_blocks<Space, const Scalar>(A),
                                 raw_blocks<Space, Scalar>(X), cutoff);
}

// The same calls with default options, keeping nothing.

template <class Space, class Blocks, class Left, class Values, class Right>
void svd(const Space& exec, const Blocks& A, const Left& U, const Values& S, const Right& V) {
  SvdHandle<typename Left::value_type, Space> handle;
  svd(exec, handle, A, U, S, V);
}

template <class Space, class Blocks, class Values>
void singular_values(const Space& exec, const Blocks& A, const Values& S) {
  SvdHandle<typename Blocks::non_const_value_type, Space> handle;
  singular_values(exec, handle, A, S);
}

template <class Space, class Blocks, class Inverses>
void pseudo_inverse(const Space& exec, const Blocks& A, const Inverses& X,
                    std::optional<double> cutoff = {}) {
  SvdHandle<typename Inverses::value_type, Space> handle;
  pseudo_inverse(exec, handle, A, X, cutoff);
}

}  // namespace weft
