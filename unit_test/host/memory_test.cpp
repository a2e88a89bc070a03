// What the host kernels take, and how they do with less.
#include <host/harness.hpp>
#include <support/compare.hpp>
#include <support/generators.hpp>
#include <weft/config.hpp>
#include <weft/core/host_memory.hpp>
#include <weft/core/memory_source.hpp>
#include <weft/spgemm.hpp>
#include <weft/spgemm/host/pool.hpp>

#include <cmath>

namespace weft::test {
namespace {

constexpr std::size_t megabyte = 1 << 20;

TEST(HostMemory, EveryBudgetFromAFewTablesUpGivesTheProduct) {
  Generator random(1);
  const HostMatrix a = random.power_law(1500, 1500, 300);
  const HostMatrix expected = builds()[0].multiply(a, a, {}).c;
  std::set<std::set<Method>> plans;
  for (std::size_t budget = 8192; budget < 8 * megabyte; budget += budget / 2) {
    for (const bool reuse : {false, true}) {
      const Outcome outcome =
          builds()[0].multiply(a, a, {.threads = 4, .budget = budget, .reuse = reuse});
      ASSERT_TRUE(outcome.c == expected) << budget;
      EXPECT_LE(outcome.peak_bytes, budget);
      if (reuse) plans.insert(outcome.methods);
    }
  }
  EXPECT_TRUE(plans.contains({Method::ranked}));
  EXPECT_GT(plans.size(), 1U);
}

TEST(HostMemory, ABudgetForFewerTablesThanThreadsGivesTheProduct) {
  Generator random(4);
  const HostMatrix b = random.uniform(400, 200'000, 40, 40);
  // The later a row, the heavier, so the chunks that lead are out of row order.
  std::vector<Row> rows(200);
  for (Index i = 0; i < 200; ++i) rows[i] = random.row(i + 1, 0, 400);
  const HostMatrix a = from_rows(400, rows);
  const Outcome outcome = builds()[0].multiply(a, b, {.threads = 8, .budget = 300'000});
  EXPECT_TRUE(outcome.c == builds()[0].multiply(a, b, {}).c);
}

TEST(HostMemory, ABudgetBelowOneTableIsRefusedByName) {
  Generator random(2);
  const HostMatrix a = random.uniform(100, 100, 5, 9);
  EXPECT_TRUE(throws(ErrorCode::out_of_memory, {"memory_budget"},
                     [&] { builds()[0].multiply(a, a, {.budget = 256}); }));
}

TEST(HostMemory, ManyColumnsAndOneHugeRowDoNotMultiplyWithTheThreads) {
  Generator random(3);
  const HostMatrix b = random.widened(random.uniform(4000, 1'000'000, 20, 30), 2'000'000'000);
  HostMatrix a = random.uniform(4000, 4000, 4, 8);
  a.append(random.row(4000, 0, 4000));
  const Outcome one = builds()[0].multiply(a, b, {.threads = 1});
  const Outcome many = builds()[0].multiply(a, b, {.threads = 32});
  EXPECT_TRUE(many.c == one.c);
  EXPECT_GT(many.most_workers, 16);
  EXPECT_LT(one.peak_bytes, 32 * megabyte);
  EXPECT_LT(many.peak_bytes, 48 * megabyte);
}

TEST(HostMemory, LightRowsShareTheWideDirectTableOfAHugeRow) {
  Generator random(5);
  const Index columns = 4 * 32 * detail::host::tuning::most_direct_words;
  HostMatrix b = random.uniform(100, columns, 10, 30);
  b.append(random.row(3000, 0, columns));
  // On both sides of the limit for sorting, before and after the huge row.
  std::vector<Row> rows(61);
  for (Row& row : rows) row = random.row(random.between(4, 24), 0, 100);
  rows[30] = Row(100, Entry{100, 1});
  EXPECT_TRUE(all_multiply(from_rows(101, rows), b));
}

#ifdef __linux__

TEST(HostMemory, OptionalMemoryYieldsToWhatIsPromised) {
  detail::MemoryLedger ledger(detail::memory_source<Kokkos::HostSpace>(), ~std::size_t(0));
  detail::Arena arena(ledger, "weft::test");
  detail::host::Headroom headroom(ledger);
  const std::size_t large = 2 * detail::unquestioned_bytes;
  ASSERT_TRUE(headroom.reserve(arena, large));
  headroom.promise(detail::total_host_memory());
  EXPECT_FALSE(headroom.suffices());
  arena.clear();
  EXPECT_FALSE(headroom.reserve(arena, large));
  EXPECT_EQ(ledger.held(), 0U);
}

#if defined(WEFT_HAS_DOUBLE) && defined(WEFT_HAS_64_32)
TEST(HostMemory, AResultPastTheMachinesMemoryIsRefusedWithItsCount) {
  using Space = Kokkos::DefaultHostExecutionSpace;
  using Matrix = CsrMatrix<double, Space, std::int64_t>;
  // Each of its arrays alone would be granted.
  const int n = int(std::sqrt(double(detail::total_host_memory()) / 11));
  const auto ones_matrix = [](int rows, int cols) {
    const Kokkos::View<std::int64_t*, Space> row_map("row_map", rows + 1);
    const Kokkos::View<int*, Space> entries("entries", rows * cols);
    for (int i = 0; i <= rows; ++i) row_map(i) = std::int64_t(i) * cols;
    for (int k = 0; k < rows * cols; ++k) entries(k) = k % cols;
    return Matrix(rows, cols, row_map, entries,
                  Kokkos::View<double*, Space>("values", rows * cols));
  };
  EXPECT_TRUE(throws(ErrorCode::out_of_memory, {detail::with_commas(std::int64_t(n) * n)},
                     [&] { spgemm(Space(), ones_matrix(n, 1), ones_matrix(1, n)); }));
}
#endif

#endif

}  // namespace
}  // namespace weft::test
