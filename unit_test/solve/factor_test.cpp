// A factorisation without fill is judged by its definition: the product of its factors equals A
// wherever A has an entry.
#include <solve/fixture.hpp>
#include <support/recorder.hpp>

#include <cmath>
#include <span>

namespace weft::test {
namespace {

constexpr Factorisation ilu0 = Factorisation::ilu0;
constexpr Factorisation ic0 = Factorisation::ic0;

class Factor : public SolveTest {
 protected:
  HostMatrix factored(Factorisation kind, const HostMatrix& a, Boost boost = {}) {
    return download(solvers->factor(kind, square(a), boost).matrix);
  }

  testing::AssertionResult factorises(Factorisation kind, const Square& result,
                                      const HostMatrix& stored) const {
    HostMatrix blocks = download(result.matrix);
    const Elements f = elements_of(blocks, result.block);
    const Elements a = elements_of(as_stored(stored), result.block);
    const Index size = std::max(result.block, 1);
    blocks.values.resize(blocks.entries.size());
    if (auto sorted = is_sorted_csr(blocks); !sorted) return sorted;
    if (f.size() != a.size()) return testing::AssertionFailure() << "the shape differs";
    // The rows of the second factor.
    Elements second(a.size());
    for (Index i = 0; i < std::ssize(f); ++i) {
      for (const auto& [j, value] : f[i]) {
        if (kind == ilu0 && j >= i) second[i][j] = value;
        if (kind == ic0) second[j][i] = std::conj(value);
      }
    }
    for (Index i = 0; i < std::ssize(a); ++i) {
      std::vector<Value> product(a.size());
      std::vector<double> bound(a.size());
      for (const auto& [k, value] : f[i]) {
        if (k > i && kind == ic0 && value != 0.0)
          return testing::AssertionFailure() << "L is not lower";
        if (k > i) continue;
        for (const auto& [j, other] : second[k]) {
          const Value term = (k == i && kind == ilu0 ? 1 : value) * other;
          product[j] += term;
          bound[j] += 64 * subject().epsilon * (std::abs(term.real()) + std::abs(term.imag()));
        }
      }
      std::size_t expected = 0;
      for (const auto& [j, value] : a[i]) {
        if (kind == ic0 && j / size > i / size) continue;
        ++expected;
        if (!f[i].contains(j)) return testing::AssertionFailure() << "row " << i << " lacks " << j;
        if (kind == ic0 && j > i) continue;
        // Repeats that cancel leave their rounding behind.
        if (std::abs(product[j] - value) <= bound[j] + subject().epsilon) continue;
        return testing::AssertionFailure()
               << "element (" << i << ", " << j << ") of the product is " << product[j] << ", not "
               << value;
      }
      if (f[i].size() != expected) return testing::AssertionFailure() << "row " << i << " has fill";
    }
    return testing::AssertionSuccess();
  }
};

TEST_P(Factor, TheProductOfTheFactorsMatchesOnThePattern) {
  for (const Problem& problem : problems()) {
    const Square a = square(problem.stored, problem.block);
    const auto without_handle = subject().make_solvers(*instance, std::nullopt);
    for (const Factorisation kind : {ilu0, ic0}) {
      SCOPED_TRACE(problem.name + (kind == ilu0 ? ", ilu0" : ", ic0"));
      const Square f = solvers->factor(kind, a, Boost());
      EXPECT_TRUE(factorises(kind, f, problem.stored));
      EXPECT_TRUE(bits_of(without_handle->factor(kind, a, Boost()).matrix.values) ==
                  bits_of(f.matrix.values));
    }
    EXPECT_EQ(download(a.matrix), as_stored(problem.stored));
  }
}

TEST_P(Factor, APlanServesNewValuesInNewArraysAndRepeatsItsBits) {
  for (const Problem& problem : std::span(solve_problems()).first(3)) {
    for (const Factorisation kind : {ilu0, ic0}) {
      Square bare = square(problem.stored, problem.block);
      bare.matrix.values = {};
      const Square f = solvers->factor(kind, bare, std::nullopt);
      for (const Value& value : download(f.matrix).values) EXPECT_EQ(value, 0.0);
      overwrite(bare.matrix, {0, 0, std::vector<Index>(problem.stored.row_map.size()), {}, {}});
      const Square a = square(problem.stored, problem.block);
      solvers->refactor(kind, a, f);
      const Bytes first = bits_of(f.matrix.values);
      const HostMatrix doubled = scaled(problem.stored, 2);
      solvers->refactor(kind, square(doubled, problem.block), f);
      EXPECT_TRUE(factorises(kind, f, doubled)) << problem.name;
      {
        const Recorder recorder;
        solvers->refactor(kind, a, f);
        for (const auto& event : recorder.allocations)
          EXPECT_FALSE(event.label.starts_with("weft"));
      }
      EXPECT_EQ(bits_of(f.matrix.values), first);
      EXPECT_EQ(bits_of(solvers->factor(kind, a, Boost()).matrix.values), first);
    }
  }
}

TEST_P(Factor, SmallFactorsAreExactWithoutAHandle) {
  solvers = subject().make_solvers(*instance, std::nullopt);
  EXPECT_EQ(factored(ilu0, reversed(from_dense({{4, 1}, {2, 3}}))),
            from_dense({{4, 1}, {0.5, 2.5}}));
  EXPECT_EQ(factored(ic0, reversed(from_dense({{4, 77}, {2, 10}}))), from_dense({{2, 0}, {1, 3}}));
  for (const Factorisation kind : {ilu0, ic0}) {
    EXPECT_EQ(factored(kind, zeros(0, 0)), zeros(0, 0));
    EXPECT_EQ(download(solvers->factor(kind, {}, Boost()).matrix), zeros(0, 0));
  }
}

TEST_P(Factor, ABadPivotNamesTheFirstRow) {
  const auto fails = [&](Factorisation kind, const HostMatrix& a, Index row, const char* word) {
    EXPECT_TRUE(blames_row(row, word, [&] { factored(kind, a); })) << int(kind);
  };
  fails(ic0, from_dense({{1, 2}, {2, 1}}), 1, "negative pivot");
  fails(ilu0, from_dense({{49, 49}, {49, 49}}), 1, "zero pivot");
  fails(ilu0, from_dense({{1, 0, INFINITY}, {0, 1, 0}, {0, 0, 1}}), 0, "not finite");
  for (const Factorisation kind : {ilu0, ic0}) {
    fails(kind, from_dense({{1, 0}, {1, 0}}), 1, "no diagonal");
    fails(kind, zeros(2, 2), 0, "no diagonal");
    fails(kind, ones(40, 40), 1, "zero pivot");
    HostMatrix chain = dominant(random.banded(90, 90, 1));
    chain.values[chain.row_map[70]] = NAN;
    fails(kind, chain, 70, "not finite");
    EXPECT_EQ(factored(kind, identity(2)), identity(2));
  }
}

TEST_P(Factor, ABoostReplacesSmallPivotsAndCountsThem) {
  EXPECT_EQ(factored(ilu0, from_dense({{1, 1, 0}, {1, 1, 1}, {0, 2, -1}}), {0.25, 4}),
            from_dense({{1, 1, 0}, {1, 4, 1}, {0, 0.5, -1.5}}));
  EXPECT_EQ(solvers->boosted(ilu0), 1);
  EXPECT_EQ(factored(ic0, from_dense({{1, 2, 0}, {2, 1, 0}, {0, 0, 0.25}}), {0.25, 4}),
            from_dense({{1, 0, 0}, {2, 2, 0}, {0, 0, 2}}));
  EXPECT_EQ(solvers->boosted(ic0), 2);
  factored(ic0, identity(2));
  EXPECT_EQ(solvers->boosted(ic0), 0);
  for (const Boost boost :
       {Boost{1, 0}, Boost{-1, 1}, Boost{0, -1}, Boost{NAN, 1}, Boost{0, INFINITY}}) {
    EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"weft::ic0", "boost"},
                       [&] { factored(ic0, identity(2), boost); }));
  }
}

