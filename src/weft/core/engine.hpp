// What the precompiled side of every handle holds: options, memory and a back end.
#pragma once

#include <weft/core/memory.hpp>
#include <weft/core/options.hpp>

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
  std::size_t peak_memory_bytes() const { return state_ ? state_->ledger.peak() : 0; }

 protected:
  const Options& options() const { return options_; }

  /// Made from the options on first use, so a handle may precede Kokkos::initialize.
  template <class State>
  State& state() {
    if (!state_) state_ = std::make_unique<State>(options_);
    return static_cast<State&>(*state_);
  }

 private:
  Options options_;
  std::unique_ptr<EngineState> state_;
};

}  // namespace weft::detail
