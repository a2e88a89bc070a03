// The native back end on host threads: chooses between bundles, the matrix's own pattern and a
// transposed copy of it.
#pragma once

#include <weft/apply/host/rows.hpp>
#include <weft/apply/host/shares.hpp>
#include <weft/apply/kernels.hpp>
#include <weft/apply/transposed_copy.hpp>
#include <weft/core/space_workers.hpp>

#include <optional>

namespace weft::detail::applying::cpu {

template <class Space, class Scalar, class Offset, class Ordinal>
class Native final : public Kernels<Space, Scalar, Offset, Ordinal> {
  using Operand = RawApplied<Scalar, Offset, Ordinal>;
  using Direct = RowKernels<Scalar, Offset, Ordinal>;

 public:
  /// With `fixed`, the pattern will not change.
  Native(const Space& exec, MemoryLedger& ledger, bool fixed)
      : bundle_memory_(ledger, "weft::apply::bundles"),
        copy_memory_(ledger, "weft::apply::plan"),
        threads_(exec.concurrency()),
        fixed_(fixed) {}

  bool remembers_pattern(const Operand& a, const DenseUpdate<Scalar>* update) const override {
    return a.orientation.transposed && (copy_ || !has_vectors(a, *update) || wants_bundles(a));
  }

  void multiply(const Space& exec, const Operand& a, const DenseUpdate<Scalar>& update) override {
    const SpaceWorkers workers(exec);
    const auto& [pattern, values, block] = a.matrix;
    const bool transposed = a.orientation.transposed;
    const bool conjugated = a.orientation.conjugate == Conjugate::yes;
    const VectorUpdate<Scalar> vectors{update.alpha, update.beta,   values,
                                       conjugated,   update.x.data, update.y.data};
    if (has_vectors(a, update) && has_bundles(workers, a)) {
      BundleKernels<Scalar>::multiply(workers, *bundles_, vectors);
    } else if (!transposed) {
      valid_ =
          Direct::multiply(workers, {pattern, values, nullptr, block, conjugated}, trust(), update);
    } else if (has_vectors(a, update)) {
      valid_ = Direct::multiply_transposed(workers, pattern, trust(), vectors);
    } else {
      const auto& [rows, sources] = copy(exec, a);
      valid_ = Direct::multiply(workers,
                                {rows, values, sources, {block.width, block.height}, conjugated},
                                Trust::yes, update);
    }
  }

  void sample(const Space& exec, const Operand& c, const SampledUpdate<Scalar>& update) override {
    valid_ = Direct::sample(SpaceWorkers(exec), c.matrix.pattern, trust(), update);
  }

  bool found_fault(const Space& /*exec*/) const override { return !valid_; }

 private:
  Trust trust() const { return fixed_ ? Trust::yes : Trust::no; }

  static bool has_vectors(const Operand& a, const DenseUpdate<Scalar>& update) {
    return a.matrix.block == BlockShape() && update.y.num_cols == 1 && update.x.row_stride == 1 &&
           update.y.row_stride == 1;
  }

  /// Threads cannot share a transpose without them. Otherwise they only save time, which hashing
  /// the pattern would lose again, and take no share of a budget.
  bool wants_bundles(const Operand& a) const {
    return (a.orientation.transposed && workers_for(threads_, a.matrix.pattern, 1) > 1) ||
           (fixed_ && !bundle_memory_.ledger().has_budget());
  }

  /// Makes them at the first call, if they are wanted and to be had.
  bool has_bundles(const host::Workers& workers, const Operand& a) {
    if (!wants_bundles(a)) return false;
    if (!bundles_) {
      bundles_ = Bundler<Offset, Ordinal>::run(workers, a.matrix.pattern, a.orientation.transposed,
                                               bundle_memory_);
    }
    return !bundles_->lists.empty();
  }

  const TransposedCopy<Offset, Ordinal>& copy(const Space& exec, const Operand& a) {
    if (copy_) return *copy_;
    if (copy_memory_.ledger().has_budget()) {  // What is needed comes first.
      bundles_.reset();
      bundle_memory_.clear();
    }
    return copy_.emplace(transposed_copy(exec, a.matrix.pattern, copy_memory_));
  }

  Arena bundle_memory_;
  Arena copy_memory_;
  std::optional<Bundles> bundles_;
  std::optional<TransposedCopy<Offset, Ordinal>> copy_;
  int threads_;
  bool fixed_;
  bool valid_ = true;
};

}  // namespace weft::detail::applying::cpu
