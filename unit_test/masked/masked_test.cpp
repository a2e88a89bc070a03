#include "subject.hpp"

#include <support/compare.hpp>
#include <support/generators.hpp>
#include <support/oracle.hpp>
#include <support/problems.hpp>
#include <support/recorder.hpp>
#include <support/subject_test.hpp>

#include <cmath>

namespace weft::test {
namespace {

constexpr std::array both{Keep::mask, Keep::complement};
const HostMatrix p = from_dense({{1, 2}, {0, 3}});
const HostMatrix q = from_dense({{4, 0}, {5, 6}});
const HostMatrix corners = from_dense({{0, 1}, {1, 0}});

HostMatrix expected(const HostMatrix& a, const HostMatrix& b, const HostMatrix& m, Keep keep) {
  return masked(product(a, b), m, keep == Keep::complement);
}

/// Some of the product's places and some others, with rows of every density.
HostMatrix mask_for(const HostMatrix& whole, Generator& random) {
  HostMatrix m = zeros(0, whole.num_cols);
  for (Index i = 0; i < whole.num_rows; ++i) {
    const Index percent = random.any_scale(128) - 1;
    const Index others = std::min(whole.num_cols, random.between(0, 3));
    std::map<Index, Value> places;
    for (const Entry& entry : random.row(others, 0, whole.num_cols)) places[entry.column] = 1;
    for (const Entry& entry : whole.row(i)) {
      if (random.between(1, 100) <= percent) places[entry.column] = 0;
    }
    Row row;
    for (const auto& [column, value] : places) row.push_back({column, value});
    m.append(row);
  }
  return m;
}

class Fixture : public SubjectTest<MaskedSubject> {
 protected:
  DeviceMatrix multiply(const HostMatrix& a, const HostMatrix& b, const HostMatrix& m, Keep keep) {
    return handle->start(*instance, upload(a), upload(b), upload(m), keep, false);
  }

  /// One call, and a plan that is used on new arrays. The mask has no values.
  void check(const HostMatrix& a, const HostMatrix& b, HostMatrix m, Keep keep) {
    SCOPED_TRACE(keep == Keep::mask ? "mask" : "complement");
    const HostMatrix right = expected(as_stored(a), as_stored(b), m, keep);
    m.values.clear();
    const DeviceMatrix A = upload(a), B = upload(b), M = upload(m);
    EXPECT_TRUE(matches(download(handle->start(*instance, A, B, M, keep, false)), right));
    EXPECT_EQ(download(M), m);
    const DeviceMatrix C = handle->start(*instance, upload(a), upload(b), upload(m), keep, true);
    EXPECT_TRUE(matches(download(C), scaled(right, 0)));
    fill_with_nan(C.values);
    handle->numeric(*instance, A, B, C);
    EXPECT_TRUE(matches(download(C), right));
    EXPECT_EQ(download(A), as_stored(a));
    EXPECT_EQ(download(B), as_stored(b));
  }

  void check(const HostMatrix& a, const HostMatrix& b, const HostMatrix& m) {
    for (const Keep keep : both) check(a, b, m, keep);
  }

