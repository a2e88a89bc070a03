// The native back end on a GPU: a plan at the first call, and then one kernel a call.
#pragma once

#include <weft/apply/gpu_multiply.hpp>
#include <weft/apply/gpu_sample.hpp>
#include <weft/apply/kernels.hpp>
#include <weft/core/arrays.hpp>
#include <weft/core/operation.hpp>
#include <weft/core/pattern_checks.hpp>

#include <map>

namespace weft::detail::applying {

template <class Space, class Scalar, class Offset, class Ordinal>
class Native final : public Kernels<Space, Scalar, Offset, Ordinal> {
  using Operand = RawApplied<Scalar, Offset, Ordinal>;

 public:
  /// With `fixed`, the pattern will not change.
  Native(MemoryLedger& ledger, bool fixed)
      : partial_sums_(ledger, "weft::apply::workspace"), fixed_(fixed) {}

  bool remembers_pattern(const Operand& a, const DenseUpdate<Scalar>* /*update*/) const override {
    return a.orientation.transposed;
  }

  void multiply(const Space& exec, const Operand& a, const DenseUpdate<Scalar>& update) override {
    const bool conjugated = a.orientation.conjugate == Conjugate::yes;
    prepare(exec, a, is_vector(update) ? 0 : update.x.by_columns() ? 1 : update.y.num_cols);
    const auto rows = plan_->template rows<true>(a.matrix.values, conjugated);
    multiply_on_gpu(exec, *plan_, rows, update, partial_sums_);
  }

  void sample(const Space& exec, const Operand& c, const SampledUpdate<Scalar>& update) override {
    prepare(exec, c, update.u.num_cols);
    sample_on_gpu(exec, *plan_, update);
  }

  bool found_fault(const Space& exec) const override {
    return read_back(exec, &plan_->findings->fault) != 0;
  }

 private:
  /// `width` is the dense elements that lie together for each row; 0 for a vector.
  static int task_bits(const Operand& a, std::int64_t width) {
    if (width == 0) return tuning::vector_task_bits;
    const auto& pattern = a.matrix.pattern;
    const double row_weight =
        1 + double(pattern.nnz) /
                double(a.orientation.transposed ? pattern.num_cols : pattern.num_rows);
    const double weight = row_weight * tuning::task_row_bytes / (double(width) * sizeof(Scalar));
    int bits = tuning::panel_task_bits;
    while (bits > tuning::least_task_bits && 1 << bits > weight) --bits;
    return bits;
  }

  void prepare(const Space& exec, const Operand& a, std::int64_t width) {
    const int bits = task_bits(a, width);
    auto [place, is_new] = plans_.try_emplace(bits, partial_sums_.ledger());
    // Unless the pattern is fixed, it may have changed since the engine checked it.
    if (is_new && plan_ != nullptr) {
      PatternChecks<typename Space::execution_space, Offset, Ordinal>::validate(
          exec, a.matrix.pattern, "the sparse matrix");
    }
    plan_ = &place->second;
    if (is_new)
      plan_->build(exec, a.matrix.pattern, a.matrix.block, a.orientation.transposed, fixed_, bits);
  }

  /// By the bits of their tasks.
  std::map<int, Plan<Space, Offset, Ordinal>> plans_;
  Plan<Space, Offset, Ordinal>* plan_ = nullptr;  // That of the last call.
  Arena partial_sums_;
  bool fixed_;
};

}  // namespace weft::detail::applying
