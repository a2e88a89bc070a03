// What a product holds, for inputs that are valid but easy to get wrong.
#include <spgemm/fixture.hpp>
#include <support/environment.hpp>
#include <support/generators.hpp>
#include <support/oracle.hpp>

#include <limits>

namespace weft::test {
namespace {

class Results : public SpgemmTest {};
WEFT_RUN_ON(Results, all_subjects());

TEST_P(Results, TheHandleNamesWhatRan) {
  const auto handle = make_handle();
  EXPECT_TRUE(works(*handle));
  EXPECT_EQ(handle->backend(), subject().backend);
}

TEST_P(Results, TheFormWithoutAHandleNeedsNoOptions) {
  const DeviceMatrix c = subject().multiply(*instance, upload(small_p()), upload(small_q()));
  EXPECT_TRUE(matches(download(c), small_pq()));
}

TEST_P(Results, RowsOfEveryClassShareOneProduct) {
  EXPECT_TRUE(solves(*make_handle(), mixed()));
}

TEST_P(Results, WideRowsTakeThousandsOfShortSegments) {
  // A device packs them only if there are pieces enough to fill it.
  if (!subject().on_device || subject().backend != Backend::native) GTEST_SKIP();
  static const Problem problem = [] {
    Generator random(12);
    const HostMatrix tall = random.uniform(30'000, 40'000, 4, 12);
    return Problem("wide rows", random.uniform(800, 30'000, 1400, 1600), tall);
  }();
  EXPECT_TRUE(solves(*make_handle(), problem));
}

TEST_P(Results, UnsortedRowsGiveSortedRowsAndStayUntouched) {
  const HostMatrix p = reversed(small_p());
  const HostMatrix q = reversed(small_q());
  const DeviceMatrix a = upload(p);
  const DeviceMatrix b = upload(q);
  EXPECT_TRUE(multiplies(*make_handle(), a, b, small_pq()));
  EXPECT_TRUE(download(a) == p);
  EXPECT_TRUE(download(b) == q);
}

TEST_P(Results, LargeDisorderedOperandsStayUntouched) {
  static const Problem problem = [] {
    Generator random(2);
    const HostMatrix a = random.shuffled(random.with_repeats(mixed().a, 5));
    return Problem("disordered", a, random.shuffled(random.with_repeats(mixed().b, 5)));
  }();
  const DeviceMatrix a = upload(problem.a);
  const DeviceMatrix b = upload(problem.b);
  EXPECT_TRUE(multiplies(*make_handle(), a, b, problem.expected(subject().complex)));
  EXPECT_TRUE(download(a) == as_stored(problem.a));
  EXPECT_TRUE(download(b) == as_stored(problem.b));
}

TEST_P(Results, OneSwapInALongRowIsNoticed) {
  Generator random(3);
  const HostMatrix sorted = as_stored(random.uniform(3, 5000, 700, 700));
  const auto handle = make_handle();
  for (const Index place : {0, 31, 32, 698, 700, 1023, 1024, 2098}) {
    HostMatrix b = sorted;
    std::swap(b.entries[place], b.entries[place + 1]);
    std::swap(b.values[place], b.values[place + 1]);
    EXPECT_TRUE(multiplies(*handle, identity(3), b, sorted)) << "swapped at " << place;
  }
}

TEST_P(Results, RepeatedColumnsAdd) {
  const HostMatrix row = from_rows(3, {{{2, 1}, {0, 2}, {2, 3}, {2, 10}, {2, 20}}});
  const HostMatrix sum = from_rows(3, {{{0, 2}, {2, 34}}});
  const auto handle = make_handle();
  EXPECT_TRUE(multiplies(*handle, row, identity(3), sum));
  EXPECT_TRUE(multiplies(*handle, identity(1), row, sum));
}

TEST_P(Results, ARowMayHoldManyMoreEntriesThanThereAreColumns) {
  const HostMatrix a = from_rows(1, {Row(300, {0, 1})});
  const HostMatrix b = from_rows(2, {Row(700, {1, 2})});
  EXPECT_TRUE(multiplies(*make_handle(), a, b, from_dense({{0, 420'000}})));
}

TEST_P(Results, OneMatrixMayBeBothOperands) {
  Generator random(4);
  const HostMatrix sorted = as_stored(random.power_law(200, 200, 100));
  const auto handle = make_handle();
  for (const HostMatrix& m : {sorted, reversed(sorted)}) {
    const DeviceMatrix a = upload(m);
    EXPECT_TRUE(multiplies(*handle, a, a, product(m, m)));
  }
}

TEST_P(Results, OperandsMayShareAPatternAndDifferInValues) {
  Generator random(5);
  const HostMatrix left = as_stored(random.shuffled(random.stencil(5, 4, 3, true)));
  const HostMatrix right = as_stored(random.with_new_values(left));
  const DeviceMatrix a = upload(left);
  DeviceMatrix b = a;
  b.values = upload(right).values;
  EXPECT_TRUE(multiplies(*make_handle(), a, b, product(left, right)));
}

TEST_P(Results, AResultServesAsAnOperand) {
  const auto handle = make_handle();
  const DeviceMatrix pq = handle->multiply(upload(small_p()), upload(small_q()));
  EXPECT_TRUE(multiplies(*handle, pq, pq, from_dense({{376, 384}, {480, 504}})));
  EXPECT_TRUE(matches(download(pq), small_pq()));
}

TEST_P(Results, AnyDimensionMayBeZero) {
  const auto handle = make_handle();
  for (const Index m : {0, 3}) {
    for (const Index k : {0, 3}) {
      for (const Index n : {0, 3}) {
        const HostMatrix expected = k == 0 ? zeros(m, n) : scaled(ones(m, n), 3);
        EXPECT_TRUE(multiplies(*handle, ones(m, k), ones(k, n), expected))
            << m << " x " << k << " x " << n;
      }
    }
  }
}

TEST_P(Results, DefaultConstructedMatricesMultiply) {
  EXPECT_TRUE(multiplies(*make_handle(), DeviceMatrix(), DeviceMatrix(), zeros(0, 0)));
}

TEST_P(Results, AnEmptyResultHasOffsets) {
  const auto handle = make_handle();
  EXPECT_TRUE(
      multiplies(*handle, from_dense({{1, 0}, {0, 0}}), from_dense({{0, 0}, {0, 1}}), zeros(2, 2)));
  EXPECT_TRUE(multiplies(*handle, zeros(2, 2), small_q(), zeros(2, 2)));
  EXPECT_TRUE(multiplies(*handle, small_p(), zeros(2, 5), zeros(2, 5)));
}

TEST_P(Results, ZerosAndCancellationsStayInThePattern) {
  const auto pair = [](double x, double y) { return from_rows(2, {{{0, x}, {1, y}}}); };
  const DeviceMatrix a = upload(pair(1, 1));
  const DeviceMatrix b = upload(from_dense({{1}, {-1}}));
  const auto planned = make_handle();
  const auto direct = make_handle();
  const DeviceMatrix c = planned->symbolic(a, b);
  for (const auto& [x, y] : {std::pair(1, 1), std::pair(0, 0), std::pair(3, 1)}) {
    const HostMatrix expected = from_rows(1, {{{0, x - y}}});
    overwrite(a, pair(x, y));
    planned->numeric(a, b, c);
    EXPECT_TRUE(matches(download(c), expected));
    EXPECT_TRUE(matches(download(direct->multiply(a, b)), expected));
  }
}

TEST_P(Results, AllZeroValuesGiveTheWholePattern) {
  EXPECT_TRUE(multiplies(*make_handle(), scaled(mixed().a, 0), mixed().b,
                         scaled(mixed().expected(false), 0)));
}

TEST_P(Results, NanReachesOnlyTheEntriesThatItIsATermOf) {
  Generator random(6);
  const auto handle = make_handle();
  for (const HostMatrix& pattern : {random.blocks(20, 1, 6, 5), random.power_law(300, 300, 200)}) {
    HostMatrix b = as_stored(pattern);
    for (Index k = 0; k < b.nnz(); k += 97) b.values[k] = std::numeric_limits<double>::quiet_NaN();
    const auto marked = [](HostMatrix c) {
      for (Value& value : c.values) value = std::isnan(value.real()) ? 0.5 : value;
      return c;
    };
    const HostMatrix expected = marked(product(as_stored(pattern), b));
    const DeviceMatrix left = upload(pattern);
    const DeviceMatrix right = upload(b);
    EXPECT_TRUE(matches(marked(download(handle->multiply(left, right))), expected));
    const DeviceMatrix c = handle->symbolic(left, right);
    handle->numeric(left, right, c);
    EXPECT_TRUE(matches(marked(download(c)), expected));
  }
}

TEST_P(Results, ArraysNeedOnlyTheirElementsAlignment) {
  // One element of padding on each side of each array.
  const auto padded = [&](HostMatrix m) {
    for (auto* indices : {&m.row_map, &m.entries}) {
      indices->insert(indices->begin(), -7);
      indices->push_back(-7);
    }
    m.values.insert(m.values.begin(), -7);
    m.values.emplace_back(-7);
    return as_stored(m);
  };
  const auto inner = [&](DeviceMatrix m) {
    const auto shift = [](Array& array, std::size_t size) {
      array.data = static_cast<std::byte*>(array.data) + size;
      array.length -= 2;
    };
    shift(m.row_map, subject().offset_size);
    shift(m.entries, subject().ordinal_size);
    shift(m.values, subject().scalar_size);
    return m;
  };
  const HostMatrix& expected = mixed().expected(subject().complex);
  const DeviceMatrix a = inner(upload(padded(mixed().a)));
  const DeviceMatrix b = inner(upload(padded(mixed().b)));
  const DeviceMatrix c = upload(padded(scaled(expected, 0)));
  const auto handle = make_handle();
  EXPECT_TRUE(multiplies(*handle, a, b, expected));
  handle->numeric(a, b, inner(c));
  EXPECT_TRUE(download(c) == padded(expected));
}

TEST_P(Results, DenseRowsOfShortSegments) {
  if (!subject().on_device && !subject().representative) GTEST_SKIP() << "It is for a GPU's kernel";
  // Enough rows that a whole GPU sums them by column.
  static const Problem problem = [] {
    Generator random(11);
    const HostMatrix a = random.uniform(800, 900, 330, 370);
    return Problem("dense rows", a, random.uniform(900, 3000, 10, 44));
  }();
  EXPECT_TRUE(solves(*make_handle(), problem));
}

TEST_P(Results, ValuesKeepTheirFullPrecision) {
  Generator random(7);
  const HostMatrix a = random.with_fractions(row_range(mixed().a, 0, 40));
  EXPECT_TRUE(approximates(*make_handle(), a, random.with_fractions(mixed().b)));
}

class Repeatability : public SpgemmTest {
 protected:
  /// A new handle and a used one agree, run after run.
  void expect_the_same_bits(const HostMatrix& left, const HostMatrix& right, int runs) const {
    const DeviceMatrix a = upload(left);
    const DeviceMatrix b = upload(right);
    const auto refill = [&](Handle& handle) {
      const DeviceMatrix c = handle.symbolic(a, b);
      handle.numeric(a, b, c);
      return bits_of(c.values);
    };
    const Bytes multiplied = bits_of(make_handle()->multiply(a, b).values);
    const Bytes refilled = refill(*make_handle());
    const auto used = make_handle();
    for (int run = 0; run < runs; ++run) {
      ASSERT_TRUE(bits_of(used->multiply(a, b).values) == multiplied) << "spgemm, run " << run;
      ASSERT_TRUE(refill(*used) == refilled) << "spgemm_numeric, run " << run;
    }
  }
};
WEFT_RUN_ON(Repeatability, all_subjects());

TEST_P(Repeatability, ALongSumThatCancels) {
  // The large terms swallow the small ones in the subject's precision.
  const double large = subject().epsilon > 1e-10 ? 1e8 : 1e17;
  const std::array cycle{large, 1.0, -large};
  HostMatrix a = ones(1, 30'000);
  for (Index k = 0; k < a.nnz(); ++k) a.values[k] = cycle[k % 3];
  expect_the_same_bits(a, ones(30'000, 1), rounds(subject().representative ? 100 : 10));
}

TEST_P(Repeatability, RowsOfEveryClass) {
  Generator random(8);
  const HostMatrix a = random.with_fractions(mixed().a);
  expect_the_same_bits(a, random.with_fractions(mixed().b), rounds(3));
}

TEST_P(Repeatability, UnsortedRowsWithRepeats) {
  Generator random(9);
  const HostMatrix a = random.with_fractions(
      random.shuffled(random.with_repeats(random.power_law(300, 300, 200), 40)));
  expect_the_same_bits(a, a, rounds(3));
}

}  // namespace
}  // namespace weft::test
