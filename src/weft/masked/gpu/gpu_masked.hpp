// The masked product on a GPU: a dot product for each place of a mask, or tiles of a complement's
// rows. Where those would take far longer than the whole product, the SpGEMM kernels compute that
// in the workspace and the mask filters it.
#pragma once

#include <weft/core/intermediate.hpp>
#include <weft/core/sorted_values.hpp>
#include <weft/masked/gpu/planner.hpp>
#include <weft/spgemm/product.hpp>

namespace weft::detail {
namespace masked {

template <class Space, class Scalar, class Offset>
void move_selected(const Space& exec, const Offset* before, std::int64_t candidates,
                   const Scalar* sums, Scalar* values) {
  Kokkos::parallel_for(
      "weft::masked::move_selected", indices(exec, candidates), KOKKOS_LAMBDA(std::int64_t k) {
        if (before[k] != before[k + 1]) values[before[k]] = sums[k];
      });
}

}  // namespace masked

template <class Space, class Scalar, class Offset, class Ordinal>
class GpuMasked {
  using Problem = MaskedProblem<Offset, Ordinal>;
  using Csr = RawCsr<Scalar, Offset, Ordinal>;
  using Product = Result<Offset, Ordinal>;
  using Planner = masked::GpuPlanner<Space, Offset, Ordinal>;

 public:
  explicit GpuMasked(MemoryLedger& ledger) : ledger_(ledger), planner_(ledger, sizeof(Scalar)) {}

  void multiply(const Space& exec, const Problem& problem, const Scalar* a_values,
                const Scalar* b_values, Product& c) {
    const Csr a{problem.a, a_values};
    const Csr b{problem.b, b_values};
    choose(exec, problem, c, [&](Product& whole) { whole_->stage.multiply(exec, a, b, whole); });
    if (method_ == Method::tiles) {
      return numeric(exec, a, b, c.pattern(), c.template allocate_values<Scalar>());
    }
    Scalar* sums = whole_ ? whole_->product.values() : static_cast<Scalar*>(planner_.take_sums());
    if (method_ == Method::dots) dots(exec, a, b, sums, planner_.selection);
    planner_.select(exec, c);
    masked::move_selected(exec, planner_.selection, planner_.candidates.nnz, sums,
                          c.template allocate_values<Scalar>());
  }

  void symbolic(const Space& exec, const Problem& problem, Product& c) {
    choose(exec, problem, c,
           [&](Product& whole) { whole_->stage.symbolic(exec, problem.a, problem.b, whole); });
    if (method_ == Method::tiles) return;
    if (method_ == Method::dots) planner_.find_reached(exec, problem.a);
    planner_.select(exec, c);
    if (method_ == Method::dots) planner_.list_result(exec, problem.a, c.pattern());
  }

  void numeric(const Space& exec, const Csr& a, const Csr& b, const RawPattern<Offset, Ordinal>& c,
               Scalar* c_values) {
    if (method_ == Method::dots) return dots(exec, a, b, c_values, nullptr);
    if (method_ == Method::tiles) {
      const Csr sorted_b{planner_.sorted_b ? planner_.sorted_b->order.pattern : b.pattern,
                         reorder(exec, planner_.sorted_b, b.values)};
      return masked::add_tiles(exec, masked::AddTiles<Scalar, Offset, Ordinal>{
                                         planner_.tiles, a, sorted_b, c, c_values});
    }
    Scalar* sums = whole_->product.values();
    whole_->stage.numeric(exec, a, b, planner_.candidates, sums);
    masked::move_selected(exec, planner_.selection, planner_.candidates.nnz, sums, c_values);
  }

 private:
  enum class Method { dots, tiles, filter };

  struct Whole {
    explicit Whole(MemoryLedger& ledger) : stage(Backend::native, ledger), product(ledger, "A*B") {}

    ProductStage<typename Space::execution_space, Scalar, Offset, Ordinal> stage;
    Intermediate<Scalar, Offset, Ordinal> product;
  };

  /// Leaves listed dot products, C's pattern and its tiles, or a whole product that is flagged.
  template <class Compute>
  void choose(const Space& exec, const Problem& problem, Product& c, const Compute& compute) {
    const auto plan = [&](bool may_filter) {
      if (whole_) exec.fence();
      whole_.reset();
      method_ = problem.keep == Keep::mask ? Method::dots : Method::tiles;
      return method_ == Method::dots ? planner_.list_mask(exec, problem, may_filter)
                                     : planner_.find_complement(exec, problem, may_filter, c);
    };
    if (plan(true)) return;
    exec.fence();
    planner_.clear();
    try {
      whole_.emplace(ledger_).product.make(problem.m.num_rows, problem.m.num_cols, compute);
      planner_.filter(exec, problem, whole_->product.matrix().pattern);
      method_ = Method::filter;
    } catch (const Error&) {
      plan(false);
    }
  }

  static const Scalar* reorder(const Space& exec, const std::optional<typename Planner::Copy>& copy,
                               const Scalar* values) {
    if (!copy) return values;
    gather_sorted_values(exec, copy->order, values, static_cast<Scalar*>(copy->values));
    return static_cast<const Scalar*>(copy->values);
  }

  void dots(const Space& exec, const Csr& a, const Csr& b, Scalar* sums, Offset* reached) const {
    const Scalar* b_values = reorder(exec, planner_.sorted_b, b.values);
    masked::run_dots(exec, masked::Dots<Scalar, Offset, Ordinal, true>{
                               .list = planner_.dots,
                               .a_entries = planner_.a_entries(a.pattern),
                               .a_values = reorder(exec, planner_.sorted_a, a.values),
                               .b_values = reorder(exec, planner_.b_by_columns, b_values),
                               .sums = sums,
                               .reached = reached});
  }

  MemoryLedger& ledger_;
  Planner planner_;
  Method method_ = Method::dots;
  std::optional<Whole> whole_;
};

}  // namespace weft::detail
