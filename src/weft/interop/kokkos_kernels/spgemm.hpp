// Kokkos Kernels' SpGEMM calls. Unlike its own, they accept the transpose flags.
#pragma once

#include <weft/interop/kokkos_kernels/handle.hpp>

namespace weft::detail::kokkos_kernels {

template <class Handle, class Matrix>
Matrix plan_product(Handle& handle, const Matrix& A, bool transpose_a, const Matrix& B,
                    bool transpose_b) {
  auto& plan = handle.product_plan("weft::spgemm_symbolic");
  plan.entries.reset();
  const Matrix C =
      with_transposes(A, transpose_a, B, transpose_b, [&](const auto& a, const auto& b) {
        return weft::spgemm_symbolic(typename Handle::HandleExecSpace(), plan.handle, a, b);
      });
  note_planned(handle.get_spgemm_handle(), C);
  return C;
}

template <class Handle, class Matrix>
void fill_product(Handle& handle, const Matrix& A, bool transpose_a, const Matrix& B,
                  bool transpose_b, const Matrix& C) {
  const char* const operation = "weft::spgemm_numeric";
  const typename Handle::HandleExecSpace exec;
  auto& plan = handle.product_plan(operation);
  const Matrix c = hand_over_entries(exec, operation, plan, C);
  with_transposes(A, transpose_a, B, transpose_b, [&](const auto& a, const auto& b) {
    weft::spgemm_numeric(exec, plan.handle, a, b, c);
  });
  handle.get_spgemm_handle()->set_call_numeric(true);
}

/// The stored matrix of an operand that is read as `num_rows` x `num_cols`.
template <class Matrix, class... Views>
Matrix borrow_operand(std::int64_t num_rows, std::int64_t num_cols, bool transpose,
                      const Views&... views) {
  if (transpose) std::swap(num_rows, num_cols);
  return borrow_matrix<Matrix>(num_rows, num_cols, views...);
}

}  // namespace weft::detail::kokkos_kernels

namespace weft::kokkos_kernels {

/// Returns op(A)·op(B), and keeps nothing.
template <class CMatrix, class AMatrix, class BMatrix>
CMatrix spgemm(const AMatrix& A, bool transpose_a, const BMatrix& B, bool transpose_b) {
  using namespace detail::kokkos_kernels;
  using Matrix = MatrixFor<CMatrix>;
  return share_as<CMatrix>(
      with_transposes(borrow_matrix<Matrix>(A), transpose_a, borrow_matrix<Matrix>(B), transpose_b,
                      [](const auto& a, const auto& b) {
                        return weft::spgemm(typename Matrix::execution_space(), a, b);
                      }));
}

/// Replaces C by the pattern of op(A)·op(B), with zero values.
template <class... Types, class AMatrix, class BMatrix, class CMatrix>
void spgemm_symbolic(KokkosKernelsHandle<Types...>& handle, const AMatrix& A, bool transpose_a,
                     const BMatrix& B, bool transpose_b, CMatrix& C) {
  using namespace detail::kokkos_kernels;
  using Matrix = HandleMatrix<Types...>;
  C = share_as<CMatrix>(plan_product(handle, borrow_matrix<Matrix>(A), transpose_a,
                                     borrow_matrix<Matrix>(B), transpose_b));
}

template <class... Types, class AMatrix, class BMatrix, class CMatrix>
void spgemm_numeric(KokkosKernelsHandle<Types...>& handle, const AMatrix& A, bool transpose_a,
                    const BMatrix& B, bool transpose_b, CMatrix& C) {
  using namespace detail::kokkos_kernels;
  using Matrix = HandleMatrix<Types...>;
  fill_product(handle, borrow_matrix<Matrix>(A), transpose_a, borrow_matrix<Matrix>(B), transpose_b,
               borrow_matrix<Matrix>(C));
}

/// op(A) is m x n and op(B) is n x k. It always writes C's offsets; the count of C's entries is
/// then handle->get_spgemm_handle()->get_c_nnz().
template <class... Types, class ARowMap, class AEntries, class BRowMap, class BEntries,
          class CRowMap>
void spgemm_symbolic(KokkosKernelsHandle<Types...>* handle, std::int64_t m, std::int64_t n,
                     std::int64_t k, ARowMap a_row_map, AEntries a_entries, bool transpose_a,
                     BRowMap b_row_map, BEntries b_entries, bool transpose_b, CRowMap c_row_map,
                     bool /*compute_row_map*/ = false) {
  using namespace detail::kokkos_kernels;
  using Matrix = HandleMatrix<Types...>;
  const char* const operation = "weft::spgemm_symbolic";
  const Matrix C = plan_product(
      *handle, borrow_operand<Matrix>(m, n, transpose_a, a_row_map, a_entries), transpose_a,
      borrow_operand<Matrix>(n, k, transpose_b, b_row_map, b_entries), transpose_b);
  hand_over_row_map(typename Matrix::execution_space(), operation, handle->product_plan(operation),
                    C, c_row_map);
}

/// Writes C's columns and values into Views of at least that count.
template <class... Types, class ARowMap, class AEntries, class AValues, class BRowMap,
          class BEntries, class BValues, class CRowMap, class CEntries, class CValues>
void spgemm_numeric(KokkosKernelsHandle<Types...>* handle, std::int64_t m, std::int64_t n,
                    std::int64_t k, ARowMap a_row_map, AEntries a_entries, AValues a_values,
                    bool transpose_a, BRowMap b_row_map, BEntries b_entries, BValues b_values,
                    bool transpose_b, CRowMap c_row_map, CEntries c_entries, CValues c_values) {
  using namespace detail::kokkos_kernels;
  using Matrix = HandleMatrix<Types...>;
  fill_product(*handle, borrow_operand<Matrix>(m, n, transpose_a, a_row_map, a_entries, a_values),
               transpose_a,
               borrow_operand<Matrix>(n, k, transpose_b, b_row_map, b_entries, b_values),
               transpose_b, borrow_matrix<Matrix>(m, k, c_row_map, c_entries, c_values));
}

}  // namespace weft::kokkos_kernels
