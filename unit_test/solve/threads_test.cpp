// The host's kernels on several threads, which the serial builds would otherwise never share out.
#include <solve/fixture.hpp>
#include <support/host_rig.hpp>
#include <weft/core/memory_source.hpp>
#include <weft/solve/host/kernels.hpp>

#include <set>

namespace weft::test {
namespace {

namespace solving = detail::solving;
using Kernels = solving::HostKernels<double, int, int>;

/// Runs its workers one after another, as a busy or nested instance may.
class InTurn final : public detail::host::Workers {
  int concurrency() const override { return 3; }
  void launch(const char*, int count, const std::function<void(int)>& body) const override {
    while (count-- > 0) body(count);
  }
};

TEST(SolveThreads, GiveTheBitsOfOneThread) {
  Generator random(3);
  std::set<bool> kinds;
  for (const HostMatrix& pattern :
       {random.stencil(40, 60, 24, false), random.stencil(20, 30, 12, true),
        random.uniform(30'000, 30'000, 0, 6)}) {
    const Stored<double, int, int> a(dominant(pattern));
    const int n = a.raw.pattern.num_rows;
    std::vector<int> below(n);
    for (int i = 0; i < n; ++i) {
      below[i] = int(std::count_if(&a.entries[a.row_map[i]], a.entries.data() + a.row_map[i + 1],
                                   [&](int column) { return column < i; }));
    }
    const auto results = [&](const detail::host::Workers& workers) {
      detail::MemoryLedger ledger(detail::memory_source<Kokkos::HostSpace>(), ~std::size_t(0));
      detail::Arena arena(ledger, "test");
      std::vector<std::vector<double>> all;
      for (const bool second : {false, true}) {
        const auto schedule = [&](bool upper) {
          const auto made = Kernels::Schedule::make({a.raw.pattern, below.data(), upper},
                                                    workers.concurrency(), 4, arena);
          EXPECT_EQ(made.workers(), workers.concurrency());
          if (made.workers() > 1) kinds.insert(made.is_pipeline());
          return made;
        };
        double* x = all.emplace_back(n, 1).data();
        EXPECT_EQ(Kernels::substitute(
                      workers, schedule(second), {a.raw.pattern, below.data(), second}, nullptr,
                      {a.raw.values, false, false, 1, {x, n, 1, 1, 1}, {x, n, 1, 1, 1}}),
                  solving::no_fault);
        std::vector<double> dense(std::size_t(n) * workers.concurrency());
        const auto found = Kernels::eliminate(workers, schedule(false),
                                              {{a.raw.pattern, below.data(), false},
                                               all.emplace_back(a.values.size()).data(),
                                               a.raw.values,
                                               a.row_map.data(),
                                               second,
                                               1.2,
                                               2},
                                              dense.data());
        all.push_back({double(found.fault), double(found.boosted)});
      }
      return all;
    };
    const auto alone = results(PlainThreads(1));
    EXPECT_TRUE(results(PlainThreads(3)) == alone);
    EXPECT_TRUE(results(InTurn()) == alone);
  }
  EXPECT_EQ(kinds.size(), 2U) << "both levels and a pipeline should have been chosen";
}

}  // namespace
}  // namespace weft::test