  std::unique_ptr<MaskedCalls> handle = subject().make_handle({});
  Generator random{7};
};

using MaskedResults = Fixture;

TEST_P(MaskedResults, KeepsThePlacesThatBothTheProductAndTheMaskHave) {
  EXPECT_TRUE(
      matches(download(multiply(p, q, corners, Keep::mask)), from_dense({{0, 12}, {15, 0}})));
  EXPECT_TRUE(
      matches(download(multiply(p, q, corners, Keep::complement)), from_dense({{14, 0}, {0, 18}})));
  check(identity(2), identity(2), corners);
  check(p, q, ones(2, 2));
  check(from_dense({{1, 0}, {0, 0}}), from_dense({{0, 0}, {0, 1}}), ones(2, 2));
}

TEST_P(MaskedResults, TakesUnsortedRowsAndRepeatedColumns) {
  check(reversed(p), reversed(q), reversed(ones(2, 2)));
  const auto spoil = [&](const HostMatrix& x) {
    return random.shuffled(random.with_repeats(x, 30));
  };
  // A GPU matches short rows against the mask, and takes dot products if there is a long one.
  for (const Index inner : {70, 300}) {
    HostMatrix a = random.power_law(60, inner, 50);
    a.append(ones(1, inner).row(0));
    const HostMatrix b = random.power_law(inner, 300, 200);
    const HostMatrix m = mask_for(product(a, b), random);
    check(spoil(a), b, m);
    check(a, spoil(b), m);
    check(a, random.with_repeats(b, 30), random.with_repeats(m, 30));
    check(spoil(a), spoil(b), spoil(m));
  }
}

TEST_P(MaskedResults, MatchesTheOracleOnRandomProblems) {
  const int seeds = subject().simulated ? 3 : subject().representative ? 25 : 4;
  for (int seed = 0; seed < seeds; ++seed) {
    const Problem problem = random_problem(seed);
    SCOPED_TRACE(problem.name);
    const HostMatrix m = mask_for(problem.expected(false), random);
    if (problem.a.nnz() > 0 && problem.b.nnz() > 0 && m.nnz() > 0) check(problem.a, problem.b, m);
  }
}

TEST_P(MaskedResults, TakesMaskRowsOnBothSidesOfEveryThreshold) {
  const std::vector<Index> sizes = threshold_sizes(subject().simulated ? 64 : 1024);
  const HostMatrix b = random.power_law(40, 2000, 2000);
  const HostMatrix a = random.uniform(Index(sizes.size()), 40, 5, 20);
  HostMatrix m = zeros(0, 2000);
  for (const Index size : sizes) m.append(random.row(size, 0, 2000));
  check(a, b, m);
}

TEST_P(MaskedResults, TakesDotProductsOnBothSidesOfEveryThreshold) {
  HostMatrix a = zeros(0, 5000);
  for (const Index size : threshold_sizes(2048)) a.append(random.row(size, 0, 5000));
  const HostMatrix b = transposed(from_rows(
      5000, {random.row(5000, 0, 5000), random.row(3, 0, 5000), random.row(1500, 0, 5000)}));
  check(a, b, ones(a.num_rows, 3), Keep::mask);
}

TEST_P(MaskedResults, TakesComplementRowsOnBothSidesOfEveryThreshold) {
  // Rows of B have 16 entries, and the last has one.
  HostMatrix b = random.uniform(70, 900, 16, 16);
  b.append({{450, 1}});
  HostMatrix a = zeros(0, 71);
  for (const Index segments : {1, 15, 16, 17, 63, 64, 65}) {
    Row row = random.row(segments, 0, 70);
    a.append(row);
    row.push_back({70, 1});
    a.append(row);
  }
  check(a, b, mask_for(product(a, b), random), Keep::complement);
}

TEST_P(MaskedResults, TakesAComplementThatEmptiesMostRows) {
  const HostMatrix a = random.uniform(200, 20, 0, 8), b = random.uniform(20, 60, 0, 50);
  std::vector<Row> rows(200, ones(1, 60).row(0));
  for (const Index row : {3, 4, 170}) rows[row] = random.row(57, 0, 60);
  check(a, b, from_rows(60, rows), Keep::complement);
}

TEST_P(MaskedResults, TakesAComplementWithOneEnormousRow) {
  if (subject().simulated || !subject().representative) GTEST_SKIP();
  const HostMatrix a = ones(1, 40'000), b = random.uniform(40'000, 5000, 0, 2);
  check(a, b, random.uniform(1, 5000, 2000, 2000), Keep::complement);
}

TEST_P(MaskedResults, StoresNothingForTheEntriesThatAComplementBars) {
  if (subject().simulated || !subject().representative) GTEST_SKIP();
  const HostMatrix m = random.uniform(4000, 200, 199, 199);
  check(ones(4000, 1), ones(1, 200), m, Keep::complement);
  EXPECT_LT(handle->peak_memory_bytes(), std::size_t(m.nnz()));
}

TEST_P(MaskedResults, TakesAVastNumberOfColumns) {
  const Index columns = subject().ordinal_size == 4 ? 2'147'483'647 : Index(1) << 40;
  const HostMatrix a = random.uniform(30, 30, 0, 10);
  HostMatrix b = random.widened(random.uniform(29, 400, 0, 90), columns);
  b.append({{0, 1}, {columns - 1, 2}});
  check(a, b, mask_for(product(a, b), random));
}

TEST_P(MaskedResults, TakesAComplementThatBarsLittleOfALargeProduct) {
  if (subject().simulated || !subject().representative) GTEST_SKIP();
  const HostMatrix a = random.banded(700, 700, 30);
  check(a, a, random.with_repeats(random.uniform(700, 700, 0, 90), 10), Keep::complement);
  check(a, a, zeros(700, 700), Keep::complement);
}

TEST_P(MaskedResults, TakesAMaskFarDenserThanTheProduct) {
  if (subject().simulated || !subject().representative) GTEST_SKIP();
  const HostMatrix a = random.banded(500, 500, 12);
  check(a, a, ones(500, 500));
}

TEST_P(MaskedResults, CountsTheTrianglesOfAGraph) {
  if (subject().simulated || !subject().representative) GTEST_SKIP();
  const HostMatrix a = random.power_law(4000, 4000, 400);
  check(a, a, a);
  const HostMatrix clique = ones(40, 40);
  const DeviceMatrix A = upload(clique);
  EXPECT_TRUE(
      matches(download(handle->start(*instance, A, A, A, Keep::mask, false)), scaled(clique, 40)));
}

TEST_P(MaskedResults, KeepsStoredZerosAndCancellations) {
  const auto row = [&](double x, double y) { return upload(from_rows(2, {{{0, x}, {1, y}}})); };
  const DeviceMatrix B = upload(from_dense({{1}, {-1}}));
  const DeviceMatrix M = upload(from_rows(1, {{{0, 0}}}));
  const DeviceMatrix C = handle->start(*instance, row(1, 1), B, M, Keep::mask, true);
  for (const auto& [x, y] : {std::pair(1.0, 1.0), {0, 0}, {3, 1}}) {
    const DeviceMatrix A = row(x, y);
    handle->numeric(*instance, A, B, C);
    EXPECT_TRUE(matches(download(C), from_rows(1, {{{0, x - y}}})));
  }
}

TEST_P(MaskedResults, LetsNoValueOfABarredProductThrough) {
  const HostMatrix b = from_rows(2, {{{0, 2}, {1, NAN}}});
  const HostMatrix right = from_rows(2, {{{0, 2}}});
  EXPECT_TRUE(matches(download(multiply(ones(1, 1), b, right, Keep::mask)), right));
  EXPECT_TRUE(
      matches(download(multiply(ones(1, 1), b, from_dense({{0, 1}}), Keep::complement)), right));
}

TEST_P(MaskedResults, NoticesEveryKindOfMalformedOperand) {
  const std::vector<std::function<void(HostMatrix&)>> faults{
      [](HostMatrix& x) { x.row_map[0] = 1; },       [](HostMatrix& x) { x.row_map[1] = -5; },
      [](HostMatrix& x) { x.row_map[1] = 1 << 30; }, [](HostMatrix& x) { x.row_map[3] = 8; },
      [](HostMatrix& x) { x.entries[0] = -1; },      [](HostMatrix& x) { x.entries[8] = 3; }};
  for (const Keep keep : both) {
    for (const auto& fault : faults) {
      for (int spoiled = 0; spoiled < 3; ++spoiled) {
        std::vector<HostMatrix> x(3, ones(3, 3));
        fault(x[spoiled]);
        EXPECT_TRUE(throws(ErrorCode::malformed_matrix,
                           {"ABM"[spoiled] + std::string(" is not valid CSR")},
                           [&] { multiply(x[0], x[1], x[2], keep); }));
      }
    }
  }
  check(p, q, corners);
}

TEST_P(MaskedResults, StaysWithinAnyBudgetOrSaysWhatItNeeds) {
  if (subject().simulated || !subject().representative) GTEST_SKIP();
  const HostMatrix a = random.uniform(150, 150, 0, 60);
  for (const Keep keep : both) {
    int refused = 0;
    for (std::size_t budget = 256; budget <= 4 << 20; budget *= 4) {
      handle = subject().make_handle({.memory_budget = budget});
      try {
        check(a, a, a, keep);
      } catch (const Error& error) {
        EXPECT_EQ(error.code(), ErrorCode::out_of_memory);
        EXPECT_LT(budget, 1U << 20);
        ++refused;
      }
      EXPECT_LE(handle->peak_memory_bytes(), budget);
    }
    EXPECT_GT(refused, 0);
  }
}

std::vector<MaskedSubject> all_subjects() {
  std::vector<MaskedSubject> subjects = masked_subjects();
  for (const MaskedSubject& subject : masked_kernel_subjects()) subjects.push_back(subject);
  return subjects;
}
WEFT_RUN_ON(MaskedResults, all_subjects());

using MaskedContracts = Fixture;

TEST_P(MaskedContracts, TakesZeroDimensionsAndEmptyOperands) {
  for (int shape = 0; shape < 8; ++shape) {
    const Index m = shape & 1 ? 3 : 0, k = shape & 2 ? 3 : 0, n = shape & 4 ? 3 : 0;
    check(ones(m, k), ones(k, n), ones(m, n));
    check(ones(m, k), ones(k, n), zeros(m, n));
  }
  EXPECT_TRUE(matches(download(handle->start(*instance, {}, {}, {}, Keep::mask, false)), {}));
  const DeviceMatrix no_offsets{2, 2, {}, {}, {}};
  EXPECT_TRUE(matches(
      download(handle->start(*instance, upload(p), upload(q), no_offsets, Keep::complement, false)),
      product(p, q)));
}

TEST_P(MaskedContracts, RefusesShapesThatDoNotAgree) {
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"weft::masked_spgemm", "M is 2 x 3", "2 x 2"},
                     [&] { multiply(p, q, ones(2, 3), Keep::mask); }));
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"B is 3 x 2"},
                     [&] { multiply(p, ones(3, 2), ones(2, 2), Keep::mask); }));
  check(p, q, corners);
}

