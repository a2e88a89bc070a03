// The three SpGEMM calls: shape checks, the guard on a plan's patterns, and the product.
#pragma once

#include <weft/core/plan_guard.hpp>
#include <weft/spgemm/engine.hpp>
#include <weft/spgemm/product.hpp>
#include <weft/transpose/operand.hpp>

namespace weft::detail {

template <class Space, class Scalar, class Offset, class Ordinal>
struct SpgemmEngine<Space, Scalar, Offset, Ordinal>::State : StateOn<Space> {
  explicit State(const Options& options)
      : StateOn<Space>(options),
        product(this->backend, this->ledger),
        left(this->backend, this->ledger, "A"),
        right(this->backend, this->ledger, "B"),
        guard("ABC", "spgemm_symbolic", options.check_pattern) {}

  Result<Offset, Ordinal> begin(const Operand& a, const Operand& b, ResultStorage& storage) {
    guard.forget();
    check_inner_size(a.shape(), b.shape(), a.orientation.transposed ? "A's transpose" : "A",
                     b.orientation.transposed ? "B's transpose" : "B");
    return {storage, a.shape().num_rows, b.shape().num_cols};
  }

  ProductStage<Space, Scalar, Offset, Ordinal> product;
  OrientedOperand<Space, Scalar, Offset, Ordinal> left;
  OrientedOperand<Space, Scalar, Offset, Ordinal> right;
  PlanGuard guard;
};

template <class Space, class Scalar, class Offset, class Ordinal>
void SpgemmEngine<Space, Scalar, Offset, Ordinal>::multiply(const Space& exec, const Operand& a,
                                                            const Operand& b,
                                                            ResultStorage& storage) {
  run_fenced(exec, "weft::spgemm", [&] {
    auto& own = fresh_state<State>();
    auto c = own.begin(a, b, storage);
    const Csr left = own.left.form(exec, a, a.orientation);
    own.product.multiply(exec, left, own.right.form(exec, b, b.orientation), c);
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void SpgemmEngine<Space, Scalar, Offset, Ordinal>::symbolic(const Space& exec, const Operand& a,
                                                            const Operand& b,
                                                            ResultStorage& storage) {
  run_fenced(exec, "weft::spgemm_symbolic", [&] {
    auto& own = fresh_state<State>();
    auto c = own.begin(a, b, storage);
    const auto left = own.left.plan(exec, a.pattern, a.orientation);
    own.product.symbolic(exec, left, own.right.plan(exec, b.pattern, b.orientation), c);
    fill_zero(exec, c.template allocate_values<Scalar>(), c.pattern().nnz);
    own.guard.record(exec, {a.pattern, b.pattern, c.pattern()});
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void SpgemmEngine<Space, Scalar, Offset, Ordinal>::numeric(const Space& exec, const Operand& a,
                                                           const Operand& b, const Csr& c,
                                                           Scalar* c_values) {
  run_unfenced("weft::spgemm_numeric", [&] {
    auto& own = state<State>();
    own.guard.check(exec, {a.pattern, b.pattern, c.pattern});
    own.left.check_planned(a.orientation, "spgemm_symbolic");
    own.right.check_planned(b.orientation, "spgemm_symbolic");
    check_own_values(a.values, a.pattern.nnz, b.values, b.pattern.nnz, c.values, c.pattern.nnz);
    own.product.numeric(exec, own.left.refill(exec, a, a.orientation),
                        own.right.refill(exec, b, b.orientation), c.pattern, c_values);
  });
}

}  // namespace weft::detail
