// KokkosSparse::CrsMatrix of doubles where a test is built with it, or else a type with its
// members.
#pragma once

#include <Kokkos_Core.hpp>
#ifdef WEFT_TEST_KOKKOS_KERNELS
#include <KokkosSparse_CrsMatrix.hpp>
#endif

namespace weft::test {

using Device =
    Kokkos::Device<Kokkos::DefaultExecutionSpace, Kokkos::DefaultExecutionSpace::memory_space>;

#ifdef WEFT_TEST_KOKKOS_KERNELS
template <class Offset>
using CrsMatrix = KokkosSparse::CrsMatrix<double, int, Device, void, Offset>;
#else
template <class Offset>
class CrsMatrix {
  template <class T>
  using View = Kokkos::View<T*, Kokkos::LayoutLeft, Device>;

 public:
  struct Graph {
    View<const Offset> row_map;
    View<int> entries;
  };
  Graph graph;
  View<double> values;

  CrsMatrix() = default;
  CrsMatrix(const std::string& /*label*/, int rows, int cols, std::size_t /*nnz*/,
            const View<double>& numbers, const View<const Offset>& row_map,
            const View<int>& entries)
      : graph{row_map, entries}, values(numbers), rows_(rows), cols_(cols) {}

  int numRows() const { return rows_; }
  int numCols() const { return cols_; }

 private:
  int rows_ = 0;
  int cols_ = 0;
};
#endif

}  // namespace weft::test
