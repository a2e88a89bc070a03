#include "subject.hpp"

#include <support/block_oracle.hpp>
#include <support/compare.hpp>
#include <support/problems.hpp>
#include <support/recorder.hpp>
#include <support/subject_test.hpp>

namespace weft::test {
namespace {

class Fixture : public SubjectTest<BlockSubject> {
 protected:
  HostBlocks blocks(const HostMatrix& pattern, int height, int width) {
    return {as_stored(random_blocks(pattern, height, width, random).blocks), height, width};
  }

  DeviceBlocks put(const HostBlocks& a) { return {upload(a.blocks), a.height, a.width}; }

  void expect_product(const DeviceBlocks& c, const HostMatrix& right) {
    const HostMatrix found = download(c.blocks);
    ASSERT_TRUE(same_pattern(found, right));
    EXPECT_TRUE(found.values == right.values);
  }

  /// One call, and a plan that is made without values and used on new arrays.
  void check(const HostMatrix& left, const HostMatrix& right, int height, int inner, int width) {
    SCOPED_TRACE(testing::Message() << height << " x " << inner << " x " << width);
    const HostBlocks a = blocks(left, height, inner), b = blocks(right, inner, width);
    const HostMatrix expected = block_product(a, b);
    const DeviceBlocks A = put(a), B = put(b);
    expect_product(handle->start(*instance, A, B, false), expected);
    DeviceBlocks bare = put(a);
    bare.blocks.values = {};
    const DeviceBlocks C = handle->start(*instance, bare, put(b), true);
    EXPECT_EQ(std::pair(C.height, C.width), std::pair(height, width));
    expect_product(C, scaled(expected, 0));
    fill_with_nan(C.blocks.values);
    handle->numeric(*instance, A, B, C);
    expect_product(C, expected);
    EXPECT_EQ(download(A.blocks), a.blocks);
    EXPECT_EQ(download(B.blocks), b.blocks);
  }

