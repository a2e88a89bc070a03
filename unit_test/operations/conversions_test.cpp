// The results of the conversions.
#include "fixture.hpp"

#include <array>

namespace weft::test {
namespace {

class Conversions : public OperationsTest {};
WEFT_RUN_ON(Conversions, operations_subjects());

TEST_P(Conversions, UnorderedTripletsAreSortedAndSummed) {
  const Triplets triplets{{2, 0, 5}, {0, 1, 1}, {1, 1, 2}, {0, 0, 3}, {2, 0, 1}};
  EXPECT_TRUE(gives({Op::from_coo, upload_coo(3, 3, triplets)},
                    {3, 3, {0, 2, 3, 4}, {0, 1, 1, 0}, {3, 1, 2, 6}}));
}

TEST_P(Conversions, TripletsMayBeOrderedByRowByColumnOrNotAtAll) {
  for (const HostMatrix& a : samples()) {
    const Triplets by_row = triplets_of(a);
    Triplets by_column = triplets_of(transposed(a));
    for (Triplet& t : by_column) std::swap(t.row, t.column);
    Triplets shuffled;
    for (const Index k : random_order(a.nnz())) shuffled.push_back(by_row[k]);
    for (const Triplets& triplets : {by_row, by_column, shuffled}) {
      EXPECT_TRUE(gives({Op::from_coo, upload_coo(a.num_rows, a.num_cols, triplets)}, merged(a)));
    }
  }
}

TEST_P(Conversions, TripletsMayLeaveAnyNumberOfRowsEmpty) {
  for (const Index gap : {1, 30, 31, 32, 33, 34}) {
    const Triplets triplets{{gap, 0, 1}, {2 * gap, 1, 2}};
    EXPECT_TRUE(
        gives({Op::from_coo, upload_coo(3 * gap, 2, triplets)}, summed(3 * gap, 2, triplets)));
  }
}

TEST_P(Conversions, LongRowsOfTripletsMayLeaveLongGaps) {
  if (!subject().representative) GTEST_SKIP();
  for (const Index gap : {1023, 1024}) {
    std::vector<Row> rows(gap + 1);
    rows.back() = ones(1, 9000).row(0);
    const HostMatrix a = from_rows(9000, rows);
    EXPECT_TRUE(gives({Op::from_coo, upload_coo(a.num_rows, a.num_cols, triplets_of(a))}, a));
  }
}

TEST_P(Conversions, RepeatsAddInTheirStoredOrder) {
  // In that order each 1 but the last is lost to rounding.
  Triplets triplets;
  for (int round = 0; round < 1000; ++round) {
    for (const double value : {0x1p60, 1.0, -0x1p60, 1.0}) {
      triplets.push_back({1, 1, value});
      triplets.push_back({0, round % 2, 1});
    }
  }
  EXPECT_TRUE(
      gives({Op::from_coo, upload_coo(2, 2, triplets)}, from_dense({{2000, 2000}, {0, 1}})));
}

TEST_P(Conversions, CooComesOutInOrder) {
  for (const HostMatrix& a : samples()) {
    const DeviceMatrix b = run({Op::to_coo, upload(a)});
    const HostMatrix rows = download({0, 0, {}, b.row_map, {}});
    const HostMatrix rest = download({0, 0, {}, b.entries, b.values});
    Triplets triplets;
    for (Index k = 0; k < rows.nnz(); ++k) {
      triplets.push_back({rows.entries[k], rest.entries.at(k), rest.values.at(k)});
    }
    EXPECT_TRUE(triplets == triplets_of(merged(a)));
    EXPECT_EQ(std::pair(b.num_rows, b.num_cols), std::pair(a.num_rows, a.num_cols));
  }
}

TEST_P(Conversions, CscHoldsTheTransposesArrays) {
  for (const HostMatrix& a : samples()) {
    for (const Op op : {Op::to_csc, Op::from_csc}) {
      EXPECT_TRUE(matches(result({op, upload(a)}), merged(transposed(a))));
    }
  }
}

TEST_P(Conversions, BlocksAreStoredRowByRow) {
  const HostMatrix a = from_dense({{0, 0, 0, 1, 2, 0}, {0, 0, 0, 0, 3, 4}});
  EXPECT_EQ(result({.op = Op::to_bsr, .a = upload(a), .height = 2, .width = 3}),
            (HostMatrix{1, 2, {0, 1}, {1}, {1, 2, 0, 0, 3, 4}}));
}

TEST_P(Conversions, BlocksOfAnyShapeGoBothWays) {
  for (const HostMatrix& a : samples()) {
    for (const auto& [height, width] : {std::pair(1, 1), {3, 3}, {2, 6}, {6, 1}}) {
      Request request{.op = Op::to_bsr, .a = upload(a), .height = height, .width = width};
      const HostMatrix blocks = as_blocks(a, height, width);
      const HostMatrix full = from_blocks(blocks, height, width);
      EXPECT_TRUE(result(request) == blocks) << height << " x " << width;
      request.a = upload(full);
      EXPECT_TRUE(result(request) == blocks) << height << " x " << width << ", full";
      request.op = Op::from_bsr;
      request.a = upload(blocks);
      EXPECT_TRUE(matches(result(request), full));
    }
  }
}

TEST_P(Conversions, BlocksMayBeUnsortedAndRepeated) {
  HostMatrix blocks = random.shuffled(random.with_repeats(random.uniform(20, 30, 0, 12), 20));
  blocks.values = as_stored(random.with_new_values(ones(6, blocks.nnz()))).values;
  EXPECT_TRUE(matches(result({.op = Op::from_bsr, .a = upload(blocks), .height = 3, .width = 2}),
                      from_blocks(blocks, 3, 2)));
}

TEST_P(Conversions, DenseArraysOfAnyLayoutGoBothWaysAndPaddingIsUntouched) {
  constexpr double padding = 77;
  for (const HostMatrix& a : samples()) {
    const Index m = a.num_rows;
    const Index n = a.num_cols;
    if (m * n > 20'000) continue;
    for (const auto& [down, across] :
         {std::array<Index, 2>{n, 1}, {1, m}, {n + 3, 1}, {1, m + 1}, {2 * n + 1, 2}}) {
      std::vector<Value> expected(m * down + n * across + 2, padding);
      Request request{.op = Op::to_dense, .a = upload(a), .rows = scalars(expected)};
      request.row_stride = down;
      request.col_stride = across;
      const Array whole = request.rows;
      request.rows.data = static_cast<std::byte*>(whole.data) + subject().scalar_size;
      for (Index e = 0; e < m * n; ++e) expected[1 + e / n * down + e % n * across] = 0;
      for (const Triplet& t : triplets_of(a)) {
        expected[1 + t.row * down + t.column * across] += t.value;
      }
      run(request);
      EXPECT_TRUE(values_of(whole) == expected) << down << ", " << across;

      request.op = Op::from_dense;
      request.a.values = request.rows;
      EXPECT_TRUE(
          matches(result(request), rewritten(a, [](Triplet& t) { return t.value != Value(); })));
    }
  }
}

TEST_P(Conversions, ADenseNaNIsAnEntryAndMinusZeroIsNot) {
  const DeviceMatrix dense{1, 3, {}, {}, scalars({-0.0, NAN, 0})};
  EXPECT_EQ(result({.op = Op::from_dense, .a = dense, .row_stride = 3, .col_stride = 1}).entries,
            std::vector<Index>{1});
}

}  // namespace
}  // namespace weft::test