TEST_P(Factor, BadInputIsAnErrorAndTheHandleRecovers) {
  const HostMatrix full = from_dense({{4, 1}, {2, 3}});
  const Square a = square(full);
  for (const Factorisation kind : {ilu0, ic0}) {
    EXPECT_TRUE(
        throws(ErrorCode::invalid_argument, {"no plan"}, [&] { solvers->refactor(kind, a, a); }));
    EXPECT_TRUE(
        throws(ErrorCode::invalid_argument, {"square"}, [&] { factored(kind, ones(2, 3)); }));
    EXPECT_TRUE(throws(ErrorCode::malformed_matrix, {"column 2"}, [&] {
      factored(kind, {2, 2, {0, 1, 3}, {0, 1, 2}, {1, 1, 1}});
    }));
    const Square f = solvers->factor(kind, a, Boost());
    EXPECT_TRUE(throws(ErrorCode::pattern_changed, {"_numeric", "_symbolic"},
                       [&] { solvers->refactor(kind, square(reversed(full)), f); }));
    Square alias = f;
    alias.matrix.values.data = a.matrix.values.data;
    EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"shares"},
                       [&] { solvers->refactor(kind, a, alias); }));
    EXPECT_TRUE(
        blames_row(0, "zero pivot", [&] { solvers->refactor(kind, square(scaled(full, 0)), f); }));
    solvers->refactor(kind, a, f);
    EXPECT_TRUE(factorises(kind, f, full));
  }
  use({.memory_budget = 1});
  EXPECT_TRUE(throws(ErrorCode::out_of_memory, {"memory_budget"}, [&] { factored(ilu0, full); }));
  solvers = subject().make_solvers(*instance, Options{.backend = Backend::cusparse});
  EXPECT_TRUE(throws(ErrorCode::backend_unavailable, {"cusparse"}, [&] { factored(ilu0, full); }));
}

TEST_P(Factor, ALargerBudgetNeverFailsWhereASmallerOneServed) {
  if (subject().on_device || !subject().representative || subject().name.ends_with("_simulated")) {
    GTEST_SKIP() << "It is a host's threads that take more";
  }
  const HostMatrix a = dominant(Generator(1).stencil(24, 24, 24, false));
  bool served = false;
  for (std::size_t row_bytes = 2; row_bytes < 400; row_bytes += row_bytes / 2) {
    use({.memory_budget = row_bytes * a.num_rows});
    try {
      factored(ilu0, a);
      served = true;
    } catch (const Error& error) {
      EXPECT_FALSE(served) << error.what();
    }
  }
  EXPECT_TRUE(served);
}

WEFT_RUN_ON(Factor, native_subjects());

}  // namespace
}  // namespace weft::test
