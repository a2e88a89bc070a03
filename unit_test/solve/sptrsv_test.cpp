// A solution is judged by its residual, row by row, which needs no second solver.
#include <solve/fixture.hpp>
#include <support/recorder.hpp>

#include <cmath>

namespace weft::test {
namespace {

using Values = std::vector<Value>;
constexpr Form lower{};
constexpr Form upper{Triangle::upper};
constexpr Form unit_lower{Triangle::lower, Diagonal::unit};

class Sptrsv : public SolveTest {
 protected:
  Values random_values(Index count) {
    Values values(count);
    for (Value& value : values) value = random.value();
    return subject().decode(subject().encode(values));
  }

  testing::AssertionResult solves(Form form, const Square& a, const Elements& elements, Index width,
                                  Layout b_layout, Layout x_layout, bool in_place = false) {
    const Index n = std::ssize(elements);
    const Value alpha = subject().complex ? Value(2, -1) : 2;
    const Values b = random_values(n * width);
    const Columns given = columns(b, width, b_layout);
    const Columns result = in_place ? given : columns(Values(b.size(), NAN), width, x_layout);
    solvers->solve(form, a, given, result, alpha);
    const Values x = values_in(result);
    if (!in_place && values_in(given) != b) return testing::AssertionFailure() << "b changed";

    const bool flips = form.op == Op::transposed || form.op == Op::conjugate_transposed;
    const bool conjugates = form.op == Op::conjugated || form.op == Op::conjugate_transposed;
    const bool unit = form.diagonal == Diagonal::unit;
    Values products = unit ? x : Values(b.size());
    std::vector<double> sizes(b.size());
    for (Index i = 0; i < n; ++i) {
      for (const auto& [j, value] : elements[i]) {
        if (i == j ? unit : (j > i) != (form.triangle == Triangle::upper)) continue;
        for (Index c = 0; c < width; ++c) {
          const Value term =
              (conjugates ? std::conj(value) : value) * x[(flips ? i : j) * width + c];
          products[(flips ? j : i) * width + c] += term;
          sizes[(flips ? j : i) * width + c] += std::abs(term);
        }
      }
    }
    for (std::size_t k = 0; k < b.size(); ++k) {
      const Value wanted = alpha * b[k];
      if (std::abs(products[k] - wanted) <= 64 * subject().epsilon * (sizes[k] + std::abs(wanted)))
        continue;
      return testing::AssertionFailure()
             << "row " << k / width << " gives " << products[k] << ", not " << wanted << "; form "
             << int(form.triangle) << int(form.diagonal) << int(form.op) << ", width " << width;
    }
    return testing::AssertionSuccess();
  }

