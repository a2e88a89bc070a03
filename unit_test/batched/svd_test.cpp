// The oracles are the definitions, and blocks built from known singular values by reflections.
#include "fixture.hpp"

#include <support/environment.hpp>

#include <algorithm>
#include <cmath>

namespace weft::test {
namespace {

/// Rows and columns: around each change in the lanes that a block gets, tall and wide.
constexpr std::pair<Index, Index> shapes[] = {{1, 1},  {2, 2},  {3, 3},   {4, 4},  {5, 5},
                                              {6, 6},  {9, 8},  {7, 10},  {1, 6},  {32, 1},
                                              {32, 3}, {2, 32}, {17, 18}, {32, 32}};

class Svd : public BatchedTest {
 protected:
  /// Enough to fill a few warps and leave the last one short.
  static Index count_for(Index rows, Index cols) {
    return std::max<Index>((subject().simulated ? 150 : 1500) / (rows * cols), 1) | 1;
  }

  /// Multiplies each block by a random reflection from the left or the right, and `inverse`'s from
  /// the other side.
  void reflect(Dense& a, Dense& inverse, bool from_left) {
    const Index length = a.extents[from_left ? 1 : 2];
    for (Index block = 0; block < a.extents[0]; ++block) {
      Dense w = fractions(length, 1);
      w(0, 0) += 2;
      double squares = 0;
      for (const Value& value : w.values) squares += std::norm(value);
      const auto apply = [&](Dense& m, bool left) {
        const auto at = [&](Index i, Index j) -> Value& {
          return left ? m(block, i, j) : m(block, j, i);
        };
        const auto normal = [&](Index i) { return left ? w(i, 0) : std::conj(w(i, 0)); };
        for (Index j = 0; j < m.extents[left ? 2 : 1]; ++j) {
          Value along = 0;
          for (Index i = 0; i < length; ++i) along += std::conj(normal(i)) * at(i, j);
          for (Index i = 0; i < length; ++i) at(i, j) -= 2 / squares * along * normal(i);
        }
      };
      apply(a, from_left);
      apply(inverse, !from_left);
    }
  }

  struct Known {
    Dense a, s, inverse;
  };

  /// Singular values that fall from 4 to 2, in equal pairs; block b lacks the last b % (k + 1).
  Known known(Index count, Index rows, Index cols) {
    const Index k = std::min(rows, cols);
    Known m{{count, rows, cols}, {count, k}, {count, cols, rows}};
    for (Index block = 0; block < count; ++block) {
      for (Index j = 0; j < k - (block + 1) % (k + 1); ++j) {
        m.a(block, j, j) = m.s(block, j) = 4 - 2 * double(j - j % 2) / double(k);
        m.inverse(block, j, j) = 1.0 / m.s(block, j);
      }
    }
    for (const bool from_left : {true, false, true, false}) reflect(m.a, m.inverse, from_left);
    return m;
  }

  static testing::AssertionResult near(const Dense& actual, const Dense& expected, double bound) {
    for (std::size_t e = 0; e < actual.values.size(); ++e) {
      if (std::abs(actual.values[e] - expected.values[e]) <= bound * subject().epsilon) continue;
      return testing::AssertionFailure()
             << "element " << e << " is " << actual.values[e] << ", off by "
             << std::abs(actual.values[e] - expected.values[e]) << ", in blocks of "
             << actual.extents[1] << " x " << actual.extents[2];
    }
    return testing::AssertionSuccess();
  }

  static testing::AssertionResult is_orthonormal(const Dense& q) {
    const auto [count, rows, k] = q.extents;
    Dense products(count, k, k), ones(count, k, k);
    for (Index e = 0; e < count * k * k; ++e) {
      const Index block = e / k / k, i = e / k % k, j = e % k;
      ones(block, i, j) = int(i == j);
      for (Index r = 0; r < rows; ++r) {
        products(block, i, j) += std::conj(q(block, r, i)) * q(block, r, j);
      }
    }
    return near(products, ones, 32);
  }

