// The GPU's kernels on simulated warps.
#include <apply/oracle.hpp>
#include <support/simulated.hpp>
#include <weft/apply/gpu/native.hpp>
#include <weft/apply/gpu/plan_impl.hpp>
#include <weft/core/memory_source.hpp>

#include <gtest/gtest.h>

namespace weft::test {
namespace {

using detail::RawDense;

/// A real matrix, or one of blocks, and the kernels for it.
class Rig {
 public:
  Rig(const HostMatrix& a, BlockShape block, bool transposed, bool fixed)
      : row_map_(a.row_map.begin(), a.row_map.end()),
        entries_(a.entries.begin(), a.entries.end()),
        values_(values_as<double>(a.values)),
        operand_{
            {{row_map_.data(), entries_.data(), int(a.num_rows), int(a.num_cols), int(a.nnz())},
             values_.data(),
             block},
            {transposed},
            nullptr,
            nullptr},
        kernels_(ledger_, fixed) {}

  HostDense multiply(const HostDense& x, HostDense y, bool by_columns) {
    const std::vector<double> given = values_as<double>((by_columns ? flipped(x) : x).values);
    std::vector<double> result = values_as<double>(y.values);
    kernels_.multiply(Simulated(), operand_,
                      {2, -3, dense(given.data(), x, by_columns), dense(result.data(), y, false)});
    EXPECT_FALSE(kernels_.found_fault(Simulated()));
    y.values = values_from(result.data(), Index(result.size()));
    return y;
  }

  std::vector<Value> sample(const HostDense& u, const HostDense& v, bool by_columns) {
    const std::vector<double> left = values_as<double>(u.values);
    const std::vector<double> right = values_as<double>((by_columns ? flipped(v) : v).values);
    kernels_.sample(
        Simulated(), operand_,
        {2, -3, dense(left.data(), u, false), dense(right.data(), v, by_columns), values_.data()});
    return values_from(values_.data(), Index(values_.size()));
  }

  /// Writes a pattern with as many rows and entries over the old one.
  void change_to(const HostMatrix& a) {
    std::ranges::copy(a.row_map, row_map_.begin());
    std::ranges::copy(a.entries, entries_.begin());
    std::ranges::copy(values_as<double>(a.values), values_.begin());
  }

  std::size_t bytes_held() const { return ledger_.held(); }

 private:
  template <class T>
  static RawDense<T> dense(T* data, const HostDense& m, bool by_columns) {
    return {data, m.num_rows, m.num_cols, by_columns ? 1 : m.num_cols, by_columns ? m.num_rows : 1};
  }