TEST_P(MaskedContracts, RefusesAStalePlan) {
  for (const Keep keep : both) {
    const DeviceMatrix A = upload(identity(2)), B = upload(q), M = upload(corners);
    const DeviceMatrix C = handle->start(*instance, A, B, M, keep, true);
    const DeviceMatrix doubled = upload(scaled(identity(2), 2));
    handle->numeric(*instance, doubled, B, C);
    EXPECT_TRUE(matches(download(C), expected(scaled(identity(2), 2), q, corners, keep)));
    DeviceMatrix sharing = C;
    sharing.values.data = B.values.data;
    EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"shares its values"},
                       [&] { handle->numeric(*instance, A, B, sharing); }));
    overwrite(A, corners);
    EXPECT_TRUE(throws(ErrorCode::pattern_changed, {"A is", "masked_spgemm_symbolic"},
                       [&] { handle->numeric(*instance, A, B, C); }));
    multiply(p, q, corners, keep);
    EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"no plan"},
                       [&] { handle->numeric(*instance, doubled, B, C); }));
  }
}

TEST_P(MaskedContracts, HasNoVendorBackEnd) {
  handle = subject().make_handle({.backend = Backend::cusparse});
  EXPECT_TRUE(throws(ErrorCode::backend_unavailable, {"cusparse"},
                     [&] { multiply(p, q, corners, Keep::mask); }));
}

