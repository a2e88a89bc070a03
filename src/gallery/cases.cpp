#include <gallery/cases.hpp>
#include <gallery/patterns.hpp>
#include <gallery/transforms.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <string>

namespace weft::gallery {
namespace {

std::shared_ptr<const Matrix> with_values(Matrix pattern) {
  pattern.values.resize(pattern.nnz());
  for_each_index(pattern.nnz(), [&](std::int64_t k) { pattern.values[k] = 0.5 + uniform(0, k); });
  return std::make_shared<const Matrix>(std::move(pattern));
}

Problem times(Matrix a, Matrix b) {
  return {with_values(std::move(a)), with_values(std::move(b))};
}

Problem square(Matrix pattern) {
  const auto a = with_values(std::move(pattern));
  return {a, a};
}

/// The side of a grid with `size` times the points of one of side `usual`.
Index side(int usual, double size, int dims = 3) {
  return dimension(usual * std::pow(size, 1.0 / dims));
}

/// One more level multiplies an R-MAT square's products by 4 (0.76^2 + 0.24^2).
int rmat_scale(int usual, double size) {
  return std::max(usual + int(std::lround(std::log(size) / std::log(2.5408))), 1);
}

enum class Step { ap, rap };

/// A step of the Galerkin product under smoothed aggregation: A·P, or P^T times that. `nodes` is a
/// stencil on a 3D grid of side n. Fine nodes have `dofs` unknowns and coarse ones `modes`.
Problem galerkin(Step step, const Matrix& nodes, Index n, int dofs, int modes) {
  const Matrix p = product(nodes, aggregates(n));
  if (step == Step::ap) return times(blocked(nodes, dofs, dofs), blocked(p, dofs, modes));
  return times(blocked(transposed(p), modes, dofs), blocked(product(nodes, p), dofs, modes));
}

template <Step step>
Problem poisson_galerkin(double size) {
  const Index n = side(160, size);
  return galerkin(step, star(n, 3), n, 1, 1);
}

template <Step step>
Problem elastic_galerkin(double size) {
  const Index n = side(48, size);
  return galerkin(step, box(n), n, 3, 6);
}

Problem scattered_square(double rows, int degree) {
  return square(scattered(dimension(rows), dimension(rows), degree));
}

Problem gram(double size) {
  Matrix a = scattered(dimension(500'000 * size), side(5'000, size, 2), 20);
  Matrix left = transposed(a);
  return times(std::move(left), std::move(a));
}

Problem wide_scattered(double size) {
  const Index n = dimension(500'000 * size);
  return times(scattered(n, n, 8), scattered(n, 100'000'000, 12));
}

Problem wide_mesh(double size) {
  Matrix a = box(side(64, size));
  Matrix b = widened(a, 200'000'000);
  return times(std::move(a), std::move(b));
}

constexpr std::array table = std::to_array<Case>({
    {"poisson2d", Group::large, "5-point stencil, squared",
     [](double size) { return square(star(side(2000, size, 2), 2)); }},
    {"poisson3d", Group::large, "7-point stencil, squared",
     [](double size) { return square(star(side(160, size), 3)); }},
    {"brick", Group::large, "27-point stencil, squared",
     [](double size) { return square(box(side(100, size))); }},
    {"elastic", Group::large, "27-point stencil of 3 x 3 blocks, squared",
     [](double size) { return square(blocked(box(side(48, size)), 3, 3)); }},
    {"cloud", Group::large, "random points joined to their near neighbours, squared",
     [](double size) { return square(cloud(side(100, size))); }},
    {"poisson_ap", Group::large, "7-point stencil times its smoothed prolongator",
     poisson_galerkin<Step::ap>},
    {"poisson_rap", Group::large, "the restriction times poisson_ap's result",
     poisson_galerkin<Step::rap>},
    {"elastic_ap", Group::large, "elastic's matrix times its prolongator of 3 x 6 blocks",
     elastic_galerkin<Step::ap>},
    {"elastic_rap", Group::large, "the restriction times elastic_ap's result",
     elastic_galerkin<Step::rap>},
    {"scattered", Group::large, "10 random entries a row, squared",
     [](double size) { return scattered_square(1'000'000 * size, 10); }},
    {"rmat_dense", Group::large, "power-law graph with 16 edges a vertex, squared",
     [](double size) { return square(rmat(rmat_scale(16, size), 16)); }},
    {"rmat_sparse", Group::large, "power-law graph with 1 edge a vertex, squared",
     [](double size) { return square(rmat(rmat_scale(20, size), 1)); }},
    {"gram", Group::large, "a tall random matrix's transpose times itself", gram},
    {"small2d", Group::small, "small 5-point stencil, squared",
     [](double size) { return square(star(side(100, size, 2), 2)); }},
    {"small3d", Group::small, "small 27-point stencil, squared",
     [](double size) { return square(box(side(20, size))); }},
    {"tets", Group::held_out, "irregular tetrahedral mesh, squared",
     [](double size) { return square(tetrahedra(side(96, size))); }},
    {"tets_elastic", Group::held_out, "irregular tetrahedral mesh of 3 x 3 blocks, squared",
     [](double size) { return square(blocked(tetrahedra(side(44, size)), 3, 3)); }},
    {"mixed_blocks", Group::held_out, "27-point stencil with 1 to 5 unknowns a node, squared",
     [](double size) { return square(mixed_blocked(box(side(30, size)), 5)); }},
    {"dropped_blocks", Group::held_out, "3 x 3 blocks with a tenth of the entries dropped, squared",
     [](double size) { return square(thinned(blocked(box(side(32, size)), 3, 3), 0.1)); }},
    {"shuffled_star", Group::held_out, "7-point stencil in a random order, squared",
     [](double size) { return square(shuffled(star(side(128, size), 3))); }},
    {"shuffled_brick", Group::held_out, "27-point stencil in a random order, squared",
     [](double size) { return square(shuffled(box(side(72, size)))); }},
    {"dense_rows", Group::held_out, "5-point stencil with 4 full rows, squared",
     [](double size) { return square(with_dense_lines(star(side(1000, size, 2), 2), 4, 0)); }},
    {"dense_cross", Group::held_out, "5-point stencil with 4 full rows and 4 full columns, squared",
     [](double size) { return square(with_dense_lines(star(side(800, size, 2), 2), 4, 4)); }},
    {"wide_scattered", Group::held_out, "random operands, B with 100 million columns",
     wide_scattered},
    {"wide_mesh", Group::held_out, "27-point stencils, B's spread over 200 million columns",
     wide_mesh},
    {"unsorted_brick", Group::held_out, "27-point stencil with unsorted rows, squared",
     [](double size) { return square(unsorted(box(side(72, size)))); }},
    {"unsorted_rmat", Group::held_out, "power-law graph with unsorted rows, squared",
     [](double size) { return square(unsorted(rmat(rmat_scale(16, size), 6))); }},
    {"tiny2d", Group::tiny, "5-point stencil of 400 rows, squared",
     [](double size) { return square(star(side(20, size, 2), 2)); }},
    {"tiny_elastic", Group::tiny, "192 rows of 3 x 3 blocks, squared",
     [](double size) { return square(blocked(box(side(4, size)), 3, 3)); }},
    {"tiny_scattered", Group::tiny, "300 rows of 8 random entries, squared",
     [](double size) { return scattered_square(300 * size, 8); }},
});

}  // namespace

std::string_view to_string(Group group) {
  constexpr std::array names{"large", "small", "held-out", "tiny"};
  return names.at(std::size_t(group));
}

std::span<const Case> cases() {
  return table;
}

const Case& find_case(std::string_view name) {
  std::string names;
  for (const Case& known : table) {
    if (known.name == name) return known;
    names.append(names.empty() ? "" : ", ").append(known.name);
  }
  throw std::invalid_argument("there is no generated case '" + std::string(name) +
                              "'; choose from " + names);
}

Problem generate(std::string_view name, double size) {
  const Case& chosen = find_case(name);
  if (!std::isfinite(size) || size <= 0) {
    throw std::invalid_argument("a case's size must be a finite number above 0, such as 0.1 or 10");
  }
  return chosen.make(size);
}

}  // namespace weft::gallery
