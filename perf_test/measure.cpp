#include "measure.hpp"

#include "platform/allocator.hpp"
#include "platform/runtime.hpp"
#include "sampling.hpp"

#include <algorithm>
#include <cmath>

namespace bench {
namespace {

/// An algorithm this much slower than the best so far is not repeated.
constexpr double out_of_reach = 1.25;

/// A result of up to this many entries stays in the caches of a host's cores.
constexpr std::int64_t cached_entries = 1 << 20;

/// One timed call and the untimed work around it.
struct Trial {
  void (*spoil)(const Csr&);
  std::function<void()> release;
  std::function<void()> call;
  Expect expect;
};

class Measurement {
 public:
  Measurement(const Entrant& entrant, const Operands& operands, const Checker* checker,
              const Settings& settings, int threads)
      : entrant_(entrant),
        operands_(operands),
        checker_(checker),
        settings_(settings),
        threads_(threads) {
    outcome_.algorithm = entrant.algorithms.front();
  }

  Outcome run() && {
    if (wants(Figure::first) || wants(Figure::workspace) ||
        (wants(Figure::cold) && entrant_.algorithms.size() > 1)) {
      attempt("first", [&] { first(); });
    }
    if (wants(Figure::cold)) attempt("cold", [&] { cold(); });
    if (entrant_.reuse != Reuse::none &&
        (wants(Figure::symbolic) || wants(Figure::reuse) || wants(Figure::plan))) {
      attempt("reuse", [&] { reuse(); });
    }
    if (entrant_.is_weft && wants(Figure::checked)) attempt("checked", [&] { checked(); });
    return std::move(outcome_);
  }

 private:
  bool wants(Figure figure) const { return settings_.figures.contains(figure); }

  void attempt(const std::string& what, const std::function<void()>& step) {
    try {
      step();
    } catch (const std::exception& error) {
      outcome_.failures.push_back(what + ": " + error.what());
    }
    contestant_.reset();
  }

  void start(const std::string& algorithm, bool check_pattern) {
    contestant_.reset();
    has_result_ = false;
    contestant_ =
        entrant_.make(operands_, {settings_.memory_budget, check_pattern, threads_, algorithm});
  }

  /// A call that makes a new C.
  Trial product(void (Contestant::*call)(), Expect expect = {}) {
    return {spoil, [this] { contestant_->discard(); }, [this, call] { (*contestant_.*call)(); },
            expect};
  }

  Trial plan() { return product(&Contestant::symbolic, {entrant_.reuse == Reuse::sorted, false}); }

  Trial numeric() {
    return {spoil_values,
            [] {},
            [this] { contestant_->numeric(); },
            {entrant_.reuse == Reuse::sorted, true}};
  }

  /// Checking and spoiling C leave its cache lines with every core, and a quick call would spend
  /// much of its time on fetching them back. So an untimed call comes between, and leaves the
  /// caches as a user's loop would. What neither call writes is still spoilt.
  void spoil_last_result(const Trial& trial) {
    const Csr last = contestant_->result();
    trial.spoil(last);
    if (!computes_on_host() || last.nnz > cached_entries) return;
    trial.release();
    trial.call();
  }

  template <class Timer>
  auto once(const Trial& trial, const Timer& timer) {
    if (has_result_ && checker_ != nullptr) spoil_last_result(trial);
    trial.release();
    auto time = timer(trial.call);
    has_result_ = true;
    if (checker_ != nullptr) checker_->check(contestant_->result(), trial.expect);
    return time;
  }

  /// A warm-up and at least one sample, or just one call if only its effect is wanted.
  std::vector<double> sample(const Trial& trial, bool timed, double give_up_ms = INFINITY) {
    const auto call = [&] { return once(trial, time_ms); };
    return timed ? take_samples(call, settings_, give_up_ms) : std::vector{call()};
  }

  void record(Figure figure, const std::vector<double>& samples) {
    if (!wants(figure)) return;
    outcome_.figures[figure] = median(samples);
    outcome_.samples[figure] = samples;
  }

  void record_memory(Figure figure) {
    if (!wants(figure) || !entrant_.tells_memory) return;
    outcome_.figures[figure] = double(contestant_->memory_bytes()) / 1e6;
  }

  void record_kernels(Figure figure, const Trial& trial) {
    if (settings_.kernels && entrant_.is_weft && wants(figure)) {
      outcome_.kernels[figure] = once(trial, time_kernels);
    }
  }

  /// An algorithm may refuse the product, as long as another takes it.
  void first() {
    const Trial trial = product(&Contestant::multiply);
    const bool has_choice = entrant_.algorithms.size() > 1;
    double best = INFINITY;
    std::string refusals;
    for (const std::string& algorithm : entrant_.algorithms) {
      try {
        start(algorithm, true);
        const auto samples = sample(trial, wants(Figure::first) || has_choice, best * out_of_reach);
        if (median(samples) < best) {
          best = median(samples);
          outcome_.algorithm = algorithm;
          record(Figure::first, samples);
          record_memory(Figure::workspace);
          record_kernels(Figure::first, trial);
        }
      } catch (const WrongResult& error) {
        if (!has_choice) throw;
        outcome_.failures.push_back("first: " + algorithm + ": " + error.what());
      } catch (const std::exception& error) {
        if (!has_choice) throw;
        refusals.append(refusals.empty() ? "" : "; ").append(algorithm + ": " + error.what());
      }
      contestant_.reset();
      release_cached_blocks();
    }
    if (std::isinf(best) && !refusals.empty()) throw std::runtime_error(refusals);
  }

  void cold() {
    start(outcome_.algorithm, true);
    const OrdinaryAllocations ordinary;
    record(Figure::cold, sample(product(&Contestant::multiply_cold), true));
  }

  void reuse() {
    start(outcome_.algorithm, false);
    record(Figure::symbolic, sample(plan(), wants(Figure::symbolic)));
    record_kernels(Figure::symbolic, plan());
    if (wants(Figure::reuse)) record(Figure::reuse, sample(numeric(), true));
    record_memory(Figure::plan);
    record_kernels(Figure::reuse, numeric());
  }

  void checked() {
    start(outcome_.algorithm, true);
    sample(plan(), false);
    record(Figure::checked, sample(numeric(), true));
  }

  const Entrant& entrant_;
  const Operands& operands_;
  const Checker* checker_;
  const Settings& settings_;
  int threads_;
  std::unique_ptr<Contestant> contestant_;
  bool has_result_ = false;
  Outcome outcome_;
};

}  // namespace

Outcome measure(const Entrant& entrant, const Operands& operands, const Checker* checker,
                const Settings& settings, int threads) {
  Outcome outcome = Measurement(entrant, operands, checker, settings, threads).run();
  release_cached_blocks();
  return outcome;
}

}  // namespace bench