  /// Checks the decomposition against its definition, and returns the values.
  Dense decompose(const Dense& a, Order order) const {
    const auto [count, rows, cols] = a.extents;
    const Index k = std::min(rows, cols);
    const Strided left = blank({count, rows, k}, order), right = blank({count, cols, k}, order);
    const Strided values = blank({count, k, 1}, order, Numbers::real);
    calls->svd(*instance, upload(a, order), left, values, right);
    const Dense u = download(left), v = download(right);
    Dense s = download(values, Numbers::real);
    EXPECT_TRUE(is_orthonormal(u));
    EXPECT_TRUE(is_orthonormal(v));
    Dense residual = a;
    for (Index block = 0; block < count; ++block) {
      for (Index j = 0; j < k; ++j) {
        EXPECT_GE(s(block, j).real(), j + 1 < k ? s(block, j + 1).real() : 0);
      }
      for (Index e = 0; e < rows * cols; ++e) {
        Value& own = residual(block, e / cols, e % cols);
        for (Index j = 0; j < k; ++j) {
          own -= u(block, e / cols, j) * s(block, j) * std::conj(v(block, e % cols, j));
        }
        if (s(block, 0) != 0.0) own /= s(block, 0).real();
      }
    }
    EXPECT_TRUE(near(residual, Dense(count, rows, cols), 32));
    return s;
  }

