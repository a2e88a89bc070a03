// Block products on a GPU: SpGEMM's plan for the pattern of blocks, then C's values from the plan.
#pragma once

#include <weft/bsr_spgemm/gpu_fill.hpp>
#include <weft/core/bsr_traits.hpp>
#include <weft/spgemm/gpu/planner.hpp>

namespace weft::detail {

template <class Space, class Scalar, class Offset, class Ordinal>
class GpuBlocks {
  using Bsr = RawBsr<Scalar, Offset, Ordinal>;

 public:
  explicit GpuBlocks(MemoryLedger& ledger) : planner_(ledger) {}

  void multiply(const Space& exec, const Bsr& a, const Bsr& b, Result<Offset, Ordinal>& c) {
    symbolic(exec, a, b, c);
    numeric(exec, a, b, c.pattern(), c.template allocate_values<Scalar>());
  }

  void symbolic(const Space& exec, const Bsr& a, const Bsr& b, Result<Offset, Ordinal>& c) {
    const auto nnz = planner_.build(exec, a.pattern, b.pattern,
                                    {sizeof(Scalar), greater(sizeof(Scalar), sizeof(Ordinal))}, &c);
    Ordinal* entries = gpu::allocate_result<Scalar>(exec, planner_, c, nnz).first;
    planner_.write_columns(exec, a.pattern, b.pattern, c.pattern().row_map, entries);
  }

  void numeric(const Space& exec, const Bsr& a, const Bsr& b, const RawPattern<Offset, Ordinal>& c,
               Scalar* c_values) const {
    const auto& plan = planner_.plan();
    bsr::fill_blocks(exec, plan,
                     bsr::BlockJob<Scalar, Offset, Ordinal>{
                         .operands = plan.operands(a.pattern, b.pattern),
                         .a_values = a.values,
                         .b_values = b.values,
                         .first_source = plan.sorted_b ? plan.sorted_b->first_source : nullptr,
                         .sources = plan.sorted_b ? plan.sorted_b->sources : nullptr,
                         .c = c,
                         .c_values = c_values,
                         .height = a.block.height,
                         .inner = a.block.width,
                         .width = b.block.width});
  }

 private:
  gpu::Planner<Space, Offset, Ordinal> planner_;
};

}  // namespace weft::detail
