// What spgemm_symbolic promises and spgemm_numeric accepts.
#include <spgemm/fixture.hpp>
#include <support/generators.hpp>
#include <support/oracle.hpp>

namespace weft::test {
namespace {

class Plans : public SpgemmTest {};
WEFT_RUN_ON(Plans, all_subjects());

TEST_P(Plans, SymbolicReadsNoValuesAndGivesZeros) {
  const DeviceMatrix a = upload(mixed().a);
  const DeviceMatrix b = upload(mixed().b);
  const auto pattern_of = [&](DeviceMatrix m) {
    m.values = subject().checks_lengths ? Array{nullptr, nullptr, m.entries.length} : Array();
    return m;
  };
  const HostMatrix& expected = mixed().expected(subject().complex);
  const auto handle = make_handle();
  const DeviceMatrix c = handle->symbolic(pattern_of(a), pattern_of(b));
  EXPECT_TRUE(matches(download(c), scaled(expected, 0)));
  handle->numeric(a, b, c);
  EXPECT_TRUE(matches(download(c), expected));
}

TEST_P(Plans, NumericOverwritesAndDoesNotAdd) {
  const DeviceMatrix a = upload(mixed().a);
  const DeviceMatrix b = upload(mixed().b);
  const auto handle = make_handle();
  const DeviceMatrix c = handle->symbolic(a, b);
  handle->numeric(a, b, c);
  handle->numeric(a, b, c);
  EXPECT_TRUE(matches(download(c), mixed().expected(subject().complex)));
}

TEST_P(Plans, APlanPointsIntoNoMatrix) {
  const DeviceMatrix a = upload(mixed().a);
  const DeviceMatrix b = upload(mixed().b);
  const auto handle = make_handle();
  const DeviceMatrix c = handle->symbolic(a, b);
  const DeviceMatrix new_a = upload(mixed().a);
  const DeviceMatrix new_b = upload(mixed().b);
  const DeviceMatrix new_c = upload(download(c));
  for (const DeviceMatrix& old : {a, b, c}) {
    overwrite(old, {0, 0, std::vector<Index>(old.row_map.length),
                    std::vector<Index>(old.entries.length), std::vector<Value>(old.values.length)});
  }
  handle->numeric(new_a, new_b, new_c);
  EXPECT_TRUE(matches(download(new_c), mixed().expected(subject().complex)));
}

TEST_P(Plans, APlanForASquareServesTwoMatricesOfThatPattern) {
  Generator random(1);
  const HostMatrix left = as_stored(random.shuffled(random.blocks(12, 1, 5, 4)));
  const HostMatrix right = as_stored(random.with_new_values(left));
  const DeviceMatrix a = upload(left);
  const DeviceMatrix b = upload(right);
  const auto handle = make_handle();
  const DeviceMatrix c = handle->symbolic(a, a);
  handle->numeric(a, b, c);
  EXPECT_TRUE(matches(download(c), product(left, right)));
}

TEST_P(Plans, NewArraysPassAndANewPatternInTheOldOnesDoesNot) {
  const DeviceMatrix a = upload(identity(2));
  const DeviceMatrix twice = upload(scaled(identity(2), 2));
  const DeviceMatrix b = upload(small_q());
  const HostMatrix expected = from_dense({{8, 0}, {10, 12}});
  const auto handle = make_handle();
  const DeviceMatrix c = handle->symbolic(a, b);
  handle->numeric(twice, b, c);
  EXPECT_TRUE(matches(download(c), expected));

  overwrite(a, from_dense({{0, 1}, {1, 0}}));
  EXPECT_TRUE(throws(ErrorCode::pattern_changed, {"weft::spgemm_numeric: A ", "spgemm_symbolic"},
                     [&] { handle->numeric(a, b, c); }));
  EXPECT_TRUE(matches(download(c), expected));
  fill_with_nan(c.values);
  handle->numeric(twice, b, c);
  EXPECT_TRUE(matches(download(c), expected));
}

TEST_P(Plans, TheLeastChangeToAnyPatternIsRefused) {
  Generator random(2);
  const std::array operands{random.uniform(301, 200, 3, 9), random.uniform(200, 900, 3, 9)};
  const std::array<std::function<void(HostMatrix&)>, 7> changes{
      [](HostMatrix& m) { m.entries.front() ^= 1; },
      [](HostMatrix& m) { m.entries.back() ^= 1; },
      [](HostMatrix& m) { m.entries[m.nnz() / 2] = -1; },
      [](HostMatrix& m) { std::swap(m.entries[0], m.entries[1]); },
      [](HostMatrix& m) { ++m.row_map[m.num_rows / 2]; },
      [](HostMatrix& m) { ++m.num_cols; },
      [](HostMatrix& m) { m.append({}); }};
  const auto handle = make_handle();
  std::array planned{upload(operands[0]), upload(operands[1]), DeviceMatrix()};
  planned[2] = handle->symbolic(planned[0], planned[1]);
  for (std::size_t which = 0; which < planned.size(); ++which) {
    for (const auto& change : changes) {
      HostMatrix changed = download(planned[which]);
      change(changed);
      auto given = planned;
      given[which] = upload(changed);
      EXPECT_TRUE(throws(ErrorCode::pattern_changed, {std::string(": ") + "ABC"[which] + " is"},
                         [&] { handle->numeric(given[0], given[1], given[2]); }))
          << "change " << &change - changes.data();
    }
  }
}

TEST_P(Plans, NumericNeedsTheLastCallToHaveLeftAPlan) {
  const DeviceMatrix a = upload(small_p());
  const DeviceMatrix b = upload(small_q());
  const DeviceMatrix c = upload(small_pq());
  const auto handle = make_handle();
  const auto has_no_plan = [&] {
    return throws(ErrorCode::invalid_argument, {"no plan"}, [&] { handle->numeric(a, b, c); });
  };
  EXPECT_TRUE(has_no_plan());
  handle->symbolic(a, b);
  handle->multiply(a, b);
  EXPECT_TRUE(has_no_plan());
  handle->symbolic(a, b);
  EXPECT_THROW(handle->symbolic(a, upload(ones(3, 3))), Error);
  EXPECT_TRUE(has_no_plan());
  EXPECT_TRUE(works(*handle));
}

TEST_P(Plans, TheResultMayNotOverwriteAnOperand) {
  const DeviceMatrix a = upload(ones(2, 2));
  const DeviceMatrix b = upload(ones(2, 2));
  const auto handle = make_handle();
  handle->symbolic(a, b);
  for (const DeviceMatrix& c : {a, b}) {
    EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"shares its values"},
                       [&] { handle->numeric(a, b, c); }));
    EXPECT_TRUE(matches(download(c), ones(2, 2)));
  }
}

TEST_P(Plans, TwoHandlesKeepTheirPlansApart) {
  const std::array problems{random_problem(11), random_problem(12)};
  const std::array handles{make_handle(), make_handle()};
  std::vector<std::array<DeviceMatrix, 3>> matrices;
  for (std::size_t p = 0; p < problems.size(); ++p) {
    const DeviceMatrix a = upload(problems[p].a);
    const DeviceMatrix b = upload(problems[p].b);
    matrices.push_back({a, b, handles[p]->symbolic(a, b)});
  }
  for (std::size_t p = 0; p < problems.size(); ++p) {
    handles[p]->numeric(matrices[p][0], matrices[p][1], matrices[p][2]);
    EXPECT_TRUE(matches(download(matrices[p][2]), problems[p].expected(subject().complex)));
  }
}

TEST_P(Plans, WithoutThePatternCheckSizesAreStillChecked) {
  const auto handle = make_handle({.check_pattern = false});
  EXPECT_TRUE(solves(*handle, mixed()));
  EXPECT_TRUE(throws(ErrorCode::pattern_changed, {"2 x 2"}, [&] {
    handle->numeric(upload(small_p()), upload(small_q()), upload(small_pq()));
  }));
}

}  // namespace
}  // namespace weft::test