  const HostMatrix small = from_dense({{2, 0}, {1, 4}});
};

TEST_P(Sptrsv, EveryFormSolvesEveryProblem) {
  int count = 0;
  for (const Problem& problem : problems()) {
    use({});
    const Square a = square(problem.stored, problem.block);
    const Elements elements = elements_of(as_stored(problem.stored), problem.block);
    // The first problems take all 16 forms, and the others 4 that change from one to the next.
    const bool all = ++count <= 2;
    for (int f = 0; f < (all ? 16 : 4); ++f) {
      const int mixed = all ? f : (f + count % 4 * 4 + f / 2 * 4) % 16;
      const Form form{Triangle(mixed & 1), Diagonal(mixed >> 2 & 1), Op((mixed & 2) | mixed >> 3)};
      EXPECT_TRUE(solves(form, a, elements, f % 3 == 2 ? 3 : 1, Layout::by_rows, Layout::by_rows))
          << problem.name;
    }
    EXPECT_EQ(download(a.matrix), as_stored(problem.stored));
    EXPECT_EQ(solvers->backend(), subject().backend);
  }
}

TEST_P(Sptrsv, TakesAnyWidthAndLayoutAndSolvesInPlace) {
  const HostMatrix stored = dominant(random.uniform(24, 24, 0, 9));
  const Square a = square(stored);
  const Elements elements = elements_of(as_stored(stored), 0);
  int turn = 0;
  for (const Index width : {1, 1, 1, 2, 4, 5, 32, 33, 67, 3}) {
    const auto layout = Layout(turn % 3);
    EXPECT_TRUE(solves(lower, a, elements, width, layout, Layout(++turn / 2 % 3)));
    EXPECT_TRUE(solves(upper, a, elements, width, layout, layout, true));
  }
  solvers = subject().make_solvers(*instance, std::nullopt);
  EXPECT_TRUE(solves({Triangle::lower, Diagonal::stored, Op::conjugate_transposed}, a, elements, 2,
                     Layout::by_columns, Layout::strided));
}

TEST_P(Sptrsv, AResultMayOverlapTheRightHandSideAtAnOffset) {
  const Columns all = columns({2, 9, 0});
  Columns b = all;
  b.num_rows = 2;
  Columns x = b;
  ++x.first;
  solvers->solve(lower, square(small), b, x, 1);
  EXPECT_EQ(values_in(all), (Values{2, 1, 2}));
}

TEST_P(Sptrsv, FollowsChangedValuesInOldOrNewArrays) {
  for (const bool checked : {true, false}) {
    use({.check_pattern = checked});
    const Square a = square(small);
    EXPECT_EQ(solved(lower, a, {2, 9}), (Values{1, 2}));
    overwrite(a.matrix, scaled(small, 2));
    EXPECT_EQ(solved(lower, a, {2, 9}), (Values{0.5, 1}));
    overwrite(a.matrix, from_dense({{0, 1}, {1, 1}}));
    EXPECT_EQ(solved(lower, square(scaled(small, 4)), {2, 9}), (Values{0.25, 0.5}));
  }
}

TEST_P(Sptrsv, AnotherPatternIsAnErrorUntilItIsAnalysed) {
  const Square a = square(small);
  solvers->analyse(lower, {{2, 2, a.matrix.row_map, a.matrix.entries, {}}});
  overwrite(a.matrix, from_dense({{2, 1}, {0, 4}}));
  EXPECT_TRUE(throws(ErrorCode::pattern_changed, {"weft::sptrsv", "sptrsv_symbolic"}, [&] {
    solved(lower, a, {2, 8});
  }));
  solvers->analyse(lower, a);
  EXPECT_EQ(solved(lower, a, {2, 8}), (Values{1, 2}));
  EXPECT_TRUE(throws(ErrorCode::pattern_changed, {"2 x 2", "1 x 1"}, [&] {
    solved(lower, square(dominant(from_dense({{2, 1}, {0, 4}}), 2), 2), Values(4, 1));
  }));
}

TEST_P(Sptrsv, AMissingOrZeroPivotNamesTheFirstRow) {
  const Square absent = square(from_dense({{1, 0}, {1, 0}}));
  EXPECT_TRUE(blames_row(1, "no diagonal", [&] { solved(lower, absent, {1, 1}); }));
  EXPECT_EQ(solved(unit_lower, absent, {1, 3}), (Values{1, 2}));
  EXPECT_EQ(solved({Triangle::lower, Diagonal::unit, Op::transposed}, absent, {1, 3}),
            (Values{-2, 3}));

  use({});
  const Square zero = square(from_rows(2, {{{0, 1}}, {{0, 1}, {1, 0}}}));
  EXPECT_TRUE(blames_row(1, "zero pivot", [&] { solved(lower, zero, {1, 1}); }));
  overwrite(zero.matrix, small);
  EXPECT_EQ(solved(lower, zero, {2, 9}), (Values{1, 2}));

  use({});
  const Square cancelled = square(from_rows(3, {{{0, 1}}, {{1, 2}, {2, 1}, {1, -2}}, {{2, 0}}}));
  EXPECT_TRUE(blames_row(1, "zero pivot", [&] { solved(upper, cancelled, {1, 1, 1}); }));

  use({});
  HostMatrix blocks = dominant(identity(2), 2);
  blocks.values[7] = 0;
  EXPECT_TRUE(
      blames_row(3, "block row 1", [&] { solved(lower, square(blocks, 2), Values(4, 1)); }));
}

TEST_P(Sptrsv, AnUncheckedSolveCanBeCapturedAndAskedForItsPivots) {
  instance = subject().make_instance(false);
  use({.check_pattern = false});
  const Square a = square(scaled(small, 2));
  const Square source = square(small);
  const Columns b = columns({2, 9});
  const Columns x = columns({0, 0});
  const auto call = [&] { solvers->solve(lower, a, b, x, 1); };
  call();
  instance->copy_slowly(a.matrix.values.data, source.matrix.values.data, 3 * subject().scalar_size);
  call();
  solvers->check_pivots();
  EXPECT_EQ(values_in(x), (Values{1, 2}));
  if (subject().on_device && subject().backend == Backend::native) {
    const auto replay = instance->capture(call);
    overwrite(a.matrix, scaled(small, 4));
    replay();
    replay();
    EXPECT_EQ(values_in(x), (Values{0.25, 0.5}));
  }
  overwrite(a.matrix, scaled(small, 0));
  EXPECT_TRUE(blames_row(0, "zero pivot", [&] {
    call();
    solvers->check_pivots();
  }));
  solvers.reset();
}

TEST_P(Sptrsv, EmptyProblemsAreSolved) {
  EXPECT_EQ(solved(lower, {}, {}), Values());
  EXPECT_EQ(solved(upper, square(zeros(0, 0)), {}), Values());
  use({});
  HostMatrix bare = zeros(3, 3);
  EXPECT_EQ(solved(unit_lower, square(bare), {1, 2, 3}), (Values{1, 2, 3}));
  bare.row_map.clear();
  EXPECT_EQ(solved({Triangle::lower, Diagonal::unit, Op::transposed}, square(bare), {1, 2, 3}),
            (Values{1, 2, 3}));
  Columns none = columns({1, 2});
  none.num_cols = 0;
  solvers->solve(upper, square(small), none, none, 1);
}

TEST_P(Sptrsv, BadInputIsAnErrorAndTheHandleRecovers) {
  const auto refuses = [&](ErrorCode code, const std::string& word, const HostMatrix& a, Index n) {
    for (const Op op : {Op::plain, Op::transposed}) {
      EXPECT_TRUE(throws(code, {"weft::sptrsv", word}, [&] {
        solved({Triangle::lower, Diagonal::stored, op}, square(a), Values(n, 1));
      }));
    }
  };
  refuses(ErrorCode::invalid_argument, "square", ones(2, 3), 2);
  refuses(ErrorCode::invalid_argument, "3 x 1", small, 3);
  refuses(ErrorCode::malformed_matrix, "column 2", {2, 2, {0, 1, 3}, {0, 0, 2}, {1, 1, 1}}, 2);
  refuses(ErrorCode::malformed_matrix, "column -1", {2, 2, {0, 1, 3}, {-1, 0, 1}, {1, 1, 1}}, 2);
  refuses(ErrorCode::malformed_matrix, "falls", {2, 2, {0, 1000, 3}, {0, 0, 1}, {1, 1, 1}}, 2);
  refuses(ErrorCode::malformed_matrix, "ends", {2, 2, {0, 1, 2}, {0, 0, 1}, {1, 1, 1}}, 2);
  refuses(ErrorCode::malformed_matrix, "starts", {2, 2, {1, 1, 3}, {0, 0, 1}, {1, 1, 1}}, 2);
  const Square a = square(small);
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"overlaps"}, [&] {
    solvers->solve(lower, a, columns({1, 1}), {a.matrix.values, 0, 2, 1, 1, 1}, 1);
  }));
  EXPECT_EQ(solved(lower, a, {2, 9}), (Values{1, 2}));

  use({.memory_budget = 1});
  refuses(ErrorCode::out_of_memory, "memory_budget", small, 2);
  solvers = subject().make_solvers(*instance, Options{.backend = Backend::hipsparse});
  refuses(ErrorCode::backend_unavailable, "hipsparse", small, 2);
}

