// The multigrid products as steps of the other families. A triple product is R·(A·P), where ptap's
// R is a transposed copy of P; smoothing is one product with a scaled copy of A's values.
#pragma once

#include <weft/core/plan_guard.hpp>
#include <weft/galerkin/engine.hpp>
#include <weft/galerkin/smoother.hpp>
#include <weft/spgemm/leading_product.hpp>
#include <weft/transpose/operand.hpp>

#include <cstring>

namespace weft::detail {

template <class Space, class Scalar, class Offset, class Ordinal>
struct GalerkinEngine<Space, Scalar, Offset, Ordinal>::State : StateOn<Space> {
  using Stage = ProductStage<Space, Scalar, Offset, Ordinal>;
  using Output = Result<Offset, Ordinal>;

  explicit State(const Options& options)
      : StateOn<Space>(options),
        checked(options.check_pattern),
        first(this->backend, this->ledger),
        restriction(this->backend, this->ledger, "P"),
        smoother(this->ledger) {}

  static bool smooths(const Job& job) { return job.operation == Galerkin::smooth_prolongator; }
  static const Csr& left_of(const Job& job) {
    return job.operation == Galerkin::ptap ? job.p : job.r;
  }
  static Orientation left_orientation(const Job& job) {
    return {job.operation == Galerkin::ptap, Conjugate::yes};
  }

  PlanGuard new_guard(const Job& job) const {
    const GalerkinNames names = names_of(job.operation);
    return {names.matrices, names.symbolic + std::strlen("weft::"), checked};
  }

  /// Drops the plan and what other operations left, and matches the shapes.
  Output begin(const Job& job, ResultStorage& storage) {
    guard.reset();
    second.reset();
    if (job.operation != Galerkin::ptap) restriction.release();
    if (smooths(job)) {
      ap.reset();
    } else {
      smoother.release();
      if (!ap) ap.emplace(this->ledger, "A P");
    }
    const auto& a = job.a.pattern;
    if (job.operation == Galerkin::rap) {
      check_inner_size(job.r.pattern, a, "R", "A");
    } else if (a.num_rows != a.num_cols) {
      throw Error(ErrorCode::invalid_argument,
                  "A is " + shape_text(a.num_rows, a.num_cols) + "; it must be square");
    }
    check_inner_size(a, job.p.pattern, "A", "P");
    return {storage, job.num_rows(), job.p.pattern.num_cols};
  }

  /// A product calls its operands A and B, so a fault in one is found again under its own name.
  [[noreturn]] static void rethrow_named(const Space& exec, const Job& job, const Error& error) {
    if (error.code() == ErrorCode::malformed_matrix) {
      PatternChecks<Space, Offset, Ordinal>::validate(exec, job.a.pattern, "A");
      PatternChecks<Space, Offset, Ordinal>::validate(exec, job.p.pattern, "P");
      PatternChecks<Space, Offset, Ordinal>::validate(exec, job.r.pattern, "R");
    }
    throw error;
  }

  /// With no plan to keep, both products use one workspace.
  void compute(const Space& exec, const Job& job, Output& c) {
    if (smooths(job)) {
      smoother.prepare(job.a.pattern);
      return first->multiply(exec, smoother.fill(exec, job.a, job.omega, true), job.p, c);
    }
    const Csr r = restriction.form(exec, left_of(job), left_orientation(job));
    ap->make(job.a.pattern.num_rows, job.p.pattern.num_cols,
             [&](Output& product) { first->multiply(exec, job.a, job.p, product); });
    first->multiply(exec, r, ap->matrix(), c);
  }

  void symbolic(const Space& exec, const Job& job, Output& c) {
    const auto& a = job.a.pattern;
    const auto& p = job.p.pattern;
    if (smooths(job)) {
      smoother.prepare(a);
      smoother.check_pattern(exec, a);
      return first->symbolic(exec, a, p, c);
    }
    const auto r = restriction.plan(exec, left_of(job).pattern, left_orientation(job));
    const auto plan = [&](Output& product) { first->symbolic(exec, a, p, product); };
    first.run(
        exec, [&] { ap->make(a.num_rows, p.num_cols, plan); },
        [&] {
          second.emplace(this->backend, this->ledger).symbolic(exec, r, ap->matrix().pattern, c);
        });
  }

