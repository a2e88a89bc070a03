// Errors, plans, memory and instances.
#include <spadd/fixture.hpp>
#include <support/environment.hpp>
#include <support/recorder.hpp>

namespace weft::test {
namespace {

class SumContracts : public SumTest {
 protected:
  SumContracts() { instance = subject().make_instance(false); }

  /// Both operations, with a sorted addend and an unsorted one.
  std::vector<SumOperands> every_kind() const {
    return {operands(p, q), operands(p, reversed(q)), operands(p, identity(2), q),
            operands(p, identity(2), reversed(q))};
  }
};
WEFT_RUN_ON(SumContracts, representatives(sum_subjects()));

TEST_P(SumContracts, ShapesMustAgree) {
  const auto handle = make_handle();
  const auto refuses = [&](const SumOperands& given, const std::vector<std::string>& words) {
    EXPECT_TRUE(throws(ErrorCode::invalid_argument, words, [&] { handle->add(1, 1, given); }));
    EXPECT_TRUE(throws(ErrorCode::invalid_argument, words, [&] { handle->symbolic(given); }));
  };
  refuses(operands(p, ones(2, 3)), {"weft::spadd", "A is 2 x 2", "B is 2 x 3"});
  refuses(operands(p, ones(3, 2)), {"B is 3 x 2"});
  refuses(operands(p, ones(3, 2), p), {"weft::spgemm_add", "B is 3 x 2"});
  refuses(operands(p, ones(2, 3), p), {"A B is 2 x 3", "D is 2 x 2"});
  EXPECT_TRUE(works(*handle));
}

TEST_P(SumContracts, MalformedOperandsAreNamed) {
  const auto handle = make_handle();
  const auto refuses = [&](const SumOperands& given, const std::string& name) {
    return throws(ErrorCode::malformed_matrix, {name + " is not valid CSR"},
                  [&] { handle->add(1, 1, given); });
  };
  Generator g(4);
  for (int round = 0; round < rounds(200); ++round) {
    const Addends problem = random_addends(g, 30'000);
    if (problem.a.nnz() == 0) continue;
    const HostMatrix bad = damaged(g, problem.a);
    ASSERT_TRUE(refuses(operands(bad, problem.b), "A")) << round;
    ASSERT_TRUE(refuses(operands(problem.b, bad), "B")) << round;
  }
  EXPECT_TRUE(refuses(operands(p, damaged(g, q), p), "B"));
  EXPECT_TRUE(refuses(operands(p, q, damaged(g, q)), "D"));
  EXPECT_TRUE(refuses(operands({0, 2, {0}, {1}, {1}}, zeros(0, 2)), "A"));
  EXPECT_TRUE(refuses(operands(p, {2, 2, {0, 1, 0}, {}, {}}), "B"));
  EXPECT_TRUE(works(*handle));
}

TEST_P(SumContracts, APlanTakesNewArraysAndCoefficientsButNoOtherPattern) {
  for (const SumOperands& given : every_kind()) {
    auto handle = make_handle();
    const DeviceMatrix c = handle->symbolic(given);
    handle = handle->move_construct();
    SumOperands fresh = given;
    fresh.a = upload(scaled(p, 2));
    overwrite(given.a, from_rows(2, {{{0, 1}}, {{0, 1}, {1, 1}}}));
    handle->numeric(3, 5, fresh, c);
    EXPECT_TRUE(matches(download(c), sum(6, p, 5, q)));

    EXPECT_TRUE(throws(ErrorCode::pattern_changed, {"A is", "_symbolic again"},
                       [&] { handle->numeric(1, 1, given, c); }));
    EXPECT_TRUE(throws(ErrorCode::pattern_changed, {"C is"},
                       [&] { handle->numeric(1, 1, fresh, upload(p)); }));
    fresh.addend = upload(p);
    EXPECT_TRUE(throws(ErrorCode::pattern_changed, {given.factor ? "D is" : "B is"},
                       [&] { handle->numeric(1, 1, fresh, c); }));
    EXPECT_TRUE(matches(download(c), sum(6, p, 5, q)));
  }
}

TEST_P(SumContracts, NumericNeedsAPlanAndTheOneCallFormDropsIt) {
  for (const SumOperands& given : every_kind()) {
    const auto handle = make_handle();
    const DeviceMatrix c = upload(ones(2, 2));
    const auto refill = [&] { handle->numeric(1, 1, given, c); };
    EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"no plan"}, refill));
    handle->symbolic(given);
    handle->add(1, 1, given);
    EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"no plan"}, refill));
  }
}

TEST_P(SumContracts, TheResultMayBeATermWithItsPatternAndOverlapsNothingElse) {
  const auto handle = make_handle();
  const HostMatrix full = from_dense({{1, 2}, {3, 4}});
  for (const SumOperands& given : {operands(p, full), operands(p, identity(2), full)}) {
    const DeviceMatrix c = handle->symbolic(given);
    handle->numeric(2, 3, given, given.addend);
    EXPECT_TRUE(matches(download(given.addend), sum(2, p, 3, full)));
    SumOperands overlapping = given;
    overlapping.a.values.data = c.values.data;
    EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"shares its values with A"},
                       [&] { handle->numeric(1, 1, overlapping, c); }));
  }
}

TEST_P(SumContracts, AnAbsentBackEndIsAnError) {
  const auto handle = subject().make_handle(*instance, {.backend = Backend::hipsparse});
  for (const SumOperands& given : every_kind()) {
    EXPECT_TRUE(
        throws(ErrorCode::backend_unavailable, {"hipsparse"}, [&] { handle->add(1, 1, given); }));
  }
}

