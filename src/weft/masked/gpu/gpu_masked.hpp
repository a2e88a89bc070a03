// The masked product on a GPU: a dot product for each place of the mask. Where those would take
// longer than the whole product, as they nearly always would for a complement, the SpGEMM kernels
// compute that in the workspace and the mask filters it.
#pragma once

#include <weft/core/sorted_values.hpp>
#include <weft/masked/gpu/planner.hpp>
#include <weft/spgemm/product.hpp>

namespace weft::detail {
namespace masked {

/// The whole product, in workspace. Its entries come with the flags that select from them, so a
/// product that finds no room for both gives up its own workspace.
template <class Offset, class Ordinal>
class WholeProduct final : public ResultStorage {
 public:
  WholeProduct(MemoryLedger& ledger, std::size_t scalar_bytes)
      : scalar_bytes_(scalar_bytes),
        offsets_(ledger, "weft::masked::whole_row_map"),
        entries_(ledger, "weft::masked::whole_product") {}

  void* allocate(Array array, std::int64_t length) override {
    if (array == Array::values) return values;
    if (array == Array::row_map) {
      offsets_.rewind();
      return offsets_.take<Offset>(length);
    }
    const auto value_bytes = std::int64_t(length * scalar_bytes_);
    entries_.rewind();
    entries_.reserve(Arena::bytes_for<Offset>(length + 1) +
                     Arena::bytes_for<std::byte>(value_bytes) + Arena::bytes_for<Ordinal>(length));
    flags = entries_.take<Offset>(length + 1);
    values = entries_.take<std::byte>(value_bytes);
    return entries_.take<Ordinal>(length);
  }

  void clear() noexcept {
    offsets_.clear();
    entries_.clear();
  }

  Offset* flags = nullptr;
  void* values = nullptr;

 private:
  std::size_t scalar_bytes_;
  Arena offsets_;
  Arena entries_;
};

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
  explicit GpuMasked(MemoryLedger& ledger)
      : ledger_(ledger), planner_(ledger, sizeof(Scalar)), whole_(ledger, sizeof(Scalar)) {}

  void multiply(const Space& exec, const Problem& problem, const Scalar* a_values,
                const Scalar* b_values, Product& c) {
    const Csr a{problem.a, a_values};
    const Csr b{problem.b, b_values};
    choose(exec, problem, [&](Product& whole) { stage_->multiply(exec, a, b, whole); });
    auto* sums = static_cast<Scalar*>(stage_ ? whole_.values : planner_.take_sums());
    if (!stage_) dots(exec, a, b, sums, planner_.selection);
    planner_.select(exec, c);
    masked::move_selected(exec, planner_.selection, planner_.candidates.nnz, sums,
                          c.template allocate_values<Scalar>());
  }

  void symbolic(const Space& exec, const Problem& problem, Product& c) {
    choose(exec, problem,
           [&](Product& whole) { stage_->symbolic(exec, problem.a, problem.b, whole); });
    if (!stage_) planner_.find_reached(exec, problem.a);
    planner_.select(exec, c);
    if (!stage_) planner_.list_result(exec, problem.a, c.pattern());
  }

  void numeric(const Space& exec, const Csr& a, const Csr& b,
               const RawPattern<Offset, Ordinal>& /*c*/, Scalar* c_values) {
    if (!stage_) return dots(exec, a, b, c_values, nullptr);
    auto* sums = static_cast<Scalar*>(whole_.values);
    stage_->numeric(exec, a, b, planner_.candidates, sums);
    masked::move_selected(exec, planner_.selection, planner_.candidates.nnz, sums, c_values);
  }

 private:
  /// Leaves either listed dot products, or a stage whose whole product is flagged.
  template <class Compute>
  void choose(const Space& exec, const Problem& problem, const Compute& compute) {
    const bool complement = problem.keep == Keep::complement;
    if (!complement || ledger_.available() + ledger_.held() != ~std::size_t(0)) drop_stage(exec);
    if (!complement && planner_.list_mask(exec, problem, true)) return;
    exec.fence();
    planner_.clear();
    if (complement) problem.validate(exec);
    try {
      if (!stage_) stage_.emplace(Backend::native, ledger_);
      Product whole(whole_, problem.m.num_rows, problem.m.num_cols);
      compute(whole);
      planner_.filter(exec, problem, whole.pattern(), whole_.flags);
    } catch (const Error& error) {
      if (complement) {
        throw Error(error.code(), std::string("before the mask is applied, ") + error.what());
      }
      drop_stage(exec);
      planner_.list_mask(exec, problem, false);
    }
  }

  void drop_stage(const Space& exec) {
    if (stage_) exec.fence();
    stage_.reset();
    whole_.clear();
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
  masked::WholeProduct<Offset, Ordinal> whole_;
  std::optional<ProductStage<typename Space::execution_space, Scalar, Offset, Ordinal>> stage_;
};

}  // namespace weft::detail
