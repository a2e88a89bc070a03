// The native back end on a GPU: chooses a kernel and the tasks for it.
#pragma once

#include <weft/apply/gpu/direct.hpp>
#include <weft/apply/gpu/plan.hpp>
#include <weft/apply/gpu/sample.hpp>
#include <weft/apply/gpu/staged.hpp>
#include <weft/apply/kernels.hpp>
#include <weft/core/arrays.hpp>

namespace weft::detail::applying {

template <class Space, class Scalar, class Offset, class Ordinal>
class Native final : public Kernels<Space, Scalar, Offset, Ordinal> {
  using Operand = RawApplied<Scalar, Offset, Ordinal>;
  using Job = Product<Scalar, Offset, Ordinal>;
  static constexpr int width = Team<Space>::width;

 public:
  /// With `fixed`, the pattern will not change.
  Native(MemoryLedger& ledger, bool fixed)
      : partial_sums_(ledger, "weft::apply::workspace"),
        packed_rows_(ledger, "weft::apply::workspace"),
        fixed_(fixed) {}

  bool remembers_pattern(const Operand& a, const DenseUpdate<Scalar>* /*update*/) const override {
    return a.orientation.transposed;
  }

  void multiply(const Space& exec, const Operand& a, const DenseUpdate<Scalar>& update) override {
    prepare(exec, a);
    Job job{plan_->rows(), a.matrix.values, a.orientation.conjugate == Conjugate::yes, update,
            plan_->fault()};
    const auto& [alpha, beta, x, y] = update;
    const bool blocked = a.matrix.block != BlockShape();
    if (x.num_cols == 1 && x.row_stride == 1 && !blocked) return multiply_vector(exec, job);

    const auto& pattern = job.a.pattern;
    const bool apart = x.by_columns() && pattern.nnz > exec.concurrency();
    const bool copies = apart && !blocked && !packed_rows_.ledger().has_budget() &&
                        pattern.nnz / pattern.num_cols >= tuning::uses_per_copy;
    const int step = apart && !copies ? tuning::most_columns_apart : tuning::most_columns;
    for (std::int64_t first = 0; first < y.num_cols; first += step) {
      job.job = {alpha, beta, some_columns(x, first, step), some_columns(y, first, step)};
      const std::int64_t columns = job.job.x.num_cols;
      if (blocked) {
        columns == 1 ? multiply_panel<Reach::blocks_vector>(exec, job)
                     : multiply_panel<Reach::blocks>(exec, job);
      } else if (copies ? pack_rows(exec, job.job.x, packed_rows_) : has_packed_rows(job.job.x)) {
        // Two packs a lane need a lane for each entry that a member takes at once.
        columns <= 4 * pack_size<Scalar> ? multiply_panel<Reach::pack>(exec, job)
                                         : multiply_panel<Reach::packs>(exec, job);
      } else {
        multiply_panel<Reach::strided>(exec, job);
      }
    }
  }

  void sample(const Space& exec, const Operand& c, const SampledUpdate<Scalar>& update) override {
    prepare(exec, c);
    constexpr int entries = tuning::sampled_items * width;
    sample_on_gpu(exec, plan_->rows(), plan_->tasks(exec, {entries, entries, false}), update,
                  plan_->fault());
  }

  bool found_fault(const Space& exec) const override {
    return read_back(exec, plan_->fault()) != 0;
  }

 private:
  template <class T>
  static RawDense<T> some_columns(RawDense<T> m, std::int64_t first, int most) {
    m.data += first * m.col_stride;
    m.num_cols = lesser(m.num_cols - first, most);
    return m;
  }

  void prepare(const Space& exec, const Operand& a) {
    if (plan_) return;
    plan_.emplace(exec, a.matrix.pattern, a.matrix.block, a.orientation.transposed, fixed_,
                  partial_sums_.ledger());
  }

  void give_tasks(const Space& exec, Job& job, CutRule rule) {
    job.tasks = plan_->tasks(exec, rule);
    // Earlier arrays stay, since a captured graph may use them and a narrower X may need more.
    if (const std::int64_t needed = job.tasks.parts * job.job.y.num_cols; needed > sums_length_) {
      const std::int64_t length = std::max(needed, 2 * sums_length_);
      sums_ = partial_sums_.take<Scalar>(length);
      sums_length_ = length;
    }
    job.partial_sums = sums_;
  }

  void multiply_vector(const Space& exec, Job job) {
    give_tasks(exec, job, {RecordForm<width>::round_entries, tuning::staged_rows, false});
    const Records& records = plan_->records(exec, job.tasks);
    if (job.a.sources != nullptr) return multiply_staged<Reading::transposed>(exec, job, records);
    if (plan_->may_change()) return multiply_staged<Reading::changing>(exec, job, records);
    multiply_staged<Reading::fixed>(exec, job, records);
  }

  template <Reach reach>
  void multiply_panel(const Space& exec, Job& job) {
    using Kernel = MultiplyDirect<Scalar, Offset, Ordinal, reach>;
    const auto columns = int(job.job.y.num_cols);
    const int most_bits = !Kernel::packed && job.job.x.by_columns() ? 0
                          : job.job.y.by_columns()                  ? tuning::most_column_bits_apart
                                                                    : tuning::most_column_bits;
    const int bits =
        std::min(bits_for(divide_up(columns, Kernel::count * Kernel::loads)), most_bits);
    const Split split = choose_split(exec, job.a, bits, columns * int(sizeof(Scalar)));
    give_tasks(exec, job, split.rule);
    Team<Space>::launch(exec, "weft::apply::multiply_direct",
                        warp_shape(exec, job.tasks.count, tuning::team_warps, 0),
                        Kernel{job, split, has_packed_rows(job.job.y)});
  }

  std::optional<Plan<Space, Offset, Ordinal>> plan_;
  Arena partial_sums_;
  Scalar* sums_ = nullptr;
  std::int64_t sums_length_ = 0;
  Arena packed_rows_;
  bool fixed_;
};

}  // namespace weft::detail::applying
