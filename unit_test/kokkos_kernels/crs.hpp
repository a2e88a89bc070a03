// Real Kokkos Kernels matrices for the tests, and the call sequences that both libraries run.
#pragma once

#include <support/host_matrix.hpp>
#include <weft/config.hpp>

#include <KokkosSparse_CrsMatrix.hpp>

namespace weft::test {

using Space = Kokkos::DefaultExecutionSpace;
using Memory = Space::memory_space;
template <class Offset>
using CrsWith = KokkosSparse::CrsMatrix<double, int, Kokkos::Device<Space, Memory>, void, Offset>;
#ifdef WEFT_HAS_64_32
using Crs = CrsWith<std::size_t>;
#else
using Crs = CrsWith<int>;
#endif

template <class View, class T>
typename View::non_const_type upload(const std::vector<T>& elements) {
  const typename View::non_const_type view("test", elements.size());
  const auto host = Kokkos::create_mirror_view(view);
  for (std::size_t k = 0; k < elements.size(); ++k)
    host(k) = typename View::value_type(elements[k]);
  Kokkos::deep_copy(view, host);
  return view;
}

template <class Matrix = Crs>
Matrix upload(const HostMatrix& a) {
  return Matrix("test", int(a.num_rows), int(a.num_cols), a.nnz(),
                upload<typename Matrix::values_type>(values_as<double>(a.values)),
                upload<typename Matrix::row_map_type>(a.row_map),
                upload<typename Matrix::index_type>(a.entries));
}

template <class T, class View>
std::vector<T> download(const View& view) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  return {host.data(), host.data() + host.extent(0)};
}

template <class Matrix>
HostMatrix download(const Matrix& a) {
  Kokkos::fence();
  return {a.numRows(), a.numCols(), download<Index>(a.graph.row_map),
          download<Index>(a.graph.entries), download<Value>(a.values)};
}

/// Plans once, fills for each of `lefts`, which have one pattern, and returns the last result.
using Sequence = HostMatrix (*)(const std::vector<Crs>& lefts, const Crs& B);

struct Sequences {
  Sequence matrix_product, view_product, matrix_sum, view_sum;
};

Sequences their_sequences();

}  // namespace weft::test
