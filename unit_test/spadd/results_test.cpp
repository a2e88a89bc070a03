// What spadd and spgemm_add compute.
#include <spadd/fixture.hpp>
#include <support/environment.hpp>
#include <weft/spadd/tuning.hpp>

#include <cmath>

namespace weft::test {
namespace {

class Sums : public SumTest {};
WEFT_RUN_ON(Sums, sum_subjects());

TEST_P(Sums, SmallExamples) {
  const auto handle = make_handle();
  EXPECT_TRUE(gives(*handle, 2, 3, operands(p, q), from_dense({{14, 4}, {15, 24}})));
  EXPECT_EQ(handle->backend(), subject().backend);
  EXPECT_TRUE(matches(download(handle->add_without_handle(1, -1, operands(p, q))),
                      from_dense({{-3, 2}, {-5, -3}})));
  EXPECT_TRUE(matches(download(handle->add_without_handle(1, 1, operands(p, q, p))),
                      from_dense({{15, 14}, {15, 21}})));
}

TEST_P(Sums, TheAddendMayHaveAnotherPatternThanTheProduct) {
  const auto handle = make_handle();
  const HostMatrix unit = identity(2);
  EXPECT_TRUE(gives(*handle, 1, 1, operands(unit, unit, from_dense({{0, 5}, {7, 0}})),
                    from_dense({{1, 5}, {7, 1}})));
  EXPECT_TRUE(gives(*handle, 2, 3, operands(p, unit, ones(2, 2)), from_dense({{5, 7}, {3, 9}})));
}

TEST_P(Sums, UnsortedRowsComeOutSortedAndStayAsTheyWere) {
  const auto handle = make_handle();
  EXPECT_TRUE(adds(*handle, reversed(p), q));
  EXPECT_TRUE(adds(*handle, p, reversed(q)));
  EXPECT_TRUE(adds(*handle, reversed(p), reversed(q), reversed(q)));
  const SumOperands given = operands(reversed(p), reversed(q));
  EXPECT_TRUE(gives(*handle, 1, 1, given, sum(1, p, 1, q)));
  EXPECT_EQ(download(given.a), reversed(p));
  EXPECT_EQ(download(given.addend), reversed(q));
}

TEST_P(Sums, RepeatedColumnsAdd) {
  const HostMatrix a = from_rows(3, {{{2, 1}, {0, 2}, {2, 3}}});
  const HostMatrix b = from_rows(3, {{{2, 10}, {2, 20}}});
  EXPECT_TRUE(gives(*make_handle(), 1, 1, operands(a, b), from_dense({{2, 0, 34}})));
}

TEST_P(Sums, OperandsMayShareAPattern) {
  for (const HostMatrix& a : {p, reversed(p)}) {
    SumOperands given = operands(a, scaled(a, 5));
    given.addend.row_map = given.a.row_map;
    given.addend.entries = given.a.entries;
    EXPECT_TRUE(gives(*make_handle(), 1, 2, given, scaled(p, 11)));
  }
}

TEST_P(Sums, ZeroDimensionsAndEmptyOperands) {
  const auto handle = make_handle();
  for (const Index m : {0, 3}) {
    for (const Index n : {0, 1, 3}) {
      EXPECT_TRUE(adds(*handle, ones(m, n), ones(m, n)));
      EXPECT_TRUE(adds(*handle, zeros(m, n), ones(m, n)));
      EXPECT_TRUE(adds(*handle, zeros(m, n), zeros(m, n)));
      for (const Index k : {0, 3}) {
        EXPECT_TRUE(adds(*handle, ones(m, k), ones(k, n), ones(m, n)));
        EXPECT_TRUE(adds(*handle, ones(m, k), ones(k, n), zeros(m, n)));
      }
    }
  }
  EXPECT_TRUE(gives(*handle, 1, 1, {}, zeros(0, 0)));
  EXPECT_TRUE(gives(*handle, 1, 1, {{}, DeviceMatrix(), {}}, zeros(0, 0)));
  EXPECT_TRUE(adds(*handle, from_dense({{1, 0}, {0, 0}}), from_dense({{0, 0}, {0, 1}}), p));
}

TEST_P(Sums, CancellationsStay) {
  EXPECT_TRUE(gives(*make_handle(), 1, -1, operands(p, p), scaled(p, 0)));
}

TEST_P(Sums, AZeroCoefficientKeepsThePatternAndHidesTheValues) {
  const auto handle = make_handle();
  for (const HostMatrix& spoilt : {scaled(q, NAN), scaled(reversed(q), INFINITY)}) {
    EXPECT_TRUE(gives(*handle, 2, 0, operands(p, spoilt), sum(2, p, 0, q)));
    EXPECT_TRUE(gives(*handle, 0, 2, operands(spoilt, p), sum(0, q, 2, p)));
    EXPECT_TRUE(gives(*handle, 0, 0, operands(spoilt, spoilt), scaled(q, 0)));
    EXPECT_TRUE(gives(*handle, 1, 0, operands(p, p, spoilt), sum(1, product(p, p), 0, q)));
    EXPECT_TRUE(gives(*handle, 0, 1, operands(spoilt, p, p), sum(0, product(q, p), 1, p)));
  }
}

TEST_P(Sums, ArraysNeedNoAlignment) {
  const auto shifted = [&](HostMatrix m) {
    m.row_map.insert(m.row_map.begin(), 7);
    m.entries.insert(m.entries.begin(), 7);
    m.values.insert(m.values.begin(), 7);
    DeviceMatrix result = upload(m);
    const auto skip = [](Array& array, std::size_t size) {
      array.data = static_cast<std::byte*>(array.data) + size;
      --array.length;
    };
    skip(result.row_map, subject().offset_size);
    skip(result.entries, subject().ordinal_size);
    skip(result.values, subject().scalar_size);
    return result;
  };
  const auto handle = make_handle();
  const SumOperands given{shifted(p), std::nullopt, shifted(q)};
  const HostMatrix expected = sum(1, p, 1, q);
  ASSERT_TRUE(gives(*handle, 1, 1, given, expected));
  HostMatrix padded = scaled(expected, 0);
  padded.values.emplace_back(9);
  DeviceMatrix c = shifted(padded);
  --c.values.length;
  handle->numeric(1, 1, given, c);
  EXPECT_TRUE(matches(download(c), expected));
  ++c.values.length;
  EXPECT_EQ(download(c).values.back(), 9.);
}

TEST_P(Sums, RandomOperands) {
  const auto handle = make_handle();
  Generator g(2);
  for (int round = 0; round < rounds(subject().representative ? 150 : 15); ++round) {
    const Addends problem = random_addends(g, 30'000);
    ASSERT_TRUE(adds(*handle, problem.a, problem.b)) << "round " << round;
  }
  for (int round = 0; round < rounds(10); ++round) {
    const Addends problem = random_addends(g, 3'000);
    const Index inner = g.any_scale(100);
    const HostMatrix a =
        g.shuffled(g.power_law(problem.a.num_rows, inner, std::min<Index>(inner, 8)));
    const HostMatrix b = g.uniform(inner, problem.a.num_cols, 0, 10);
    ASSERT_TRUE(adds(*handle, a, b, problem.b)) << "product " << round;
  }
}

class SumTiles : public SumTest {
 protected:
  static Index tile() {
    return subject().on_device ? 32 * detail::sums::steps_per_lane : detail::sums::host_tile_steps;
  }
};
WEFT_RUN_ON(SumTiles, representatives(sum_subjects()));

TEST_P(SumTiles, RowsAndMatchesMayStraddleThem) {
  const auto handle = make_handle();
  for (const Addends& problem : straddling_addends(tile())) {
    if (subject().backend == Backend::cusparse && problem.name == "the greatest columns") {
      EXPECT_TRUE(throws(ErrorCode::backend_unavailable, {"2,147,483,647"},
                         [&] { EXPECT_TRUE(adds(*handle, problem.a, problem.b)); }));
      continue;
    }
    EXPECT_TRUE(adds(*handle, problem.a, problem.b)) << problem.name;
    EXPECT_TRUE(adds(*handle, problem.b, problem.a)) << problem.name << ", swapped";
  }
}

TEST_P(SumTiles, DisorderAtTheirEdgeIsNoticed) {
  const auto handle = make_handle();
  const HostMatrix row = ones(1, tile() + 9);
  for (const HostMatrix& other : {zeros(1, row.num_cols), row}) {
    const Index edge = other.nnz() == 0 ? tile() : tile() / 2;
    for (Index k = edge - 2; k <= edge + 1; ++k) {
      HostMatrix repeating = row;
      repeating.entries[k] = k - 1;
      EXPECT_TRUE(adds(*handle, repeating, other)) << k;
      EXPECT_TRUE(adds(*handle, other, repeating)) << k;
    }
  }
}

TEST_P(SumTiles, TheBitsRepeat) {
  Generator g(3);
  const HostMatrix a = g.with_fractions(g.shuffled(g.with_repeats(g.uniform(9, 999, 0, 999), 90)));
  const SumOperands given = operands(a, g.with_fractions(g.uniform(9, 999, 0, 999)));
  const Bytes first = bits_of(make_handle()->add(0.1, 0.3, given).values);
  const auto handle = make_handle();
  for (int round = 0; round < rounds(20); ++round) {
    ASSERT_EQ(bits_of(handle->add(0.1, 0.3, given).values), first);
  }
}

}  // namespace
}  // namespace weft::test
