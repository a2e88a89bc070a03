// The calls of spadd and spgemm_add: shape checks, the guard on a plan's patterns, and the steps.
#pragma once

#include <weft/core/intermediate.hpp>
#include <weft/core/plan_guard.hpp>
#include <weft/spadd/engine.hpp>
#include <weft/spadd/sum.hpp>
#include <weft/spgemm/leading_product.hpp>

namespace weft::detail {

template <class Pattern>
void check_same_shape(const Pattern& a, const Pattern& b, const OperandNames& names) {
  if (a.num_rows == b.num_rows && a.num_cols == b.num_cols) return;
  throw Error(ErrorCode::invalid_argument,
              names[0] + (" is " + shape_text(a.num_rows, a.num_cols)) + " and " + names[1] +
                  " is " + shape_text(b.num_rows, b.num_cols) + "; they need the same shape");
}

/// A term of the sum with as many entries as C has its pattern, or is sorted into a copy. Either
/// way it may be overwritten in place.
template <class Csr, class Scalar>
void check_separate(const Csr& operand, const char* name, bool is_term, const Scalar* c_values,
                    std::int64_t c_nnz) {
  if (is_term && operand.values == c_values && operand.pattern.nnz == c_nnz) return;
  if (!overlap(operand.values, operand.pattern.nnz, c_values, c_nnz)) return;
  throw Error(ErrorCode::invalid_argument, std::string("C shares its values with ") + name +
                                               "; give C a values View of its own");
}

template <class Space, class Scalar, class Offset, class Ordinal>
struct SpaddEngine<Space, Scalar, Offset, Ordinal>::SumState : StateOn<Space> {
  explicit SumState(const Options& options)
      : StateOn<Space>(options),
        sum(this->backend, this->ledger, names),
        guard("ABC", "spadd_symbolic", options.check_pattern) {}

  Result<Offset, Ordinal> begin(const Pattern& a, const Pattern& b, ResultStorage& storage) {
    guard.forget();
    check_same_shape(a, b, names);
    return {storage, a.num_rows, a.num_cols};
  }

  static constexpr OperandNames names{"A", "B"};
  SumStage<Space, Scalar, Offset, Ordinal> sum;
  PlanGuard guard;
};

template <class Space, class Scalar, class Offset, class Ordinal>
void SpaddEngine<Space, Scalar, Offset, Ordinal>::add(const Space& exec, const Scalar& alpha,
                                                      const Csr& a, const Scalar& beta,
                                                      const Csr& b, ResultStorage& storage) {
  run_fenced(exec, "weft::spadd", [&] {
    auto& own = fresh_state<SumState>();
    auto c = own.begin(a.pattern, b.pattern, storage);
    own.sum.add(exec, a.pattern, b.pattern, {alpha, a.values, beta, b.values}, c);
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void SpaddEngine<Space, Scalar, Offset, Ordinal>::symbolic(const Space& exec, const Pattern& a,
                                                           const Pattern& b,
                                                           ResultStorage& storage) {
  run_fenced(exec, "weft::spadd_symbolic", [&] {
    auto& own = fresh_state<SumState>();
    auto c = own.begin(a, b, storage);
    own.sum.symbolic(exec, a, b, c);
    own.guard.record(exec, {a, b, c.pattern()});
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void SpaddEngine<Space, Scalar, Offset, Ordinal>::numeric(const Space& exec, const Scalar& alpha,
                                                          const Csr& a, const Scalar& beta,
                                                          const Csr& b, const Pattern& c,
                                                          Scalar* c_values) {
  run_unfenced("weft::spadd_numeric", [&] {
    auto& own = state<SumState>();
    own.guard.check(exec, {a.pattern, b.pattern, c});
    check_separate(a, "A", true, c_values, c.nnz);
    check_separate(b, "B", true, c_values, c.nnz);
    own.sum.numeric(exec, {alpha, a.values, beta, b.values}, c_values);
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
struct SpaddEngine<Space, Scalar, Offset, Ordinal>::ProductState : StateOn<Space> {
  explicit ProductState(const Options& options)
      : StateOn<Space>(options),
        product(this->backend, this->ledger),
        ab(this->ledger, names[0]),
        sum(this->backend, this->ledger, names),
        guard("ABDC", "spgemm_add_symbolic", options.check_pattern) {}

  Result<Offset, Ordinal> begin(const Pattern& a, const Pattern& b, const Pattern& d,
                                ResultStorage& storage) {
    guard.forget();
    check_inner_size(a, b);
    check_same_shape(Pattern{nullptr, nullptr, a.num_rows, b.num_cols}, d, names);
    return {storage, d.num_rows, d.num_cols};
  }

  static constexpr OperandNames names{"A B", "D"};
  LeadingProduct<Space, Scalar, Offset, Ordinal> product;
  Intermediate<Scalar, Offset, Ordinal> ab;
  SumStage<Space, Scalar, Offset, Ordinal> sum;
  PlanGuard guard;
};

template <class Space, class Scalar, class Offset, class Ordinal>
void SpaddEngine<Space, Scalar, Offset, Ordinal>::add_product(const Space& exec,
                                                              const Scalar& alpha, const Csr& a,
                                                              const Csr& b, const Scalar& beta,
                                                              const Csr& d,
                                                              ResultStorage& storage) {
  run_fenced(exec, "weft::spgemm_add", [&] {
    auto& own = fresh_state<ProductState>();
    auto c = own.begin(a.pattern, b.pattern, d.pattern, storage);
    const auto multiply = [&](Result<Offset, Ordinal>& ab) {
      own.product->multiply(exec, a, b, ab);
    };
    own.product.run_once(
        exec, [&] { own.ab.make(d.pattern.num_rows, d.pattern.num_cols, multiply); },
        [&] {
          own.sum.add(exec, own.ab.matrix().pattern, d.pattern,
                      {alpha, own.ab.values(), beta, d.values}, c);
        });
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void SpaddEngine<Space, Scalar, Offset, Ordinal>::product_symbolic(const Space& exec,
                                                                   const Pattern& a,
                                                                   const Pattern& b,
                                                                   const Pattern& d,
                                                                   ResultStorage& storage) {
  run_fenced(exec, "weft::spgemm_add_symbolic", [&] {
    auto& own = fresh_state<ProductState>();
    auto c = own.begin(a, b, d, storage);
    const auto plan = [&](Result<Offset, Ordinal>& ab) { own.product->symbolic(exec, a, b, ab); };
    own.product.run(
        exec, [&] { own.ab.make(d.num_rows, d.num_cols, plan); },
        [&] { own.sum.symbolic(exec, own.ab.matrix().pattern, d, c); });
    own.guard.record(exec, {a, b, d, c.pattern()});
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void SpaddEngine<Space, Scalar, Offset, Ordinal>::product_numeric(const Space& exec,
                                                                  const Scalar& alpha, const Csr& a,
                                                                  const Csr& b, const Scalar& beta,
                                                                  const Csr& d, const Pattern& c,
                                                                  Scalar* c_values) {
  run_unfenced("weft::spgemm_add_numeric", [&] {
    auto& own = state<ProductState>();
    own.guard.check(exec, {a.pattern, b.pattern, d.pattern, c});
    check_separate(a, "A", false, c_values, c.nnz);
    check_separate(b, "B", false, c_values, c.nnz);
    check_separate(d, "D", true, c_values, c.nnz);
    if (alpha != Scalar())
      own.product->numeric(exec, a, b, own.ab.matrix().pattern, own.ab.values());
    own.sum.numeric(exec, {alpha, own.ab.values(), beta, d.values}, c_values);
  });
}

}  // namespace weft::detail
