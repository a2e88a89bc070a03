// Runs a distributed operation: checks its operands, puts its steps together, and keeps its plan.
#pragma once

#include <weft/core/plan_guard.hpp>
#include <weft/interop/tpetra/pipeline.hpp>

#include <Tpetra_Util.hpp>

#include <array>

namespace weft::detail::distributed {

template <class Matrix>
class Engine {
 public:
  using Result = Teuchos::RCP<Matrix>;

  explicit Engine(const Options& options) : options_(options) {}

  Result compute(const Job<Matrix>& job) const {
    Result result;
    run_unfenced(job.name("").c_str(), [&] {
      Team team(job.operands[0].matrix->getComm());
      Pipeline<Matrix> pipeline(team, options_, job, nullptr);
      result = pipeline.fill_complete(compose(pipeline, job, read(team, job)));
    });
    return result;
  }

  Result symbolic(const Job<Matrix>& job) {
    Result result;
    plan_.reset();
    run_unfenced(job.name("_symbolic").c_str(), [&] {
      Team team(job.operands[0].matrix->getComm());
      auto plan = std::make_unique<Plan>(Plan{job.operation, job.name("_symbolic"), {}, {}});
      Pipeline<Matrix> pipeline(team, options_, job, &plan->refills);
      const auto operands = read(team, job);
      const Spread<Matrix> c = compose(pipeline, job, operands);
      result = pipeline.fill_complete(c);
      const Loan loan{*plan};
      team.attempt([&] {
        for (std::size_t k = 0; k < operands.size(); ++k) {
          remember(*plan, job.operands[k], operands[k].local);
        }
        remember(*plan, {job.result_name(), result.get()}, c.local);
      });
      team.agree();
      plan_ = std::move(plan);
    });
    return result;
  }

  void numeric(const Job<Matrix>& job, const Matrix& C) {
    run_unfenced(job.name("_numeric").c_str(), [&] {
      Team team(job.operands[0].matrix->getComm());
      std::optional<Loan> loan;
      team.attempt([&] {
        require_plan_for(job);
        loan.emplace(*plan_);
        for (std::size_t k = 0; k < job.operands.size(); ++k) {
          bind(plan_->known[k], job.operands[k]);
        }
        bind(plan_->known.back(), {job.result_name(), &C});
        require_own_values(C);
      });
      team.agree();
      for (const auto& refill : plan_->refills) refill(team, job);
      team.attempt([] { Space<Matrix>().fence("weft::tpetra::numeric"); });
      team.agree();
    });
  }

 private:
  using Maps = std::array<typename Axis<Matrix>::Map, 4>;

  /// An operand or the result, as it was planned.
  struct Known {
    Slot<Matrix> slot;
    bool transposed;
    Maps maps;
    PlanGuard guard;
  };

  struct Plan {
    Operation operation;
    std::string planner;
    std::vector<Refill<Matrix>> refills;
    std::vector<Known> known;
  };

  /// Ends the plan's hold on the caller's arrays. Tpetra refuses the host access to a matrix's
  /// values while a View of them on the device is alive.
  struct Loan {
    explicit Loan(Plan& borrower) : plan(borrower) {}
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan() {
      for (const Known& known : plan.known) *known.slot = {};
    }
    Plan& plan;
  };

  static Maps maps_of(const Matrix& A) {
    return {A.getRowMap(), A.getColMap(), A.getDomainMap(), A.getRangeMap()};
  }

  [[noreturn]] static void refuse(ErrorCode code, const char* name, const std::string& fault) {
    throw Error(code, name + (" " + fault));
  }

  static void require_fill_complete(const Operand<Matrix>& a) {
    if (a.matrix->isFillComplete()) return;
    refuse(ErrorCode::invalid_argument, a.name,
           "is not fill complete; call its fillComplete first");
  }

