// The GPU's kernels on simulated warps.
#include <apply/oracle.hpp>
#include <support/simulated.hpp>
#include <weft/apply/native.hpp>
#include <weft/apply/plan_impl.hpp>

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

 private:
  template <class T>
  static RawDense<T> dense(T* data, const HostDense& m, bool by_columns) {
    return {data, m.num_rows, m.num_cols, by_columns ? 1 : m.num_cols, by_columns ? m.num_rows : 1};
  }

  std::vector<int> row_map_, entries_;
  std::vector<double> values_;
  detail::RawApplied<double, int, int> operand_;
  detail::MemoryLedger ledger_{detail::memory_source<Kokkos::HostSpace>(), std::size_t(1) << 30};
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
  for (const int threads : {64, 1 << 18}) {  // A launch for each few columns, and one for all.
    Simulated::device_threads = threads;
    for (const HostMatrix& a : every_kind_of_row()) expect_products(a, a, {}, ++seed);
    Generator random(seed);
    HostMatrix blocks = random.power_law(30, 900, 20);
    blocks.append(random.row(900, 0, 900));
    blocks.values = random_dense(random, blocks.nnz(), 6, false).values;
    expect_products(blocks, unblocked(blocks, 2, 3), {2, 3}, seed);
  }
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
