// Weft's own back ends for a triangular solve: each a schedule and the kernel that follows it.
#pragma once

#include <weft/core/space_workers.hpp>
#include <weft/solve/gpu/substitute.hpp>
#include <weft/solve/host/kernels.hpp>
#include <weft/solve/solver.hpp>

namespace weft::detail::solving {

template <class Space, class Scalar, class Offset, class Ordinal>
class HostSolver final : public Solver<Space, Scalar, Offset, Ordinal> {
 public:
  HostSolver(const Space& exec, const Half<Offset, Ordinal>& side, const Offset* /*sources*/,
             MemoryLedger& ledger)
      : plan_(ledger, "weft::sptrsv::plan"),
        schedule_(HostSchedule<Offset, Ordinal>::make(side, exec.concurrency(), 1, plan_)) {}

  bool reads_pattern() const override { return true; }

  void solve(const Space& exec, const Half<Offset, Ordinal>& half, const Offset* sources,
             const Substitution<Scalar>& step) override {
    fault_ = HostKernels<Scalar, Offset, Ordinal>::substitute(SpaceWorkers<Space>(exec), schedule_,
                                                              half, sources, step);
  }

  Fault fault(const Space& /*exec*/) const override { return fault_; }

 private:
  Arena plan_;
  HostSchedule<Offset, Ordinal> schedule_;
  Fault fault_ = no_fault;
};

template <class Space, class Scalar, class Offset, class Ordinal>
class GpuSolver final : public Solver<Space, Scalar, Offset, Ordinal> {
 public:
  GpuSolver(const Space& exec, const Half<Offset, Ordinal>& side, const Offset* sources,
            MemoryLedger& ledger)
      : plan_(ledger, "weft::sptrsv::plan"),
        work_(ledger, "weft::sptrsv::unknowns"),
        order_(GpuSchedule<Space, Offset, Ordinal>::make(exec, side, sources, Job::substitute,
                                                         plan_)) {
    make_room(1);
  }

  bool reads_pattern() const override { return false; }

  void solve(const Space& exec, const Half<Offset, Ordinal>& /*half*/, const Offset* /*sources*/,
             const Substitution<Scalar>& step) override {
    constexpr int panel = tuning::panel_bytes / greater(int(sizeof(Scalar)), 8);
    const int wanted = int(std::min<std::int64_t>(step.x.num_cols, tuning::columns_per_launch));
    if (wanted > asked_) {
      exec.fence();
      make_room(wanted);
    }
    for (std::int64_t first = 0; first < step.x.num_cols; first += columns_) {
      Substitution<Scalar> part = step;
      part.b.data += first * step.b.col_stride;
      part.x.data += first * step.x.col_stride;
      part.x.num_cols = std::min<std::int64_t>(columns_, step.x.num_cols - first);
      if (part.x.num_cols == 1) {
        launch_substitute<1>(exec, order_, part, unknowns_, control_);
      } else {
        launch_substitute<panel>(exec, order_, part, unknowns_, control_);
      }
    }
  }

  Fault fault(const Space& exec) const override { return read_back(exec, control_).findings.fault; }

 private:
  /// For as many of the `wanted` columns as memory allows.
  void make_room(int wanted) {
    const auto bytes = [&] {
      return Arena::bytes_for<Control>(1) +
             Arena::bytes_for<Scalar>(std::int64_t(order_.num_rows) * columns_);
    };
    asked_ = 0;
    work_.rewind();
    for (columns_ = wanted; columns_ > 1 && !work_.try_reserve(bytes());) columns_ /= 2;
    work_.reserve(bytes());
    control_ = work_.take<Control>(1);
    unknowns_ = work_.take<Scalar>(std::int64_t(order_.num_rows) * columns_);
    asked_ = wanted;
  }

  Arena plan_;
  Arena work_;
  Order<Offset, Ordinal> order_;
  Control* control_ = nullptr;
  Scalar* unknowns_ = nullptr;
  int columns_ = 0;
  int asked_ = 0;
};

template <class Space, class Scalar, class Offset, class Ordinal>
using NativeSolver =
    std::conditional_t<Team<Space>::width == 1, HostSolver<Space, Scalar, Offset, Ordinal>,
                       GpuSolver<Space, Scalar, Offset, Ordinal>>;

}  // namespace weft::detail::solving
