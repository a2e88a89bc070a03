// The three SpGEMM calls: shape checks, the guard on a plan's patterns, and the product.
#pragma once

#include <weft/core/plan_guard.hpp>
#include <weft/spgemm/engine.hpp>
#include <weft/spgemm/product.hpp>

namespace weft::detail {

template <class Space, class Scalar, class Offset, class Ordinal>
struct SpgemmEngine<Space, Scalar, Offset, Ordinal>::State : StateOn<Space> {
  explicit State(const Options& options)
      : StateOn<Space>(options),
        product(this->backend, this->ledger),
        guard("ABC", "spgemm_symbolic", options.check_pattern) {}

  Result<Offset, Ordinal> begin(const Csr& a, const Csr& b, ResultStorage& storage) {
    guard.forget();
    check_inner_size(a.pattern, b.pattern);
    return {storage, a.pattern.num_rows, b.pattern.num_cols};
  }

  ProductStage<Space, Scalar, Offset, Ordinal> product;
  PlanGuard guard;
};

template <class Space, class Scalar, class Offset, class Ordinal>
void SpgemmEngine<Space, Scalar, Offset, Ordinal>::multiply(const Space& exec, const Csr& a,
                                                            const Csr& b, ResultStorage& storage) {
  run_fenced(exec, "weft::spgemm", [&] {
    auto& own = state<State>();
    auto c = own.begin(a, b, storage);
    own.product.multiply(exec, a, b, c);
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void SpgemmEngine<Space, Scalar, Offset, Ordinal>::symbolic(const Space& exec, const Csr& a,
                                                            const Csr& b, ResultStorage& storage) {
  run_fenced(exec, "weft::spgemm_symbolic", [&] {
    auto& own = state<State>();
    auto c = own.begin(a, b, storage);
    own.product.symbolic(exec, a.pattern, b.pattern, c);
    fill_zero(exec, c.template allocate_values<Scalar>(), c.pattern().nnz);
    own.guard.record(exec, {a.pattern, b.pattern, c.pattern()});
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void SpgemmEngine<Space, Scalar, Offset, Ordinal>::numeric(const Space& exec, const Csr& a,
                                                           const Csr& b, const Csr& c,
                                                           Scalar* c_values) {
  run_unfenced("weft::spgemm_numeric", [&] {
    auto& own = state<State>();
    own.guard.check(exec, {a.pattern, b.pattern, c.pattern});
    check_own_values(a.values, a.pattern.nnz, b.values, b.pattern.nnz, c.values, c.pattern.nnz);
    own.product.numeric(exec, a, b, c.pattern, c_values);
  });
}

}  // namespace weft::detail
