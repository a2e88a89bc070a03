// One rank's part of a Tpetra matrix: its types, and arrays for it.
#pragma once

#include <weft/core/arrays.hpp>
#include <weft/core/host_memory.hpp>
#include <weft/core/matrix_traits.hpp>

#include <Tpetra_CrsMatrix.hpp>

#include <vector>

namespace weft::detail::distributed {

template <class Matrix>
using Local = typename Matrix::local_matrix_device_type;
template <class Matrix>
using Space = typename Matrix::execution_space;
template <class Matrix>
using Scalar = typename Matrix::impl_scalar_type;
template <class Matrix>
using Ordinal = typename Matrix::local_ordinal_type;
template <class Matrix>
using Offset = typename Local<Matrix>::non_const_size_type;
template <class Matrix, class T>
using Array = Kokkos::View<T*, Kokkos::LayoutLeft, typename Matrix::device_type>;

/// Uninitialised.
template <class View>
View allocate(const char* label, std::size_t length) {
  View view;
  try {
    reallocate(view, typename View::execution_space(), label, std::int64_t(length));
  } catch (const std::exception&) {
    throw Error(ErrorCode::out_of_memory, with_commas(std::int64_t(length)) + " elements of " +
                                              label + " do not fit in memory; use more ranks");
  }
  if constexpr (std::is_same_v<typename View::memory_space, Kokkos::HostSpace>) {
    advise_huge_pages(view.data(), length * sizeof(typename View::value_type));
  }
  return view;
}

template <class View>
View part(const View& view, std::size_t first, std::size_t length) {
  return Kokkos::subview(view, std::pair(first, first + length));
}

template <class T>
Kokkos::View<T*, Kokkos::HostSpace> view_of(std::vector<T>& elements) {
  return Kokkos::View<T*, Kokkos::HostSpace>(elements.data(), elements.size());
}

/// Copies on the default instance of `ExecutionSpace`, and waits for it alone.
template <class ExecutionSpace, class To, class From>
void copy_and_wait(const To& to, const From& from) {
  const ExecutionSpace exec;
  if (to.data() != from.data()) Kokkos::deep_copy(exec, to, from);
  exec.fence("weft::tpetra::copy");
}

template <class Matrix, class T>
Array<Matrix, T> to_device(const char* label, std::vector<T>& elements) {
  const auto array = allocate<Array<Matrix, T>>(label, elements.size());
  copy_and_wait<Space<Matrix>>(array, view_of(elements));
  return array;
}

/// A View that the host can write to: `view` itself, or an uninitialised one like it.
template <class View>
auto host_twin(const View& view) {
  if constexpr (std::is_same_v<typename View::memory_space, Kokkos::HostSpace>) {
    return view;
  } else {
    using Twin = Kokkos::View<typename View::non_const_data_type, Kokkos::HostSpace>;
    return allocate<Twin>("weft::tpetra::host_copy", view.size());
  }
}

template <class View>
auto to_host(const View& view) {
  const auto twin = host_twin(view);
  if constexpr (std::is_same_v<typename View::memory_space, Kokkos::HostSpace>) {
    typename View::execution_space().fence("weft::tpetra::copy");
  } else {
    copy_and_wait<typename View::execution_space>(twin, view);
  }
  return twin;
}

template <class Matrix, class RowMap, class Entries, class Values>
Local<Matrix> make_local(std::size_t num_rows, std::size_t num_cols, const RowMap& row_map,
                         const Entries& entries, const Values& values) {
  return Members<Local<Matrix>>::make(Ordinal<Matrix>(num_rows), Ordinal<Matrix>(num_cols), row_map,
                                      entries, values);
}

template <class Matrix>
auto pattern_of(const Local<Matrix>& a, const char* name) {
  return raw<Space<Matrix>>(a, "the local matrix", name).pattern;
}

/// Shares the matrix's arrays, which Tpetra allows to be longer than its entries need.
template <class Matrix>
Local<Matrix> local_part(const Matrix& A) {
  const Local<Matrix> a = A.getLocalMatrixDevice();
  const std::size_t nnz = A.getLocalNumEntries();
  return make_local<Matrix>(A.getLocalNumRows(), A.getLocalNumCols(), a.graph.row_map,
                            part(a.graph.entries, 0, std::min(nnz, a.graph.entries.size())),
                            part(a.values, 0, std::min(nnz, a.values.size())));
}

}  // namespace weft::detail::distributed
