// A product that further steps follow, under the same budget.
#pragma once

#include <weft/spgemm/product.hpp>

#include <optional>

namespace weft::detail {

/// A product takes the fastest plan that fits, which may leave the later steps too little. It is
/// then repeated with a smaller share, which makes it choose a leaner one.
template <class Space, class Scalar, class Offset, class Ordinal>
class LeadingProduct {
 public:
  using Stage = ProductStage<Space, Scalar, Offset, Ordinal>;

  LeadingProduct(Backend backend, MemoryLedger& ledger)
      : backend_(backend), ledger_(ledger), stage_(std::in_place, backend, ledger) {}

  Stage* operator->() { return stage_ ? &*stage_ : &stage_.emplace(backend_, ledger_); }

  /// For a product that `multiply` completes, so that `finish` can have all of its memory.
  template <class Multiply, class Finish>
  void run_once(const Space& exec, const Multiply& multiply, const Finish& finish) {
    multiply();
    if (!shortage_in(finish)) return;
    restart(exec);
    finish();
  }

  /// For a product that `multiply` plans. Both steps may be repeated.
  template <class Multiply, class Finish>
  void run(const Space& exec, const Multiply& multiply, const Finish& finish) {
    multiply();
    const std::optional<Error> refusal = shortage_in(finish);
    if (!refusal) return;
    // The product needs more than `low`, and leaves too little if it holds `high`.
    std::size_t low = 0;
    std::size_t high = restart(exec);
    while (high > low + high / 16 + Arena::alignment) {
      const std::size_t share = low + (high - low) / 2;
      const bool starved = shortage_in([&] {
                             const MemoryLedger::Ration ration(ledger_, share);
                             multiply();
                           }).has_value();
      if (!starved && !shortage_in(finish)) return;
      const std::size_t held = restart(exec);
      (starved ? low : high) = starved ? share : held;
    }
    throw Error(*refusal);
  }

 private:
  /// Returns the bytes that the product held.
  std::size_t restart(const Space& exec) {
    exec.fence();
    const std::size_t held = ledger_.held();
    stage_.reset();
    return held - ledger_.held();
  }

  template <class Step>
  static std::optional<Error> shortage_in(const Step& step) {
    try {
      step();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::out_of_memory) throw;
      return error;
    }
    return std::nullopt;
  }

  Backend backend_;
  MemoryLedger& ledger_;
  std::optional<Stage> stage_;
};

}  // namespace weft::detail
