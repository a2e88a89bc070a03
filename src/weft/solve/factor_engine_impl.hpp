// The plan of an incomplete factorisation, and the checks on its calls.
#pragma once

#include <weft/core/operation.hpp>
#include <weft/core/plan_guard.hpp>
#include <weft/core/sorted_values.hpp>
#include <weft/core/space_workers.hpp>
#include <weft/solve/canonical.hpp>
#include <weft/solve/factor_engine.hpp>
#include <weft/solve/factor_shape.hpp>
#include <weft/solve/gpu/eliminate.hpp>
#include <weft/solve/host/kernels.hpp>

#include <optional>

namespace weft::detail {

template <class Space, class Scalar, class Offset, class Ordinal>
struct FactorEngine<Space, Scalar, Offset, Ordinal>::State
    : StateOn<typename Space::execution_space> {
  using Exec = typename Space::execution_space;
  using Canonical = solving::Canonical<Exec, Offset, Ordinal>;
  using Pattern = RawPattern<Offset, Ordinal>;
  using Real = typename solving::Parts<Scalar>::Real;
  static constexpr bool on_gpu = Team<Space>::width > 1;

  explicit State(const Options& options)
      : StateOn<Exec>(options),
        checked(options.check_pattern),
        arena(this->ledger, "weft::factor::plan") {}

  static const char* planner(solving::Job job) {
    return job == solving::Job::lu ? "ilu0_symbolic" : "ic0_symbolic";
  }

  static void check(const Boost& boost, solving::Job job) {
    solving::check_boost(boost, job, std::numeric_limits<Real>::min(),
                         std::numeric_limits<Real>::max());
  }

  /// A handle serves one job.
  PlanGuard& guard_for(solving::Job job) {
    require_native(this->backend);
    if (!guard) guard.emplace(job == solving::Job::lu ? "AF" : "AL", planner(job), checked);
    return *guard;
  }

  /// Returns a missing pivot, and then leaves no plan.
  solving::Fault plan(const Space& exec, FactorCall call, const Matrix& a,
                      Result<Offset, Ordinal>& f) {
    const solving::Job job = call.job;
    guard_for(job).forget();
    solving::require_square(a.pattern.num_rows, a.pattern.num_cols, a.block.height, a.block.width);
    arena.rewind();
    size = a.block.height;
    form = Canonical::make(exec, a.pattern, size, false, arena);
    if (form.missing != solving::no_fault) return form.missing;
    const auto half = form.half(a.pattern, false);
    const std::int64_t n = half.pattern.num_rows;
    solving::shape_factor<Exec>(exec, half, size, job == solving::Job::cholesky, f);
    staged = arena.take<Scalar>(form.borrowed ? 0 : half.pattern.nnz);
    elements = arena.take<Scalar>(size == 1 ? 0 : half.pattern.nnz);
    if (n > 0) {
      if constexpr (on_gpu) {
        using Schedule = solving::GpuSchedule<Space, Offset, Ordinal>;
        const bool small = n * solving::tuning::threads_per_unsorted_row <= exec.concurrency();
        order = call.once && small ? Schedule::unsorted(exec, half, arena)
                                   : Schedule::make(exec, half, nullptr, job, arena);
        control = arena.take<solving::Control>(1);
      } else {
        // Each entry below the diagonal reads about half of another row.
        const int effort = int(std::min<std::int64_t>(4 + half.pattern.nnz / n / 2, 64));
        using Schedule = solving::HostSchedule<Offset, Ordinal>;
        const Arena::Mark unscheduled = arena.mark();
        schedule = Schedule::make(half, exec.concurrency(), effort, arena);
        // Each thread spreads its row over an array of its own, so one may fit where all do not.
        if (!arena.try_reserve(Arena::bytes_for<Scalar>(n * schedule.workers()))) {
          arena.rewind(unscheduled);
          schedule = Schedule::make(half, 1, effort, arena);
        }
        dense = arena.take<Scalar>(n * schedule.workers());
        fill_zero(exec, dense, n * schedule.workers());
      }
    }
    guard->template record<Exec>(exec, {a.pattern, f.pattern()});
    return solving::no_fault;
  }

  solving::Findings fill(const Space& exec, solving::Job job, const Matrix& a, const Pattern& f,
                         Scalar* f_values, const Boost& boost) const {
    if (f.num_rows == 0) return {};
    const auto given = form.half(a.pattern, false);
    if (!form.borrowed) gather_sorted_values<Exec>(exec, form.rows, a.values, staged);
    const solving::Elimination<Scalar, Offset, Ordinal> step{
        {size == 1 ? f : given.pattern, form.below, false},
        size == 1 ? f_values : elements,
        form.borrowed ? a.values : staged,
        given.pattern.row_map,
        job == solving::Job::cholesky,
        Real(boost.tolerance),
        Real(boost.value)};
    solving::Findings findings;
    if constexpr (on_gpu) {
      findings = solving::launch_eliminate(exec, order, step, control);
    } else {
      findings = solving::HostKernels<Scalar, Offset, Ordinal>::eliminate(SpaceWorkers<Space>(exec),
                                                                          schedule, step, dense);
    }
    if (size > 1)
      solving::pack_blocks<Exec>(exec, given, elements, size, step.cholesky, f, f_values);
    return findings;
  }

  bool checked;
  Arena arena;
  std::optional<PlanGuard> guard;
  int size = 1;
  Canonical form;
  /// A's values in the canonical form, unless they have it already.
  Scalar* staged = nullptr;
  /// A block matrix's factor in that form.
  Scalar* elements = nullptr;

  solving::Order<Offset, Ordinal> order;
  solving::Control* control = nullptr;

  solving::HostSchedule<Offset, Ordinal> schedule;
  Scalar* dense = nullptr;
};

template <class Space, class Scalar, class Offset, class Ordinal>
void FactorEngine<Space, Scalar, Offset, Ordinal>::factor(const Space& exec, FactorCall call,
                                                          const Matrix& a, const Boost* boost,
                                                          ResultStorage& storage) {
  solving::Findings findings;
  run_fenced(exec, call.operation, [&] {
    if (boost != nullptr) State::check(*boost, call.job);
    auto& own = fresh_state<State>();
    Result<Offset, Ordinal> f(storage, a.pattern.num_rows, a.pattern.num_cols);
    findings.fault = own.plan(exec, call, a, f);
    if (findings.fault != solving::no_fault) return;
    auto* values = f.template allocate_values<Scalar>();
    if (boost == nullptr) {
      return fill_zero(exec, values, std::int64_t(f.pattern().nnz) * own.size * own.size);
    }
    findings = own.fill(exec, call.job, a, f.pattern(), values, *boost);
  });
  boosted_ = findings.boosted;
  solving::report(findings.fault, call.job, call.operation, a.block.height);
}

template <class Space, class Scalar, class Offset, class Ordinal>
void FactorEngine<Space, Scalar, Offset, Ordinal>::refactor(const Space& exec, FactorCall call,
                                                            const Matrix& a, const Matrix& f,
                                                            Scalar* f_values, const Boost& boost) {
  solving::Findings findings;
  run_fenced(exec, call.operation, [&] {
    State::check(boost, call.job);
    auto& own = state<State>();
    own.guard_for(call.job).template check<typename State::Exec>(exec, {a.pattern, f.pattern});
    for (const BlockShape block : std::array{a.block, f.block}) {
      solving::require_square(0, 0, block.height, block.width);
      solving::check_block_size(block.height, own.size, State::planner(call.job));
    }
    const std::int64_t area = std::int64_t(own.size) * own.size;
    if (overlap(a.values, a.pattern.nnz * area, f.values, f.pattern.nnz * area)) {
      throw Error(ErrorCode::invalid_argument,
                  "the factor shares its values with A; give it a values View of its own");
    }
    findings = own.fill(exec, call.job, a, f.pattern, f_values, boost);
  });
  boosted_ = findings.boosted;
  solving::report(findings.fault, call.job, call.operation, a.block.height);
}

}  // namespace weft::detail
