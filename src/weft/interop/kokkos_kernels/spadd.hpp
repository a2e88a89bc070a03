// Kokkos Kernels' SpAdd calls.
#pragma once

#include <weft/interop/kokkos_kernels/handle.hpp>

namespace weft::detail::kokkos_kernels {

template <class Space, class Handle, class Matrix>
Matrix plan_sum(const Space& exec, Handle& handle, const Matrix& A, const Matrix& B) {
  auto& plan = handle.sum_plan("weft::spadd_symbolic");
  plan.entries.reset();
  const Matrix C = weft::spadd_symbolic(exec, plan.handle, A, B);
  note_planned(handle.get_spadd_handle(), C);
  return C;
}

template <class Space, class Handle, class Matrix>
void fill_sum(const Space& exec, Handle& handle, ScalarOf<Matrix> alpha, const Matrix& A,
              ScalarOf<Matrix> beta, const Matrix& B, const Matrix& C) {
  const char* const operation = "weft::spadd_numeric";
  auto& plan = handle.sum_plan(operation);
  weft::spadd_numeric(exec, plan.handle, alpha, A, beta, B,
                      hand_over_entries(exec, operation, plan, C));
  handle.get_spadd_handle()->set_call_numeric(true);
}

template <class RowMap>
std::int64_t rows_of(const RowMap& row_map) {
  return row_map.extent(0) == 0 ? 0 : std::int64_t(row_map.extent(0)) - 1;
}

template <class Matrix>
inline constexpr std::int64_t any_columns =
    std::numeric_limits<typename Matrix::ordinal_type>::max();

}  // namespace weft::detail::kokkos_kernels

namespace weft::kokkos_kernels {

/// Replaces C by the pattern of A + B, with zero values.
template <class Space, class... Types, class AMatrix, class BMatrix, class CMatrix>
void spadd_symbolic(const Space& exec, KokkosKernelsHandle<Types...>* handle, const AMatrix& A,
                    const BMatrix& B, CMatrix& C) {
  using namespace detail::kokkos_kernels;
  using Matrix = HandleMatrix<Types...>;
  C = share_as<CMatrix>(
      plan_sum(exec, *handle, borrow_matrix<Matrix>(A), borrow_matrix<Matrix>(B)));
}

template <class Space, class... Types, class Alpha, class AMatrix, class Beta, class BMatrix,
          class CMatrix>
void spadd_numeric(const Space& exec, KokkosKernelsHandle<Types...>* handle, Alpha alpha,
                   const AMatrix& A, Beta beta, const BMatrix& B, CMatrix& C) {
  using namespace detail::kokkos_kernels;
  using Matrix = HandleMatrix<Types...>;
  fill_sum(exec, *handle, alpha, borrow_matrix<Matrix>(A), beta, borrow_matrix<Matrix>(B),
           borrow_matrix<Matrix>(C));
}

/// A and B are m x n. It writes C's offsets; the count of C's entries is then
/// handle->get_spadd_handle()->get_c_nnz().
template <class Space, class... Types, class ARowMap, class AEntries, class BRowMap, class BEntries,
          class CRowMap>
void spadd_symbolic(const Space& exec, KokkosKernelsHandle<Types...>* handle, std::int64_t m,
                    std::int64_t n, ARowMap a_row_map, AEntries a_entries, BRowMap b_row_map,
                    BEntries b_entries, CRowMap c_row_map) {
  using namespace detail::kokkos_kernels;
  using Matrix = HandleMatrix<Types...>;
  const char* const operation = "weft::spadd_symbolic";
  const Matrix C = plan_sum(exec, *handle, borrow_matrix<Matrix>(m, n, a_row_map, a_entries),
                            borrow_matrix<Matrix>(m, n, b_row_map, b_entries));
  hand_over_row_map(exec, operation, handle->sum_plan(operation), C, c_row_map);
}

/// Writes C's columns and values into Views of at least that count.
template <class Space, class... Types, class ARowMap, class AEntries, class AValues, class Alpha,
          class BRowMap, class BEntries, class BValues, class Beta, class CRowMap, class CEntries,
          class CValues>
void spadd_numeric(const Space& exec, KokkosKernelsHandle<Types...>* handle, std::int64_t m,
                   std::int64_t n, ARowMap a_row_map, AEntries a_entries, AValues a_values,
                   Alpha alpha, BRowMap b_row_map, BEntries b_entries, BValues b_values, Beta beta,
                   CRowMap c_row_map, CEntries c_entries, CValues c_values) {
  using namespace detail::kokkos_kernels;
  using Matrix = HandleMatrix<Types...>;
  fill_sum(exec, *handle, alpha, borrow_matrix<Matrix>(m, n, a_row_map, a_entries, a_values), beta,
           borrow_matrix<Matrix>(m, n, b_row_map, b_entries, b_values),
           borrow_matrix<Matrix>(m, n, c_row_map, c_entries, c_values));
}

/// The View forms before Kokkos Kernels 4.3, which name no shape. Callers of its first one had to
/// list these template arguments.
template <class Handle, class ARowMap, class AEntries, class BRowMap, class BEntries, class CRowMap,
          class CEntries = void, class Matrix = typename Handle::Matrix>
void spadd_symbolic(Handle* handle, ARowMap a_row_map, AEntries a_entries, BRowMap b_row_map,
                    BEntries b_entries, CRowMap c_row_map) {
  kokkos_kernels::spadd_symbolic(typename Matrix::execution_space(), handle,
                                 detail::kokkos_kernels::rows_of(a_row_map),
                                 detail::kokkos_kernels::any_columns<Matrix>, a_row_map, a_entries,
                                 b_row_map, b_entries, c_row_map);
}

template <class... Types, class ARowMap, class AEntries, class AValues, class Alpha, class BRowMap,
          class BEntries, class BValues, class Beta, class CRowMap, class CEntries, class CValues>
void spadd_numeric(KokkosKernelsHandle<Types...>* handle, ARowMap a_row_map, AEntries a_entries,
                   AValues a_values, Alpha alpha, BRowMap b_row_map, BEntries b_entries,
                   BValues b_values, Beta beta, CRowMap c_row_map, CEntries c_entries,
                   CValues c_values) {
  using Matrix = detail::kokkos_kernels::HandleMatrix<Types...>;
  kokkos_kernels::spadd_numeric(
      typename Matrix::execution_space(), handle, detail::kokkos_kernels::rows_of(a_row_map),
      detail::kokkos_kernels::any_columns<Matrix>, a_row_map, a_entries, a_values, alpha, b_row_map,
      b_entries, b_values, beta, c_row_map, c_entries, c_values);
}

/// The first four on the default instance of the handle's execution space.
template <class... Types, class... Arguments, std::enable_if_t<sizeof...(Arguments) != 5, int> = 0>
void spadd_symbolic(KokkosKernelsHandle<Types...>* handle, Arguments&&... arguments) {
  kokkos_kernels::spadd_symbolic(typename KokkosKernelsHandle<Types...>::HandleExecSpace(), handle,
                                 arguments...);
}

template <class... Types, class... Arguments>
void spadd_numeric(KokkosKernelsHandle<Types...>* handle, Arguments&&... arguments) {
  kokkos_kernels::spadd_numeric(typename KokkosKernelsHandle<Types...>::HandleExecSpace(), handle,
                                arguments...);
}

}  // namespace weft::kokkos_kernels
