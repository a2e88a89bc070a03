#include <gallery/patterns.hpp>
#include <gallery/transforms.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace weft::gallery {
namespace {

using Point = std::array<Index, 3>;

class Grid {
 public:
  explicit Grid(Index n) : n_(n), size_(dimension(std::pow(n, 3))) {}

  Index size() const { return size_; }
  Index index(const Point& p) const { return (p[0] * n_ + p[1]) * n_ + p[2]; }
  Point point(Index i) const { return {i / n_ / n_, i / n_ % n_, i % n_}; }

  /// Visits, in order, the grid's points from `low` to `high` inclusive.
  template <class Visit>
  void for_box(const Point& low, const Point& high, const Visit& visit) const {
    for (Index x = std::max(low[0], 0); x <= std::min(high[0], n_ - 1); ++x) {
      for (Index y = std::max(low[1], 0); y <= std::min(high[1], n_ - 1); ++y) {
        for (Index z = std::max(low[2], 0); z <= std::min(high[2], n_ - 1); ++z) {
          visit(index({x, y, z}));
        }
      }
    }
  }

  template <class Visit>
  void for_neighbours(Index i, Index reach, const Visit& visit) const {
    const auto [x, y, z] = point(i);
    for_box({x - reach, y - reach, z - reach}, {x + reach, y + reach, z + reach}, visit);
  }

 private:
  Index n_;
  Index size_;
};

/// The vertices of a connected graph in breadth-first order from vertex 0.
Columns breadth_first(const Matrix& graph) {
  Columns order{0};
  std::vector<bool> seen(graph.num_rows);
  seen[0] = true;
  for (std::size_t k = 0; k < order.size(); ++k) {
    for (const Index next : row_of(graph, order[k])) {
      if (!seen[next]) order.push_back(next);
      seen[next] = true;
    }
  }
  return order;
}

}  // namespace

Matrix star(Index n, int dims) {
  const Index size = dimension(std::pow(n, dims));
  const Index slowest = size / n;
  return from_rows(size, size, [=](Index i, Columns& columns) {
    for (Index d = 0, stride = slowest; d < dims; ++d, stride /= n) {
      if (i / stride % n > 0) columns.push_back(i - stride);
    }
    columns.push_back(i);
    for (Index d = 0, stride = 1; d < dims; ++d, stride *= n) {
      if (i / stride % n < n - 1) columns.push_back(i + stride);
    }
  });
}

Matrix box(Index n) {
  const Grid grid(n);
  return from_rows(grid.size(), grid.size(), [&](Index i, Columns& columns) {
    grid.for_neighbours(i, 1, [&](Index j) { columns.push_back(j); });
  });
}

Matrix aggregates(Index n) {
  const Grid fine(n);
  const Grid coarse((n + 2) / 3);
  return from_rows(fine.size(), coarse.size(), [&](Index i, Columns& columns) {
    const auto [x, y, z] = fine.point(i);
    columns.push_back(coarse.index({x / 3, y / 3, z / 3}));
  });
}

Matrix cloud(Index n) {
  constexpr double radius = 1.6;
  const Grid grid(n);
  Array<std::array<double, 3>> places(grid.size());
  for_each_index(grid.size(), [&](std::int64_t i) {
    const Point cell = grid.point(Index(i));
    for (int d = 0; d < 3; ++d) places[i][d] = cell[d] + uniform(1, 3 * i + d);
  });
  return from_rows(grid.size(), grid.size(), [&](Index i, Columns& columns) {
    grid.for_neighbours(i, 2, [&, here = places[i]](Index j) {
      double squared = 0;
      for (int d = 0; d < 3; ++d) squared += (here[d] - places[j][d]) * (here[d] - places[j][d]);
      if (squared <= radius * radius) columns.push_back(j);
    });
  });
}

// The pulling triangulation of the grid under a random ranking of its points: each square and each
// cube is cut along the diagonal from its lowest-ranked corner. Neighbouring cubes agree on the
// square between them, so the tetrahedra conform.
Matrix tetrahedra(Index n) {
  const Grid grid(n);
  Array<double> rank(grid.size());
  for_each_index(grid.size(), [&](std::int64_t i) { rank[i] = uniform(1, i); });
  const Matrix mesh = from_rows(grid.size(), grid.size(), [&](Index i, Columns& columns) {
    const Point p = grid.point(i);
    grid.for_neighbours(i, 1, [&](Index j) {
      const Point q = grid.point(j);
      const double ends = std::min(rank[i], rank[j]);
      bool joined = true;
      grid.for_box({std::min(p[0], q[0]), std::min(p[1], q[1]), std::min(p[2], q[2])},
                   {std::max(p[0], q[0]), std::max(p[1], q[1]), std::max(p[2], q[2])},
                   [&](Index corner) { joined &= ends <= rank[corner]; });
      if (joined) columns.push_back(j);
    });
  });
  return renumbered(mesh, breadth_first(mesh));
}

Matrix rmat(int scale, int degree) {
  const Index size = dimension(std::exp2(scale));
  const std::int64_t draws = std::int64_t(size) * degree;
  Columns rows(draws);
  Columns cols(draws);
  for_each_index(draws, [&](std::int64_t k) {
    for (int bit = 0; bit < scale; ++bit) {
      const double u = uniform(1 + bit, k);
      const int quadrant = int(u >= 0.57) + int(u >= 0.76) + int(u >= 0.95);
      rows[k] |= (quadrant / 2) << bit;
      cols[k] |= (quadrant % 2) << bit;
    }
  });
  return from_pairs(size, size, rows, cols);
}

Matrix scattered(Index num_rows, Index num_cols, int degree) {
  return from_rows(num_rows, num_cols, [=](Index row, Columns& columns) {
    for (int k = 0; k < degree; ++k) {
      columns.push_back(pick(1, std::int64_t(row) * degree + k, num_cols));
    }
  });
}

}  // namespace weft::gallery
