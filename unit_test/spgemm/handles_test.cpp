// A handle's life, and the memory that it holds.
#include <spgemm/fixture.hpp>
#include <support/environment.hpp>
#include <support/recorder.hpp>

#include <cstdlib>

namespace weft::test {
namespace {

class Handles : public SpgemmTest {};
WEFT_RUN_ON(Handles, representative_subjects());

TEST_P(Handles, AutomaticNamesItsChoiceOnceItHasRun) {
  const auto handle = subject().make_handle(*instance, {});
  EXPECT_EQ(handle->backend(), Backend::automatic);
  EXPECT_EQ(handle->memory_bytes(), 0U);
  EXPECT_TRUE(works(*handle));
  EXPECT_NE(handle->backend(), Backend::automatic);
}

TEST_P(Handles, MayBeDestroyedAfterAnyCall) {
  const DeviceMatrix a = upload(mixed().a);
  const DeviceMatrix b = upload(mixed().b);
  for (int calls = 0; calls <= 4; ++calls) {
    const Recorder recorder;
    {
      auto handle = make_handle({.check_pattern = false});
      DeviceMatrix c;
      if (calls >= 1) c = handle->multiply(a, b);
      if (calls >= 2) c = handle->symbolic(a, b);
      if (calls >= 3) handle->numeric(a, b, c);
      if (calls >= 4) handle->numeric(a, b, c);
      handle.reset();
      if (calls == 1 || calls >= 3) {
        EXPECT_TRUE(matches(download(c), mixed().expected(subject().complex)));
      }
    }
    EXPECT_EQ(recorder.live_bytes(), 0U) << "after " << calls << " calls";
  }
}

TEST_P(Handles, AMoveCarriesThePlanAndLeavesAUsableHandle) {
  const DeviceMatrix a = upload(mixed().a);
  const DeviceMatrix b = upload(mixed().b);
  const auto first = make_handle();
  const DeviceMatrix c = first->symbolic(a, b);
  const auto refills = [&](Handle& handle) {
    fill_with_nan(c.values);
    handle.numeric(a, b, c);
    return matches(download(c), mixed().expected(subject().complex));
  };

  auto second = first->move_construct();
  EXPECT_EQ(first->memory_bytes(), 0U);
  EXPECT_THROW(first->numeric(a, b, c), Error);
  EXPECT_TRUE(works(*first));
  EXPECT_TRUE(refills(*second));

  first->move_assign(*second);
  second.reset();
  EXPECT_TRUE(refills(*first));
}

TEST_P(Handles, NothingLeaksOverManyLivesAndErrors) {
  const DeviceMatrix a = upload(small_p());
  const DeviceMatrix b = upload(reversed(small_q()));
  const DeviceMatrix bad = upload(from_rows(2, {{{0, 1}}, {{2, 1}}}));
  const Recorder recorder;
  for (int round = 0; round < rounds(2000); ++round) {
    const auto handle = make_handle();
    if (round % 2 == 0) handle->multiply(a, b);
    if (round % 2 == 1) handle->numeric(a, b, handle->symbolic(a, b));
    if (round % 10 == 0) {
      ASSERT_THROW(handle->multiply(a, bad), Error);
    }
  }
  EXPECT_EQ(recorder.live_bytes(), 0U);
  EXPECT_EQ(recorder.open_regions, 0);
}

TEST_P(Handles, MemoryStaysFlatOverRepeatedProducts) {
  const auto handle = make_handle();
  const auto held_after_use = [&] {
    EXPECT_TRUE(works(*handle));
    EXPECT_TRUE(solves(*handle, mixed()));
    return handle->memory_bytes();
  };
  held_after_use();
  const std::size_t held = held_after_use();
  for (int round = 0; round < rounds(4); ++round) EXPECT_LE(held_after_use(), held);
}

TEST_P(Handles, ReportsAllThatItHolds) {
  const DeviceMatrix a = upload(mixed().a);
  const DeviceMatrix b = upload(reversed(mixed().b));
  const Recorder recorder;
  const auto handle = make_handle();
  handle->multiply(a, b);
  EXPECT_EQ(handle->memory_bytes(), recorder.live_bytes());
  handle->symbolic(a, b);
  EXPECT_EQ(handle->memory_bytes(), recorder.live_bytes());
  EXPECT_GE(handle->peak_memory_bytes(), handle->memory_bytes());
}

TEST_P(Handles, ABudgetIsKeptOrNamedAsTooSmall) {
  const auto unlimited = make_handle();
  ASSERT_TRUE(solves(*unlimited, mixed()));
  const std::size_t enough = unlimited->peak_memory_bytes();
  EXPECT_TRUE(solves(*make_handle({.memory_budget = enough}), mixed()));

  for (std::size_t budget = enough; budget > 0;) {
    budget /= budget > 100'000 ? 2 : 30;
    SCOPED_TRACE("budget " + std::to_string(budget));
    const auto handle = make_handle({.memory_budget = budget});
    try {
      EXPECT_TRUE(solves(*handle, mixed()));
    } catch (const Error&) {
      EXPECT_TRUE(throws(ErrorCode::out_of_memory, {"memory_budget"}, [] { throw; }));
      EXPECT_TRUE(multiplies(*handle, zeros(2, 2), small_q(), zeros(2, 2)));
      if (budget > 1'000'000) {
        EXPECT_TRUE(works(*handle));
      }
    }
    EXPECT_LE(handle->peak_memory_bytes(), budget);
  }
}

class ExitDeathTest : public SpgemmTest {};
WEFT_RUN_ON(ExitDeathTest, representative_subjects());

TEST_P(ExitDeathTest, AHandleMayOutliveKokkos) {
  const auto run = [&] {
    auto handle = make_handle();
    const bool right = works(*handle);
    instance.reset();
    finalize_kokkos();
    handle.reset();
    std::exit(right ? 0 : 1);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

TEST_P(ExitDeathTest, KokkosMayBeFinalizedAtExit) {
  const auto run = [&] {
    static const auto destroyed_after = make_handle();
    std::atexit(finalize_kokkos);
    static const auto destroyed_before = make_handle();
    const bool right = works(*destroyed_after) && works(*destroyed_before);
    instance.reset();
    std::exit(right ? 0 : 1);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace weft::test
