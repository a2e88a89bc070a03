// The harness must catch a contestant that is wrong, lazy or broken.
#include "measure.hpp"
#include "inputs/selection.hpp"
#include "inputs/upload.hpp"
#include "platform/runtime.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace bench {
namespace {

namespace gallery = weft::gallery;

HostMatrix matrix(int num_cols, std::vector<std::int64_t> row_map, std::vector<int> entries,
                  std::vector<double> values) {
  return {std::make_shared<gallery::Matrix>(gallery::Matrix{int(row_map.size()) - 1,
                                                            num_cols,
                                                            {row_map.begin(), row_map.end()},
                                                            {entries.begin(), entries.end()},
                                                            {values.begin(), values.end()}}),
          nullptr};
}

/// [1 2; 0 0; 0 3] times [4 0 5; 0 0 6] is [4 0 17; 0 0 0; 0 0 18].
const HostProblem by_hand{matrix(2, {0, 2, 2, 3}, {0, 1, 1}, {1, 2, 3}),
                          matrix(3, {0, 2, 3}, {0, 2, 2}, {4, 5, 6})};

/// The checker's complaint about `c` as the product above, or nothing.
std::string verdict(const HostMatrix& c, Expect expect = {}, Types types = {}) {
  const Checker checker(*upload(by_hand, types), reference_pattern(by_hand));
  try {
    checker.check(upload({c, c}, types)->a, expect);
  } catch (const WrongResult& error) {
    return std::string(error.what()).substr(std::string("wrong result: ").size());
  }
  return "";
}

TEST(BenchChecker, AcceptsTheProductInAnyWidth) {
  const HostMatrix c = matrix(3, {0, 2, 2, 3}, {0, 2, 2}, {4, 17, 18});
  EXPECT_EQ(verdict(c), "");
  EXPECT_EQ(verdict(c, {}, {ScalarType::real32, true, true}), "");
}

TEST(BenchChecker, NamesEachFaultOfThePattern) {
  EXPECT_EQ(verdict(matrix(4, {0, 2, 2, 3}, {0, 2, 2}, {4, 17, 18})), "its shape is 3 x 4");
  EXPECT_EQ(verdict(matrix(3, {0, 3, 3, 4}, {0, 1, 2, 2}, {4, 0, 17, 18})),
            "4 entries in place of 3");
  EXPECT_EQ(verdict(matrix(3, {0, 9, 2, 3}, {0, 2, 2}, {4, 17, 18})), "row 1 has a bad offset");
  EXPECT_EQ(verdict(matrix(3, {0, 2, 2, 3}, {0, 1, 2}, {4, 17, 18})),
            "its pattern is not the reference's");
  EXPECT_EQ(verdict(matrix(3, {0, 2, 3, 3}, {0, 2, 2}, {4, 17, 18})),
            "its pattern is not the reference's");
}

TEST(BenchChecker, AllowsUnsortedRowsOnlyWhenTold) {
  const HostMatrix c = matrix(3, {0, 2, 2, 3}, {2, 0, 2}, {17, 4, 18});
  EXPECT_EQ(verdict(c), "row 0 is not strictly sorted");
  EXPECT_EQ(verdict(c, {.sorted = false}), "");
}

TEST(BenchChecker, CatchesValuesThatAreOffSwappedOrNotNumbers) {
  for (const std::vector<double>& values :
       std::vector<std::vector<double>>{{4, 17 + 1e-9, 18}, {17, 4, 18}, {4, NAN, 18}}) {
    const HostMatrix c = matrix(3, {0, 2, 2, 3}, {0, 2, 2}, values);
    EXPECT_EQ(verdict(c), "row 0 of C*x differs from A*(B*x)");
    EXPECT_EQ(verdict(c, {.values = false}), "");
  }
}

/// Weft, but for the fault that its "algorithm" names.
class Faulty final : public Contestant {
 public:
  Faulty(const Operands& operands, const ContestantOptions& options)
      : fault_(options.algorithm), weft_(entrants().front().make(operands, options)) {}

