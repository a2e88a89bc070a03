#include <spgemm/subject.hpp>
#include <support/environment.hpp>
#include <sweeps/exercise.hpp>
#include <sweeps/shortage.hpp>

#include <deque>
#include <future>
#include <iostream>
#include <optional>

namespace weft::test {
namespace {

using testing::AssertionResult;

constexpr Index usual_size = 200;
/// Enough for the host's threads to share the work.
constexpr Index large_size = 3000;

const std::vector<Exercise>& exercises() {
  static const auto all = [] {
    std::vector<Exercise> found;
    for (const auto& list : exercise_lists()) list(found);
    return found;
  }();
  return all;
}

/// Each exercise has seeds of its own, and WEFT_TEST_SEED moves them all.
std::uint64_t first_seed(const Exercise& exercise) {
  std::uint64_t seed = 0;
  for (const unsigned char letter : exercise.name) seed = (seed * 31 + letter) % 1'000'003;
  return seed * 1'000'000 + std::strtoull(environment("WEFT_TEST_SEED").c_str(), nullptr, 10);
}

Case pose(const Exercise& exercise, const Transfers& transfers, std::uint64_t seed, Index size) {
  Draw draw(transfers, first_seed(exercise) + seed, size);
  return exercise.pose(draw);
}

/// A vendor's back end may decline a problem, and with `may_run_out` any back end may.
std::optional<AssertionResult> attempt(const Exercise& exercise, const Solver& solver,
                                       const Case& posed, bool may_run_out = false) {
  try {
    return solver(posed);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::out_of_memory && may_run_out) return std::nullopt;
    if (error.code() == ErrorCode::backend_unavailable && exercise.backend != Backend::native) {
      return std::nullopt;
    }
    return testing::AssertionFailure() << "code " << int(error.code()) << ": " << error.what();
  }
}

/// Prints how much the sweeps have covered.
class Tally : public testing::Environment {
 public:
  static inline Index compared = 0;
  static inline Index failed = 0;
  void TearDown() override {
    if (compared > 0) std::cout << compared << " problems were compared with their oracles\n";
    if (failed > 0) std::cout << failed << " allocations were failed in turn\n";
  }
};
[[maybe_unused]] const auto* const tally = testing::AddGlobalTestEnvironment(new Tally);

class Sweep : public SubjectTest<Exercise> {
 protected:
  /// The first case from `seed` on that the back end takes.
  Case accepted(std::uint64_t seed, Index size) const {
    for (const std::uint64_t last = seed + 20;; ++seed) {
      Case posed = pose(subject(), *this, seed, size);
      if (seed == last || attempt(subject(), open(*this), posed)) return posed;
    }
  }

  static Solver open(const Transfers& transfers, std::size_t budget = Options().memory_budget) {
    return subject().open(transfers, {.backend = subject().backend, .memory_budget = budget});
  }
};

using Differential = Sweep;
WEFT_RUN_ON(Differential, exercises());

// Two handles meet one problem after another, one of them on a budget that some problems exceed.
TEST_P(Differential, RandomProblemsMatchTheOracle) {
  const Solver free = open(*this);
  Solver bounded;
  Generator random(first_seed(subject()));
  const Index before = Tally::compared;
  for (int round = 0; round < rounds(subject().representative ? 20 : 4); ++round) {
    if (round % 20 == 0) bounded = open(*this, 4096 * random.any_scale(1024));
    const Case posed = pose(subject(), *this, round, round % 20 == 10 ? large_size : usual_size);
    const auto result = attempt(subject(), free, posed);
    if (!result) continue;
    ++Tally::compared;
    ASSERT_TRUE(*result) << "round " << round;
    if (round % 4 != 3) continue;
    ASSERT_TRUE(attempt(subject(), bounded, posed, true).value_or(testing::AssertionSuccess()))
        << "round " << round << ", on a budget";
  }
  EXPECT_TRUE(Tally::compared > before || subject().backend != Backend::native);
}

using Faults = Sweep;
WEFT_RUN_ON(Faults, representatives(exercises()));

// A call may also do without the memory, and must then be right.
TEST_P(Faults, AnyAllocationMayFailAndLeavesAWorkingHandleAndNoLeak) {
  int errors = 0;
  for (int round = 0; round < rounds(2); ++round) {
    const Case posed = accepted(round, round % 10 == 9 ? large_size : usual_size);
    for (const bool lasting : {false, true}) {
      for (std::int64_t failing = 0;; ++failing) {
        SCOPED_TRACE(testing::Message() << "round " << round << ", allocation " << failing
                                        << (lasting ? " and all later ones" : ""));
        Shortage shortage(failing, lasting);
        Solver solver = open(*this);
        const auto result = attempt(subject(), solver, posed, true);
        if (!shortage.end()) break;
        ++Tally::failed;
        errors += result ? 0 : 1;
        ASSERT_TRUE(result.value_or(testing::AssertionSuccess()));
        ASSERT_TRUE(solver(posed)) << "afterwards";
        solver = nullptr;
        ASSERT_EQ(shortage.live, 0);
        ASSERT_EQ(shortage.open_regions, 0);
      }
    }
  }
  // A product cannot do without its result's arrays, so here the shortage must show.
  EXPECT_TRUE(errors >= 6 || !subject().name.starts_with("spgemm"));
}

using Threads = Sweep;
WEFT_RUN_ON(Threads, representatives(exercises()));

TEST_P(Threads, SeparateHandlesWorkAtOnceOnTheirOwnInstances) {
  if (!kokkos_takes_threads()) GTEST_SKIP() << "This Kokkos takes one host thread at a time";
  const std::array cases{accepted(0, usual_size), accepted(30, usual_size),
                         accepted(60, usual_size), accepted(90, large_size)};
  std::deque<Transfers> places;
  for (std::size_t i = 0; i < 3; ++i) {
    places.emplace_back(subject()).instance = subject().make_instance(false);
  }
  std::vector<std::future<AssertionResult>> results;
  results.reserve(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    results.push_back(std::async(std::launch::async, [&, i] {
      AssertionResult result = testing::AssertionSuccess();
      const Solver solver = open(places[i]);
      for (int round = 0; result && round < rounds(8); ++round) {
        result = solver(cases.at((i + round) % cases.size()));
      }
      return result;
    }));
  }
  for (auto& result : results) EXPECT_TRUE(result.get());
}

TEST(SweepDeathTest, EveryKindOfHandleMayOutliveKokkos) {
  const auto run = [] {
    std::deque<Transfers> places;
    std::vector<Solver> solvers;
    bool right = true;
    for (const Exercise& exercise : representatives(exercises())) {
      const Transfers& transfers = places.emplace_back(exercise);
      solvers.push_back(exercise.open(transfers, {.backend = exercise.backend}));
      const auto result =
          attempt(exercise, solvers.back(), pose(exercise, transfers, 0, usual_size));
      if (result && !*result) right = false;
    }
    places.clear();
    finalize_kokkos();
    solvers.clear();
    std::exit(right ? 0 : 1);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace weft::test
