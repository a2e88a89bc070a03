// The pattern side of a GPU product, compiled once for all scalar types.
#pragma once

#include <weft/core/result.hpp>
#include <weft/spgemm/gpu/plan.hpp>

namespace weft::detail::gpu {

template <class Space, class Offset, class Ordinal>
class Planner {
 public:
  using Pattern = RawPattern<Offset, Ordinal>;

  /// What the fill kernels will keep of each value, and in scratch for each slot.
  struct Sizes {
    int scalar_bytes;
    int slot_bytes;
    /// Whether one fill, of columns and values together, is all that the plan is for.
    bool single_use = false;
  };

  explicit Planner(MemoryLedger& ledger) : arena_(ledger, "weft::spgemm::workspace") {}

  /// Checks the operands, builds the plan, writes C's offsets and returns C's entry count. The plan
  /// is lean if memory is short. Without `c` it only builds the plan.
  std::int64_t build(const Space& exec, const Pattern& a, const Pattern& b, Sizes sizes,
                     Result<Offset, Ordinal>* c);

  /// Frees all workspace, and leaves a lean plan for the same product.
  void make_lean(const Space& exec);

  void write_columns(const Space& exec, const Pattern& a, const Pattern& b, const Offset* c_row_map,
                     Ordinal* c_entries) const;

  const Plan<Space, Offset, Ordinal>& plan() const { return plan_; }

 private:
  Arena arena_;
  Plan<Space, Offset, Ordinal> plan_;
};

/// The result comes before the slot map when the device cannot hold both.
template <class Scalar, class Space, class Offset, class Ordinal>
std::pair<Ordinal*, Scalar*> allocate_result(const Space& exec,
                                             Planner<Space, Offset, Ordinal>& planner,
                                             Result<Offset, Ordinal>& c, std::int64_t nnz) {
  for (;; planner.make_lean(exec)) {
    try {
      Ordinal* entries = c.allocate_entries(nnz);
      return {entries, c.template allocate_values<Scalar>()};
    } catch (const Error&) {
      if (planner.plan().lean) throw;
    }
  }
}

}  // namespace weft::detail::gpu
