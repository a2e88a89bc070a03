// Rows that share a map, and threads that share the rows.
#include <host/harness.hpp>
#include <support/generators.hpp>
#include <weft/core/workers.hpp>

#include <algorithm>

namespace weft::test {
namespace {

TEST(HostSharing, AStencilHasOneMapForEachKindOfBoundary) {
  Generator random(1);
  for (const bool corners : {false, true}) {
    const HostMatrix a = random.stencil(9, 10, 11, corners);
    EXPECT_TRUE(all_multiply(a, a));
    for (const Isa isa : isas()) {
      // Up to two steps from either end of each axis, or further inside.
      EXPECT_LE(builds()[0].multiply(a, a, {.isa = isa, .reuse = true}).distinct_maps, 5U * 5 * 5);
    }
  }
}

TEST(HostSharing, ARowThatDiffersInOneColumnIsNoTwin) {
  Generator random(2);
  const HostMatrix stencil = random.stencil(8, 7, 6, true);
  HostMatrix dented = stencil;
  for (Index row = 0; row < dented.num_rows; row += 13) {
    // Moves one entry into the gap after it, which keeps the row sorted and its length the same.
    const Index k = random.between(dented.row_map[row], dented.row_map[row + 1] - 2);
    if (dented.entries[k] + 1 < dented.entries[k + 1]) ++dented.entries[k];
  }
  ASSERT_NE(dented.entries, stencil.entries);
  EXPECT_TRUE(all_multiply(stencil, dented));
  EXPECT_TRUE(all_multiply(dented, stencil));
}

TEST(HostSharing, TwinsMayPickEmptyRowsAndShiftDownwards) {
  Generator random(3);
  std::vector<Row> rows(400);
  for (Index i = 0; i < 400; ++i) {
    if (i % 3 != 0) rows[i] = {{399 - i, random.value()}, {402 - i, random.value()}};
  }
  EXPECT_TRUE(all_multiply(random.banded(400, 400, 2), from_rows(403, rows)));
}

TEST(HostSharing, TheRowsOfABlockShareAMap) {
  Generator random(4);
  const HostMatrix a = random.blocks(150, 3, 3, 8);
  EXPECT_TRUE(all_multiply(a, a));
  EXPECT_LE(builds()[0].multiply(a, a, {.reuse = true}).distinct_maps, 150U);
}

TEST(HostSharing, BitsDependOnNeitherThreadsNorBudgetNorMethod) {
  Generator random(5);
  for (const HostMatrix& pattern : {random.stencil(12, 12, 12, true), random.blocks(300, 1, 5, 9),
                                    random.power_law(2500, 2500, 400)}) {
    const HostMatrix a = random.with_fractions(pattern);
    for (const Build& build : builds()) {
      for (const Isa isa : isas()) {
        const HostMatrix expected = build.multiply(a, a, {.isa = isa}).c;
        for (Settings settings :
             {Settings{.threads = 7, .reuse = true}, Settings{.threads = 3, .budget = 100'000},
              Settings{.threads = 2, .shed = true}}) {
          settings.isa = isa;
          ASSERT_TRUE(build.multiply(a, a, settings).c == expected)
              << build.name << ", Isa " << int(isa) << ", " << settings.threads << " threads";
        }
      }
    }
  }
}

TEST(HostSharing, SmallProductsTakeFewThreadsAndHeavyRowsSpread) {
  Generator random(6);
  const HostMatrix small = random.stencil(20, 20, 1, false);
  EXPECT_EQ(builds()[0].multiply(small, small, {.threads = 16}).most_workers, 1);
  const HostMatrix scattered = random.uniform(300, 300, 8, 8);
  const int workers = builds()[0].multiply(scattered, scattered, {.threads = 16}).most_workers;
  EXPECT_GT(workers, 1);
  EXPECT_LT(workers, 16);

  // Eight neighbouring entries of A make nearly all the products.
  std::vector<Row> rows(2000, Row{{0, 1}});
  for (Index i = 100; i < 108; ++i) rows[i] = random.row(60'000, 0, 100'000);
  const HostMatrix b = from_rows(100'000, rows);
  const Outcome outcome = builds()[0].multiply(identity(2000), b, {.threads = 8});
  EXPECT_EQ(outcome.most_workers, 8);
  EXPECT_EQ(outcome.c.entries, b.entries);
}

TEST(HostSharing, AQueueDealsEachTaskOnceAndEachWorkerItsOwnNumberFirst) {
  using detail::host::TaskQueue;
  for (const std::size_t tasks : {3, 4, 5, 50}) {
    std::vector<TaskQueue::Range> ranges(3);
    const TaskQueue queue(ranges, Index(tasks));
    std::vector<int> runs(tasks);
    for (const int worker : {1, 2, 0}) {
      std::vector<std::size_t> taken;
      queue.drain(worker, [&](std::size_t task) { taken.push_back(task); });
      EXPECT_EQ(taken.at(0), std::size_t(worker));
      for (const std::size_t task : taken) ++runs.at(task);
    }
    EXPECT_EQ(runs, std::vector<int>(tasks, 1));
  }
}

}  // namespace
}  // namespace weft::test
