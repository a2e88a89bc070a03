// The ledger's budget and the arena's reuse of its blocks.
#include <support/compare.hpp>
#include <support/generators.hpp>
#include <weft/core/memory.hpp>

#include <algorithm>
#include <map>
#include <new>

namespace weft::test {
namespace {

using detail::Arena;
using detail::MemoryLedger;

constexpr std::size_t unit = Arena::alignment;

/// A memory space that counts its calls and has nothing larger than `capacity`.
class Memory : public testing::Test {
 protected:
  static constexpr std::size_t capacity = 1000 * unit;
  static inline std::map<void*, std::size_t> live;
  static inline int allocations = 0;

  static void* allocate(const char* /*label*/, std::size_t bytes) {
    if (bytes > capacity) return nullptr;
    ++allocations;
    return live.emplace(operator new(bytes, std::align_val_t(unit)), bytes).first->first;
  }

  static void release(const char* /*label*/, void* data, std::size_t bytes) {
    EXPECT_EQ(live.at(data), bytes);
    live.erase(data);
    operator delete(data, std::align_val_t(unit));
  }

  static MemoryLedger::Source source() { return {allocate, release}; }

  void SetUp() override { allocations = 0; }
  void TearDown() override { EXPECT_TRUE(live.empty()); }

  MemoryLedger unlimited{source(), std::size_t(-1)};
};

TEST_F(Memory, TheLedgerStopsAtItsBudgetAndRemembersItsPeak) {
  MemoryLedger ledger(source(), 100);
  void* first = ledger.try_allocate("test", 60);
  EXPECT_EQ(ledger.try_allocate("test", 41), nullptr);
  void* second = ledger.try_allocate("test", 40);
  ASSERT_NE(second, nullptr);
  EXPECT_EQ(ledger.available(), 0U);
  ledger.release("test", first, 60);
  EXPECT_EQ(ledger.held(), 40U);
  EXPECT_EQ(ledger.peak(), 100U);
  ledger.release("test", second, 40);
}

TEST_F(Memory, ARefusalTellsTheBudgetFromTheMemorySpace) {
  MemoryLedger ledger(source(), 2000);
  Arena limited(ledger, "test");
  EXPECT_TRUE(throws(ErrorCode::out_of_memory, {"2,048 bytes", "memory_budget is 2,000"},
                     [&] { limited.take<char>(2048); }));
  EXPECT_NE(limited.take<char>(1024), nullptr);

  Arena arena(unlimited, "test");
  EXPECT_FALSE(arena.try_reserve(2 * capacity));
  EXPECT_TRUE(throws(ErrorCode::out_of_memory, {"do not fit in memory"},
                     [&] { arena.take<char>(2 * capacity); }));
  EXPECT_EQ(unlimited.held(), 0U);
}

TEST_F(Memory, ReservedArraysShareOneBlock) {
  Arena arena(unlimited, "test");
  arena.reserve(Arena::bytes_for<int>(100) + Arena::bytes_for<double>(7));
  const int* first = arena.take<int>(100);
  EXPECT_NE(static_cast<const void*>(arena.take<double>(7)), first);
  arena.take<double>(0);
  EXPECT_EQ(allocations, 1);
}

TEST_F(Memory, TheSameRequestsAllocateNothingAfterARewind) {
  Arena arena(unlimited, "test");
  const auto requests = [&] {
    arena.rewind();
    return std::vector{arena.take<int>(10), arena.take<int>(5000), arena.take<int>(300)};
  };
  const auto first = requests();
  const int before = allocations;
  EXPECT_EQ(requests(), first);
  EXPECT_EQ(allocations, before);
}

TEST_F(Memory, TrimFreesOnlyWhatWasRewound) {
  Arena arena(unlimited, "test");
  arena.take<char>(unit);
  const Arena::Mark mark = arena.mark();
  arena.take<char>(9 * unit);
  arena.trim();
  EXPECT_EQ(unlimited.held(), 10 * unit);
  arena.rewind(mark);
  arena.trim();
  EXPECT_EQ(unlimited.held(), unit);
  arena.clear();
  EXPECT_EQ(unlimited.held(), 0U);
}

TEST_F(Memory, LiveArraysAreAlignedAndNeverOverlap) {
  struct Taken {
    Arena::Mark before;
    int* data;
    Index length;
  };
  Generator random(1);
  Arena arena(unlimited, "test");
  std::vector<Taken> stack;
  for (int step = 0; step < 2000; ++step) {
    if (!stack.empty() && random.between(0, 3) == 0) {
      const Index kept = random.between(0, Index(stack.size()) - 1);
      arena.rewind(stack[kept].before);
      stack.resize(kept);
    }
    if (random.between(0, 9) == 0) arena.trim();
    const Index length = random.any_scale(2000);
    stack.push_back({arena.mark(), arena.take<int>(length), length});
    ASSERT_EQ(reinterpret_cast<std::uintptr_t>(stack.back().data) % unit, 0U);
    std::fill_n(stack.back().data, length, int(stack.size()));
    int depth = 0;
    for (const Taken& taken : stack) {
      ASSERT_EQ(std::count(taken.data, taken.data + taken.length, ++depth), taken.length);
    }
  }
}

}  // namespace
}  // namespace weft::test
