// Code as users of Kokkos Kernels write it. It is compiled once for each library: the file that
// includes it first names the namespaces `handles`, `sparse` and `views`.
#pragma once

#include <kokkos_kernels/crs.hpp>

namespace weft::test {

using KernelHandle =
    handles::KokkosKernelsHandle<Crs::size_type, int, double, Space, Memory, Memory>;
using RowMap = Crs::row_map_type::non_const_type;

template <class Handle>
HostMatrix matrix_product(const std::vector<Crs>& lefts, const Crs& B) {
  const Crs& A = lefts.front();
  Handle handle;
  handle.set_dynamic_scheduling(true);
  handle.create_spgemm_handle(KokkosSparse::SPGEMM_DEFAULT);
  Crs C;
  sparse::spgemm_symbolic(handle, A, false, B, false, C);
  for (const Crs& a : lefts) sparse::spgemm_numeric(handle, a, false, B, false, C);
  handle.destroy_spgemm_handle();
  return download(C);
}

template <class Handle>
HostMatrix view_product(const std::vector<Crs>& lefts, const Crs& B) {
  const Crs& A = lefts.front();
  const int m = A.numRows(), n = A.numCols(), k = B.numCols();
  Handle handle;
  handle.create_spgemm_handle();
  RowMap row_map("row_map", m + 1);
  views::spgemm_symbolic(&handle, m, n, k, A.graph.row_map, A.graph.entries, false, B.graph.row_map,
                         B.graph.entries, false, row_map);
  const auto nnz = handle.get_spgemm_handle()->get_c_nnz();
  Crs::index_type entries("entries", nnz);
  Crs::values_type values("values", nnz);
  for (const Crs& a : lefts) {
    views::spgemm_numeric(&handle, m, n, k, a.graph.row_map, a.graph.entries, a.values, false,
                          B.graph.row_map, B.graph.entries, B.values, false, row_map, entries,
                          values);
  }
  return download(Crs("C", m, k, nnz, values, row_map, entries));
}

template <class Handle>
HostMatrix matrix_sum(const std::vector<Crs>& lefts, const Crs& B) {
  const Crs& A = lefts.front();
  Handle handle;
  handle.create_spadd_handle(false);
  Crs C;
  sparse::spadd_symbolic(&handle, A, B, C);
  for (const Crs& a : lefts) sparse::spadd_numeric(&handle, 2.0, a, -3.0, B, C);
  handle.destroy_spadd_handle();
  return download(C);
}

template <class Handle>
HostMatrix view_sum(const std::vector<Crs>& lefts, const Crs& B) {
  const Crs& A = lefts.front();
  using Offsets = Crs::row_map_type;
  using Entries = Crs::index_type;
  const int m = A.numRows(), n = A.numCols();
  const Offsets a_map = A.graph.row_map, b_map = B.graph.row_map;
  Handle handle;
  handle.create_spadd_handle(false);
  RowMap row_map("row_map", m + 1);
#if KOKKOS_VERSION >= 40300
  views::spadd_symbolic(&handle, m, n, a_map, A.graph.entries, b_map, B.graph.entries, row_map);
#else
  views::spadd_symbolic<Handle, Offsets, Entries, Offsets, Entries, RowMap, Entries>(
      &handle, a_map, A.graph.entries, b_map, B.graph.entries, row_map);
#endif
  const auto nnz = handle.get_spadd_handle()->get_c_nnz();
  Entries entries("entries", nnz);
  Crs::values_type values("values", nnz);
  for (const Crs& a : lefts) {
    views::spadd_numeric(&handle,
#if KOKKOS_VERSION >= 40300
                         m, n,
#endif
                         a_map, a.graph.entries, a.values, 2.0, b_map, B.graph.entries, B.values,
                         -3.0, row_map, entries, values);
  }
  return download(Crs("C", m, n, nnz, values, row_map, entries));
}

template <class Handle>
Sequences sequences() {
  return {matrix_product<Handle>, view_product<Handle>, matrix_sum<Handle>, view_sum<Handle>};
}

}  // namespace weft::test