TEST_P(MaskedContracts, TakesASmallPartOfAProductThatWouldOverflow) {
  const Index n = 46341;
  EXPECT_TRUE(
      matches(download(multiply(ones(n, 1), ones(1, n), identity(n), Keep::mask)), identity(n)));
  EXPECT_LT(handle->peak_memory_bytes(), 16U << 20);
}

TEST_P(MaskedContracts, GivesTheCountOfAComplementThatOverflows) {
  if (subject().offset_size != 4) GTEST_SKIP();
  const Index n = 46341;
  EXPECT_TRUE(throws(ErrorCode::index_overflow, {"2,147,488,281"},
                     [&] { multiply(ones(n, 1), ones(1, n), zeros(n, n), Keep::complement); }));
  check(p, q, corners);
}

TEST_P(MaskedContracts, RepeatsItsBits) {
  Row terms;
  for (Index k = 0; k < 30'000; ++k) terms.push_back({k, std::array{1e17, 1.0, -1e17}[k % 3]});
  const DeviceMatrix A = upload(from_rows(30'000, {terms})), B = upload(ones(30'000, 2));
  const DeviceMatrix M = upload(from_dense({{1, 0}}));
  for (const Keep keep : both) {
    const Bytes first = bits_of(handle->start(*instance, A, B, M, keep, false).values);
    for (int run = 0; run < 100; ++run) {
      ASSERT_EQ(bits_of(handle->start(*instance, A, B, M, keep, false).values), first);
    }
  }
}

TEST_P(MaskedContracts, StaysOnItsInstanceAndRefillsWithoutAllocating) {
  const auto own = subject().make_instance(false);
  const HostMatrix a = random.shuffled(random.uniform(300, 300, 0, 40));
  const DeviceMatrix late = upload(a), A = upload(a);
  for (const Keep keep : both) {
    const DeviceMatrix C = handle->start(*own, A, A, A, keep, true);
    fill_with_nan(A.values);
    own->copy_slowly(A.values.data, late.values.data, a.nnz() * subject().scalar_size);
    {
      const Recorder recorder;
      handle->numeric(*own, A, A, C);
      // Kokkos reports an empty allocation of team scratch with each launch on Cuda.
      for (const auto& event : recorder.allocations) EXPECT_EQ(event.bytes, 0U) << event.label;
      for (const auto& kernel : recorder.kernels) EXPECT_EQ(kernel.label.find("weft::"), 0U);
      for (const auto& fence : recorder.fences) EXPECT_EQ(fence.instance, own->id()) << fence.label;
    }
    own->read(C.values.data, 1);
    EXPECT_TRUE(matches(download(C), expected(as_stored(a), as_stored(a), a, keep)));
  }
}

TEST_P(MaskedContracts, CanBeCapturedWithoutThePatternCheck) {
  if (!subject().on_device) GTEST_SKIP();
  const auto own = subject().make_instance(false);
  handle = subject().make_handle({.check_pattern = false});
  const DeviceMatrix A = upload(p), B = upload(q);
  for (const Keep keep : both) {
    const DeviceMatrix C = handle->start(*own, A, B, upload(corners), keep, true);
    const auto launch = own->capture([&] { handle->numeric(*own, A, B, C); });
    launch();
    own->read(C.values.data, 1);
    EXPECT_TRUE(matches(download(C), expected(p, q, corners, keep)));
  }
}

TEST_P(MaskedContracts, LeaksNothing) {
  const Recorder recorder;
  for (int round = 0; round < 40; ++round) {
    const auto own = subject().make_handle({});
    HostMatrix m = corners;
    if (round % 5 == 0) m.entries[0] = 9;
    try {
      own->start(*instance, upload(p), upload(q), upload(m), both[round % 2], round % 3 == 0);
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::malformed_matrix);
    }
  }
  EXPECT_EQ(recorder.live_bytes(), 0U);
  EXPECT_EQ(recorder.open_regions, 0);
}

WEFT_RUN_ON(MaskedContracts, representatives(masked_subjects()));

}  // namespace
}  // namespace weft::test
