// The checks on a solve, and the analyses that a handle keeps.
#pragma once

#include <weft/core/operation.hpp>
#include <weft/core/plan_guard.hpp>
#include <weft/core/sorted_values.hpp>
#include <weft/solve/canonical.hpp>
#include <weft/solve/native_solvers.hpp>
#include <weft/solve/sptrsv_engine.hpp>

namespace weft::detail {
namespace solving {

/// From a dense matrix's first element through its last.
template <class Scalar>
std::int64_t span_of(const RawDense<Scalar>& m) {
  if (m.num_rows == 0 || m.num_cols == 0) return 0;
  return (m.num_rows - 1) * m.row_stride + (m.num_cols - 1) * m.col_stride + 1;
}

}  // namespace solving

template <class Space, class Scalar, class Offset, class Ordinal>
struct SptrsvEngine<Space, Scalar, Offset, Ordinal>::State
    : StateOn<typename Space::execution_space> {
  using Exec = typename Space::execution_space;
  using Canonical = solving::Canonical<Exec, Offset, Ordinal>;
  static constexpr const char* planner = "sptrsv_symbolic";

  struct Analysis {
    Analysis(MemoryLedger& ledger, bool check_pattern)
        : arena(ledger, "weft::sptrsv::pattern"), guard("A", planner, check_pattern) {}

    Arena arena;
    PlanGuard guard;
    int block_size = 1;
    Canonical form;
    /// The sums of the repeated entries and the other values, if there are repeats.
    Scalar* merged = nullptr;
    /// Null without rows.
    std::unique_ptr<solving::Solver<Space, Scalar, Offset, Ordinal>> solver;
    bool has_solved = false;

    const Offset* sources() const { return merged != nullptr ? nullptr : form.rows.sources; }
  };

  explicit State(const Options& options)
      : StateOn<Exec>(options),
        checked(options.check_pattern),
        copies(this->ledger, "weft::sptrsv::copy") {}

  static bool reads_upper(const Operand& a) {
    return (a.triangle == Triangle::upper) != a.orientation.transposed;
  }

  std::unique_ptr<Analysis>& slot_for(const Operand& a) {
    const auto& [pattern, values, block] = a.matrix;
    solving::require_square(pattern.num_rows, pattern.num_cols, block.height, block.width);
    return analyses[reads_upper(a) ? 1 : 0][a.orientation.transposed ? 1 : 0];
  }

  void analyse(const Space& exec, const Operand& a) {
    const bool native = this->backend == Backend::native;
    if (!native && !(has_vendor<Exec> && this->backend == Backend::cusparse)) {
      throw_unavailable<Exec>(this->backend);
    }
    require_default_device(exec);
    auto& slot = slot_for(a);
    exec.fence();
    last = nullptr;
    slot.reset();
    auto own = std::make_unique<Analysis>(this->ledger, checked);
    own->block_size = a.matrix.block.height;
    own->form = Canonical::make(exec, a.matrix.pattern, own->block_size, a.orientation.transposed,
                                own->arena);
    const auto half = own->form.half(a.matrix.pattern, reads_upper(a));
    if (own->form.rows.first_source != nullptr) {
      own->merged = own->arena.template take<Scalar>(half.pattern.nnz);
    }
    if (half.pattern.num_rows > 0) {
      if (native) {
        own->solver = std::make_unique<solving::NativeSolver<Space, Scalar, Offset, Ordinal>>(
            exec, half, own->sources(), this->ledger);
      } else if constexpr (has_vendor<Exec>) {
        own->solver = solving::VendorSolverFactory<Space, Scalar, Offset, Ordinal>::make(
            exec, half, this->ledger);
      }
      if (!own->solver->reads_pattern() && own->merged == nullptr) own->arena.clear();
    }
    own->guard.template record<Exec>(exec, {a.matrix.pattern});
    slot = std::move(own);
  }

  /// b itself, unless writing x could change an element of it that is still to be read.
  RawDense<const Scalar> safe_from(const Exec& exec, const RawDense<const Scalar>& b,
                                   const RawDense<Scalar>& x) {
    const bool same = b.data == x.data && b.row_stride == x.row_stride &&
                      (b.num_cols == 1 || b.col_stride == x.col_stride);
    if (same || !overlap<Scalar>(b.data, solving::span_of(b), x.data, solving::span_of(x)))
      return b;
    copies.rewind();
    auto* copy = copies.take<Scalar>(b.num_rows * b.num_cols);
    Kokkos::parallel_for(
        "weft::sptrsv::copy", indices(exec, b.num_rows * b.num_cols),
        solving::CopyScaled<Scalar>{{copy, b.num_rows, b.num_cols, 1, b.num_rows}, b, 1});
    return {copy, b.num_rows, b.num_cols, 1, b.num_rows};
  }

  solving::Fault solve(const Space& exec, const Operand& a, solving::Substitution<Scalar> step) {
    auto& slot = slot_for(a);
    const int size = a.matrix.block.height;
    const std::int64_t n = std::int64_t(a.matrix.pattern.num_rows) * size;
    const RawDense<Scalar>& x = step.x;
    if (step.b.num_rows != n || x.num_rows != n || step.b.num_cols != x.num_cols) {
      throw Error(ErrorCode::invalid_argument, "A is " + shape_text(n, n) + ", b is " +
                                                   shape_text(step.b.num_rows, step.b.num_cols) +
                                                   " and x is " +
                                                   shape_text(x.num_rows, x.num_cols) +
                                                   "; b and x need one shape, with A's rows");
    }
    if (overlap<Scalar>(x.data, solving::span_of(x), step.values,
                        std::int64_t(a.matrix.pattern.nnz) * size * size)) {
      throw Error(ErrorCode::invalid_argument, "x overlaps A's values; give x a View of its own");
    }
    if (slot) {
      solving::check_block_size(size, slot->block_size, planner);
      slot->guard.template check<Exec>(exec, {a.matrix.pattern});
    } else {
      analyse(exec, a);
    }
    Analysis& own = *slot;
    last = nullptr;
    if (!step.unit && own.form.missing != solving::no_fault) return own.form.missing;
    if (n == 0 || x.num_cols == 0) return solving::no_fault;

    step.b = safe_from(exec, step.b, x);
    if (own.merged != nullptr) {
      gather_sorted_values<Exec>(exec, own.form.rows, step.values, own.merged);
      step.values = own.merged;
    }
    own.solver->solve(exec, own.form.half(a.matrix.pattern, reads_upper(a)), own.sources(), step);
    last = &own;
    const bool first = !std::exchange(own.has_solved, true);
    return checked || first || runs_on_host<Exec> ? own.solver->fault(exec) : solving::no_fault;
  }

  bool checked;
  Arena copies;
  std::unique_ptr<Analysis> analyses[2][2];
  /// That of the last solve, if it ran.
  const Analysis* last = nullptr;
};

template <class Space, class Scalar, class Offset, class Ordinal>
void SptrsvEngine<Space, Scalar, Offset, Ordinal>::symbolic(const Space& exec, const Operand& a) {
  run_fenced(exec, "weft::sptrsv_symbolic", [&] { state<State>().analyse(exec, a); });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void SptrsvEngine<Space, Scalar, Offset, Ordinal>::solve(const Space& exec, const Operand& a,
                                                         Diagonal diagonal, const Scalar& alpha,
                                                         const RawDense<const Scalar>& b,
                                                         const RawDense<Scalar>& x) {
  solving::Fault fault = solving::no_fault;
  run_unfenced("weft::sptrsv", [&] {
    try {
      fault = state<State>().solve(exec, a,
                                   {a.matrix.values, diagonal == Diagonal::unit,
                                    a.orientation.conjugate == Conjugate::yes, alpha, b, x});
    } catch (...) {
      exec.fence();
      throw;
    }
  });
  solving::report(fault, solving::Job::substitute, "weft::sptrsv", a.matrix.block.height);
}

template <class Space, class Scalar, class Offset, class Ordinal>
void SptrsvEngine<Space, Scalar, Offset, Ordinal>::check_pivots(const Space& exec) {
  const auto* last = state<State>().last;
  if (last == nullptr) return;
  solving::Fault fault = solving::no_fault;
  run_unfenced("weft::check_pivots", [&] { fault = last->solver->fault(exec); });
  solving::report(fault, solving::Job::substitute, "weft::sptrsv", last->block_size);
}

}  // namespace weft::detail
