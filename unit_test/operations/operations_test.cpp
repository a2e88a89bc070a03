// The results of the operations on one CSR matrix.
#include "fixture.hpp"

#include <algorithm>
#include <cmath>

namespace weft::test {
namespace {

class Operations : public OperationsTest {};
WEFT_RUN_ON(Operations, operations_subjects());

TEST_P(Operations, ValidateTellsWhetherRowsAreSortedAndMerged) {
  for (const HostMatrix& a : samples()) {
    EXPECT_EQ(run({Op::validate, upload(a)}).num_rows == 1, bool(is_sorted_csr(a)));
  }
  // One fault, on either side of where a tile of entries ends.
  for (const Index k : {1, 63, 64, 65, 4095, 4096, 4097, 4199}) {
    HostMatrix a = ones(1, 4200);
    a.entries[k] = k - 1;
    EXPECT_EQ(run({Op::validate, upload(a)}).num_rows, 0) << k;
  }
}

TEST_P(Operations, SortingMergesRepeatsAndKeepsCancellations) {
  EXPECT_TRUE(gives({Op::sort, upload(from_rows(3, {{{2, 1}, {0, 2}, {2, 3}, {1, 4}, {1, -4}}}))},
                    from_rows(3, {{{0, 2}, {1, 0}, {2, 4}}})));
  for (const HostMatrix& a : samples()) EXPECT_TRUE(gives({Op::sort, upload(a)}, merged(a)));
}

TEST_P(Operations, SortingTakesRowsAroundEveryThreshold) {
  for (const Index threshold : {32, 64, 512}) {
    for (const Index length : {threshold - 1, threshold, threshold + 1}) {
      const HostMatrix a = as_stored(random.uniform(3, 1000, length, length));
      EXPECT_TRUE(gives({Op::sort, upload(random.shuffled(a))}, a)) << length;
    }
  }
}

TEST_P(Operations, PermutingMovesRowsColumnsOrBoth) {
  for (const HostMatrix& a : samples()) {
    const auto rows = random_order(a.num_rows);
    const auto columns = random_order(a.num_cols);
    for (const int which : {0, 1, 2, 3}) {
      const bool by_rows = (which & 1) != 0;
      const bool by_columns = (which & 2) != 0;
      const HostMatrix shuffled = rewritten(a, [&](Triplet& t) {
        t = {by_rows ? rows[t.row] : t.row, by_columns ? columns[t.column] : t.column, t.value};
        return true;
      });
      const DeviceMatrix operand = upload(is_sorted_csr(a) ? shuffled : reversed(shuffled));
      EXPECT_TRUE(gives({Op::permute, operand, by_rows ? ordinals(rows) : Array(),
                         by_columns ? ordinals(columns) : Array()},
                        merged(a)));
    }
  }
}

TEST_P(Operations, OneOrderServesForRowsAndColumns) {
  const Array order = ordinals({2, 0, 1});
  const HostMatrix a = from_rows(3, {{{0, 1}, {1, 2}, {0, 6}}, {{2, 3}}, {{0, 4}, {2, 5}}});
  EXPECT_TRUE(
      gives({Op::permute, upload(a), order, order}, from_dense({{5, 4, 0}, {0, 7, 2}, {3, 0, 0}})));
}

TEST_P(Operations, TrianglesEndAtAnyDiagonal) {
  for (const HostMatrix& a : samples()) {
    const DeviceMatrix operand = upload(a);
    for (const Index d : {Index(0), Index(-1), Index(1) << 40}) {
      EXPECT_TRUE(gives({.op = Op::lower, .a = operand, .diagonal = d},
                        rewritten(a, [&](Triplet& t) { return t.column - t.row <= d; })));
      EXPECT_TRUE(gives({.op = Op::upper, .a = operand, .diagonal = -d},
                        rewritten(a, [&](Triplet& t) { return t.column - t.row >= -d; })));
    }
  }
}

TEST_P(Operations, TheDiagonalAddsRepeatsAndHasZerosForGaps) {
  for (const HostMatrix& a : samples()) {
    std::vector<Value> expected(std::min(a.num_rows, a.num_cols));
    for (const Triplet& t : triplets_of(a)) {
      if (t.row == t.column) expected[t.row] += t.value;
    }
    EXPECT_EQ(values_of(run({Op::diagonal, upload(a)}).values), expected);
  }
}

TEST_P(Operations, ScalingTakesRowsColumnsOrBoth) {
  for (const HostMatrix& a : samples()) {
    const auto factors = [&](Index count) {
      return as_stored(random.with_new_values(ones(1, count))).values;
    };
    for (const int which : {1, 2, 3}) {
      const auto rows = factors((which & 1) != 0 ? a.num_rows : 0);
      const auto columns = factors((which & 2) != 0 ? a.num_cols : 0);
      EXPECT_TRUE(matches(result({Op::scale, upload(a), scalars(rows), scalars(columns)}),
                          rewritten(a, [&](Triplet& t) {
                            if (!rows.empty()) t.value *= rows[t.row];
                            if (!columns.empty()) t.value *= columns[t.column];
                            return true;
                          })));
    }
  }
}

TEST_P(Operations, PruningJudgesTheSumOfRepeats) {
  const DeviceMatrix small = upload(from_rows(4, {{{3, 5}, {1, 2}, {3, -5}, {1, 2}, {0, 3}}}));
  EXPECT_TRUE(gives({Op::prune, small}, from_dense({{3, 4, 0, 0}})));
  EXPECT_TRUE(gives({.op = Op::prune, .a = small, .threshold = 3}, from_dense({{0, 4, 0, 0}})));
  for (const HostMatrix& a : samples()) {
    for (const bool spare : {false, true}) {
      EXPECT_TRUE(gives({.op = Op::prune, .a = upload(a), .threshold = 2.5, .keep_diagonal = spare},
                        rewritten(a, [&](Triplet& t) {
                          return std::abs(t.value) > 2.5 || (spare && t.row == t.column);
                        })));
    }
  }
}

TEST_P(Operations, PruningByPercentageDropsTheSmallest) {
  // Magnitudes that differ only in their last bits, more than one team counts.
  const Index count = 40'000;
  HostMatrix a = ones(4, count / 4);
  const auto order = random_order(count);
  for (Index k = 0; k < count; ++k) {
    a.values[k] = (k % 2 == 0 ? 1 : -1) * (1 + double(order[k]) * subject().epsilon);
  }
  const double least_kept = 1 + 15'000 * subject().epsilon;
  EXPECT_TRUE(matches(result({.op = Op::prune, .a = upload(a), .percent = 37.5}),
                      rewritten(a, [&](Triplet& t) { return std::abs(t.value) >= least_kept; })));
}

TEST_P(Operations, EqualMagnitudesStayOrGoTogether) {
  const DeviceMatrix a = upload(from_rows(4, {{{3, 3}, {1, 2}, {0, 1}, {2, -1}, {2, -1}}}));
  const auto leaves = [&](double percent, const std::vector<Value>& row) {
    return gives({.op = Op::prune, .a = a, .percent = percent}, from_dense({row}));
  };
  EXPECT_TRUE(leaves(24, {1, 2, -2, 3}));
  EXPECT_TRUE(leaves(25, {0, 2, -2, 3}));
  EXPECT_TRUE(leaves(74, {0, 2, -2, 3}));
  EXPECT_TRUE(leaves(75, {0, 0, 0, 3}));
  EXPECT_TRUE(leaves(100, {0, 0, 0, 0}));
  EXPECT_TRUE(gives({.op = Op::prune, .a = upload(zeros(3, 3)), .percent = 50}, zeros(3, 3)));
}

TEST_P(Operations, PruningNeverHidesANaN) {
  const DeviceMatrix a = upload(from_rows(4, {{{0, 1}, {1, NAN}, {2, INFINITY}, {3, -NAN}}}));
  for (const double percent : {50, 100}) {
    EXPECT_EQ(result({.op = Op::prune, .a = a, .percent = percent}).entries,
              (std::vector<Index>{1, 3}));
  }
  EXPECT_EQ(result({.op = Op::prune, .a = a, .threshold = 9}).entries,
            (std::vector<Index>{1, 2, 3}));
}

}  // namespace
}  // namespace weft::test
