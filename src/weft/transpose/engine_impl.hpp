// The three transposition calls: the guard on a plan's patterns, and the Transposer.
#pragma once

#include <weft/core/arrays.hpp>
#include <weft/core/operation.hpp>
#include <weft/core/plan_guard.hpp>
#include <weft/transpose/engine.hpp>
#include <weft/transpose/transposer.hpp>

namespace weft::detail {

template <class Space, class Scalar, class Offset, class Ordinal>
struct TransposeEngine<Space, Scalar, Offset, Ordinal>::State : StateOn<Space> {
  explicit State(const Options& options)
      : StateOn<Space>(options),
        transposer(this->backend, this->ledger, "A"),
        guard("AT", "transpose_symbolic", options.check_pattern) {}

  Result<Offset, Ordinal> begin(const Csr& a, ResultStorage& storage) {
    guard.forget();
    return {storage, a.pattern.num_cols, a.pattern.num_rows};
  }

  Transposer<Space, Offset, Ordinal> transposer;
  PlanGuard guard;
};

template <class Space, class Scalar, class Offset, class Ordinal>
void TransposeEngine<Space, Scalar, Offset, Ordinal>::transpose(const Space& exec, const Csr& a,
                                                                Conjugate conjugate,
                                                                ResultStorage& storage) {
  run_fenced(exec, "weft::transpose", [&] {
    auto& own = fresh_state<State>();
    auto t = own.begin(a, storage);
    own.transposer.transpose(exec, a.pattern, {a.values, conjugate}, t);
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void TransposeEngine<Space, Scalar, Offset, Ordinal>::symbolic(const Space& exec, const Csr& a,
                                                               ResultStorage& storage) {
  run_fenced(exec, "weft::transpose_symbolic", [&] {
    auto& own = fresh_state<State>();
    auto t = own.begin(a, storage);
    own.transposer.symbolic(exec, a.pattern, t);
    fill_zero(exec, t.template allocate_values<Scalar>(), t.pattern().nnz);
    own.guard.record(exec, {a.pattern, t.pattern()});
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void TransposeEngine<Space, Scalar, Offset, Ordinal>::numeric(const Space& exec, const Csr& a,
                                                              Conjugate conjugate, const Csr& t,
                                                              Scalar* t_values) {
  run_unfenced("weft::transpose_numeric", [&] {
    auto& own = state<State>();
    own.guard.check(exec, {a.pattern, t.pattern});
    if (overlap(a.values, a.pattern.nnz, t.values, t.pattern.nnz)) {
      throw Error(ErrorCode::invalid_argument,
                  "T shares its values with A; give T a values View of its own");
    }
    own.transposer.numeric(exec, {a.values, conjugate}, t_values);
  });
}

}  // namespace weft::detail
