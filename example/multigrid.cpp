// Sets up a smoothed-aggregation hierarchy once, and refreshes it for each new time step of the
// heat equation on a square grid. Only values change, so a refresh allocates nothing.
#include <iostream>
#include <vector>
#include <weft/galerkin.hpp>

using Space = Kokkos::DefaultExecutionSpace;
using Matrix = weft::CsrMatrix<double>;

template <class T>
Kokkos::View<T*, Space> to_device(const std::vector<T>& host) {
  const Kokkos::View<T*, Space> view("example", host.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(host.data(), host.size()));
  return view;
}

/// A matrix with a row for each point (x, y) of a grid. row(x, y, add) calls add(column, value).
template <class Row>
Matrix from_grid(int side, int num_cols, const Row& row) {
  std::vector<int> row_map{0};
  std::vector<int> entries;
  std::vector<double> values;
  for (int point = 0; point < side * side; ++point) {
    row(point % side, point / side, [&](int column, double value) {
      entries.push_back(column);
      values.push_back(value);
    });
    row_map.push_back(int(entries.size()));
  }
  return {side * side, num_cols, to_device(row_map), to_device(entries), to_device(values)};
}

/// I + step·L, where L is the five-point Laplacian with insulated edges.
Matrix heat_matrix(int side, double step) {
  return from_grid(side, side * side, [&](int x, int y, const auto& add) {
    double diagonal = 1;
    for (const auto& [i, j] : {std::pair(x, y - 1), {x - 1, y}, {x + 1, y}, {x, y + 1}}) {
      if (i < 0 || j < 0 || i == side || j == side) continue;
      add(j * side + i, -step);
      diagonal += step;
    }
    add(y * side + x, diagonal);  // Rows need not be sorted.
  });
}

/// The tentative prolongator, which joins the points in squares of three by three.
Matrix aggregates(int side) {
  return from_grid(side, side * side / 9,
                   [&](int x, int y, const auto& add) { add(y / 3 * (side / 3) + x / 3, 1); });
}

class Hierarchy {
 public:
  /// All patterns and plans. A's values are not read.
  Hierarchy(const Space& exec, Matrix A, int side) {
    for (; side > 3; side /= 3) {
      Level& level = levels_.emplace_back();
      level.tentative = aggregates(side);
      level.P = weft::smooth_prolongator_symbolic(exec, level.smoothing, A, level.tentative);
      level.coarse = weft::ptap_symbolic(exec, level.coarsening, A, level.P);
      A = level.coarse;
      std::cout << "level " << levels_.size() << ": " << A.num_rows() << " rows, " << A.nnz()
                << " entries\n";
    }
  }

  /// All values, for any A with the first one's pattern. Returns the coarsest matrix.
  Matrix refresh(const Space& exec, Matrix A) {
    constexpr double omega = 2.0 / 3;
    for (Level& level : levels_) {
      weft::smooth_prolongator_numeric(exec, level.smoothing, A, level.tentative, omega, level.P);
      weft::ptap_numeric(exec, level.coarsening, A, level.P, level.coarse);
      A = level.coarse;
    }
    exec.fence();
    return A;
  }

 private:
  struct Level {
    weft::GalerkinHandle<Matrix> smoothing, coarsening;
    Matrix tentative, P, coarse;
  };
  std::vector<Level> levels_;
};

int main(int argc, char** argv) {
  Kokkos::ScopeGuard kokkos(argc, argv);
  const Space exec;
  constexpr int side = 81;
  Hierarchy hierarchy(exec, heat_matrix(side, 0), side);
  for (const double step : {1.0, 10.0, 100.0}) {
    const Matrix coarsest = hierarchy.refresh(exec, heat_matrix(side, step));
    const auto values = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), coarsest.values);
    std::cout << "step " << step << ": the coarsest matrix starts with " << values(0) << '\n';
  }
}
