// The three masked calls: shape checks, empty products and the guard on a plan's patterns.
#pragma once

#include <weft/core/plan_guard.hpp>
#include <weft/masked/engine.hpp>
#include <weft/masked/gpu/gpu_masked.hpp>
#include <weft/masked/host/host_masked.hpp>

namespace weft::detail {

template <class Space, class Scalar, class Offset, class Ordinal>
struct MaskedEngine<Space, Scalar, Offset, Ordinal>::State : StateOn<Space> {
  using Problem = MaskedProblem<Offset, Ordinal>;

  explicit State(const Options& options)
      : StateOn<Space>(options),
        kernels(this->ledger),
        guard("ABC", "masked_spgemm_symbolic", options.check_pattern) {
    require_native(options.backend);
  }

  /// False if there is nothing to compute; C then has its pattern.
  bool begin(const Space& exec, const Problem& problem, Result<Offset, Ordinal>& c) {
    const auto& [a, b, m, keep] = problem;
    guard.forget();
    check_inner_size(a, b);
    if (m.num_rows != a.num_rows || m.num_cols != b.num_cols) {
      throw Error(ErrorCode::invalid_argument,
                  "M is " + shape_text(m.num_rows, m.num_cols) + " and the product is " +
                      shape_text(a.num_rows, b.num_cols) + "; a mask needs the product's shape");
    }
    if (!problem.is_empty()) return true;
    PatternChecks<Space, Offset, Ordinal>::validate(exec, m, "M");
    empty_product(exec, a, b, c);
    return false;
  }

  std::conditional_t<runs_on_host<Space>, HostMasked<Space, Scalar, Offset, Ordinal>,
                     GpuMasked<Space, Scalar, Offset, Ordinal>>
      kernels;
  PlanGuard guard;
};

template <class Space, class Scalar, class Offset, class Ordinal>
void MaskedEngine<Space, Scalar, Offset, Ordinal>::multiply(const Space& exec, const Csr& a,
                                                            const Csr& b, const Pattern& m,
                                                            Keep keep, ResultStorage& storage) {
  run_fenced(exec, "weft::masked_spgemm", [&] {
    auto& own = state<State>();
    const typename State::Problem problem{a.pattern, b.pattern, m, keep};
    Result<Offset, Ordinal> c(storage, m.num_rows, m.num_cols);
    if (own.begin(exec, problem, c)) own.kernels.multiply(exec, problem, a.values, b.values, c);
    c.template allocate_values<Scalar>();
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void MaskedEngine<Space, Scalar, Offset, Ordinal>::symbolic(const Space& exec, const Pattern& a,
                                                            const Pattern& b, const Pattern& m,
                                                            Keep keep, ResultStorage& storage) {
  run_fenced(exec, "weft::masked_spgemm_symbolic", [&] {
    auto& own = state<State>();
    const typename State::Problem problem{a, b, m, keep};
    Result<Offset, Ordinal> c(storage, m.num_rows, m.num_cols);
    if (own.begin(exec, problem, c)) own.kernels.symbolic(exec, problem, c);
    fill_zero(exec, c.template allocate_values<Scalar>(), c.pattern().nnz);
    own.guard.record(exec, {a, b, c.pattern()});
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void MaskedEngine<Space, Scalar, Offset, Ordinal>::numeric(const Space& exec, const Csr& a,
                                                           const Csr& b, const Pattern& c,
                                                           Scalar* c_values) {
  run_unfenced("weft::masked_spgemm_numeric", [&] {
    auto& own = state<State>();
    own.guard.check(exec, {a.pattern, b.pattern, c});
    check_own_values(a.values, a.pattern.nnz, b.values, b.pattern.nnz, c_values, c.nnz);
    if (c.nnz > 0) own.kernels.numeric(exec, a, b, c, c_values);
  });
}

}  // namespace weft::detail