  void numeric(const Space& exec, const Job& job, const Csr& c, Scalar* c_values) {
    if (smooths(job)) {
      const Csr scaled = smoother.fill(exec, job.a, job.omega, checked);
      return first->numeric(exec, scaled, job.p, c.pattern, c_values);
    }
    const Csr r = restriction.refill(exec, left_of(job), left_orientation(job));
    first->numeric(exec, job.a, job.p, ap->matrix().pattern, ap->values());
    second->numeric(exec, r, ap->matrix(), c.pattern, c_values);
  }

  /// Calls use(the patterns that a plan depends on), in the order of GalerkinNames::matrices.
  template <class Use>
  static void with_patterns(const Job& job, const RawPattern<Offset, Ordinal>& c, const Use& use) {
    using List = std::initializer_list<RawPattern<Offset, Ordinal>>;
    if (job.operation != Galerkin::rap) return use(List{job.a.pattern, job.p.pattern, c});
    use(List{job.a.pattern, job.p.pattern, c, job.r.pattern});
  }

  bool checked;
  LeadingProduct<Space, Scalar, Offset, Ordinal> first;
  std::optional<Stage> second;
  OrientedOperand<Space, Scalar, Offset, Ordinal> restriction;
  std::optional<Intermediate<Scalar, Offset, Ordinal>> ap;
  smoothing::Smoother<Space, Scalar, Offset, Ordinal> smoother;
  Galerkin planned = Galerkin::ptap;
  std::optional<PlanGuard> guard;
};

template <class Space, class Scalar, class Offset, class Ordinal>
void GalerkinEngine<Space, Scalar, Offset, Ordinal>::compute(const Space& exec, const Job& job,
                                                             ResultStorage& storage) {
  run_fenced(exec, names_of(job.operation).whole, [&] {
    auto& own = fresh_state<State>();
    auto c = own.begin(job, storage);
    try {
      own.compute(exec, job, c);
    } catch (const Error& error) {
      State::rethrow_named(exec, job, error);
    }
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void GalerkinEngine<Space, Scalar, Offset, Ordinal>::symbolic(const Space& exec, const Job& job,
                                                              ResultStorage& storage) {
  run_fenced(exec, names_of(job.operation).symbolic, [&] {
    auto& own = fresh_state<State>();
    auto c = own.begin(job, storage);
    try {
      own.symbolic(exec, job, c);
    } catch (const Error& error) {
      State::rethrow_named(exec, job, error);
    }
    fill_zero(exec, c.template allocate_values<Scalar>(), c.pattern().nnz);
    own.planned = job.operation;
    own.guard = own.new_guard(job);
    State::with_patterns(job, c.pattern(), [&](auto list) { own.guard->record(exec, list); });
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void GalerkinEngine<Space, Scalar, Offset, Ordinal>::numeric(const Space& exec, const Job& job,
                                                             const Csr& c, Scalar* c_values) {
  run_unfenced(names_of(job.operation).numeric, [&] {
    auto& own = state<State>();
    if (!own.guard || own.planned != job.operation) own.new_guard(job).require_plan();
    State::with_patterns(job, c.pattern, [&](auto list) { own.guard->check(exec, list); });
    const auto shares_values = [&](const Csr& operand) {
      return overlap(operand.values, operand.pattern.nnz, c.values, c.pattern.nnz);
    };
    if (shares_values(job.a) || shares_values(job.p) || shares_values(job.r)) {
      throw Error(ErrorCode::invalid_argument,
                  "the result shares its values with an operand; give it a values View of its own");
    }
    own.numeric(exec, job, c, c_values);
  });
}

}  // namespace weft::detail
