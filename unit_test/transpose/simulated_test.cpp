// The GPU's transposition on simulated warps.
#include <support/generators.hpp>
#include <support/simulated.hpp>
#include <transpose/rig.hpp>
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
  }
}

TEST(SimulatedTranspose, ComplexValuesMoveWhole) {
  for (const HostMatrix& a :
       {Generator(1).banded(700, 600, 3), Generator(2).uniform(900, 2, 1, 2)}) {
    const Task task{"", {Family::transpose, {Read::conjugated}}, {a}};
    EXPECT_TRUE((transposes<Kernels, Kokkos::complex<double>, int, int>(task)));
  }
}

TEST(SimulatedTranspose, BinsThatShareASlotAreKeptApart) {
  HostMatrix a = zeros(0, 1 << 20);
  Row row;
  for (int bin = 0; bin < 1 << 10 && row.size() < 6; ++bin) {
    if (Bins<int, int>::slot_of(bin) != 0) continue;
    row.push_back({Index(bin) << 10, 1.0 + bin});
    row.push_back({(Index(bin) << 10) + 1, 2.0 + bin});
  }
  ASSERT_GT(row.size(), 2U);
  for (int i = 0; i < 40; ++i) a.append(row);
  a.num_cols = row.back().column + 1;
  EXPECT_TRUE(simulates({"", {}, {a}}));
}

TEST(SimulatedTranspose, MalformedInputIsRefused) {
  const HostMatrix valid = Generator(3).banded(900, 900, 2);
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

}  // namespace
}  // namespace weft::test
