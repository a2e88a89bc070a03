// The native GPU back end: a plan from the patterns, then C from the plan.
#pragma once

#include <weft/core/sorted_values.hpp>
#include <weft/spgemm/gpu/lean.hpp>
#include <weft/spgemm/gpu/planner.hpp>
#include <weft/spgemm/kernels.hpp>

namespace weft::detail {

template <class Space, class Scalar, class Offset, class Ordinal>
class GpuSpgemm final : public GpuSpgemmKernels<Space, Scalar, Offset, Ordinal> {
  using Pattern = RawPattern<Offset, Ordinal>;
  using Csr = RawCsr<Scalar, Offset, Ordinal>;
  using Planner = gpu::Planner<Space, Offset, Ordinal>;
  /// One call writes columns and values together; a reusable plan writes them apart.
  static constexpr
      typename Planner::Sizes together{sizeof(Scalar), sizeof(Scalar) + sizeof(Ordinal), true};
  static constexpr
      typename Planner::Sizes apart{sizeof(Scalar), greater(sizeof(Scalar), sizeof(Ordinal))};

 public:
  explicit GpuSpgemm(MemoryLedger& ledger) : planner_(ledger) {}

  void multiply(const Space& exec, const Csr& a, const Csr& b,
                Result<Offset, Ordinal>& c) override {
    const auto nnz = planner_.build(exec, a.pattern, b.pattern, together, &c);
    const auto [entries, values] = gpu::allocate_result<Scalar>(exec, planner_, c, nnz);
    if (planner_.plan().lean) {
      planner_.write_columns(exec, a.pattern, b.pattern, c.pattern().row_map, entries);
    }
    fill<true>(exec, a, b, c.pattern(), entries, values);
  }

  void symbolic(const Space& exec, const Pattern& a, const Pattern& b,
                Result<Offset, Ordinal>& c) override {
    const auto nnz = planner_.build(exec, a, b, apart, &c);
    planner_.write_columns(exec, a, b, c.pattern().row_map,
                           gpu::allocate_result<Scalar>(exec, planner_, c, nnz).first);
  }

  void plan(const Space& exec, const Pattern& a, const Pattern& b, const Pattern& /*c*/) override {
    planner_.build(exec, a, b, apart, nullptr);
  }

  void numeric(const Space& exec, const Csr& a, const Csr& b, const Pattern& c,
               Scalar* c_values) override {
    fill<false>(exec, a, b, c, nullptr, c_values);
  }

 private:
  template <bool with_columns>
  void fill(const Space& exec, const Csr& a, const Csr& b, const Pattern& c, Ordinal* c_entries,
            Scalar* c_values) const {
    const auto& plan = planner_.plan();
    if (plan.lean) {
      gpu::add_lean(exec, gpu::AddLean<Scalar, Offset, Ordinal>{a, b, c, c_values, plan.b_sorted});
      return;
    }
    auto* sorted_values = static_cast<Scalar*>(plan.sorted_b_values);
    if (plan.sorted_b) gather_sorted_values(exec, *plan.sorted_b, b.values, sorted_values);
    plan.fill(exec, gpu::FillJob<Scalar, Offset, Ordinal, true, with_columns>{
                        .operands = plan.operands(a.pattern, b.pattern),
                        .a_values = a.values,
                        .b_values = plan.sorted_b ? sorted_values : b.values,
                        .c_row_map = c.row_map,
                        .c_entries = c_entries,
                        .c_values = c_values});
  }

  Planner planner_;
};

template <class Space, class Scalar, class Offset, class Ordinal>
std::unique_ptr<GpuSpgemmKernels<Space, Scalar, Offset, Ordinal>>
GpuSpgemmFactory<Space, Scalar, Offset, Ordinal>::make(MemoryLedger& ledger) {
  return std::make_unique<GpuSpgemm<Space, Scalar, Offset, Ordinal>>(ledger);
}

}  // namespace weft::detail
