// The vendor's back end for a triangular solve. The library gets copies of everything, in the one
// form that it is known to take, so blocks, conjugates, any strides and new arrays all work.
#pragma once

#include <weft/core/arrays.hpp>
#include <weft/solve/solver.hpp>
#include <weft/spgemm/vendor/batch_steps.hpp>
#include <weft/vendor/substitution.hpp>

#include <optional>

namespace weft::detail::solving {

/// Copies the values, and finds the zero pivots, which the library would divide by.
template <class Space, class Scalar, class Offset, class Ordinal>
void stage_values(const Space& exec, const Half<Offset, Ordinal> half, const Offset* sources,
                  const Substitution<Scalar> step, Scalar* staged, Fault* fault) {
  Kokkos::parallel_for(
      "weft::vendor_copy", indices(exec, std::max<std::int64_t>(half.pattern.nnz, 1)),
      KOKKOS_LAMBDA(std::int64_t k) {
        if (k == 0) *fault = no_fault;
        if (k == half.pattern.nnz) return;
        staged[k] =
            conjugated_if(step.conjugated, step.values[sources != nullptr ? sources[k] : k]);
      });
  Kokkos::parallel_for(
      "weft::vendor_pivots", indices(exec, step.unit ? 0 : half.pattern.num_rows),
      KOKKOS_LAMBDA(std::int64_t row) {
        if (staged[half.terms(Ordinal(row)).pivot] != Scalar()) return;
        Kokkos::atomic_fetch_min(fault, fault_in(row, zero_pivot));
      });
}

template <class Space, class Scalar, class Offset, class Ordinal>
class VendorSolver final : public Solver<Space, Scalar, Offset, Ordinal> {
 public:
  VendorSolver(const Space& exec, const Half<Offset, Ordinal>& side, MemoryLedger& ledger)
      : operands_(ledger, "weft::vendor_operands"), buffers_(ledger, "weft::vendor_buffers") {
    const auto& p = side.pattern;
    const auto widened = [&](const auto* data, std::int64_t length) {
      const auto copy = vendor::Array::take(operands_, length, sizeof(Offset));
      Kokkos::parallel_for("weft::vendor_copy_indices", indices(exec, length),
                           vendor::CopyIndices{copy, vendor::Array::of(data), 0});
      return copy;
    };
    matrix_ = {p.num_rows,
               p.num_cols,
               p.nnz,
               widened(p.row_map, std::int64_t(p.num_rows) + 1),
               widened(p.entries, p.nnz),
               vendor::Array::take(operands_, p.nnz, sizeof(Scalar)),
               Parts<Scalar>::complex};
    fault_ = operands_.take<Fault>(1);
  }

  ~VendorSolver() override {
    if (Kokkos::is_initialized()) return;
    if (substitution_) substitution_->abandon();
    library_.abandon();
  }

  bool reads_pattern() const override { return true; }

  void solve(const Space& exec, const Half<Offset, Ordinal>& half, const Offset* sources,
             const Substitution<Scalar>& step) override {
    const std::int64_t n = step.x.num_rows;
    const std::int64_t columns = step.x.num_cols;
    const auto copy = [&](const RawDense<Scalar>& to, const RawDense<const Scalar>& from,
                          const Scalar& alpha) {
      Kokkos::parallel_for("weft::vendor_copy", indices(exec, n * columns),
                           CopyScaled<Scalar>{to, from, alpha});
    };
    stage_values(exec, half, sources, step, static_cast<Scalar*>(matrix_.values.data), fault_);
    if (matrix_.nnz == 0) return copy(step.x, step.b, step.alpha);

    if (!substitution_ || columns != columns_ || step.unit != unit_) {
      exec.fence();
      substitution_.reset();
      buffers_.rewind();
      b_ = buffers_.take<Scalar>(n * columns);
      x_ = buffers_.take<Scalar>(n * columns);
      columns_ = columns;
      unit_ = step.unit;
      substitution_.emplace(library_, matrix_, half.upper, step.unit, vendor::Array::of(b_),
                            vendor::Array::of(x_), columns);
    }
    copy({b_, n, columns, 1, n}, step.b, step.alpha);
    const Scalar one = 1;
    try {
      substitution_->run(library_, vendor::stream_of(exec), &one, buffers_);
    } catch (...) {
      exec.fence();
      substitution_.reset();
      throw;
    }
    copy(step.x, {x_, n, columns, 1, n}, one);
  }

  Fault fault(const Space& exec) const override { return read_back(exec, fault_); }

 private:
  vendor::Library library_;
  Arena operands_;
  Arena buffers_;
  vendor::Csr matrix_;
  Fault* fault_ = nullptr;
  Scalar* b_ = nullptr;
  Scalar* x_ = nullptr;
  std::int64_t columns_ = 0;
  bool unit_ = false;
  std::optional<vendor::Substitution> substitution_;
};

template <class Space, class Scalar, class Offset, class Ordinal>
std::unique_ptr<Solver<Space, Scalar, Offset, Ordinal>>
VendorSolverFactory<Space, Scalar, Offset, Ordinal>::make(const Space& exec,
                                                          const Half<Offset, Ordinal>& half,
                                                          MemoryLedger& ledger) {
  return std::make_unique<VendorSolver<Space, Scalar, Offset, Ordinal>>(exec, half, ledger);
}

}  // namespace weft::detail::solving
