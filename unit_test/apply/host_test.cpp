// The host's bundles, on any number of threads, against the kernels that read the pattern itself.
#include <apply/oracle.hpp>
#include <support/host_rig.hpp>
#include <weft/apply/host/rows.hpp>
#include <weft/config.hpp>
#include <weft/core/memory_source.hpp>

#include <gtest/gtest.h>

#if defined(WEFT_HAS_DOUBLE) && defined(WEFT_HAS_32_32)

namespace weft::test {
namespace {

using namespace detail::applying::cpu;
using Direct = RowKernels<double, int, int>;

/// A pattern's bundles, and their memory.
struct Bundled {
  Bundled(const HostMatrix& m, bool transposed, int threads, std::size_t budget = ~std::size_t(0))
      : a(m),
        workers(threads),
        ledger(detail::memory_source<Kokkos::HostSpace>(), budget),
        bundles(Bundler<int, int>::run(workers, a.raw.pattern, transposed, arena)) {}

  Stored<double, int, int> a;
  PlainThreads workers;
  detail::MemoryLedger ledger;
  detail::Arena arena{ledger, "weft::test"};
  Bundles bundles;
};

std::vector<double> fractions(Index length) {
  std::vector<double> all(length);
  for (Index i = 0; i < length; ++i) all[i] = 1 / double(3 + i % 101);
  return all;
}

/// Row i has the columns of `first`, plus i * shift.
HostMatrix shifted_rows(Index rows, Row first, Index shift, Index num_cols) {
  HostMatrix a = zeros(0, num_cols);
  for (Index i = 0; i < rows; ++i) {
    a.append(first);
    for (auto& [column, value] : first) column += shift;
  }
  return a;
}

std::vector<HostMatrix> every_kind_of_bundle() {
  Generator random(1);
  std::vector<HostMatrix> all = every_kind_of_row();
  HostMatrix full_column = zeros(0, 5);
  for (Index i = 0; i < 20'000; ++i) full_column.append({{3, 1}});
  const Row repeating = random.with_repeats(random.uniform(1, 90, 20, 20), 50).row(0);
  all.insert(all.end(),
             {random.stencil(40, 15, 11, false), random.stencil(20, 9, 8, true),
              random.blocks(150, 1, 8, 12), random.shuffled(random.banded(3000, 2500, 9, 70), 30),
              random.uniform(4000, 200'000, 0, 12), random.uniform(40'000, 900, 0, 1),
              random.uniform(90, 9000, 250, 600), full_column, shifted_rows(700, repeating, 0, 90),
              shifted_rows(700, repeating, 1, 800), shifted_rows(700, repeating, 2, 1500),
              shifted_rows(903, random.row(6, 0, 80'000), 1, 81'000),
              shifted_rows(901, random.row(31, 2700, 90'000), -3, 93'000),
              shifted_rows(901, random.row(32, 0, 90'000), 1, 91'000),
              shifted_rows(7, random.row(40, 0, 90'000), 0, 90'000)});
  for (HostMatrix& a : all) a = random.with_fractions(a);
  return all;
}

TEST(HostBundles, BitsDependOnNeitherThreadsNorKernel) {
  int number = 0;
  for (const HostMatrix& m : every_kind_of_bundle()) {
    ++number;
    for (const bool transposed : {false, true}) {
      const std::vector<double> x = fractions(transposed ? m.num_rows : m.num_cols);
      const Index rows = transposed ? m.num_cols : m.num_rows;
      for (const auto& [threads, beta] : {std::pair(1, 0.0), {2, 1.0}, {3, 0.0}, {7, -0.3}}) {
        const Bundled own(m, transposed, threads);
        ASSERT_FALSE(own.bundles.lists.empty());
        const auto& [pattern, values] = own.a.raw;
        std::vector<double> y = beta == 0 ? std::vector<double>(rows, NAN) : fractions(rows);
        std::vector<double> expected = y;
        const PlainThreads one(1);
        ASSERT_TRUE(
            transposed
                ? Direct::multiply_transposed(one, pattern, Trust::no,
                                              {0.7, beta, values, false, x.data(), expected.data()})
                : Direct::multiply(one, {pattern, values, nullptr, {}, false}, Trust::no,
                                   {0.7,
                                    beta,
                                    {x.data(), m.num_cols, 1, 1, 1},
                                    {expected.data(), rows, 1, 1, 1}}));
        BundleKernels<double>::multiply(own.workers, own.bundles,
                                        {0.7, beta, values, false, x.data(), y.data()});
        EXPECT_TRUE(y == expected)
            << "matrix " << number << ", transposed " << transposed << ", threads " << threads;
      }
    }
  }
}

TEST(HostBundles, StencilsAndBlocksTakeAboutAByteAnEntry) {
  Generator random(2);
  for (const HostMatrix& m : {random.stencil(30, 30, 30, true), random.blocks(900, 3, 3, 30)}) {
    for (const bool transposed : {false, true})
      EXPECT_LT(Bundled(m, transposed, 1).ledger.held(), std::size_t(m.nnz()) * 5 / 4);
  }
}

TEST(HostBundles, ATransposeIsSharedByItsEntriesAndColumns) {
  const HostMatrix m = Generator(3).power_law(20'000, 20'000, 300);
  const Bundled own(m, true, 4);
  ASSERT_EQ(own.bundles.lists.size(), 4U);
  for (const BundleList& list : own.bundles.lists) {
    const Index entries = std::ranges::count_if(
        m.entries, [&](Index column) { return list.begin <= column && column < list.end; });
    EXPECT_LT(entries + list.end - list.begin, (m.nnz() + m.num_cols) / 3);
  }
}

TEST(HostShares, EveryPieceIsVisitedOnce) {
  for (const int threads : {1, 2, 5}) {
    for (const int each : {1, 8}) {
      std::vector<int> visits(std::size_t(threads) * each);
      detail::applying::cpu::share_pieces(PlainThreads(threads), "", threads, std::ssize(visits),
                                          [&](std::int64_t piece) { ++visits.at(piece); });
      EXPECT_EQ(visits, std::vector<int>(visits.size(), 1));
    }
  }
}

TEST(HostBundles, WithoutMemoryThereAreNoneAndNothingIsHeld) {
  const HostMatrix m = Generator(4).uniform(3000, 3000, 0, 20);
  for (const std::size_t budget : {0, 1000}) {
    const Bundled own(m, true, 3, budget);
    EXPECT_TRUE(own.bundles.lists.empty());
    EXPECT_EQ(own.ledger.held(), 0U);
  }
}

}  // namespace
}  // namespace weft::test

#endif
