// The masked product on a GPU: dot products for a mask's places, or tiles that take only the
// products that land in them. Where those would take far longer than the whole product, the SpGEMM
// kernels compute that in the workspace and the mask filters it.
#pragma once

#include <weft/core/intermediate.hpp>
#include <weft/core/sorted_values.hpp>
#include <weft/masked/gpu/planner.hpp>
#include <weft/spgemm/product.hpp>

namespace weft::detail {

template <class Space, class Scalar, class Offset, class Ordinal>
class GpuMasked {
  using Problem = MaskedProblem<Offset, Ordinal>;
  using Csr = RawCsr<Scalar, Offset, Ordinal>;
  using Product = Result<Offset, Ordinal>;
  using Method = masked::Method;
  using Planner = masked::GpuPlanner<Space, Offset, Ordinal>;

 public:
  explicit GpuMasked(MemoryLedger& ledger) : ledger_(ledger), planner_(ledger, sizeof(Scalar)) {}

  void multiply(const Space& exec, const Problem& problem, const Scalar* a_values,
                const Scalar* b_values, Product& c) {
    const Csr a{problem.a, a_values};
    const Csr b{problem.b, b_values};
    choose(exec, problem, c, [&](Product& whole) { whole_->stage.multiply(exec, a, b, whole); });
    if (method_ == Method::complement_tiles) {
      return numeric(exec, a, b, c.pattern(), c.template allocate_values<Scalar>());
    }
    Scalar* sums = whole_ ? whole_->product.values() : static_cast<Scalar*>(planner_.take_sums());
    if (!whole_) {
      add(exec, a, b, planner_.candidates, sums, planner_.reached.bytes);
      planner_.select_reached(exec);
    }
    planner_.write_selected(exec, c);
    move_selected(exec, sums, c.template allocate_values<Scalar>());
  }

  void symbolic(const Space& exec, const Problem& problem, Product& c) {
    choose(exec, problem, c,
           [&](Product& whole) { whole_->stage.symbolic(exec, problem.a, problem.b, whole); });
    if (method_ == Method::complement_tiles) return;
    if (whole_) return planner_.write_selected(exec, c);
    if (method_ == Method::mask_dots) {
      planner_.find_reached(exec, problem.a);
    } else {
      add(exec, {problem.a}, {problem.b}, planner_.candidates, nullptr, planner_.reached.bytes);
    }
    planner_.select_reached(exec);
    planner_.write_selected(exec, c);
    planner_.list_result(exec, method_, problem.a, c.pattern());
  }

  void numeric(const Space& exec, const Csr& a, const Csr& b, const RawPattern<Offset, Ordinal>& c,
               Scalar* c_values) {
    if (!whole_) return add(exec, a, b, c, c_values, nullptr);
    whole_->stage.numeric(exec, a, b, planner_.candidates, whole_->product.values());
    move_selected(exec, whole_->product.values(), c_values);
  }

 private:
  struct Whole {
    explicit Whole(MemoryLedger& ledger) : stage(Backend::native, ledger), product(ledger, "A*B") {}

    ProductStage<typename Space::execution_space, Scalar, Offset, Ordinal> stage;
    Intermediate<Scalar, Offset, Ordinal> product;
  };

  /// Leaves a whole product, with its selection, only if that is the method.
  template <class Compute>
  void choose(const Space& exec, const Problem& problem, Product& c, const Compute& compute) {
    if (ledger_.has_budget()) drop_whole(exec);
    method_ = planner_.prepare(exec, problem, true, c);
    if (method_ != Method::filter) return drop_whole(exec);
    exec.fence();
    planner_.clear();
    try {
      if (!whole_) whole_.emplace(ledger_);
      whole_->product.make(problem.m.num_rows, problem.m.num_cols, compute);
      planner_.filter(exec, problem, whole_->product.matrix().pattern);
    } catch (const Error&) {
      drop_whole(exec);
      method_ = planner_.prepare(exec, problem, false, c);
    }
  }

  void drop_whole(const Space& exec) {
    if (whole_) exec.fence();
    whole_.reset();
  }

  void move_selected(const Space& exec, const Scalar* sums, Scalar* values) const {
    operations::move_marked(exec, planner_.selection, planner_.candidates.nnz, sums, values);
  }

  static const Scalar* reorder(const Space& exec, const std::optional<typename Planner::Copy>& copy,
                               const Scalar* values) {
    if (!copy) return values;
    gather_sorted_values(exec, copy->order, values, static_cast<Scalar*>(copy->values));
    return static_cast<const Scalar*>(copy->values);
  }

  /// Sums the products at the places that the dot products or tiles were listed for. Tiles may be
  /// without `sums`.
  void add(const Space& exec, const Csr& a, const Csr& b, const RawPattern<Offset, Ordinal>& places,
           Scalar* sums, std::uint8_t* reached) const {
    const auto& sorted_b = planner_.sorted_b;
    const Scalar* b_values = sums != nullptr ? reorder(exec, sorted_b, b.values) : nullptr;
    if (method_ != Method::mask_dots) {
      const Csr matched{sorted_b ? sorted_b->order.pattern : b.pattern, b_values};
      return masked::add_tiles(exec, masked::AddTiles<Scalar, Offset, Ordinal>{
                                         planner_.tiles, a, matched, places, sums, reached});
    }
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
  Method method_ = Method::mask_dots;
  std::optional<Whole> whole_;
};

}  // namespace weft::detail
