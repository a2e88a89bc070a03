// The GPU's conversions and surveys on simulated warps.
#include "oracles.hpp"

#include <support/compare.hpp>
#include <support/generators.hpp>
#include <support/simulated.hpp>
#include <weft/core/intermediate.hpp>
#include <weft/operations/dense_gpu.hpp>
#include <weft/operations/surveys.hpp>

#include <array>

namespace weft::test {
namespace {

using namespace detail::operations;

detail::RawPattern<Index, Index> pattern_of(const HostMatrix& a) {
  return {a.row_map.data(), a.entries.data(), a.num_rows, a.num_cols, a.nnz()};
}

std::vector<HostMatrix> sorted_samples() {
  Generator random(7);
  return {ones(1, 1),
          ones(3, 70),
          random.uniform(300, 3, 0, 2),
          random.uniform(40, 17, 0, 17),
          random.uniform(3, 2100, 0, 900),
          random.power_law(70, 130, 100),
          random.uniform(700, 2, 0, 1)};
}

TEST(SimulatedConversions, DenseArraysOfAnyLayoutGoBothWays) {
  constexpr double padding = 77;
  detail::StateOn<Kokkos::DefaultHostExecutionSpace> state;
  for (const HostMatrix& sample : sorted_samples()) {
    const HostMatrix a = real_part(sample);
    const Index m = a.num_rows;
    const Index n = a.num_cols;
    const auto values = values_as<double>(a.values);
    for (const auto& [down, across] : {std::array<Index, 2>{n, 1}, {1, m + 1}, {2 * n + 1, 2}}) {
      std::vector<double> dense(m * down + n * across, padding);
      std::vector<double> expected = dense;
      for (Index e = 0; e < m * n; ++e) expected[e / n * down + e % n * across] = 0;
      for (const Triplet& t : triplets_of(a)) {
        expected[t.row * down + t.column * across] = t.value.real();
      }
      write_dense_on_gpu<Simulated, double, Index, Index>({}, {pattern_of(a), values.data()},
                                                          {dense.data(), m, n, down, across});
      ASSERT_TRUE(dense == expected) << m << " x " << n << " by " << down << ", " << across;

      detail::Arena work(state.ledger, "weft::test");
      detail::Intermediate<double, Index, Index> b(state.ledger, "B");
      const DenseWords<double> layout({dense.data(), m, n, down, across});
      b.make(m, n, [&](auto& result) { read_dense_on_gpu(Simulated(), layout, work, result); });
      const auto made = b.matrix().pattern;
      EXPECT_TRUE(matches({m,
                           n,
                           {made.row_map, made.row_map + m + 1},
                           {made.entries, made.entries + made.nnz},
                           values_from(b.values(), made.nnz)},
                          a));
    }
  }
  EXPECT_TRUE(Simulated::launched.contains("weft::from_dense::vote"));
}

TEST(SimulatedConversions, OneWrongIndexAnywhereIsNoticed) {
  HostMatrix a = Generator(1).uniform(150, 40, 0, 4);
  const auto order = [&] { return row_order(Simulated(), pattern_of(a)); };
  EXPECT_EQ(order(), RowOrder::sorted);
  for (Index k = 0; k < a.nnz(); ++k) {
    const Index column = std::exchange(a.entries[k], a.num_cols);
    EXPECT_EQ(order(), RowOrder::malformed) << k;
    if (!std::binary_search(a.row_map.begin(), a.row_map.end(), k)) {
      a.entries[k] = a.entries[k - 1];
      EXPECT_EQ(order(), RowOrder::unsorted) << k;
    }
    a.entries[k] = column;
  }
  for (Index& offset : a.row_map) {
    const Index right = std::exchange(offset, Index(1) << 40);
    EXPECT_EQ(order(), RowOrder::malformed);
    offset = right;
  }
}

TEST(SimulatedConversions, EntriesBecomeTripletsInOnePass) {
  for (HostMatrix a : sorted_samples()) {
    detail::TileRows<Index, Index> tiles{pattern_of(a), tuning::gpu_tile_bits};
    std::vector<Index> first_rows(tiles.length()), rows(a.nnz()), columns(a.nnz());
    std::vector<Value> values(a.nnz());
    tiles.first_rows = first_rows.data();
    const auto list = [&] {
      for (Index tile = 0; tile < tiles.length(); ++tile) tiles(tile);
      return list_triplets(Simulated(), tiles, a.values.data(), rows.data(), columns.data(),
                           values.data());
    };
    EXPECT_TRUE(list());
    Triplets triplets;
    for (Index k = 0; k < a.nnz(); ++k) triplets.push_back({rows[k], columns[k], values[k]});
    EXPECT_TRUE(triplets == triplets_of(a));
    a.row_map[a.num_rows / 2] = Index(1) << 40;
    EXPECT_FALSE(list());
  }
}

TEST(SimulatedConversions, OrderedTripletsAreCopiedInOnePass) {
  for (const HostMatrix& a : sorted_samples()) {
    std::vector<Index> rows;
    for (const Triplet& t : triplets_of(a)) rows.push_back(t.row);
    detail::RawTriplets<Index, Index> triplets{pattern_of(a), pattern_of(a)};
    triplets.rows.entries = rows.data();
    HostMatrix b{a.num_rows, a.num_cols, std::vector<Index>(a.num_rows + 1, -1),
                 std::vector<Index>(a.nnz(), -1), std::vector<Value>(a.nnz())};
    const auto copy = [&] {
      return copy_triplets(Simulated(), triplets, a.values.data(), b.row_map.data(),
                           b.entries.data(), b.values.data());
    };
    EXPECT_EQ(copy(), 0U);
    EXPECT_TRUE(b == a);
    rows.back() = a.num_rows;
    EXPECT_EQ(copy(), TripletFindings::malformed);
  }
}

}  // namespace
}  // namespace weft::test