  void multiply() override {
    ++products_made;
    if (fault_ == "throws") throw std::runtime_error("refused");
    weft_->multiply();
    if (fault_ == "wrong once" && products_made == 3) spoil_values(result());
  }
  void symbolic() override { weft_->symbolic(); }
  void numeric() override {
    if (fault_ != "lazy" || ++numeric_calls_ == 1) weft_->numeric();
  }
  Csr result() override { return weft_->result(); }
  void discard() override { weft_->discard(); }

  static inline int products_made = 0;

 private:
  std::string fault_;
  std::unique_ptr<Contestant> weft_;
  int numeric_calls_ = 0;
};

class BenchMeasure : public testing::Test {
 protected:
  BenchMeasure() {
    settings.figures = {Figure::first, Figure::reuse};
    settings.repetitions = 3;
    settings.time_cap_s = INFINITY;
  }

  Outcome run(std::vector<std::string> faults) {
    Entrant entrant;
    entrant.algorithms = std::move(faults);
    entrant.make = make_contestant<Faulty>;
    // Its rows are long enough to straddle the checker's runs of entries.
    const HostProblem problem = load({"tiny_elastic", "", ""}, settings);
    const auto operands = upload(problem, {});
    const Checker checker(*operands, reference_pattern(problem));
    Faulty::products_made = 0;
    return measure(entrant, *operands, &checker, settings, 1);
  }

  Settings settings;
  /// On a host, an untimed call precedes each sample of a small product.
  int calls_per_sample = computes_on_host() ? 2 : 1;
};

TEST_F(BenchMeasure, ReportsTheMedianAfterOneWarmUp) {
  Outcome outcome = run({"none"});
  EXPECT_EQ(outcome.failures, std::vector<std::string>());
  EXPECT_EQ(Faulty::products_made, 1 + 3 * calls_per_sample);
  auto& samples = outcome.samples.at(Figure::first);
  ASSERT_EQ(samples.size(), 3U);
  std::ranges::sort(samples);
  EXPECT_EQ(outcome.figures.at(Figure::first), samples[1]);
}

TEST_F(BenchMeasure, OnceMakesOneCall) {
  settings.once = true;
  run({"none"});
  EXPECT_EQ(Faulty::products_made, 1);
}

TEST_F(BenchMeasure, TheTimeCapLeavesAWarmUpAndOneSample) {
  settings.time_cap_s = 0;
  EXPECT_EQ(run({"none"}).samples.at(Figure::first).size(), 1U);
  EXPECT_EQ(Faulty::products_made, 1 + calls_per_sample);
}

TEST_F(BenchMeasure, OneFailureLosesItsFigureAndTheRestGoOn) {
  for (const char* fault : {"wrong once", "throws"}) {
    const Outcome outcome = run({fault});
    EXPECT_EQ(outcome.failures.size(), 1U) << fault;
    EXPECT_FALSE(outcome.figures.contains(Figure::first)) << fault;
    EXPECT_TRUE(outcome.figures.contains(Figure::reuse)) << fault;
  }
}

TEST_F(BenchMeasure, ValuesLeftFromTheLastCallDoNotPass) {
  const Outcome outcome = run({"lazy"});
  EXPECT_EQ(outcome.failures.size(), 1U);
  EXPECT_FALSE(outcome.figures.contains(Figure::reuse));
}

TEST_F(BenchMeasure, AnAlgorithmMayRefuseIfAnotherSucceeds) {
  const Outcome outcome = run({"throws", "none"});
  EXPECT_EQ(outcome.failures, std::vector<std::string>());
  EXPECT_EQ(outcome.algorithm, "none");
  EXPECT_EQ(run({"throws", "throws"}).failures.size(), 1U);
  EXPECT_EQ(run({"wrong once", "none"}).failures.size(), 1U);
}

}  // namespace
}  // namespace bench
