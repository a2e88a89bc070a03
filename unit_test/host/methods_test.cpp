// Each way of finding a row and adding its products, at and around its limits.
#include <host/harness.hpp>
#include <support/compare.hpp>
#include <support/generators.hpp>

#include <cmath>

namespace weft::test {
namespace {

namespace tuning = detail::host::tuning;

/// `length` entries in each of `rows` equal rows.
HostMatrix picks_all(Generator& random, Index rows, Index length) {
  return random.with_new_values(ones(rows, length));
}

/// `rows` rows that together hold exactly `count` columns, with gaps, and overlap a little.
HostMatrix covering(Generator& random, Index rows, Index count) {
  std::vector<Row> parts(rows);
  for (Index column = 0; column < count; ++column) {
    const Index owner = random.between(0, rows - 1);
    for (Index row = 0; row < rows; ++row) {
      if (row == owner || random.between(0, rows) == 0) {
        parts[row].push_back({3 * column, random.value()});
      }
    }
  }
  return from_rows(3 * count, parts);
}

TEST(HostMethods, EveryNumberOfProductsInTheSortingNetworks) {
  Generator random(1);
  for (Index products = 1; products <= tuning::most_sorted_keys + 1; ++products) {
    for (const Index length : {1, 5, 32, 33}) {
      std::vector<Row> rows;
      const Index span = products / length + 1 + random.any_scale(products);
      rows.reserve(length);
      for (Index k = 0; k < length; ++k)
        rows.push_back(random.row((products + k) / length, 7, span));
      ASSERT_TRUE(all_multiply(picks_all(random, 1, length), from_rows(span + 7, rows)))
          << products << " products from " << length << " entries";
    }
  }
}

TEST(HostMethods, EveryWidthOfStripForEverySizeOfGroup) {
  Generator random(2);
  for (Index count = 1; count <= 140; ++count) {
    for (const Index rows : {1, 2, 3, 4, 5}) {
      ASSERT_TRUE(all_multiply(picks_all(random, rows, 4), covering(random, 4, count)))
          << rows << " rows of " << count;
    }
  }
}

TEST(HostMethods, RowsThatEndAtTheEdgeOfABatchOrWindow) {
  Generator random(3);
  for (const Index terms : {tuning::batch_terms, 2 * tuning::batch_terms}) {
    for (Index extra = -17; extra <= 17; ++extra) {
      const HostMatrix b = from_rows(9000, {random.row(terms + extra, 0, 9000),
                                            {},
                                            random.row(1, 0, 9000),
                                            random.row(20, 0, 9000)});
      const HostMatrix a = from_dense({{0, 0, 1, 0},
                                       {0, 2, 0, 1},
                                       {0, 0, 1, 1},
                                       {3, 0, 0, 0},
                                       {1, 1, 0, 0},
                                       {0, 1, 0, 0},
                                       {1, 2, 3, 4},
                                       {0, 0, 0, 1}});
      ASSERT_TRUE(all_multiply(a, b)) << terms + extra;
    }
  }
  EXPECT_TRUE(all_multiply(random.uniform(3000, 500, 0, 6), random.power_law(500, 3000, 1500)));
}

/// Each row picks its own `length` rows of B, so that none is like another.
HostMatrix picks_in_turn(Generator& random, Index rows, Index length) {
  std::vector<Row> picks;
  picks.reserve(rows);
  for (Index row = 0; row < rows; ++row) picks.push_back(random.row(length, row * length, length));
  return from_rows(rows * length, picks);
}

TEST(HostMethods, ShortRowsOfEveryCountWithColumnsThatShareCells) {
  Generator random(9);
  constexpr Index length = 40;
  // A row is sifted only after a short one. Columns a table apart all share one cell.
  for (const Index gap : {37, tuning::short_row_cells / 8, tuning::short_row_cells}) {
    std::vector<Row> rows;
    for (Index count = 1; count <= tuning::most_sorted_keys + 2; ++count) {
      for (const Index span : {Index(9), count}) {
        for (Index k = 0; k < length; ++k) {
          Row& row = rows.emplace_back(random.row(k % 7 == 3 ? 0 : (span + 1) / 2, 0, span));
          for (Entry& entry : row) entry.column *= gap;
        }
      }
    }
    const HostMatrix a = picks_in_turn(random, std::ssize(rows) / length, length);
    EXPECT_TRUE(all_multiply(a, from_rows(200 * gap, rows))) << gap;
  }
}

TEST(HostMethods, RowsTooLargeForTheWindowFollowShortOnes) {
  Generator random(10);
  constexpr Index width = 16;
  for (const Index terms : {Index(1), width}) {
    const Index most = std::min<Index>(tuning::short_row_picks, tuning::short_row_products / terms);
    std::vector<Row> rows;
    for (const Index length : {Index(200), most, Index(200), most + 1, Index(200), Index(1)}) {
      rows.push_back(random.row(length, 0, 600));
    }
    const HostMatrix b = random.widened(random.uniform(600, width + 4, terms, terms), 50'000);
    EXPECT_TRUE(all_multiply(from_rows(600, rows), b)) << terms;
  }
}

TEST(HostMethods, ListedRowsOfEveryCountWithColumnsThatShareCells) {
  Generator random(12);
  constexpr Index length = 9;
  // Unsorted rows of B are listed on every processor. A row of over 16 is copied on its own.
  for (const Index gap : {41, tuning::short_row_cells / 16, tuning::short_row_cells}) {
    std::vector<Row> rows;
    for (Index count = 1; count <= tuning::most_listed_entries + 2; ++count) {
      const HostMatrix parts = covering(random, length, count);
      for (const Index share : {1, 3}) {
        for (Index k = 0; k < length; ++k) {
          Row& row = rows.emplace_back(share == 1 || k % 3 == 0 ? parts.row(k) : Row());
          for (Entry& entry : row) entry.column = entry.column / 3 * gap;
        }
      }
    }
    const HostMatrix a = picks_in_turn(random, std::ssize(rows) / length, length);
    const HostMatrix b = reversed(random.with_repeats(from_rows(200 * gap, rows), 10));
    EXPECT_TRUE(all_multiply(a, b)) << gap;
  }
}

TEST(HostMethods, RowsWithoutAMapAroundTheWidestDenseCopy) {
  Generator random(13);
  for (Index span = tuning::most_dense_columns - 1; span <= tuning::most_dense_columns + 1;
       ++span) {
    const Row ends{{5, random.value()}, {4 + span, random.value()}};
    const HostMatrix b = from_rows(3000, {ends, random.row(40, 5, span), ends});
    EXPECT_TRUE(all_multiply(picks_all(random, 2, 3), b, {.shed = true})) << span;
  }
}

TEST(HostMethods, EveryWidthOfRowsOfBits) {
  Generator random(11);
  for (const Index columns : {1, 31, 32, 33, 64, 65, 129, 511, 512, 513, 1000, 1024, 1025}) {
    // Rows of C run from empty to full, and some are too sparse for masks.
    const HostMatrix b = random.uniform(90, columns, 0, (columns + 3) / 4);
    const HostMatrix a = random.uniform(70, 90, 0, 20);
    EXPECT_TRUE(all_multiply(a, b)) << columns;
    EXPECT_TRUE(all_multiply(a, b, {.shed = true})) << columns;
    EXPECT_TRUE(all_multiply(a, reversed(random.with_repeats(b, 10)))) << columns;
    EXPECT_TRUE(all_multiply(random.power_law(300, 90, 90),
                             random.uniform(90, columns, 0, 1 + columns / 128)))
        << columns;
  }
}

TEST(HostMethods, SlotsWidenPastSixteenBits) {
  Generator random(4);
  for (const Index count : {1 << 16, (1 << 16) + 1}) {
    const HostMatrix a = picks_all(random, 1, 2);
    const HostMatrix b = reversed(covering(random, 2, count));
    EXPECT_TRUE(all_multiply(a, b));
    EXPECT_EQ(builds()[0].multiply(a, b, {.reuse = true}).methods,
              std::set{count == 1 << 16 ? Method::narrow_slots : Method::wide_slots});
  }
}

TEST(HostMethods, MasksServeRowsOfAUpToTheirLimit) {
  Generator random(5);
  for (const Index length : {tuning::most_masked_entries, tuning::most_masked_entries + 1}) {
    const HostMatrix a = picks_all(random, 2, length);
    const HostMatrix b = random.widened(random.uniform(length, 70, 1, 9), 200);
    EXPECT_TRUE(all_multiply(a, b));
    const bool masked = isas().back() == Isa::avx512 && length == tuning::most_masked_entries;
    EXPECT_EQ(builds()[0].multiply(a, b, {.reuse = true}).methods,
              std::set{masked ? Method::masks : Method::narrow_slots});
  }
}

TEST(HostMethods, AFullRowNeedsNoMap) {
  Generator random(6);
  const HostMatrix a = picks_all(random, 1, 2);
  const HostMatrix b = reversed(picks_all(random, 2, 3000));
  EXPECT_TRUE(all_multiply(a, b));
  EXPECT_EQ(builds()[0].multiply(a, b, {.reuse = true}).distinct_maps, 0U);
}

TEST(HostMethods, ColumnsAtTheLimitsOfTablesKeysAndLanes) {
  Generator random(7);
  const Index one = 1;
  for (const Index limit : {32 * tuning::most_direct_words, one << (32 - tuning::source_bits),
                            (one << 31) - 1, one << 50}) {
    for (const Index columns : {limit - 1, limit, limit + 1}) {
      HostMatrix b = random.widened(random.power_law(99, 3000, 600), columns);
      b.append({{0, random.value()}, {columns - 1, random.value()}});
      const HostMatrix a = random.power_law(100, b.num_rows, 100);
      EXPECT_TRUE(all_multiply(a, b)) << columns;
      EXPECT_TRUE(all_multiply(picks_all(random, 1, 1), row_range(b, 99, 100))) << columns;
    }
  }
}

TEST(HostMethods, RandomProblemsOfEveryKind) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Generator random(seed);
    const Index n = 1 + random.any_scale(300);
    const auto any_square = [&] {
      const std::vector<HostMatrix> kinds{random.uniform(n, n, 0, random.any_scale(30)),
                                          random.power_law(n, n, n),
                                          random.banded(n, n, random.any_scale(20), 90)};
      return kinds[random.between(0, 2)];
    };
    HostMatrix a = seed % 4 == 0 ? random.blocks(n / 4 + 1, 1, 6, 6) : any_square();
    HostMatrix b = seed % 4 == 0 ? random.with_new_values(a) : any_square();
    if (seed % 3 == 0) a = random.shuffled(random.with_repeats(a, 10), 30);
    if (seed % 5 == 0) b = random.shuffled(random.with_repeats(b, 10), 30);
    if (seed % 7 == 0) b = random.widened(b, b.num_cols * random.any_scale(100'000));
    if (a.nnz() == 0 || b.nnz() == 0) continue;
    ASSERT_TRUE(all_multiply(a, b, {.shed = seed % 6 == 1})) << "seed " << seed;
  }
}

TEST(HostMethods, AnInfinityReachesOnlyItsOwnEntries) {
  const HostMatrix a = from_dense({{INFINITY, 1}});
  const HostMatrix b = from_dense({{1, 0, 0, 0}, {0, 2, 0, 3}});
  for (const Build& build : builds()) {
    const HostMatrix c = build.multiply(a, b, {}).c;
    ASSERT_EQ(c.nnz(), 3);
    EXPECT_TRUE(std::isinf(c.values[0].real()));
    EXPECT_EQ(c.values[1], 2.0) << build.name;
    EXPECT_EQ(c.values[2], 3.0) << build.name;
  }
}

TEST(HostMethods, TheSurveyNoticesAFaultInAnyWorkersShare) {
  Generator random(8);
  const HostMatrix good = random.stencil(20, 20, 20, false);
  for (int round = 0; round < 60; ++round) {
    HostMatrix bad = good;
    const Index wrong[] = {-1, good.nnz() + 1, std::numeric_limits<std::int32_t>::min()};
    std::vector<Index>& array = round % 2 == 0 ? bad.row_map : bad.entries;
    array[random.between(0, std::ssize(array) - 1)] = wrong[round % 3];
    for (const bool left : {true, false}) {
      EXPECT_TRUE(throws(ErrorCode::malformed_matrix, {}, [&] {
        builds()[0].multiply(left ? bad : good, left ? good : bad, {.threads = 1 + round % 5});
      })) << round;
    }
  }
}

}  // namespace
}  // namespace weft::test
