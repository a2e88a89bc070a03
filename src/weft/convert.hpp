// Conversions between CSR and the COO, CSC, BSR and dense forms.
//
// An operand may be unsorted and may repeat places, which add; it is never modified. A result is
// complete on return, shares nothing with the operand, and is sorted and free of repeats. Stored
// zeros stay. Every fault is a weft::Error.
#pragma once

#include <weft/core/csc_matrix.hpp>
#include <weft/operations/formats.hpp>

namespace weft {

/// Returns A as a CooMatrix, ordered by row and then by column.
template <class Space, detail::AnyCsr Matrix>
detail::Like<CooMatrix, Matrix> to_coo(const Space& exec, const Matrix& A) {
  const auto a = detail::raw<Space>(A, "weft::to_coo", "A");
  detail::StorageFor<detail::Like<CsrMatrix, Matrix>, Space> rows(exec), rest(exec);
  detail::OperationsFor<Matrix, Space>().to_coo(exec, a, rows, rest);
  const auto b = rest.matrix(a.pattern.num_rows, a.pattern.num_cols);
  return {b.num_rows(), b.num_cols(), rows.matrix(0, 0).entries, b.entries, b.values};
}

/// Returns the sum of the triplets. Repeats add in their stored order.
template <class Space, class... Types>
CsrMatrix<Types...> to_csr(const Space& exec, const CooMatrix<Types...>& A) {
  using Matrix = CsrMatrix<Types...>;
  return detail::assembled_by<Matrix>(exec, detail::OperationsFor<Matrix, Space>(), A);
}

/// The same, in the handle's matrix type. It leaves a plan in the handle, for `refill`.
template <class Matrix, class Space, class... Types>
Matrix to_csr(const std::type_identity_t<Space>& exec, RefillHandle<Matrix, Space>& handle,
              const CooMatrix<Types...>& A) {
  return detail::assembled_by<Matrix>(exec, handle.engine(), A);
}

/// Overwrites B's values with the sums of A's. A must have the indices of the handle's last call,
/// in the same order, and B that call's pattern. Allocates nothing. The values are ready once
/// `exec` has been fenced.
template <class Planned, class Space, detail::AnyCsr Matrix, class... Types>
void refill(const std::type_identity_t<Space>& exec, RefillHandle<Planned, Space>& handle,
            const CooMatrix<Types...>& A, const Matrix& B) {
  const auto a = detail::raw_triplets<Space>(A, "weft::refill");
  const auto b = detail::raw<Space>(B, "weft::refill", "B");
  handle.engine().refill(exec, a, A.values.data(), b.pattern, B.values.data());
}

/// Returns A as a CscMatrix.
template <class Space, detail::AnyCsr Matrix>
detail::Like<CscMatrix, Matrix> to_csc(const Space& exec, const Matrix& A) {
  const auto a = detail::raw<Space>(A, "weft::to_csc", "A");
  detail::StorageFor<detail::Like<CsrMatrix, Matrix>, Space> b(exec);
  detail::OperationsFor<Matrix, Space>().transpose(exec, "weft::to_csc", "A", a, b);
  const auto t = b.matrix(a.pattern.num_cols, a.pattern.num_rows);
  return {t.num_cols(), t.num_rows(), t.row_map, t.entries, t.values};
}

/// Errors describe the arrays as those of A's transpose in CSR form.
template <class Space, class... Types>
CsrMatrix<Types...> to_csr(const Space& exec, const CscMatrix<Types...>& A) {
  using Matrix = CsrMatrix<Types...>;
  const char* const name = "A's transpose";
  const auto t = detail::raw<Space>(
      Matrix(A.num_cols(), A.num_rows(), A.col_map, A.entries, A.values), "weft::to_csr", name);
  detail::StorageFor<Matrix, Space> b(exec);
  detail::OperationsFor<Matrix, Space>().transpose(exec, "weft::to_csr", name, t, b);
  return b.matrix(A.num_rows(), A.num_cols());
}

/// Returns A as a BsrMatrix, whose blocks must tile it. A block is stored if it holds an entry, and
/// its other elements are zero.
template <class Space, detail::AnyCsr Matrix>
detail::Like<BsrMatrix, Matrix> to_bsr(const Space& exec, const Matrix& A, BlockShape block) {
  const auto a = detail::raw<Space>(A, "weft::to_bsr", "A");
  detail::check_block_shape(block, "weft::to_bsr");
  detail::BsrStorage<detail::Like<BsrMatrix, Matrix>, typename Space::execution_space> b(exec,
                                                                                         block);
  detail::OperationsFor<Matrix, Space>().to_bsr(exec, a, block, b);
  return b.matrix(a.pattern.num_rows / block.height, a.pattern.num_cols / block.width);
}

/// Returns every element of A's blocks, zero or not.
template <class Space, class... Types>
CsrMatrix<Types...> to_csr(const Space& exec, const BsrMatrix<Types...>& A) {
  using Matrix = CsrMatrix<Types...>;
  const auto a = detail::raw_bsr<Space>(A, "weft::to_csr", "A");
  detail::StorageFor<Matrix, Space> b(exec);
  detail::OperationsFor<Matrix, Space>().from_bsr(exec, a, b);
  return b.matrix(a.pattern.num_rows * a.block.height, a.pattern.num_cols * a.block.width);
}

/// Overwrites `dense`, a rank-2 View of A's shape and of any layout. After an error it is
/// untouched.
template <class Space, detail::AnyCsr Matrix, class View>
void to_dense(const Space& exec, const Matrix& A, const View& dense) {
  using Scalar = typename detail::MatrixTraits<Matrix>::Scalar;
  detail::OperationsFor<Matrix, Space>().to_dense(
      exec, detail::raw<Space>(A, "weft::to_dense", "A"), detail::raw_dense<Space, Scalar>(dense));
}

/// Returns the elements that are not zero of a rank-2 View of any layout.
template <detail::AnyCsr Matrix, class Space, class View>
Matrix from_dense(const Space& exec, const View& dense) {
  using Traits = detail::MatrixTraits<Matrix>;
  static_assert(Kokkos::SpaceAccessibility<Space, typename Traits::Memory>::accessible,
                "The execution space cannot reach the result's memory");
  const auto a = detail::raw_dense<Space, const typename Traits::Scalar>(dense);
  detail::StorageFor<Matrix, Space> b(exec);
  detail::OperationsFor<Matrix, Space>().from_dense(exec, a, b);
  return b.matrix(a.num_rows, a.num_cols);
}

}  // namespace weft
