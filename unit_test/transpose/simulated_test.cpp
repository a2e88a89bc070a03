// The GPU's transposition and smoothing on simulated warps.
#include <support/generators.hpp>
#include <support/oracle.hpp>
#include <support/simulated.hpp>
#include <transpose/rig.hpp>
#include <weft/galerkin/smoother.hpp>
#include <weft/transpose/gpu_scatter.hpp>

namespace weft::test {
namespace {

using namespace detail::transposition;

struct Kernels final : detail::TransposeKernels<Host, int, int> {
  Outcome scatter(const Host& /*exec*/, const detail::RawPattern<int, int>& a,
                  const Target<int, int>& target, detail::Arena& work) override {
    return GpuScatter<Simulated, int, int>(Simulated(), a, target, work).run();
  }
};

testing::AssertionResult simulates(const Task& task) {
  Simulated::launched.clear();
  return transposes<Kernels, double, int, int>(task);
}

TEST(SimulatedTranspose, EveryShapeOfMatrixIsTransposed) {
  for (const Task& task : transpositions()) {
    EXPECT_TRUE(simulates(task));
    const bool too_long = task.name.starts_with("one full column") || task.name == "long columns";
    if (too_long || task.name.ends_with("mesh") || task.name == "crowded columns") {
      EXPECT_EQ(Simulated::launched.contains("weft::radix_move"), too_long) << task.name;
    }
    if (task.name == "mesh" || task.name == "undirected graph" ||
        task.name == "all but symmetric") {
      EXPECT_TRUE(Simulated::launched.contains("weft::transpose::mirror")) << task.name;
      EXPECT_EQ(Simulated::launched.contains("weft::transpose::deal"),
                task.name == "all but symmetric");
    }
  }
}

TEST(SimulatedTranspose, ComplexValuesMoveWhole) {
  for (const HostMatrix& a :
       {Generator(1).banded(700, 600, 3), Generator(2).uniform(900, 2, 1, 2)}) {
    const Task task{"", {Family::transpose, {Taken::conjugated}}, {a}};
    EXPECT_TRUE((transposes<Kernels, Kokkos::complex<double>, int, int>(task)));
  }
}

TEST(SimulatedTranspose, AScatteredMatrixIsDealtTwice) {
  Generator make(4);
  const HostMatrix a = make.uniform(3000, 1 << 20, 0, 12);
  for (const HostMatrix& variant : {a, make.with_repeats(a, 1)}) {
    EXPECT_TRUE(simulates({"", {}, {variant}}));
    EXPECT_TRUE(Simulated::launched.contains("weft::transpose::deal_narrow"));
  }

  // A long column shows only when the narrow bins are counted.
  HostMatrix with_hub = zeros(0, a.num_cols);
  for (int i = 0; i < 5000; ++i) {
    Row row = make.row(5, 1, a.num_cols - 1);
    row.insert(row.begin(), {0, make.value()});
    with_hub.append(row);
  }
  EXPECT_TRUE(simulates({"", {}, {with_hub}}));
  EXPECT_TRUE(Simulated::launched.contains("weft::transpose::count_narrow"));
  EXPECT_TRUE(Simulated::launched.contains("weft::radix_move"));
}

TEST(SimulatedTranspose, LongColumnsAreSplitByRow) {
  Generator make(5);
  for (const HostMatrix& a : {make.uniform(3000, 37, 0, 20), make.banded(400, 410, 60, 70)}) {
    EXPECT_TRUE(simulates({"", {}, {a}}));
    EXPECT_FALSE(Simulated::launched.contains("weft::radix_move"));
  }
}

TEST(SimulatedTranspose, BinsThatShareASlotAreKeptApart) {
  HostMatrix a = zeros(0, 1 << 21);
  Row row;
  for (int bin = 0; bin < 1 << 11 && row.size() < 6; ++bin) {
    if (Bins<int, int>::slot_of(bin) != 0) continue;
    row.push_back({Index(bin) << 10, 1.0 + bin});
    row.push_back({(Index(bin) << 10) + 1, 2.0 + bin});
  }
  ASSERT_GT(row.size(), 2U);
  for (int i = 0; i < 40; ++i) a.append(row);
  a.num_cols = row.back().column + 1;
  EXPECT_TRUE(simulates({"", {}, {a}}));
}

TEST(SimulatedSmoothing, GroupsAndTeamsScaleTheirRows) {
  Generator make(6);
  HostMatrix a = make.uniform(1199, 1200, 0, 30);
  a.append(make.row(1200, 0, 1200));
  a = real_part(with_diagonal(make.with_repeats(a, 10)));
  const std::vector<int> row_map(a.row_map.begin(), a.row_map.end());
  const std::vector<int> entries(a.entries.begin(), a.entries.end());
  const std::vector<double> values = values_as<double>(a.values);
  const detail::RawPattern<int, int> pattern{row_map.data(), entries.data(), 1200, 1200,
                                             int(a.nnz())};

  detail::MemoryLedger ledger(detail::memory_source<Kokkos::HostSpace>(), std::size_t(1) << 30);
  detail::smoothing::Smoother<Simulated, double, int, int> smoother(ledger);
  smoother.prepare(pattern);
  HostMatrix scaled = a;
  scaled.values =
      values_from(smoother.fill(Simulated(), {pattern, values.data()}, 0.5, true).values, a.nnz());
  const Task task{"", {Family::smooth, {}, 0.5}, {a, identity(1200)}};
  EXPECT_TRUE(matches(product(scaled, identity(1200)), task.expected(false)));
}

TEST(SimulatedTranspose, MalformedInputIsRefused) {
  // One for each method: mirrors, bins and the radix sort.
  for (const HostMatrix& valid :
       {Generator(3).banded(900, 900, 2), Generator(3).banded(900, 901, 2),
        Generator(3).uniform(900, 1 << 20, 3, 5)}) {
    for (const Index fault : {-7, 1 << 30}) {
      for (const auto array : {&HostMatrix::row_map, &HostMatrix::entries}) {
        for (const int place : {0, 450, 900}) {
          HostMatrix a = valid;
          (a.*array)[place] = fault;
          EXPECT_TRUE(throws(ErrorCode::malformed_matrix, {"A is not valid"}, [&] {
            static_cast<void>(simulates({"", {}, {a}}));
          }));
        }
      }
    }
  }
}

}  // namespace
}  // namespace weft::test
