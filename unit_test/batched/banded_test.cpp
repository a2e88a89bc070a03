// The oracles are the residual, which needs no second solver, and solutions known in advance.
#include "fixture.hpp"

#include <support/environment.hpp>
#include <weft/solve/pivots.hpp>

#include <cmath>

namespace weft::test {
namespace {

constexpr Solver solvers[] = {Solver::pivoted, Solver::plain, Solver::pentadiagonal};
constexpr ErrorCode failed_solve = ErrorCode::invalid_argument;

/// Everything is indexed (row, system).
struct Problem {
  Solver solver;
  std::vector<Dense> diagonals;
  Dense b;

  Index half() const { return std::ssize(diagonals) / 2; }
  Index rows() const { return b.extents[0]; }

  /// Calls visit(column, value) for the entries of a row that lie in the matrix.
  void for_each_entry(Index system, Index i, const std::function<void(Index, Value&)>& visit) {
    for (Index j = std::max<Index>(i - half(), 0); j <= std::min(i + half(), rows() - 1); ++j) {
      Dense& diagonal = diagonals[j - i + half()];
      visit(j, diagonal(i, diagonal.extents[1] == 1 ? 0 : system));
    }
  }

  void set_entries(const std::function<Value(Index row, Index col)>& entry, Index system) {
    for (Index i = 0; i < rows(); ++i) {
      for_each_entry(system, i, [&](Index j, Value& a) { a = entry(i, j); });
    }
  }

  void clear_column(Index system, Index column) {
    for (Index i = std::max<Index>(column - 2, 0); i < std::min(column + 3, rows()); ++i) {
      for_each_entry(system, i, [&](Index j, Value& a) { a = j == column ? 0 : a; });
    }
  }
};

struct Stored {
  Solver solver;
  std::vector<Strided> diagonals;
  Strided b, x;
};

class Banded : public BatchedTest {
 protected:
  /// Random, and diagonally dominant only if it must be. The places outside the matrix hold NaN.
  Problem problem(Solver solver, Index rows, Index count, bool shared = false) {
    Problem p{solver, {}, fractions(rows, count)};
    Dense diagonal(rows, shared ? 1 : count);
    for (Value& value : diagonal.values) value = NAN;
    p.diagonals.assign(solver == Solver::pentadiagonal ? 5 : 3, diagonal);
    // Random rows alone would make a long matrix singular to the precision of float.
    const auto entry = [&](Index i, Index j) {
      const bool strong =
          j == (solver == Solver::plain || (i ^ 1) >= rows || i / 2 % 3 == 0 ? i : i ^ 1);
      return fraction() + (strong ? 2.0 * double(p.half()) + 1.5 : 0);
    };
    for (Index s = 0; s < diagonal.extents[1]; ++s) p.set_entries(entry, s);
    return p;
  }

  Stored store(const Problem& p, Order order) const {
    Stored stored{p.solver, {}, upload(p.b, order), blank(p.b.extents, order)};
    for (const Dense& diagonal : p.diagonals) stored.diagonals.push_back(upload(diagonal, order));
    return stored;
  }

  void solve(const Stored& s) const { calls->solve(*instance, s.solver, s.diagonals, s.b, s.x); }

  /// Whether x solves a system that differs from this one by rounding.
  static testing::AssertionResult solves(Problem& p, const Dense& x, Index system) {
    double residual = 0, scale = 0;
    for (Index i = 0; i < p.rows(); ++i) {
      Value sum = -p.b(i, system);
      double size = std::abs(sum);
      p.for_each_entry(system, i, [&](Index j, const Value& a) {
        sum += a * x(j, system);
        size += std::abs(a) * std::abs(x(j, system));
      });
      if (!std::isfinite(size)) return testing::AssertionFailure() << "row " << i << " is NaN";
      residual = std::max(residual, std::abs(sum));
      scale = std::max(scale, size);
    }
    if (residual <= 32 * subject().epsilon * scale) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the backward error is " << residual / scale;
  }

  testing::AssertionResult is_solved(Problem p, const Stored& stored) const {
    const Dense x = download(stored.x);
    for (Index s = 0; s < x.extents[1]; ++s) {
      if (auto result = solves(p, x, s); !result) {
        return result << " in system " << s << " of " << x.extents[1] << " with " << p.rows()
                      << " rows, for solver " << int(p.solver);
      }
    }
    return testing::AssertionSuccess();
  }

