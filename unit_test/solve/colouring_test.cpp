#include <solve/fixture.hpp>

#include <cstring>
#include <numeric>
#include <set>

namespace weft::test {
namespace {

class Colouring : public SolveTest {
 protected:
  std::vector<Index> ordinals(const Array& array) const {
    const Bytes bytes = instance->read(array.data, array.length * subject().ordinal_size);
    std::vector<Index> numbers(array.length);
    for (Index k = 0; k < array.length; ++k) {
      std::memcpy(&numbers[k], &bytes[k * subject().ordinal_size], subject().ordinal_size);
    }
    return numbers;
  }

  /// Checks that they are proper, that no row could have a lower one, and that the order fits them.
  std::vector<Index> colours_of(const HostMatrix& a, int block = 0) {
    const auto arrays = solvers->colour(square(a, block));
    const auto offsets = ordinals(arrays[0]);
    auto colours = ordinals(arrays[2]);
    std::vector<std::set<Index>> beside(a.num_rows);
    for (Index i = 0; i < a.num_rows && a.nnz() > 0; ++i) {
      for (Index k = a.row_map[i]; k < a.row_map[i + 1]; ++k) {
        if (a.entries[k] == i) continue;
        beside[i].insert(colours.at(a.entries[k]));
        beside[a.entries[k]].insert(colours.at(i));
      }
    }
    std::vector<Index> counts(offsets.size());
    for (Index i = 0; i < a.num_rows; ++i) {
      Index least = 0;
      while (beside[i].contains(least)) ++least;
      EXPECT_EQ(colours.at(i), least) << "row " << i;
      ++counts.at(colours[i] + 1);
    }
    EXPECT_EQ(std::ranges::count(counts, 0), 1);
    std::partial_sum(counts.begin(), counts.end(), counts.begin());
    EXPECT_EQ(offsets, counts);
    std::vector<Index> order(a.num_rows);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](Index row) { return colours[row]; });
    EXPECT_EQ(ordinals(arrays[1]), order);
    return colours;
  }
};

TEST_P(Colouring, IsProperAndGreedyAndRepeats) {
  for (const Problem& problem : problems()) {
    SCOPED_TRACE(problem.name);
    EXPECT_EQ(colours_of(problem.stored, problem.block), colours_of(problem.stored, problem.block));
  }
}

TEST_P(Colouring, ACliqueStoredAsOneTriangleTakesAColourForEachRow) {
  // On a device, more colours than a warp's bitmap holds.
  const Index n = subject().on_device && subject().representative ? 2100 : 70;
  HostMatrix triangle = zeros(0, n);
  for (Index i = 0; i < n; ++i) triangle.append(ones(1, i).row(0));
  EXPECT_EQ(std::ranges::max(colours_of(triangle)), n - 1);
}

TEST_P(Colouring, TakesEmptyGraphsAndRefusesBadOnes) {
  EXPECT_TRUE(colours_of(zeros(0, 0)).empty());
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"weft::colour", "square"},
                     [&] { colours_of(ones(2, 3)); }));
  EXPECT_TRUE(throws(ErrorCode::malformed_matrix, {"column 5"}, [&] {
    colours_of({2, 2, {0, 1, 2}, {1, 5}, {1, 1}});
  }));
  EXPECT_EQ(colours_of({3, 3, {}, {}, {}}), std::vector<Index>(3));
}

WEFT_RUN_ON(Colouring, native_subjects());

}  // namespace
}  // namespace weft::test
