#include <solve/fixture.hpp>

#include <cmath>
#include <utility>

namespace weft::test {
namespace {

/// Calls visit(row, column, index of the value) for each stored element.
template <class Visit>
void each_element(const HostMatrix& stored, int block, const Visit& visit) {
  const Index size = std::max(block, 1);
  for (Index i = 0; i < stored.num_rows; ++i) {
    for (Index e = stored.row_map[i] * size * size; e < stored.row_map[i + 1] * size * size; ++e) {
      visit(i * size + e / size % size, stored.entries[e / size / size] * size + e % size, e);
    }
  }
}

/// The first and last rows and columns are full.
HostMatrix frame(Index n) {
  std::vector<Row> rows(n, Row{{0, 1}, {n - 1, 1}});
  rows[0] = rows[n - 1] = ones(1, n).row(0);
  return from_rows(n, rows);
}

}  // namespace

Elements elements_of(const HostMatrix& stored, int block) {
  Elements rows(stored.num_rows * std::max(block, 1));
  each_element(stored, block, [&](Index i, Index j, Index e) { rows[i][j] += stored.values[e]; });
  return rows;
}

HostMatrix dominant(const HostMatrix& pattern, int block) {
  HostMatrix a = zeros(0, pattern.num_cols);
  for (Index i = 0; i < pattern.num_rows; ++i) {
    Row row = pattern.row(i);
    const auto at = std::ranges::find_if(row, [&](const Entry& e) { return e.column >= i; });
    if (at == row.end() || at->column != i) row.insert(at, {i, 1});
    a.append(row);
  }
  const Index size = std::max(block, 1);
  Generator random(a.nnz());
  a.values.resize(a.nnz() * size * size);
  std::vector<double> weights(a.num_rows * size, 1);
  each_element(a, block, [&](Index i, Index j, Index e) {
    a.values[e] = random.value();
    for (const Index line : {i, j}) weights[line] += std::abs(a.values[e]);
  });
  // The entries are scaled down, so that a unit diagonal dominates too.
  each_element(a, block, [&](Index i, Index j, Index e) {
    a.values[e] = i == j ? 1.0 + double(e % 7) / 3 : a.values[e] / std::max(weights[i], weights[j]);
  });
  return a;
}

const std::vector<Problem>& solve_problems() {
  static const std::vector<Problem> all = [] {
    Generator random(5);
    const auto messy = [&](const HostMatrix& a) {
      return random.shuffled(random.with_repeats(a, 20));
    };
    // Lengths on both sides of every group's size, and of a warp's registers.
    std::vector<Row> steps(140);
    for (Index i = 0; i < 140; ++i) steps[i] = random.row(i % 2 == 0 ? i : 140 - i, 0, 140);
    return std::vector<Problem>{
        {"disorder", dominant(messy(random.uniform(70, 70, 0, 9)))},
        {"blocks", dominant(random.uniform(20, 20, 0, 5), 3), 3},
        {"brick", dominant(random.stencil(5, 4, 4, true))},
        {"disordered blocks", dominant(messy(random.uniform(12, 12, 0, 4)), 2), 2},
        {"unsorted", dominant(random.shuffled(dominant(random.banded(50, 50, 6, 50))))},
        {"one block", dominant(identity(1), 35), 35},
        {"unit blocks", dominant(random.uniform(9, 9, 0, 3), 1), 1},
        {"diagonal", dominant(identity(300))},
        {"chain", dominant(random.banded(300, 300, 1))},
        {"grid", dominant(random.stencil(37, 9, 2, false))},
        {"wide levels", dominant(random.uniform(1500, 1500, 0, 2))},
        {"steps", dominant(from_rows(140, steps))},
        {"full", dominant(ones(140, 140))},
        {"frame", dominant(frame(600))},
        {"power law", dominant(random.power_law(400, 400, 300))}};
  }();
  return all;
}

std::vector<SolveSubject> native_subjects() {
  std::vector<SolveSubject> subjects = solve_subjects();
  std::erase_if(subjects, [](const SolveSubject& s) { return s.backend != Backend::native; });
  return subjects;
}

std::vector<Problem> SolveTest::problems() {
  const auto& all = solve_problems();
  return subject().representative || subject().on_device
             ? all
             : std::vector<Problem>(all.begin(), all.begin() + 3);
}

void SolveTest::use(Options options) {
  options.backend = subject().backend;
  solvers = subject().make_solvers(*instance, options);
}

Columns SolveTest::columns(const std::vector<Value>& values, Index num_cols, Layout layout) const {
  const Index rows = num_cols == 0 ? 0 : std::ssize(values) / num_cols;
  Columns m{{}, 1, rows, num_cols, std::max<Index>(num_cols, 1), 1};
  if (layout == Layout::by_columns) m = {{}, 1, rows, num_cols, 1, rows + 1};
  if (layout == Layout::strided) m = {{}, 1, rows, num_cols, 2 * num_cols + 1, 2};
  std::vector<Value> all(m.place(rows, num_cols) + 1, NAN);
  for (Index k = 0; k < std::ssize(values); ++k)
    all[m.place(k / num_cols, k % num_cols)] = values[k];
  const Bytes bytes = subject().encode(all);
  const auto owner = instance->allocate(bytes.size());
  m.array = {owner, owner.get(), std::ssize(all)};
  instance->write(m.array.data, bytes);
  return m;
}

std::vector<Value> SolveTest::values_in(const Columns& m) const {
  std::vector<Value> all = subject().decode(bits_of(m.array));
  std::vector<Value> values;
  values.reserve(m.num_rows * m.num_cols);
  for (Index k = 0; k < m.num_rows * m.num_cols; ++k) {
    values.push_back(std::exchange(all[m.place(k / m.num_cols, k % m.num_cols)], NAN));
  }
  EXPECT_TRUE(std::ranges::all_of(all, [](Value guard) { return std::isnan(guard.real()); }))
      << "a guard was written";
  return values;
}

std::vector<Value> SolveTest::solved(Form form, const Square& a, const std::vector<Value>& b) {
  const Columns given = columns(b);
  const Columns x = columns(std::vector<Value>(b.size(), NAN));
  solvers->solve(form, a, given, x, 1);
  return values_in(x);
}

testing::AssertionResult blames_row(Index row, const std::string& word,
                                    const std::function<void()>& call) {
  Index blamed = -1;
  auto result =
      throws(ErrorCode::invalid_argument, {": row " + std::to_string(row) + " ", word}, [&] {
        try {
          call();
        } catch (const PivotError& error) {
          blamed = error.row();
          throw;
        }
      });
  if (!result || blamed == row) return result;
  return testing::AssertionFailure() << "row() is " << blamed;
}

}  // namespace weft::test
