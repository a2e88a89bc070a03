#include "inputs/host_problem.hpp"

#include <gallery/assembly.hpp>

#include <algorithm>
#include <atomic>
#include <numeric>

namespace bench {
namespace {

namespace gallery = weft::gallery;

HostMatrix with_sorted_rows(const HostMatrix& matrix) {
  std::atomic<bool> sorted = true;
  gallery::for_each_index(matrix.real->num_rows, [&](std::int64_t row) {
    if (!std::ranges::is_sorted(row_of(*matrix.real, gallery::Index(row)))) sorted = false;
  });
  return sorted ? matrix : transposed(transposed(matrix));
}

}  // namespace

HostMatrix transposed(const HostMatrix& matrix) {
  const gallery::Matrix& a = *matrix.real;
  auto t = std::make_shared<gallery::Matrix>();
  t->num_rows = a.num_cols;
  t->num_cols = a.num_rows;
  t->row_map.assign(std::size_t(a.num_cols) + 1, 0);
  for (const gallery::Index col : a.entries) ++t->row_map[col + 1];
  std::partial_sum(t->row_map.begin(), t->row_map.end(), t->row_map.begin());
  t->entries.resize(a.nnz());
  t->values.resize(a.nnz());
  const auto imaginary =
      matrix.imaginary ? std::make_shared<gallery::Array<double>>(a.nnz()) : nullptr;
  auto next = t->row_map;
  for (gallery::Index row = 0; row < a.num_rows; ++row) {
    for (std::int64_t k = a.row_map[row]; k < a.row_map[row + 1]; ++k) {
      const std::int64_t place = next[a.entries[k]]++;
      t->entries[place] = row;
      t->values[place] = a.values[k];
      if (imaginary) (*imaginary)[place] = (*matrix.imaginary)[k];
    }
  }
  return {t, imaginary};
}

HostProblem with_sorted_rows(const HostProblem& problem) {
  const HostMatrix a = with_sorted_rows(problem.a);
  return {a, problem.is_square() ? a : with_sorted_rows(problem.b)};
}

std::int64_t count_products(const HostProblem& problem) {
  const auto& offsets = problem.b.real->row_map;
  std::int64_t products = 0;
  for (const gallery::Index inner : problem.a.real->entries) {
    products += offsets[inner + 1] - offsets[inner];
  }
  return products;
}

}  // namespace bench
