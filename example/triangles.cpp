// Counts the triangles of the graph in a Matrix Market file. Each stored entry is an edge, whatever
// its value or direction; loops and repeated edges do not count.
//
// With each edge stored once, at the end that comes first in some order, the graph is a matrix L
// without cycles. Entry (i, j) of L·L counts the paths from i to j in two steps, and each closes a
// triangle if L has that entry too. The mask spares the work on all other entries.
#include <weft/io.hpp>
#include <weft/masked.hpp>

#include <algorithm>
#include <iostream>
#include <numeric>
#include <vector>

using Space = Kokkos::DefaultExecutionSpace;
using Matrix = weft::CsrMatrix<double, Space>;
using Graph = weft::CsrMatrix<double, Kokkos::DefaultHostExecutionSpace>;

template <class T>
Kokkos::View<T*, Space> to_view(const std::vector<T>& elements) {
  const Kokkos::View<T*, Space> view("triangles", elements.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(elements.data(), view.size()));
  return view;
}

/// Stores each edge at the end of lower degree, so that no row is long.
Matrix oriented(const Graph& graph) {
  const int vertices = std::max(graph.num_rows(), graph.num_cols());
  std::vector<std::int64_t> degree(vertices);
  for (int v = 0; v < graph.num_rows(); ++v) degree[v] = graph.row_map(v + 1) - graph.row_map(v);
  for (std::int64_t k = 0; k < graph.nnz(); ++k) ++degree[graph.entries(k)];

  std::vector<std::pair<int, int>> edges;
  for (int v = 0; v < graph.num_rows(); ++v) {
    for (int k = graph.row_map(v); k < graph.row_map(v + 1); ++k) {
      const int w = graph.entries(k);
      const bool v_first = std::pair(degree[v], v) < std::pair(degree[w], w);
      if (v != w) edges.emplace_back(v_first ? v : w, v_first ? w : v);
    }
  }
  std::sort(edges.begin(), edges.end());
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());

  std::vector<int> row_map(std::size_t(vertices) + 1);
  std::vector<int> entries;
  for (const auto& [v, w] : edges) {
    ++row_map[v + 1];
    entries.push_back(w);
  }
  std::partial_sum(row_map.begin(), row_map.end(), row_map.begin());
  return {vertices, vertices, to_view(row_map), to_view(entries),
          to_view(std::vector<double>(entries.size(), 1))};
}

std::int64_t count_triangles(const Space& exec, const Matrix& L) {
  const Matrix paths = weft::masked_spgemm(exec, L, L, L);
  std::int64_t triangles = 0;
  Kokkos::parallel_reduce(
      "sum_paths", Kokkos::RangePolicy<Space>(exec, 0, paths.nnz()),
      KOKKOS_LAMBDA(std::int64_t k, std::int64_t & sum) { sum += std::int64_t(paths.values(k)); },
      triangles);
  return triangles;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    const Matrix L = oriented(weft::read_matrix_market<Graph>(argc > 1 ? argv[1] : "-"));
    std::cout << L.num_rows() << " vertices, " << L.nnz() << " edges, "
              << count_triangles(Space(), L) << " triangles\n";
  } catch (const weft::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
