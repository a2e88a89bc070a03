// αA + βB on one back end, for any operation that has a sum among its steps.
#pragma once

#include <weft/core/operation.hpp>
#include <weft/core/sorted_values.hpp>
#include <weft/spadd/launch.hpp>
#include <weft/spadd/plan.hpp>
#include <weft/spadd/vendor/vendor_sum.hpp>

namespace weft::detail {

/// The caller matches the shapes, guards the plan and fences.
template <class Space, class Scalar, class Offset, class Ordinal>
class SumStage {
 public:
  using Pattern = RawPattern<Offset, Ordinal>;
  using Terms = sums::Terms<Scalar>;

  SumStage(Backend backend, MemoryLedger& ledger, const OperandNames& names)
      : plan_(ledger, names) {
    if (backend == Backend::native) return;
    if constexpr (has_vendor<Space>) {
      if (backend == Backend::cusparse) {
        vendor_.emplace(ledger);
        return;
      }
    }
    throw_unavailable<Space>(backend);
  }

  /// Allocates and fills all three arrays of C.
  void add(const Space& exec, const Pattern& a, const Pattern& b, const Terms& terms,
           Result<Offset, Ordinal>& c) {
    Scalar* values = prepare(exec, a, b, c);
    if constexpr (has_vendor<Space>) {
      if (vendor_ && a.nnz > 0 && b.nnz > 0)
        return vendor_->add(exec, plan_.merged(), in_order(exec, terms), c.pattern(), values);
    }
    plan_.write_pattern(exec);
    numeric(exec, terms, values);
  }

  /// The same with zeros for values. The plan points into none of the three matrices.
  void symbolic(const Space& exec, const Pattern& a, const Pattern& b, Result<Offset, Ordinal>& c) {
    add(exec, a, b, Terms{}, c);
  }

  /// For the patterns of the last call above. It allocates nothing and does not wait for a device.
  void numeric(const Space& exec, const Terms& terms, Scalar* c_values) const {
    if (terms.alpha == Scalar() && terms.beta == Scalar()) return fill_zero(exec, c_values, nnz_);
    sums::expand_tiles(exec, "weft::spadd_values", plan_.tiles(), in_order(exec, terms), c_values);
  }

 private:
  Scalar* prepare(const Space& exec, const Pattern& a, const Pattern& b,
                  Result<Offset, Ordinal>& c) {
    plan_.build(exec, a, b, c);
    nnz_ = c.pattern().nnz;
    for (std::size_t operand = 0; operand < sorted_values_.size(); ++operand) {
      const auto& sorted = plan_.sorted(operand);
      if (sorted)
        sorted_values_[operand] = plan_.arena().template take<Scalar>(sorted->pattern.nnz);
    }
    auto* values = c.template allocate_values<Scalar>();
    return runs_on_host<Space> ? prefer_huge_pages(values, nnz_) : values;
  }

  /// The terms with their values in the order of the rows that were merged.
  Terms in_order(const Space& exec, const Terms& terms) const {
    const auto values_of = [&](std::size_t operand, const Scalar& coefficient,
                               const Scalar* original) -> const Scalar* {
      const auto& sorted = plan_.sorted(operand);
      if (!sorted) return original;
      if (coefficient != Scalar())
        gather_sorted_values(exec, *sorted, original, sorted_values_[operand]);
      return sorted_values_[operand];
    };
    return {terms.alpha, values_of(0, terms.alpha, terms.a), terms.beta,
            values_of(1, terms.beta, terms.b)};
  }

  SumPlan<Space, Offset, Ordinal> plan_;
  std::int64_t nnz_ = 0;
  std::array<Scalar*, 2> sorted_values_{};
  std::optional<std::conditional_t<has_vendor<Space>, VendorSum<Space, Offset, Ordinal>, bool>>
      vendor_;
};

}  // namespace weft::detail
