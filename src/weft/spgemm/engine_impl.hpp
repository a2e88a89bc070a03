// Shape checks, empty products, the choice of back end and the guard on a plan's patterns.
#pragma once

#include <weft/config.hpp>
#include <weft/core/arrays.hpp>
#include <weft/core/memory_source.hpp>
#include <weft/core/pattern_checks.hpp>
#include <weft/core/region.hpp>
#include <weft/spgemm/engine.hpp>
#include <weft/spgemm/kernels.hpp>

#include <optional>

namespace weft::detail {

template <class Space, class Scalar, class Offset, class Ordinal>
struct SpgemmEngine<Space, Scalar, Offset, Ordinal>::State {
  using Kernels = SpgemmKernels<Space, Scalar, Offset, Ordinal>;
  using Checks = PatternChecks<Space, Offset, Ordinal>;
  using Patterns = std::array<RawPattern<Offset, Ordinal>, 3>;
  static constexpr bool on_host = Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;

  explicit State(const SpgemmOptions& options)
      : ledger(memory_source<typename Space::memory_space>(), options.memory_budget),
        backend(options.backend == Backend::automatic ? Backend::native : options.backend),
        kernels(make_kernels()) {}

  std::unique_ptr<Kernels> make_kernels() {
    if (backend == Backend::native) {
      using Factory = std::conditional_t<on_host, HostSpgemmFactory<Space, Scalar, Offset, Ordinal>,
                                         GpuSpgemmFactory<Space, Scalar, Offset, Ordinal>>;
      return Factory::make(ledger);
    }
    std::string reason = "is not in this build of Weft";
#ifdef WEFT_ENABLE_CUSPARSE
    if (backend == Backend::cusparse) {
      if constexpr (!on_host) {
        return VendorSpgemmFactory<Space, Scalar, Offset, Ordinal>::make(ledger);
      }
      reason = std::string("cannot use host memory (the execution space is ") + Space::name() + ")";
    }
#endif
    throw Error(ErrorCode::backend_unavailable, std::string("the ") + to_string(backend) +
                                                    " back end " + reason +
                                                    "; choose native or automatic");
  }

  static bool is_empty(const Csr& a, const Csr& b) {
    return a.pattern.nnz == 0 || b.pattern.nnz == 0;
  }

  static void empty_product(const Space& exec, const Csr& a, const Csr& b,
                            Result<Offset, Ordinal>& c) {
    Checks::validate(exec, a.pattern, "A");
    Checks::validate(exec, b.pattern, "B");
    fill_zero(exec, c.allocate_row_map(), std::int64_t(a.pattern.num_rows) + 1);
    c.allocate_entries(0);
  }

  /// Shapes and counts are always recorded; the hashes only when they will be checked.
  static std::array<Fingerprint, 3> identify(const Space& exec, const Patterns& patterns,
                                             bool hashed) {
    if (hashed) return Checks::fingerprints(exec, patterns);
    std::array<Fingerprint, 3> prints;
    for (std::size_t p = 0; p < prints.size(); ++p) {
      prints[p] = {patterns[p].num_rows, patterns[p].num_cols, patterns[p].nnz, 0};
    }
    return prints;
  }

  void check_planned(const std::array<Fingerprint, 3>& given) const {
    const auto describe = [](const Fingerprint& print) {
      return shape_text(print.num_rows, print.num_cols) + " with " + with_commas(print.nnz) +
             " entries";
    };
    for (std::size_t p = 0; p < given.size(); ++p) {
      if (given[p] == (*planned)[p]) continue;
      const std::string now = describe(given[p]);
      const std::string then = describe((*planned)[p]);
      throw Error(ErrorCode::pattern_changed,
                  "ABC"[p] + (" is " + now) +
                      (now == then ? ", but they are not in the planned places"
                                   : ", but the plan is for " + then) +
                      "; call spgemm_symbolic again");
    }
  }

