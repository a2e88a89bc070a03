// The GPU kernels on the host: with one lane, and with simulated warps of 32.
#include "runner.hpp"

#include <support/compare.hpp>
#include <support/environment.hpp>
#include <support/generators.hpp>
#include <support/oracle.hpp>
#include <support/problems.hpp>

namespace weft::test {
namespace {

using Multiply = HostMatrix (*)(const HostMatrix&, const HostMatrix&, Request);

void expect_right(Multiply multiply, const Problem& problem, Request request) {
  if (problem.a.nnz() == 0 || problem.b.nnz() == 0) return;  // The engine's part.
  EXPECT_TRUE(matches(multiply(problem.a, problem.b, request), problem.expected(false)))
      << problem.name << (request.planned ? ", planned" : "") << ", budget " << request.budget;
}

/// Right in every form, and `kernel` has had a part in it.
void expect_right_with(const std::string& kernel, const HostMatrix& a, const HostMatrix& b) {
  const Problem problem(kernel, a, b);
  for (const bool planned : {false, true}) {
    expect_right(multiply_one_lane, problem, {.planned = planned});
    expect_right(multiply_simulated, problem, {.planned = planned});
    // These serve only a product in one call.
    const bool expected =
        !planned || (kernel != "spgemm::fill_packed" && kernel != "spgemm::fill_dense");
    EXPECT_EQ(simulated_kernels().contains("weft::" + kernel), expected) << kernel;
  }
}

TEST(GpuKernels, MatchTheOracleOnRandomProblems) {
  for (int seed = 0; seed < rounds(200); ++seed) {
    const Problem problem = random_problem(seed);
    expect_right(multiply_one_lane, problem, {.planned = seed % 2 == 0});
    if (seed % 2 == 1) continue;
    expect_right(multiply_simulated, problem,
                 {.planned = seed % 4 == 0, .threads = seed % 3 == 0 ? 1 << 18 : 768});
  }
}

TEST(GpuKernels, MatchTheOracleAtEveryThreshold) {
  const auto check = [](Measure measure, Index most) {
    const Problem problem = threshold_problem(measure, threshold_sizes(most));
    expect_right(multiply_one_lane, problem, {.planned = true});
    expect_right(multiply_simulated, problem, {});
  };
  for (const Measure measure : length_measures) check(measure, 9000);
  for (const Measure measure : span_measures) check(measure, Index(1) << 30);
}

TEST(GpuKernels, CompleteUnderAnyBudget) {
  for (int seed = 0; seed < rounds(60); ++seed) {
    const Problem problem = random_problem(1000 + seed);
    expect_right(multiply_one_lane, problem, {seed % 2 == 0, std::size_t(seed) * 1000});
  }
  Generator make(1);
  const HostMatrix a = make.power_law(30, 100, 100);
  const HostMatrix b = make.power_law(100, 1 << 22, 500);
  for (const HostMatrix& right : {b, make.shuffled(make.with_repeats(b, 20))}) {
    expect_right(multiply_simulated, Problem("lean", a, right), {.budget = 0});
    EXPECT_TRUE(simulated_kernels().contains("weft::spgemm::add_lean"));
  }
}

TEST(GpuKernels, ShareMapsBetweenTheRowsOfAStencil) {
  Generator make(2);
  const HostMatrix star = make.stencil(40, 5, 4, false);
  expect_right_with("spgemm::map_merge", star, star);
  const HostMatrix box = make.stencil(40, 4, 3, true);
  expect_right_with("spgemm::map_warp", box, box);
}

TEST(GpuKernels, FollowRunsOfEqualRows) {
  Generator make(3);
  const HostMatrix blocks = make.blocks(40, 1, 7, 8);
  expect_right_with("spgemm::fill_blocks", blocks, blocks);
  expect_right_with("spgemm::fill_teams", make.uniform(3, 300, 250, 300), ones(300, 1500));
}

TEST(GpuKernels, CutLongRowsIntoPieces) {
  Generator make(4);
  // The slots pass 65,536, where the map wraps round, and the columns need several windows.
  expect_right_with("spgemm::find_cuts", make.uniform(3, 40, 10, 40),
                    make.uniform(40, 1 << 24, 2000, 4000));
}

TEST(GpuKernels, PackTheShortPartsOfCutRows) {
  Generator make(11);
  const HostMatrix tall = make.uniform(1500, 40000, 0, 24);
  // Strips take many rounds where all segments meet, as on the diagonal of AᵀA. A few segments are
  // too long for one turn's strips.
  HostMatrix with_shared_column = zeros(0, tall.num_cols + 1);
  for (Index i = 0; i < tall.num_rows; ++i) {
    Row row = make.row(i % 300 == 0 ? 2500 : i % 25, 1, tall.num_cols);
    row.insert(row.begin(), {0, make.value()});
    with_shared_column.append(row);
  }
  const HostMatrix a = make.uniform(6, 1500, 1300, 1500);
  expect_right_with("spgemm::fill_packed", a, tall);
  expect_right_with("spgemm::fill_packed", a, with_shared_column);
  // Rows that are slow but whole, with a narrow map; and slots that pass 65,536.
  expect_right_with("spgemm::fill_packed", a, make.uniform(1500, 200, 0, 9));
  expect_right_with("spgemm::fill_packed", ones(1, 2500), make.uniform(2500, 1 << 22, 25, 35));

  const HostMatrix left = make.with_fractions(a);
  const HostMatrix right = make.with_fractions(with_shared_column);
  const HostMatrix first = multiply_simulated(left, right, {});
  EXPECT_TRUE(matches(multiply_simulated(left, right, {.planned = true}), first));
  EXPECT_TRUE(matches(multiply_simulated(left, right, {.budget = 0}), first));
}

TEST(GpuKernels, SumDenseRowsOfShortSegmentsByColumn) {
  Generator make(12);
  HostMatrix a = make.shuffled(make.with_repeats(make.uniform(3, 900, 850, 900), 10));
  for (const Index length : {0, 1, 33}) a.append(make.row(length, 0, 900));
  for (const Index columns : {70, 1281, 5001})
    expect_right_with("spgemm::fill_dense", a, make.uniform(900, columns, 0, 48));

  const HostMatrix left = make.with_fractions(a);
  const HostMatrix right = make.with_fractions(make.uniform(900, 2000, 0, 48));
  EXPECT_TRUE(matches(multiply_simulated(left, right, {.planned = true}),
                      multiply_simulated(left, right, {})));
}

TEST(GpuKernels, MapAFewSlotsThatNeedSeveralWindows) {
  Generator make(5);
  const HostMatrix b = make.widened(make.uniform(90, 250, 80, 120), (Index(1) << 31) - 1);
  expect_right_with("spgemm::map_team", ones(2, 90), b);
}

TEST(GpuKernels, CutRowsThatWereMappedInRegisters) {
  Generator make(9);
  expect_right_with("spgemm::map_crew", make.uniform(6, 90, 20, 90),
                    make.uniform(90, 90000, 0, 150));
  EXPECT_TRUE(simulated_kernels().contains("weft::spgemm::find_cuts"));
}

TEST(GpuKernels, CutShiftedRowsThatShareAMap) {
  const auto shifted_rows = [](Index rows, Index length, Index stride) {
    HostMatrix matrix = zeros(0, rows + length * stride);
    for (Index i = 0; i < rows; ++i) {
      Row row;
      for (Index k = 0; k < length; ++k) row.push_back({i + k * stride, double(1 + (i + k) % 3)});
      matrix.append(row);
    }
    return matrix;
  };
  for (const Index length : {60, 120}) {  // Mapped in registers, and not.
    const HostMatrix a = shifted_rows(4, length, 1);
    expect_right_with("spgemm::find_cuts", a, shifted_rows(a.num_cols, length, length));
  }
}

TEST(GpuKernels, GiveTheSameBitsHoweverTheyAreCalled) {
  Generator make(10);
  const HostMatrix a = make.with_fractions(make.power_law(40, 300, 300));
  const HostMatrix b = make.with_fractions(make.power_law(300, 9000, 3000));
  const HostMatrix first = multiply_simulated(a, b, {});
  EXPECT_TRUE(matches(multiply_simulated(a, b, {.planned = true}), first));
  EXPECT_TRUE(matches(multiply_simulated(a, b, {.budget = 0}), first));
}

TEST(GpuKernels, ExpandADenseRow) {
  Generator make(6);
  const HostMatrix a = make.uniform(2, 20000, 15000, 20000);
  expect_right_with("spgemm::fill_expanded", a, make.uniform(20000, 100000, 0, 3));
  expect_right_with("spgemm::sum_blocks", a, make.power_law(20000, 50, 4));
}

TEST(GpuKernels, SortLongRowsOfB) {
  Generator make(7);
  expect_right_with("radix_move", make.uniform(5, 10, 1, 10),
                    make.shuffled(make.with_repeats(make.uniform(10, 70000, 0, 900), 10)));
}

TEST(GpuKernels, RefuseMalformedOperands) {
  Generator make(8);
  const HostMatrix sound = make.uniform(70, 70, 1, 9);
  const auto expect_refused = [&](const HostMatrix& bad) {
    for (const Multiply multiply : {multiply_one_lane, multiply_simulated}) {
      EXPECT_TRUE(throws(ErrorCode::malformed_matrix, {"A is"}, [&] { multiply(bad, sound, {}); }));
      EXPECT_TRUE(throws(ErrorCode::malformed_matrix, {"B is"}, [&] { multiply(sound, bad, {}); }));
    }
  };
  for (const Index wrong : {Index(-1), Index(1) << 30}) {
    for (const Index place : {0, 33, 70}) {
      HostMatrix bad = sound;
      bad.row_map[place] = wrong;
      expect_refused(bad);
      bad = sound;
      bad.entries[place] = wrong;
      expect_refused(bad);
    }
  }
}

}  // namespace
}  // namespace weft::test
