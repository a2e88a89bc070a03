// Carries a CSR or BSR matrix, and the right-hand sides, to the precompiled solvers.
#pragma once

#include <weft/core/bsr_traits.hpp>
#include <weft/core/handle.hpp>
#include <weft/core/raw_dense.hpp>
#include <weft/spmv.hpp>  // For transposed(A) and its like, of both formats.
#include <weft/transpose/orientation.hpp>

namespace weft::detail::solving {

template <class Matrix>
concept HasBlocks = requires {
  typename Matrix::csr_type;
};

template <class Matrix>
struct Format : MatrixTraits<Matrix> {};
template <HasBlocks Matrix>
struct Format<Matrix> : MatrixTraits<typename Matrix::csr_type> {};

template <class Matrix>
using SpaceFor = typename Format<Matrix>::Space;

template <template <class...> class Family, class Matrix, class Space>
using HandleFor = Handle<Family<Space, typename Format<Matrix>::Scalar,
                                typename Format<Matrix>::Offset, typename Format<Matrix>::Ordinal>,
                         Space>;

/// The matrix in an operand, and how it is read.
template <class Operand>
auto unwrap(const Operand& a) {
  if constexpr (requires { a.orientation; }) {
    return std::make_pair(std::cref(a.matrix), a.orientation);
  } else {
    return std::make_pair(std::cref(detail::stored(a)), detail::orientation_of(a));
  }
}

template <class Operand>
using Unwrapped = std::decay_t<decltype(unwrap(std::declval<const Operand&>()).first)>;

/// A CSR matrix has blocks of 1 x 1.
template <class Space, class Matrix>
auto raw_blocks(const Matrix& a, const char* operation, Reads reads = Reads::values,
                const char* name = "A") {
  using Traits = Format<Matrix>;
  using Exec = typename Space::execution_space;
  if constexpr (HasBlocks<Matrix>) {
    return raw_bsr<Exec>(a, operation, name, reads);
  } else {
    const auto csr = raw<Exec>(a, operation, name, reads);
    return RawBsr<typename Traits::Scalar, typename Traits::Offset, typename Traits::Ordinal>{
        csr.pattern, csr.values, {}};
  }
}

/// A View of rank 1 is one column.
template <class Space, class Scalar, class View>
RawDense<Scalar> raw_columns(const View& dense) {
  using Exec = typename Space::execution_space;
  if constexpr (unsigned(View::rank) == 1) {
    static_assert(Kokkos::SpaceAccessibility<Exec, typename View::memory_space>::accessible,
                  "The execution space cannot reach this View's memory");
    return {dense.data(), std::int64_t(dense.extent(0)), 1, std::int64_t(dense.stride(0)), 1};
  } else {
    return raw_dense<Exec, Scalar>(dense);
  }
}

}  // namespace weft::detail::solving