  testing::AssertionResult solves(const Problem& p, Order order) const {
    const Stored stored = store(p, order);
    solve(stored);
    return is_solved(p, stored);
  }
};

TEST_P(Banded, SolvesEveryLengthAroundALeafATileAndALevel) {
  for (const Solver solver : solvers) {
    for (const Index rows :
         {0,  1,   2,   3,   4,   5,   7,   8,    9,    10,   16,   17,   31,   32,   33,
          41, 255, 256, 257, 511, 512, 513, 1023, 1024, 1025, 2047, 2048, 2049, 2050, 6200}) {
      EXPECT_TRUE(solves(problem(solver, rows, 1), Order::left));
    }
  }
}

TEST_P(Banded, SolvesStridedAndInterleavedBatches) {
  const std::pair<Index, Index> shapes[] = {{5, 0},   {1, 70},  {6, 300}, {20, 33},  {40, 2},
                                            {70, 11}, {70, 67}, {600, 5}, {2100, 3}, {2100, 49}};
  for (const Solver solver : solvers) {
    for (const Order order : both_orders) {
      for (const auto& [rows, count] : shapes) {
        if (rows * count > 100'000 && order == Order::left) continue;
        EXPECT_TRUE(solves(problem(solver, rows, count), order));
      }
    }
  }
}

TEST_P(Banded, SolvesLongSystemsAndWideBatchesOnAGpu) {
  if (!subject().on_device && !subject().simulated) GTEST_SKIP() << "A host has one method";
  if (rounds(100) < 100) GTEST_SKIP() << "Too slow under a sanitizer";
  // Three levels of tiles.
  EXPECT_TRUE(solves(problem(Solver::pentadiagonal, 70'001, 1), Order::left));
  if (subject().simulated) return;
  for (const Solver solver : solvers) {
    EXPECT_TRUE(solves(problem(solver, 530'001, 1), Order::left));
    EXPECT_TRUE(solves(problem(solver, 9, 70'001), Order::right));
    EXPECT_TRUE(solves(problem(solver, 2100, 251), Order::right));
  }
}

TEST_P(Banded, OneMatrixServesManyRightHandSidesInPlace) {
  for (const Solver solver : solvers) {
    for (const Order order : both_orders) {
      for (const Index rows : {12, 300, 2100}) {
        const Problem p = problem(solver, rows, 6, true);
        Stored stored = store(p, order);
        stored.x = stored.b;
        solve(stored);
        EXPECT_TRUE(is_solved(p, stored));
      }
    }
  }
}

TEST_P(Banded, PivotsPastADiagonalOfZeros) {
  for (const Solver solver : {Solver::pivoted, Solver::pentadiagonal}) {
    for (const Index rows : {2, 18, 2102}) {
      // Every part of odd length is singular. With ones for x, b counts a row's entries.
      Problem p = problem(solver, rows, 1);
      p.set_entries([](Index i, Index j) { return std::abs(i - j) == 1 ? 1 : 0; }, 0);
      for (Index i = 0; i < rows; ++i) p.b(i, 0) = int(i > 0) + int(i + 1 < rows);
      const Stored stored = store(p, Order::left);
      solve(stored);
      EXPECT_EQ(download(stored.x).values, std::vector<Value>(rows, 1));
    }
  }
}

TEST_P(Banded, IsStableOnIndefiniteAndRandomMatrices) {
  for (const Solver solver : {Solver::pivoted, Solver::pentadiagonal}) {
    Problem p = problem(solver, 2500, 2);
    p.set_entries([](Index i, Index j) { return i == j ? 1.375 : -1 / double(std::abs(i - j)); },
                  0);
    p.set_entries([&](Index i, Index j) { return std::abs(i - j) == p.half() ? 1 : fraction(); },
                  1);
    EXPECT_TRUE(solves(p, Order::left));
    p = problem(solver, 45, 9);
    for (Index s = 0; s < 9; ++s) p.set_entries([&](Index, Index) { return fraction(); }, s);
    EXPECT_TRUE(solves(p, Order::right));
  }
}

TEST_P(Banded, TakesNumbersWhoseSquaresAreOutOfRange) {
  const int exponent = subject().epsilon > 1e-10 ? 90 : 900;
  for (const Solver solver : solvers) {
    for (const double factor : {std::ldexp(1.0, exponent), std::ldexp(1.0, -exponent)}) {
      Problem p = problem(solver, 100, 2);
      for (Value& value : p.b.values) value *= factor;
      for (Dense& diagonal : p.diagonals) {
        for (Value& value : diagonal.values) value *= factor;
      }
      EXPECT_TRUE(solves(p, Order::left));
    }
  }
}

TEST_P(Banded, AZeroPivotNamesTheFirstSystemAndItsRow) {
  for (const Solver solver : solvers) {
    for (const Index row : {0, 1, 3, 7, 8, 511, 512, 2047, 2048, 2102, 2103}) {
      Problem p = problem(solver, 2104, 3);
      p.clear_column(1, row);
      p.clear_column(2, 0);
      const Stored stored = store(p, both_orders[row % 2]);
      EXPECT_TRUE(
          throws(failed_solve,
                 {"weft::solve_", "zero pivot in system 1, row " + detail::with_commas(row) + ";"},
                 [&] { solve(stored); }));
      EXPECT_TRUE(solves(p, download(stored.x), 0));
    }
    Problem many = problem(solver, 5, 5000);
    for (Index s = 1234; s < 5000; ++s) many.clear_column(s, 4);
    EXPECT_TRUE(
        throws(failed_solve, {"system 1,234, row 4;"}, [&] { solve(store(many, Order::right)); }));
    EXPECT_THROW(solve(store(many, Order::left)), PivotError);
    EXPECT_TRUE(solves(problem(solver, 50, 3), Order::left));
  }
}

TEST_P(Banded, EqualRowsAreSingularThoughTheirInversesRound) {
  for (const Solver solver : solvers) {
    for (const Index first : {0, 4, 7, 63}) {
      Problem p = problem(solver, 70, 1);
      const auto in_pair = [&](Index i) { return i == first || i == first + 1; };
      p.set_entries(
          [&](Index i, Index j) { return in_pair(i) ? 49 * int(in_pair(j)) : int(i == j); }, 0);
      EXPECT_TRUE(
          throws(failed_solve, {"zero pivot in system 0"}, [&] { solve(store(p, Order::left)); }));
    }
  }
}

TEST_P(Banded, ANanIsAnErrorThatNamesItsSystem) {
  for (const Solver solver : solvers) {
    for (const bool in_matrix : {false, true}) {
      Problem p = problem(solver, 100, 4);
      (in_matrix ? p.diagonals[1] : p.b)(57, 2) = NAN;
      EXPECT_TRUE(throws(failed_solve, {"not finite in system 2, row "},
                         [&] { solve(store(p, Order::left)); }));
    }
  }
}

TEST_P(Banded, RefusesOperandsThatDoNotFit) {
  const Stored good = store(problem(Solver::pivoted, 6, 3), Order::left);
  const auto refuses = [&](const std::string& words, const std::function<void(Stored&)>& spoil) {
    Stored stored = good;
    spoil(stored);
    return throws(ErrorCode::invalid_argument, {words}, [&] { solve(stored); });
  };
  EXPECT_TRUE(refuses("b is 5 x 3; it must be 6 x 3", [](Stored& s) { s.b.extents[0] = 5; }));
  EXPECT_TRUE(refuses("x is 6 x 2; it must be 6 x 3", [](Stored& s) { s.x.extents[1] = 2; }));
  EXPECT_TRUE(refuses("A.upper is 5 x 3", [](Stored& s) { s.diagonals[2].extents[0] = 5; }));
  EXPECT_TRUE(refuses("different strides", [](Stored& s) { s.diagonals[0].strides[1] = 6; }));
  EXPECT_TRUE(refuses("x overlaps A.lower", [](Stored& s) { s.x = s.diagonals[0]; }));
  EXPECT_TRUE(refuses("x overlaps b", [](Stored& s) { (s.x = s.b).strides[1] = 6; }));
  use({.backend = Backend::cusparse});
  EXPECT_TRUE(throws(ErrorCode::backend_unavailable, {"cusparse"}, [&] { solve(good); }));
}

TEST_P(Banded, KeepsToItsBudgetWithTheSameBits) {
  const Stored stored = store(problem(Solver::pentadiagonal, 30, 200), Order::right);
  solve(stored);
  const Bytes unlimited = bits_of(stored.x.array);
  const std::size_t budget = subject().scalar_size * 30 * 5 * 7;
  use({.memory_budget = budget});
  fill_with_nan(stored.x.array);
  solve(stored);
  EXPECT_EQ(bits_of(stored.x.array), unlimited);
  EXPECT_LE(calls->peak_solver_bytes(), budget);
  use({.memory_budget = 100});
  EXPECT_TRUE(throws(ErrorCode::out_of_memory, {"memory_budget"}, [&] { solve(stored); }));
}

TEST_P(Banded, ARepeatedCallAllocatesNothingAndLeavesItsInputs) {
  instance = subject().make_instance(false);
  for (const Solver solver : solvers) {
    for (const Index rows : {20, 2100}) {
      const Stored stored = store(problem(solver, rows, 2), Order::left);
      const auto inputs = [&] {
        std::vector<Bytes> bits{bits_of(stored.b.array)};
        for (const Strided& diagonal : stored.diagonals) bits.push_back(bits_of(diagonal.array));
        return bits;
      };
      const auto before = inputs();
      expect_clean_repeat([&] { solve(stored); });
      EXPECT_EQ(inputs(), before);
    }
  }
}

TEST_P(Banded, ACallThatDoesNotWaitReportsLaterAndCanBeCaptured) {
  instance = subject().make_instance(false);
  use({.check_pattern = false});
  Problem p = problem(Solver::pivoted, 2100, 2);
  const Stored good = store(p, Order::left);
  Problem singular = problem(Solver::plain, 9, 3);
  singular.clear_column(2, 5);
  const Stored bad = store(singular, Order::left);
  solve(bad);
  solve(good);
  EXPECT_TRUE(throws(failed_solve, {"weft::check_pivots", "system 2, row 5;"},
                     [&] { calls->check_pivots(*instance); }));
  if (subject().on_device) {
    const auto replay = instance->capture([&] { solve(good); });
    fill_with_nan(good.x.array);
    replay();
  }
  calls->check_pivots(*instance);
  EXPECT_TRUE(is_solved(p, good));
}

WEFT_RUN_ON(Banded, scalar_subjects());

}  // namespace
}  // namespace weft::test