class NativeSptrsv : public Sptrsv {};

TEST_P(NativeSptrsv, ANanOfAnyBitsSpreadsAndDoesNotHang) {
  const Square a = square(dominant(random.banded(70, 70, 1)));
  const Columns x = columns(Values(70, 1));
  fill_with_nan(x.array);
  solvers->solve(unit_lower, a, x, x, 1);
  for (const Value& value : values_in(x)) EXPECT_TRUE(std::isnan(value.real()));
}

TEST_P(NativeSptrsv, APivotTooSmallToInvertStillDivides) {
  const double tiny = std::ldexp(1.0, subject().epsilon > 1e-10 ? -130 : -1030);
  EXPECT_EQ(solved(lower, square(from_dense({{tiny}})), {2 * tiny}), Values{2});
}

TEST_P(NativeSptrsv, RepeatsItsBitsWithFewLaunchesAndNoAllocation) {
  const Index n = subject().on_device ? 20'000 : 200;
  const Square a = square(dominant(random.banded(n, n, 9, 70)));
  const Columns b = columns(random_values(n));
  const Columns x = columns(Values(n));
  solvers->solve(upper, a, b, x, 1);
  const Bytes first = bits_of(x.array);
  for (int run = 0; run < 5; ++run) {
    if (run == 4) solvers->analyse(upper, a);
    {
      const Recorder recorder;
      solvers->solve(upper, a, b, x, 1);
      EXPECT_LE(recorder.kernels.size(), 3U);
      for (const auto& event : recorder.allocations) EXPECT_FALSE(event.label.starts_with("weft"));
    }
    EXPECT_EQ(bits_of(x.array), first);
  }
}

TEST_P(NativeSptrsv, ManyColumnsFitABudgetThatOneNeeds) {
  const HostMatrix stored = dominant(random.uniform(200, 200, 0, 3));
  const Square a = square(stored);
  solved(lower, a, Values(200, 1));
  use({.memory_budget = solvers->peak_memory_bytes()});
  EXPECT_TRUE(
      solves(lower, a, elements_of(as_stored(stored), 0), 40, Layout::by_rows, Layout::by_columns));
}

WEFT_RUN_ON(Sptrsv, solve_subjects());
WEFT_RUN_ON(NativeSptrsv, native_subjects());

}  // namespace
}  // namespace weft::test