  std::unique_ptr<BlockCalls> handle = subject().make_handle({});
  Generator random{11};
};

using BlockResults = Fixture;

TEST_P(BlockResults, MultipliesBlocksInTheRightOrder) {
  const DeviceBlocks P = put({{1, 1, {0, 1}, {0}, {1, 2, 0, 3}}, 2, 2});
  const DeviceBlocks Q = put({{1, 1, {0, 1}, {0}, {4, 0, 5, 6}}, 2, 2});
  expect_product(handle->start(*instance, P, Q, false), {1, 1, {0, 1}, {0}, {14, 12, 15, 18}});
}

TEST_P(BlockResults, TakesBlocksOfEveryShape) {
  const HostMatrix a = random.uniform(9, 12, 0, 6), b = random.uniform(12, 10, 0, 6);
  for (int size = 1; size <= 7; ++size) check(a, b, size, size, size);
  check(a, b, 3, 3, 6);
  check(a, b, 6, 3, 6);
  check(a, b, 2, 2, 3);
  check(a, b, 3, 2, 3);
  check(a, b, 6, 3, 1);
  check(a, b, 1, 5, 2);
  check(a, b, 19, 2, 17);
}

TEST_P(BlockResults, TakesUnsortedRowsAndRepeatedBlocks) {
  const auto spoil = [&](const HostMatrix& x) {
    return random.shuffled(random.with_repeats(x, 30));
  };
  check(spoil(random.power_law(30, 40, 30)), spoil(random.power_law(40, 90, 60)), 2, 3, 2);
}

WEFT_RUN_ON(BlockResults, block_subjects());

using BlockContracts = Fixture;

TEST_P(BlockContracts, MatchesTheOracleOnRowsOfEveryClass) {
  check(random.power_law(80, 300, 200), random.power_law(300, 3000, 300), 2, 1, 1);
  check(random.uniform(1, 30, 30, 30), random.uniform(30, 1 << 24, 2000, 3000), 1, 1, 3);
  for (int seed = 0; seed < 8; ++seed) {
    const Problem problem = random_problem(seed);
    check(problem.a, problem.b, 1 + seed % 2, 2, 1 + seed / 4);
  }
  const HostMatrix box = random.stencil(12, 8, 7, true), repeating = random.blocks(40, 1, 7, 8);
  check(box, box, 2, 1, 2);
  check(repeating, repeating, 2, 2, 2);
  check(random.uniform(2, 20000, 15000, 20000), random.power_law(20000, 50, 4), 2, 2, 2);
}

TEST_P(BlockContracts, CompletesUnderASmallBudget) {
  handle = subject().make_handle({.memory_budget = 16 << 10});
  const HostMatrix a = random.uniform(100, 100, 0, 30);
  check(a, random.with_repeats(a, 10), 2, 2, 2);
}

TEST_P(BlockContracts, TakesZeroDimensionsAndEmptyResults) {
  for (int shape = 0; shape < 8; ++shape) {
    const Index m = shape & 1 ? 3 : 0, k = shape & 2 ? 3 : 0, n = shape & 4 ? 3 : 0;
    check(ones(m, k), ones(k, n), 2, 3, 4);
  }
  check(from_dense({{1, 0}, {0, 0}}), from_dense({{0, 0}, {0, 1}}), 2, 2, 2);
}

TEST_P(BlockContracts, RefusesOperandsThatDoNotAgree) {
  const auto refuses = [&](ErrorCode code, const char* words, const HostBlocks& a,
                           const HostBlocks& b) {
    EXPECT_TRUE(throws(code, {"weft::spgemm", words},
                       [&] { handle->start(*instance, put(a), put(b), false); }));
  };
  const HostBlocks a = blocks(ones(2, 2), 2, 3), b = blocks(ones(2, 2), 3, 2);
  refuses(ErrorCode::invalid_argument, "as wide as", a, a);
  refuses(ErrorCode::invalid_argument, "is 3 x 2", a, blocks(ones(3, 2), 3, 2));
  refuses(ErrorCode::invalid_argument, "fewer than 2^31", blocks(ones(1, 1), 50000, 1),
          blocks(ones(1, 1), 1, 50000));
  refuses(ErrorCode::malformed_matrix, "4 values", {ones(2, 2), 2, 3}, b);
  HostBlocks bad = b;
  bad.blocks.entries[3] = 2;
  refuses(ErrorCode::malformed_matrix, "B is not valid", a, bad);
  check(ones(2, 2), ones(2, 2), 2, 3, 2);
}

TEST_P(BlockContracts, GivesTheCountOfAResultThatOverflows) {
  if (subject().offset_size != 4) GTEST_SKIP();
  const DeviceBlocks A = put(blocks(ones(46341, 1), 1, 2)), B = put(blocks(ones(1, 46341), 2, 1));
  EXPECT_TRUE(throws(ErrorCode::index_overflow, {"2,147,488,281"},
                     [&] { handle->start(*instance, A, B, false); }));
}

TEST_P(BlockContracts, UsesOnePlanForAnyBlocksButNotForAnotherPattern) {
  const HostMatrix pattern = from_dense({{1, 1}, {0, 1}});
  const DeviceBlocks small = put(blocks(pattern, 2, 2));
  const DeviceBlocks C = handle->start(*instance, small, small, true);
  const HostBlocks a = blocks(pattern, 3, 3);
  const DeviceBlocks A = put(a), larger = put(a), other = put(blocks(transposed(pattern), 3, 3));
  handle->numeric(*instance, A, A, larger);
  expect_product(larger, block_product(a, a));
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"C's blocks are 2 x 2"},
                     [&] { handle->numeric(*instance, A, A, C); }));
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"shares its values"},
                     [&] { handle->numeric(*instance, A, A, A); }));
  EXPECT_TRUE(throws(ErrorCode::pattern_changed, {"B is"},
                     [&] { handle->numeric(*instance, A, other, larger); }));
}

TEST_P(BlockContracts, RepeatsItsBitsOnItsInstanceAndRefillsWithoutAllocating) {
  const auto own = subject().make_instance(false);
  HostBlocks a = blocks(random.uniform(300, 300, 0, 60), 3, 3);
  for (Value& value : a.blocks.values) value /= double(random.between(1, 1000));
  const DeviceBlocks A = put(a);
  const Bytes first = bits_of(handle->start(*own, A, A, false).blocks.values);
  const DeviceBlocks C = handle->start(*own, A, A, true);
  for (int run = 0; run < 5; ++run) {
    {
      const Recorder recorder;
      handle->numeric(*own, A, A, C);
      // Kokkos reports an empty allocation of team scratch with each launch on Cuda.
      for (const auto& event : recorder.allocations) EXPECT_EQ(event.bytes, 0U) << event.label;
      for (const auto& kernel : recorder.kernels) EXPECT_EQ(kernel.label.find("weft::"), 0U);
      for (const auto& fence : recorder.fences) EXPECT_EQ(fence.instance, own->id()) << fence.label;
    }
    own->read(C.blocks.values.data, 1);
    EXPECT_TRUE(bits_of(C.blocks.values) == first);
  }
}

WEFT_RUN_ON(BlockContracts, representatives(block_subjects()));

}  // namespace
}  // namespace weft::test
