// The block-Jacobi preconditioner D⁺: the pseudo-inverse of each block on a square matrix's
// diagonal. A regular block gets its inverse, and a singular one is inverted on its range.
#pragma once

#include <weft/core/bsr_traits.hpp>
#include <weft/core/handle.hpp>
#include <weft/core/pattern_checks.hpp>
#include <weft/svd/engine.hpp>

namespace weft {

/// Holds the inverses. With `check_pattern = false`, applying them returns without waiting and can
/// be captured in a graph. One thread uses a handle at a time.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace>
class BlockJacobiHandle : public detail::Handle<detail::SvdEngine<Space, Scalar>, Space> {
 public:
  BlockJacobiHandle() = default;
  explicit BlockJacobiHandle(const Options& options) : BlockJacobiHandle::Handle(options) {}

  /// Indexed (block, row, column), and valid until the next setup. A last block that the matrix
  /// does not fill is padded with zeros.
  Kokkos::View<const Scalar***, Kokkos::LayoutStride, typename Space::memory_space,
               Kokkos::MemoryUnmanaged>
  inverses() {
    const auto& blocks = this->engine().inverses();
    const auto size = std::size_t(blocks.first.num_rows);
    return decltype(inverses())(
        blocks.first.data,
        Kokkos::LayoutStride(std::size_t(blocks.count), size * size, size, 1, size, size));
  }
};

namespace detail {

template <class Space, class Scalar, class Offset, class Ordinal>
jacobi::AnyMatrix<Scalar> any_matrix(const Space& exec, const RawBsr<Scalar, Offset, Ordinal>& a) {
  const RawPattern<Offset, Ordinal>& p = a.pattern;
  return {{{p.row_map, sizeof(Offset) == 8},
           {p.entries, sizeof(Ordinal) == 8},
           a.values,
           p.num_rows,
           p.num_cols,
           p.nnz,
           a.block.height,
           a.block.width},
          [&] {
            PatternChecks<typename Space::execution_space, Offset, Ordinal>::validate(exec, p, "A");
          }};
}

}  // namespace detail

/// Inverts the diagonal blocks of `block_size` rows, of which the last may have fewer. Returns how
/// many are singular, with `cutoff` as in pseudo_inverse(). Call it again when A's values change.
template <class Scalar, class Space, detail::AnyCsr Matrix>
std::int64_t block_jacobi_setup(const std::type_identity_t<Space>& exec,
                                BlockJacobiHandle<Scalar, Space>& handle, const Matrix& A,
                                int block_size, std::optional<double> cutoff = {}) {
  using Traits = detail::MatrixTraits<Matrix>;
  const auto a = detail::raw<typename Space::execution_space>(A, "weft::block_jacobi_setup", "A");
  const detail::RawBsr<Scalar, typename Traits::Offset, typename Traits::Ordinal> blocks{
      a.pattern, a.values, {}};
  return handle.engine().setup(exec, detail::any_matrix(exec, blocks), block_size, cutoff);
}

/// The same for a BsrMatrix. `block_size` counts rows of elements, and is usually its blocks'
/// height.
template <class Scalar, class Space, class Device, class Offset, class Ordinal>
std::int64_t block_jacobi_setup(const std::type_identity_t<Space>& exec,
                                BlockJacobiHandle<Scalar, Space>& handle,
                                const BsrMatrix<Scalar, Device, Offset, Ordinal>& A, int block_size,
                                std::optional<double> cutoff = {}) {
  const auto a =
      detail::raw_bsr<typename Space::execution_space>(A, "weft::block_jacobi_setup", "A");
  return handle.engine().setup(exec, detail::any_matrix(exec, a), block_size, cutoff);
}

/// y = α·D⁺·x + β·y, for Views of rank 1 or 2 and any layout. With β = 0, y is not read.
template <class Scalar, class Space, class X, class Y>
void block_jacobi_apply(const std::type_identity_t<Space>& exec,
                        BlockJacobiHandle<Scalar, Space>& handle,
                        const std::type_identity_t<Scalar>& alpha, const X& x,
                        const std::type_identity_t<Scalar>& beta, const Y& y) {
  handle.engine().apply(exec, alpha, detail::batched::raw_columns<Space, const Scalar>(x), beta,
                        detail::batched::raw_columns<Space, Scalar>(y));
}

}  // namespace weft
