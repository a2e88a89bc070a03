// Problems for the solvers, and the moves of their operands to and from the subject's memory.
#pragma once

#include <solve/subject.hpp>
#include <support/compare.hpp>
#include <support/generators.hpp>
#include <support/subject_test.hpp>

#include <algorithm>
#include <map>

namespace weft::test {

/// Each row's columns with their values, repeats added.
using Elements = std::vector<std::map<Index, Value>>;

struct Problem {
  std::string name;
  /// With a block size, the pattern of blocks and the values of all their elements.
  HostMatrix stored;
  int block = 0;
};

Elements elements_of(const HostMatrix& stored, int block);

/// Chains, grids, long rows, disorder and blocks. Every diagonal is real, positive and dominant,
/// also in the Hermitian matrix that the lower triangle stands for.
const std::vector<Problem>& solve_problems();

/// Gives a pattern a diagonal, and values as solve_problems() has them.
HostMatrix dominant(const HostMatrix& pattern, int block = 0);

/// Those with Weft's own kernels.
std::vector<SolveSubject> native_subjects();

class SolveTest : public SubjectTest<SolveSubject> {
 protected:
  enum class Layout { by_rows, by_columns, strided };

  void SetUp() override { use({}); }
  void use(Options options);

  Square square(const HostMatrix& stored, int block = 0) const { return {upload(stored), block}; }
  /// `values` are row by row. NaN lies between and around them.
  Columns columns(const std::vector<Value>& values, Index num_cols = 1,
                  Layout layout = Layout::by_rows) const;
  /// Row by row. Fails the test if anything around them was written.
  std::vector<Value> values_in(const Columns& m) const;
  std::vector<Value> solved(Form form, const Square& a, const std::vector<Value>& b);
  /// Only one type of each back end takes them all.
  static std::vector<Problem> problems();

  std::unique_ptr<Solvers> solvers;
  Generator random{11};
};

/// `call` throws a PivotError for this row, whose message names it and holds `word`.
testing::AssertionResult blames_row(Index row, const std::string& word,
                                    const std::function<void()>& call);

}  // namespace weft::test
