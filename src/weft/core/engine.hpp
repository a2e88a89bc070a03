// What the precompiled side of every handle holds: options, memory and a back end.
#pragma once

#include <weft/core/memory.hpp>
#include <weft/core/options.hpp>

#include <algorithm>
#include <memory>

namespace weft::detail {

/// A family derives its state from this, so its arenas end before the ledger does.
struct EngineState {
  EngineState(MemoryLedger::Source source, const Options& options)
      : ledger(source, options.memory_budget),
        backend(options.backend == Backend::automatic ? Backend::native : options.backend) {}
  virtual ~EngineState() = default;

  MemoryLedger ledger;
  Backend backend;
};

class Engine {
 public:
  explicit Engine(const Options& options) : options_(options) {}

  Backend backend() const { return state_ ? state_->backend : options_.backend; }
  std::size_t memory_bytes() const { return state_ ? state_->ledger.held() : 0; }
  std::size_t peak_memory_bytes() const {
    return std::max(earlier_peak_, state_ ? state_->ledger.peak() : 0);
  }

 protected:
  const Options& options() const { return options_; }

  /// Made from the options on first use, so a handle may precede Kokkos::initialize.
  template <class State>
  State& state() {
    if (!state_) state_ = std::make_unique<State>(options_);
    return static_cast<State&>(*state_);
  }

  /// For a call that has several stages. Under a budget, what an earlier call left in one stage
  /// must not starve another.
  template <class State>
  State& fresh_state() {
    if (options_.memory_budget != Options().memory_budget) {
      earlier_peak_ = peak_memory_bytes();
      state_.reset();
    }
    return state<State>();
  }

 private:
  Options options_;
  std::size_t earlier_peak_ = 0;
  std::unique_ptr<EngineState> state_;
};

}  // namespace weft::detail
