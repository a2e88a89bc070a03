// The GPU's products of block matrices on simulated warps, for each part of a plan.
#include <support/block_oracle.hpp>
#include <support/compare.hpp>
#include <support/simulated.hpp>

#include "runner_impl.hpp"

#include <weft/bsr_spgemm/gpu_blocks.hpp>
#include <weft/core/operation.hpp>

// simulated.cpp compiles it.
extern template class weft::detail::gpu::Planner<weft::test::Simulated, int, int>;

namespace weft::test {
namespace {

struct BlockStorage final : detail::ResultStorage {
  explicit BlockStorage(int block_area) : area(block_area) {}

  void* allocate(Array array, std::int64_t length) override {
    return arrays.allocate(array, array == Array::values ? length * area : length);
  }

  int area;
  VectorStorage arrays;
};

void expect_right_with(const std::string& kernel, const HostMatrix& left, const HostMatrix& right,
                       std::array<int, 3> sizes, const Options& options = {}) {
  Generator make(1);
  const auto [height, inner, width] = sizes;
  const HostBlocks a{real_part(random_blocks(left, height, inner, make).blocks), height, inner};
  const HostBlocks b{real_part(random_blocks(right, inner, width, make).blocks), inner, width};
  const Operand x(a.blocks), y(b.blocks);
  detail::StateOn<Kokkos::DefaultHostExecutionSpace> state(options);
  BlockStorage storage(height * width);
  detail::Result<int, int> c(storage, x.raw.pattern.num_rows, y.raw.pattern.num_cols);
  Simulated::launched.clear();
  Simulated::device_threads = 768;
  detail::GpuBlocks<Simulated, double, int, int>(state.ledger)
      .multiply({}, {x.raw.pattern, x.raw.values, {height, inner}},
                {y.raw.pattern, y.raw.values, {inner, width}}, c);
  const HostMatrix expected = block_product(a, b);
  EXPECT_TRUE(std::ranges::equal(storage.arrays.row_map, expected.row_map));
  EXPECT_TRUE(std::ranges::equal(storage.arrays.entries, expected.entries));
  EXPECT_TRUE(storage.arrays.values == values_as<double>(expected.values));
  EXPECT_TRUE(Simulated::launched.contains("weft::" + kernel));
}

TEST(GpuBlocks, FillRowsFromTheirOwnOrSharedMaps) {
  Generator make(2);
  const HostMatrix star = make.stencil(20, 4, 3, false), box = make.stencil(12, 3, 3, true);
  expect_right_with("bsr::fill_rows", star, star, {3, 3, 6});
  expect_right_with("bsr::fill_rows", box, box, {3, 3, 3});
  const HostMatrix a = make.uniform(110, 400, 80, 100), b = make.uniform(400, 3000, 2, 6);
  expect_right_with("bsr::fill_rows", a, b, {2, 1, 2});
  expect_right_with("bsr::fill_rows", a, make.shuffled(make.with_repeats(b, 20)), {1, 2, 2});
  const HostMatrix few = make.uniform(6, 6, 0, 5);
  expect_right_with("bsr::fill_rows", few, few, {19, 2, 17});
}

TEST(GpuBlocks, FollowRunsOfEqualRows) {
  const HostMatrix repeating = Generator(3).blocks(40, 1, 7, 8);
  expect_right_with("bsr::fill_rows", repeating, repeating, {2, 2, 2});
}

TEST(GpuBlocks, FillPiecesOfLongRows) {
  Generator make(4);
  // The slots pass 65,536, where the map wraps round.
  expect_right_with("bsr::fill_tasks", make.uniform(1, 30, 30, 30),
                    make.uniform(30, 1 << 24, 2000, 3000), {2, 1, 1});
  expect_right_with("bsr::fill_tasks", make.uniform(2, 40, 30, 40), ones(40, 1500), {2, 1, 3});
}

TEST(GpuBlocks, FillExpandedRows) {
  Generator make(6);
  expect_right_with("spgemm::sum_blocks", make.uniform(2, 20000, 15000, 20000),
                    make.power_law(20000, 50, 4), {2, 2, 3});
}

TEST(GpuBlocks, CompleteWithoutWorkspace) {
  Generator make(7);
  const HostMatrix a = make.power_law(30, 40, 40), b = make.power_law(40, 500, 100);
  for (const HostMatrix& right : {b, make.shuffled(make.with_repeats(b, 20))}) {
    expect_right_with("bsr::fill_lean", a, right, {2, 3, 2}, {.memory_budget = 0});
  }
}

}  // namespace
}  // namespace weft::test
