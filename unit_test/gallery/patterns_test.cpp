#include <gallery/patterns.hpp>
#include <gallery/transforms.hpp>

#include <gtest/gtest.h>

#include <set>

namespace weft::gallery {
namespace {

bool same_pattern(const Matrix& a, const Matrix& b) {
  return a.num_cols == b.num_cols && a.row_map == b.row_map && a.entries == b.entries;
}

std::multiset<std::size_t> row_lengths(const Matrix& m) {
  std::multiset<std::size_t> lengths;
  for (Index row = 0; row < m.num_rows; ++row) lengths.insert(row_of(m, row).size());
  return lengths;
}

TEST(GalleryPatterns, TetrahedraCutEverySquareAndCubeOnce) {
  const Index n = 12;
  const Matrix mesh = tetrahedra(n);
  const Index edges = 3 * n * n * (n - 1) + 3 * n * (n - 1) * (n - 1) + (n - 1) * (n - 1) * (n - 1);
  EXPECT_EQ(mesh.nnz(), n * n * n + 2 * edges);
  EXPECT_TRUE(same_pattern(mesh, transposed(mesh)));
  const auto lengths = row_lengths(mesh);
  EXPECT_GT(std::set(lengths.begin(), lengths.end()).size(), 15U);
}

TEST(GalleryPatterns, MixedBlocksComeInEverySize) {
  const Matrix diagonal = from_rows(200, 200, [](Index i, Columns& row) { row.push_back(i); });
  const Matrix mixed = mixed_blocked(diagonal, 5);
  const auto lengths = row_lengths(mixed);
  EXPECT_EQ(std::set(lengths.begin(), lengths.end()), (std::set<std::size_t>{1, 2, 3, 4, 5}));
  EXPECT_TRUE(same_pattern(mixed, product(mixed, mixed)));
}

TEST(GalleryPatterns, ThinningDropsItsShareAndKeepsTheDiagonal) {
  const Matrix full = box(12);
  const Matrix thin = thinned(full, 0.1);
  EXPECT_NEAR(double(full.nnz() - thin.nnz()) / double(full.nnz() - full.num_rows), 0.1, 0.01);
  EXPECT_EQ(thinned(full, 1).nnz(), full.num_rows);
}

TEST(GalleryPatterns, ShufflingRenumbersTheSameGraph) {
  const Matrix grid = star(9, 3);
  const Matrix mixed = shuffled(grid);
  EXPECT_FALSE(same_pattern(grid, mixed));
  EXPECT_EQ(row_lengths(product(mixed, mixed)), row_lengths(product(grid, grid)));
}

TEST(GalleryPatterns, DenseLinesAreFullButLeaveTheSquareSparse) {
  const Matrix a = with_dense_lines(star(20, 2), 4, 3);
  EXPECT_EQ(row_lengths(a).count(400), 4U);
  EXPECT_EQ(row_lengths(transposed(a)).count(400), 3U);
  EXPECT_LT(product(a, a).nnz(), 400 * 400 / 4);
}

TEST(GalleryPatterns, UnsortingKeepsEachRowsColumns) {
  const Matrix sorted = box(5);
  const Matrix mixed = unsorted(sorted);
  EXPECT_FALSE(same_pattern(mixed, sorted));
  EXPECT_TRUE(same_pattern(transposed(transposed(mixed)), sorted));
}

TEST(GalleryAssembly, ATasksExceptionReachesTheCaller) {
  const auto fail_late = [](std::int64_t task) {
    if (task == 77) throw std::length_error("late");
  };
  EXPECT_THROW(run_tasks(100, fail_late), std::length_error);
}

}  // namespace
}  // namespace weft::gallery