  MemoryLedger ledger;
  Backend backend;
  std::unique_ptr<Kernels> kernels;
  std::optional<std::array<Fingerprint, 3>> planned;
};

template <class Space, class Scalar, class Offset, class Ordinal>
SpgemmEngine<Space, Scalar, Offset, Ordinal>::SpgemmEngine(const SpgemmOptions& options)
    : options_(options) {}

template <class Space, class Scalar, class Offset, class Ordinal>
SpgemmEngine<Space, Scalar, Offset, Ordinal>::SpgemmEngine(SpgemmEngine&&) noexcept = default;

template <class Space, class Scalar, class Offset, class Ordinal>
auto SpgemmEngine<Space, Scalar, Offset, Ordinal>::operator=(SpgemmEngine&&) noexcept
    -> SpgemmEngine& = default;

template <class Space, class Scalar, class Offset, class Ordinal>
SpgemmEngine<Space, Scalar, Offset, Ordinal>::~SpgemmEngine() = default;

template <class Space, class Scalar, class Offset, class Ordinal>
auto SpgemmEngine<Space, Scalar, Offset, Ordinal>::begin_product([[maybe_unused]] const Space& exec,
                                                                 const Csr& a, const Csr& b)
    -> State& {
  if (!state_) state_ = std::make_unique<State>(options_);
  state_->planned.reset();
  if constexpr (requires { exec.cuda_device(); }) {
    if (exec.cuda_device() != Space().cuda_device()) {
      throw Error(ErrorCode::backend_unavailable,
                  "the instance is on GPU " + with_commas(exec.cuda_device()) +
                      ", but Weft works only on Kokkos's default one; use a process for each GPU");
    }
  }
  if (a.pattern.num_cols != b.pattern.num_rows) {
    throw Error(ErrorCode::invalid_argument,
                "A is " + shape_text(a.pattern.num_rows, a.pattern.num_cols) + " and B is " +
                    shape_text(b.pattern.num_rows, b.pattern.num_cols) +
                    "; A needs as many columns as B has rows");
  }
  return *state_;
}

template <class Space, class Scalar, class Offset, class Ordinal>
void SpgemmEngine<Space, Scalar, Offset, Ordinal>::multiply(const Space& exec, const Csr& a,
                                                            const Csr& b, ResultStorage& storage) {
  const Region region("weft::spgemm");
  try {
    State& state = begin_product(exec, a, b);
    Result<Offset, Ordinal> c(storage, a.pattern.num_rows, b.pattern.num_cols);
    if (State::is_empty(a, b)) {
      State::empty_product(exec, a, b, c);
      c.template allocate_values<Scalar>();
    } else {
      state.kernels->multiply(exec, a, b, c);
    }
    exec.fence();
  } catch (...) {
    exec.fence();
    rethrow_from("weft::spgemm");
  }
}

template <class Space, class Scalar, class Offset, class Ordinal>
void SpgemmEngine<Space, Scalar, Offset, Ordinal>::symbolic(const Space& exec, const Csr& a,
                                                            const Csr& b, ResultStorage& storage) {
  const Region region("weft::spgemm_symbolic");
  try {
    State& state = begin_product(exec, a, b);
    Result<Offset, Ordinal> c(storage, a.pattern.num_rows, b.pattern.num_cols);
    if (State::is_empty(a, b)) {
      State::empty_product(exec, a, b, c);
    } else {
      state.kernels->symbolic(exec, a.pattern, b.pattern, c);
    }
    fill_zero(exec, c.template allocate_values<Scalar>(), c.pattern().nnz);
    state.planned =
        State::identify(exec, {a.pattern, b.pattern, c.pattern()}, options_.check_pattern);
    exec.fence();
  } catch (...) {
    exec.fence();
    rethrow_from("weft::spgemm_symbolic");
  }
}

template <class Space, class Scalar, class Offset, class Ordinal>
void SpgemmEngine<Space, Scalar, Offset, Ordinal>::numeric(const Space& exec, const Csr& a,
                                                           const Csr& b, const Csr& c,
                                                           Scalar* c_values) {
  const Region region("weft::spgemm_numeric");
  try {
    if (!state_ || !state_->planned) {
      throw Error(ErrorCode::invalid_argument,
                  "the handle holds no plan; call spgemm_symbolic with it first");
    }
    state_->check_planned(
        State::identify(exec, {a.pattern, b.pattern, c.pattern}, options_.check_pattern));
    if (c.pattern.nnz == 0) return;
    const auto overlaps_c = [&](const Csr& operand) {
      const std::less<const Scalar*> before;
      return before(operand.values, c_values + c.pattern.nnz) &&
             before(c_values, operand.values + operand.pattern.nnz);
    };
    if (overlaps_c(a) || overlaps_c(b)) {
      throw Error(ErrorCode::invalid_argument,
                  "C shares its values with A or B; give C a values View of its own");
    }
    state_->kernels->numeric(exec, a, b, c.pattern, c_values);
  } catch (...) {
    rethrow_from("weft::spgemm_numeric");
  }
}

template <class Space, class Scalar, class Offset, class Ordinal>
Backend SpgemmEngine<Space, Scalar, Offset, Ordinal>::backend() const {
  return state_ ? state_->backend : options_.backend;
}

template <class Space, class Scalar, class Offset, class Ordinal>
std::size_t SpgemmEngine<Space, Scalar, Offset, Ordinal>::memory_bytes() const {
  return state_ ? state_->ledger.held() : 0;
}

template <class Space, class Scalar, class Offset, class Ordinal>
std::size_t SpgemmEngine<Space, Scalar, Offset, Ordinal>::peak_memory_bytes() const {
  return state_ ? state_->ledger.peak() : 0;
}

}  // namespace weft::detail