  std::vector<int> row_map_, entries_;
  std::vector<double> values_;
  detail::RawApplied<double, int, int> operand_;
  detail::MemoryLedger ledger_{detail::memory_source<Kokkos::HostSpace>(), ~std::size_t(0)};
  detail::applying::Native<Simulated, double, int, int> kernels_;
};

void expect_products(const HostMatrix& stored, const HostMatrix& elements, BlockShape block,
                     int seed) {
  Generator random(seed);
  for (const bool flips : {false, true}) {
    const HostMatrix a = real_part(flips ? transposed(elements) : elements);
    if (a.num_rows > 10'000) continue;
    Rig rig(stored, block, flips, seed % 2 == 0);
    for (const Index columns :
         {Index(1), Index(3 + seed * 11 % 19), Index(seed % 4 == 0 ? 70 : 4)}) {
      const HostDense x = random_dense(random, a.num_cols, columns, false);
      const HostDense y = random_dense(random, a.num_rows, columns, false);
      EXPECT_TRUE(rig.multiply(x, y, (seed + int(flips)) % 3 == 0) == applied(2, a, x, -3, y))
          << seed << ", " << flips << ", " << columns;
    }
  }
}

TEST(SimulatedApply, ProductsMatchTheOracle) {
  int seed = 0;
  for (const int threads : {64, 1 << 18}) {  // Matrices that fill the device, and small ones.
    Simulated::device_threads = threads;
    for (const HostMatrix& a : every_kind_of_row()) expect_products(a, a, {}, ++seed);
    Generator random(seed);
    HostMatrix blocks = random.power_law(30, 900, 20);
    blocks.append(random.row(900, 0, 900));
    blocks.values = random_dense(random, blocks.nnz(), 6, false).values;
    expect_products(blocks, unblocked(blocks, 2, 3), {2, 3}, seed);
  }
}

bool multiplies(Rig& rig, const HostMatrix& elements, Index columns) {
  Generator random(2);
  const HostDense x = random_dense(random, elements.num_cols, columns, false);
  const HostDense y = random_dense(random, elements.num_rows, columns, false);
  return rig.multiply(x, y, false) == applied(2, real_part(elements), x, -3, y);
}

TEST(SimulatedApply, TasksOfOneShapeShareARecordAndOthersDoNot) {
  HostMatrix a = Generator(1).banded(6000, 6000, 3);
  for (const Index k : {9001, 20'000, 33'333}) a.entries[k] = k % 2 == 0 ? 0 : a.entries[k] + 1;
  for (const bool flips : {false, true}) {
    Rig rig(a, {}, flips, true);
    EXPECT_TRUE(multiplies(rig, flips ? transposed(a) : a, 1));
    const Index transposed_copy = flips ? 8 * a.nnz() + 4 * a.num_cols : 0;
    EXPECT_LT(Index(rig.bytes_held()), transposed_copy + a.nnz() * (flips ? 3 : 1));
  }
}

TEST(SimulatedApply, TasksWithScatteredColumnsReadTheMatrixItself) {
  Generator random(1);
  HostMatrix a = random.uniform(50, 200'000, 0, 40);
  for (const Index length : {700, 3, 2000}) a.append(random.row(length, 0, 200'000));
  for (const Index length : {700, 3, 2000}) a.append(random.row(length, 0, 5000));
  Rig rig(a, {}, false, true);
  EXPECT_TRUE(multiplies(rig, a, 1));
}

TEST(SimulatedApply, TasksCoverAPatternThatHasChanged) {
  const HostMatrix a = every_kind_of_row()[3];
  HostMatrix upside_down = zeros(0, a.num_cols);
  for (Index i = a.num_rows; i-- > 0;) upside_down.append(a.row(i));
  for (const Index columns : {1, 16}) {
    Rig rig(a, {}, false, false);
    EXPECT_TRUE(multiplies(rig, a, columns));
    rig.change_to(upside_down);
    EXPECT_TRUE(multiplies(rig, upside_down, columns));
  }
}

TEST(SimulatedApply, StripsOrderEveryTaskOnceWithPlanesAsNeighbours) {
  const detail::applying::Strips strips{.planes = 4, .plane = 10, .strip = 3};
  std::set<Index> places;
  for (Index task = 0; task < 47; ++task) places.insert(strips.place(task));
  EXPECT_EQ(places.size(), 47U);
  EXPECT_EQ(*places.begin(), 0);
  EXPECT_EQ(*places.rbegin(), 46);
  EXPECT_EQ(strips.place(14), strips.place(4) + 3);
}

TEST(SimulatedApply, AWideBandIsCutInStrips) {
  const HostMatrix a = Generator(1).stencil(10, 10, 24, false);
  const std::vector<int> row_map(a.row_map.begin(), a.row_map.end());
  const std::vector<int> entries(a.entries.begin(), a.entries.end());
  const detail::applying::Rows<int, int> rows{
      {row_map.data(), entries.data(), 2400, 2400, int(a.nnz())}, nullptr, {}};
  detail::MemoryLedger ledger(detail::memory_source<Kokkos::HostSpace>(), ~std::size_t(0));
  detail::Arena arena(ledger, "tasks");
  const auto tasks = detail::applying::cut_tasks(Simulated(), rows, {64, 4, true, 20}, arena);
  std::vector<int> covered(2400);
  Index jumps = 0;
  for (Index t = 0; t < tasks.count; ++t) {
    for (int r = 0; r < tasks.list[t].rows; ++r) ++covered.at(tasks.list[t].first_row + r);
    jumps += t > 0 && tasks.list[t].first_row > tasks.list[t - 1].first_row + 60 ? 1 : 0;
  }
  EXPECT_EQ(std::ranges::count(covered, 1), 2400);
  EXPECT_GE(jumps, 40);
}

TEST(SimulatedApply, SamplesMatchTheOracle) {
  Generator random(1);
  int turn = 0;
  for (const HostMatrix& c : every_kind_of_row()) {
    for (const bool by_columns : {false, true}) {
      const HostDense u = random_dense(random, c.num_rows, 1 + ++turn * 7 % 20, false);
      const HostDense v = random_dense(random, u.num_cols, c.num_cols, false);
      EXPECT_TRUE(Rig(c, {}, false, turn % 3 == 0).sample(u, v, by_columns) ==
                  sampled(2, u, v, -3, real_part(c)).values)
          << turn;
    }
  }
}

}  // namespace
}  // namespace weft::test