TEST_P(SumContracts, AnyBudgetGivesTheResultOrAnErrorAndLeaksNothing) {
  Generator g(5);
  const HostMatrix a = g.uniform(300, 300, 0, 9);
  const HostMatrix d = g.shuffled(g.with_repeats(a, 20));
  for (const SumOperands& given : {operands(a, d), operands(a, identity(300), d)}) {
    const Recorder recorder;
    int refusals = 0;
    for (std::size_t budget = 0; budget < 1 << 26; budget = budget * 3 + 100) {
      const auto handle = make_handle({.memory_budget = budget});
      try {
        EXPECT_TRUE(gives(*handle, 1, 2, given, sum(1, as_stored(a), 2, as_stored(d))));
      } catch (const Error& error) {
        EXPECT_EQ(error.code(), ErrorCode::out_of_memory) << error.what();
        EXPECT_LT(budget, 1U << 22) << error.what();
        ++refusals;
      }
      EXPECT_LE(handle->peak_memory_bytes(), budget);
    }
    EXPECT_GT(refusals, 0);
    EXPECT_EQ(recorder.live_bytes(), 0U);
  }
}

TEST_P(SumContracts, TheProductLeavesTheSumItsShareOfABudget) {
  if (subject().backend != Backend::native) GTEST_SKIP() << "cuSPARSE has no leaner plan";
  Generator g(6);
  const HostMatrix a = g.uniform(100, 100, 20, 40);
  const HostMatrix d = g.shuffled(g.uniform(100, 100, 20, 40));
  const HostMatrix expected = sum(1, product(as_stored(a), as_stored(a)), 2, as_stored(d));
  std::size_t enough = 0;
  for (std::size_t budget = 50'000; budget < 2'000'000; budget += budget / 16) {
    try {
      EXPECT_TRUE(
          gives(*make_handle({.memory_budget = budget}), 1, 2, operands(a, a, d), expected));
      if (enough == 0) enough = budget;
    } catch (const Error& error) {
      ASSERT_TRUE(enough == 0 || budget < enough + enough / 8) << error.what();
    }
  }
  EXPECT_GT(enough, 0U);
}

TEST_P(SumContracts, ARefusedProductLeavesTheBudgetToTheNext) {
  if (subject().backend != Backend::native) GTEST_SKIP() << "cuSPARSE needs more room";
  const auto outer = [&](Index n) { return operands(ones(n, 1), ones(1, n), zeros(n, n)); };
  const std::size_t entry_bytes = subject().ordinal_size + subject().scalar_size;
  const auto handle = make_handle({.memory_budget = 600 * 600 * entry_bytes});
  EXPECT_TRUE(throws(ErrorCode::out_of_memory, {}, [&] { handle->add(1, 1, outer(800)); }));
  EXPECT_TRUE(gives(*handle, 1, 1, outer(520), ones(520, 520)));
}

TEST_P(SumContracts, WorkIsLabelledAndStaysOnTheInstance) {
  for (const SumOperands& given : every_kind()) {
    const auto make_every_call = [&] {
      const auto handle = make_handle();
      handle->add(1, 1, given);
      handle->numeric(1, 1, given, handle->symbolic(given));
    };
    // Kokkos may fence everything when it first sizes an instance's scratch space.
    make_every_call();
    const Recorder recorder;
    make_every_call();
    for (const auto& events : {recorder.kernels, recorder.allocations, recorder.regions}) {
      EXPECT_FALSE(events.empty());
      for (const auto& event : events) {
        EXPECT_TRUE(event.label.starts_with("weft::") || event.label.starts_with("Kokkos::"))
            << event.label;
      }
    }
    for (const auto& events : {recorder.kernels, recorder.fences}) {
      for (const auto& event : events) EXPECT_EQ(event.instance, instance->id()) << event.label;
    }
    EXPECT_EQ(recorder.open_regions, 0);
  }
}

TEST_P(SumContracts, NumericAllocatesNothingAndWaitsForEarlierWork) {
  const DeviceMatrix values = upload(p);
  for (const SumOperands& given : every_kind()) {
    const auto handle = make_handle({.check_pattern = false});
    const DeviceMatrix c = handle->symbolic(given);
    fill_with_nan(given.a.values);
    instance->copy_slowly(given.a.values.data, values.values.data,
                          values.values.length * subject().scalar_size);
    {
      const Recorder recorder;
      handle->numeric(1, 1, given, c);
      // Kokkos reports an empty allocation of team scratch with each launch on Cuda.
      for (const auto& event : recorder.allocations) EXPECT_EQ(event.bytes, 0U) << event.label;
    }
    EXPECT_TRUE(matches(download(c), sum(1, p, 1, q)));
  }
}

TEST_P(SumContracts, NumericWithoutThePatternCheckRunsInAGraph) {
  if (!subject().on_device) GTEST_SKIP() << "The host has no graphs";
  for (const SumOperands& given : every_kind()) {
    const auto handle = make_handle({.check_pattern = false});
    const DeviceMatrix c = handle->symbolic(given);
    const auto launch = instance->capture([&] { handle->numeric(1, 2, given, c); });
    overwrite(given.a, scaled(p, 3));
    launch();
    EXPECT_TRUE(matches(download(c), sum(3, p, 2, q)));
  }
}

}  // namespace
}  // namespace weft::test