  Dense inverted(const Dense& a, Order order, std::optional<double> cutoff = {}) const {
    const Strided x = blank({a.extents[0], a.extents[2], a.extents[1]}, order);
    calls->pseudo_inverse(*instance, upload(a, order), x, cutoff);
    return download(x);
  }
};

TEST_P(Svd, DecomposesRandomBlocksOfEveryShape) {
  for (const auto& [rows, cols] : shapes) {
    decompose(fractions(count_for(rows, cols), rows, cols), both_orders[rows % 2]);
  }
  decompose(fractions(3, 32, 32), Order::left);
  decompose(Dense(0, 3, 3), Order::left);
  decompose(Dense(2, 0, 3), Order::left);
}

TEST_P(Svd, DecomposesBatchesThatFillAGpu) {
  if (!subject().on_device) GTEST_SKIP() << "Only there does the count change the lanes";
  decompose(fractions(20'001, 4, 4), Order::right);
  decompose(known(9'001, 7, 7).a, Order::left);
  if (rounds(100) >= 100) decompose(fractions(1'101, 20, 18), Order::right);
}

TEST_P(Svd, FindsRepeatedAndZeroValuesAndThePseudoInverse) {
  for (const auto& [rows, cols] : shapes) {
    const Known m = known(count_for(rows, cols), rows, cols);
    const Order order = both_orders[cols % 2];
    EXPECT_TRUE(near(decompose(m.a, order), m.s, 128));
    const Strided s = blank(m.s.extents, order, Numbers::real);
    calls->singular_values(*instance, upload(m.a, order), s);
    EXPECT_TRUE(near(download(s, Numbers::real), m.s, 128));
    EXPECT_TRUE(near(inverted(m.a, order), m.inverse, 32));
  }
}

TEST_P(Svd, CompletesTheVectorsOfBlocksWithZeroRowsAndColumns) {
  for (const Index n : {2, 5, 12}) {
    Dense a = fractions(5, n, n);
    for (Index e = 0; e < n * n; ++e) {
      const Index i = e / n, j = e % n;
      a(0, i, j) = 0;
      a(1, i, j) = 1;
      if (i % 2 == 0) a(2, i, j) = 0;
      if (j % 2 == 0) a(3, i, j) = 0;
    }
    const Dense s = decompose(a, Order::right);
    EXPECT_EQ(s(0, 0), 0.0);
    EXPECT_NEAR(s(1, 0).real(), double(n), 8 * double(n) * subject().epsilon);
    EXPECT_EQ(s(3, n - 1), 0.0);
  }
}

TEST_P(Svd, ScalingABlockScalesOnlyItsValues) {
  const int exponent = subject().epsilon > 1e-10 ? 105 : 1000;
  Dense a = fractions(3, 6, 6);
  for (Index e = 0; e < 36; ++e) {
    a.values[36 + e] = a.values[e] * std::ldexp(1.0, exponent);
    a.values[72 + e] = a.values[e] * std::ldexp(1.0, -exponent);
  }
  const Dense s = decompose(a, Order::left);
  for (Index j = 0; j < 6; ++j) {
    EXPECT_EQ(s(1, j), s(0, j) * std::ldexp(1.0, exponent));
    EXPECT_EQ(s(2, j), s(0, j) * std::ldexp(1.0, -exponent));
  }
}

TEST_P(Svd, TheCutoffDecidesWhatCountsAsZero) {
  Dense a(1, 3, 3);
  a(0, 0, 0) = 1;
  a(0, 1, 1) = 0.125;
  a(0, 2, 2) = subject().epsilon / 4;
  EXPECT_EQ(inverted(a, Order::left)(0, 2, 2), 0.0);
  EXPECT_EQ(inverted(a, Order::left)(0, 1, 1), 8.0);
  EXPECT_EQ(inverted(a, Order::left, 0)(0, 2, 2), 4 / subject().epsilon);
  EXPECT_EQ(inverted(a, Order::left, 0.25)(0, 1, 1), 0.0);
  EXPECT_TRUE(
      throws(ErrorCode::invalid_argument, {"cutoff"}, [&] { inverted(a, Order::left, -1); }));
}

TEST_P(Svd, InvertsInPlaceWithoutAllocating) {
  instance = subject().make_instance(false);
  const Known m = known(9, 5, 5);
  const Strided a = upload(m.a, Order::right);
  expect_clean_repeat([&] { calls->pseudo_inverse(*instance, a, a, 1e-3); });
  EXPECT_TRUE(near(download(a), m.a, 256));
}

TEST_P(Svd, ABlockThatIsNotFiniteOrOverflowsIsNamed) {
  for (const double bad : {double(NAN), double(INFINITY)}) {
    Dense a = fractions(40, 4, 3);
    a(17, 3, 1) = a(33, 0, 0) = bad;
    EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"weft::svd", "block 17 holds a NaN"},
                       [&] { decompose(a, Order::right); }));
  }
  const bool single = subject().epsilon > 1e-10;
  Dense a = fractions(3, 2, 2);
  std::fill_n(&a(1, 0, 0), 4, single ? 3e38 : 1.5e308);
  std::fill_n(&a(2, 0, 0), 4, single ? 1e-42 : 1e-315);
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"block 1 is too large"},
                     [&] { decompose(a, Order::right); }));
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"block 2 is too large"},
                     [&] { inverted(a, Order::right); }));
  decompose(fractions(3, 2, 2), Order::right);
}

TEST_P(Svd, RefusesOperandsThatDoNotFit) {
  const auto refuses = [](const std::string& words, const std::function<void()>& call) {
    return throws(ErrorCode::invalid_argument, {words}, call);
  };
  const Strided a = blank({2, 4, 3}, Order::right), u = blank({2, 4, 3}, Order::right);
  const Strided v = blank({2, 3, 3}, Order::right), s = blank({2, 3, 1}, Order::right);
  EXPECT_TRUE(refuses("33 x 2; they may have at most 32",
                      [&] { decompose(Dense(1, 33, 2), Order::left); }));
  EXPECT_TRUE(
      refuses("V is 2 x 4 x 3; it must be 2 x 3 x 3", [&] { calls->svd(*instance, a, u, s, a); }));
  EXPECT_TRUE(refuses("S is 2 x 4", [&] { calls->singular_values(*instance, a, u); }));
  EXPECT_TRUE(refuses("U overlaps V", [&] { calls->svd(*instance, v, v, s, v); }));
  EXPECT_TRUE(refuses("it must be 2 x 3 x 4", [&] { calls->pseudo_inverse(*instance, a, u, {}); }));
}

WEFT_RUN_ON(Svd, scalar_subjects());

}  // namespace
}  // namespace weft::test