  static Spread<Matrix> read(const Team& team, const Operand<Matrix>& a) {
    require_fill_complete(a);
    if (!Tpetra::Details::congruent(*team.comm(), *a.matrix->getComm())) {
      refuse(ErrorCode::invalid_argument, a.name,
             "has other ranks than the first operand; give both one communicator");
    }
    const Spread<Matrix> spread{std::make_shared<Local<Matrix>>(local_part(*a.matrix)),
                                Axis<Matrix>::rows_of(*a.matrix),
                                Axis<Matrix>::columns_of(*a.matrix), a.name, false};
    for (const auto* axis : {&spread.rows, &spread.columns}) {
      if (team.comm()->getSize() > 1 && axis->global_size() > 0 &&
          !axis->owned()->isDistributed()) {
        refuse(ErrorCode::invalid_argument, a.name,
               "has a locally replicated domain or range map; give each index one owner");
      }
      if (!axis->has_owners()) {
        refuse(ErrorCode::malformed_matrix, a.name,
               "has rows or columns that its range or domain map lacks; pass fillComplete maps "
               "that hold them all");
      }
    }
    return spread;
  }

  static std::vector<Spread<Matrix>> read(Team& team, const Job<Matrix>& job) {
    std::vector<Spread<Matrix>> operands;
    team.attempt([&] {
      for (const auto& operand : job.operands) operands.push_back(read(team, operand));
    });
    team.agree();
    return operands;
  }

  static Spread<Matrix> compose(Pipeline<Matrix>& steps, const Job<Matrix>& job,
                                const std::vector<Spread<Matrix>>& operands) {
    const auto oriented = [&](std::size_t k) {
      return job.operands[k].orientation.transposed ? steps.transposed(operands[k], k)
                                                    : operands[k];
    };
    const auto triple = [&](const Spread<Matrix>& r, const Spread<Matrix>& a,
                            const Spread<Matrix>& p) {
      steps.require_inner_size(a, p);
      steps.require_inner_size(r, a);
      return steps.settled(steps.product(r, steps.product(a, p)));
    };
    const Spread<Matrix> first = oriented(0);
    switch (job.operation) {
      case Operation::multiply:
        return steps.settled(steps.product(first, oriented(1)));
      case Operation::ptap:
        steps.require_square(first);
        return triple(steps.transposed(operands[1], 1), first, operands[1]);
      case Operation::rap:
        return triple(first, operands[1], operands[2]);
      case Operation::smooth_prolongator:
        return steps.smoothed(first, operands[1]);
      case Operation::transpose:
        break;
    }
    return steps.settled(first);
  }

  void remember(Plan& plan, const Operand<Matrix>& a, const Slot<Matrix>& slot) const {
    plan.known.push_back({slot, a.orientation.transposed, maps_of(*a.matrix),
                          PlanGuard(a.name, plan.planner.c_str(), options_.check_pattern)});
    plan.known.back().guard.record(Space<Matrix>(), {pattern_of<Matrix>(*slot, a.name)});
  }

  void require_plan_for(const Job<Matrix>& job) const {
    if (plan_ && plan_->operation == job.operation) return;
    const std::string planner = job.name("_symbolic");
    PlanGuard("", planner.c_str(), false).require_plan();
  }

  void bind(const Known& known, const Operand<Matrix>& a) const {
    require_fill_complete(a);
    const std::string remedy = "; call " + plan_->planner + " again";
    if (a.orientation.transposed != known.transposed) {
      refuse(ErrorCode::pattern_changed, a.name, "is not transposed as it was planned" + remedy);
    }
    const Maps maps = maps_of(*a.matrix);
    for (std::size_t k = 0; k < maps.size(); ++k) {
      if (maps[k]->locallySameAs(*known.maps[k])) continue;
      refuse(ErrorCode::pattern_changed, a.name, "has other maps than were planned" + remedy);
    }
    *known.slot = local_part(*a.matrix);
    known.guard.check(Space<Matrix>(), {pattern_of<Matrix>(*known.slot, a.name)});
  }

  void require_own_values(const Matrix& C) const {
    if (C.getLocalNumEntries() > 0 && !C.isStorageOptimized()) {
      throw Error(ErrorCode::invalid_argument,
                  "the result's storage is not optimized; pass the symbolic call's result");
    }
    const auto& values = plan_->known.back().slot->values;
    for (std::size_t k = 0; k + 1 < plan_->known.size(); ++k) {
      const auto& other = plan_->known[k].slot->values;
      if (overlap(values.data(), std::int64_t(values.size()), other.data(),
                  std::int64_t(other.size()))) {
        throw Error(ErrorCode::invalid_argument,
                    "the result shares its values with an operand; give it values of its own");
      }
    }
  }

  Options options_;
  std::unique_ptr<Plan> plan_;
};

}  // namespace weft::detail::distributed
