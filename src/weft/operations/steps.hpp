// The steps that the operations and conversions share. Most make their first pass over the operand
// as it is, and repeat it on a sorted copy only if that pass finds rows out of order.
#pragma once

#include <weft/core/plan_guard.hpp>
#include <weft/operations/engine.hpp>
#include <weft/operations/surveys.hpp>
#include <weft/operations/values.hpp>

#include <bit>

namespace weft::detail {

#define WEFT_ENGINE OperationsEngine<Space, Scalar, Offset, Ordinal>

template <class Space, class Scalar, class Offset, class Ordinal>
struct WEFT_ENGINE::State : StateOn<Space> {
  explicit State(const Options& options)
      : StateOn<Space>(options),
        work(this->ledger, "weft::operations::workspace"),
        planned(this->ledger, "weft::operations::plan"),
        guard("AAB", "the operation that makes B", options.check_pattern) {}

  Arena work;
  Arena planned;
  PlanGuard guard;
  operations::Sources<Offset> plan;
};

/// The steps of one call that involve values.
template <class Space, class Scalar, class Offset, class Ordinal>
class WEFT_ENGINE::Call : public operations::Patterns<Space, Offset, Ordinal> {
 public:
  using Map = SortedRows<Space, Offset, Ordinal>;
  using Walk = operations::Walk<Offset, Ordinal>;
  using Sources = operations::Sources<Offset>;
  using Output = Result<Offset, Ordinal>;

  Call(const Space& instance, State& state, bool plans)
      : Call::Patterns{instance, state.work}, state_(state), plans_(plans) {}

  /// A sorted matrix, and how it comes from the operand.
  struct Sorted {
    Csr matrix;
    Map map;
  };

  Sorted gathered(const Map& map, const Scalar* values) const {
    if (map.sources == nullptr) return {{map.pattern, values}, map};
    auto* copy = this->work.template take<Scalar>(map.pattern.nnz);
    gather(sources_of(map), values, copy);
    return {{map.pattern, copy}, map};
  }

  Sorted sorted_copy(const Csr& a) const {
    return gathered(this->sorted(this->with_offsets(a.pattern)), a.values);
  }

  /// `pass` calls for_each_entry on the walk. Its last call is on the matrix returned.
  Sorted walk_sorted(Csr a, const std::function<void(const Csr&, const Walk&)>& pass) const {
    a.pattern = this->with_offsets(a.pattern);
    const Walk first = this->walk(a.pattern);
    pass(a, first);
    if (this->finish(first)) return {a, {a.pattern}};
    const Sorted copy = gathered(this->sort(a.pattern), a.values);
    pass(copy.matrix, this->walk(copy.matrix.pattern));
    return copy;
  }

  static Scalar* values_of(Output& b, std::int64_t area = 1) {
    return operations::fresh<Space>(b.template allocate_values<Scalar>(), b.pattern().nnz * area);
  }

  /// Makes the result that a map describes.
  void emit(const Triplets& a, const Map& map, const Scalar* values, ResultStorage& storage) const {
    Output b(storage, map.pattern.num_rows, map.pattern.num_cols);
    Ordinal* entries = this->start_like(map.pattern, b);
    gather(sources_of(map), values, values_of(b), map.pattern.entries, entries);
    keep_plan(a, map, nullptr, b.pattern());
  }

  /// Copies the triplets as they are, which gives the result if they turn out to be in order.
  void emit_triplets(const Triplets& a, const Scalar* values, ResultStorage& storage) const {
    using Found = operations::TripletFindings;
    const Offset count = a.rows.nnz;
    if (count == 0) return emit(a, {this->with_offsets(a.columns)}, values, storage);
    Output b(storage, a.rows.num_rows, a.rows.num_cols);
    Offset* row_map = b.allocate_row_map();
    Ordinal* entries = operations::fresh<Space>(b.allocate_entries(count), count);
    const unsigned found =
        operations::copy_triplets(this->exec, a, values, row_map, entries, values_of(b));
    if ((found & (Found::ungrouped | Found::unsorted)) == 0) {
      return keep_plan(a, this->assemble(a, found, row_map), nullptr, b.pattern());
    }
    // The sort gets the memory of the useless copy.
    b.allocate_entries(0);
    values_of(b);
    emit(a, this->assemble(a, found, row_map), values, storage);
  }

  /// Makes the result of the entries that flag_kept picks from `copy`, which is `a` or its sorted
  /// copy.
  void emit_kept(const Pattern& a, const Sorted& copy, Band band, const Pruning* pruning,
                 ResultStorage& storage) const {
    operations::Flags flags;
    const Sorted flagged = walk_sorted(copy.matrix, [&](const Csr& m, const Walk& walked) {
      flags = operations::Flags::take(this->work, m.pattern.nnz);
      operations::flag_kept(this->exec, walked, band, pruning != nullptr ? m.values : nullptr,
                            pruning != nullptr ? *pruning : Pruning(), flags);
    });
    Output b(storage, a.num_rows, a.num_cols);
    const Offset* picks = this->select(flagged.matrix.pattern, flags, b);
    gather({b.pattern().nnz, nullptr, nullptr, picks}, flagged.matrix.values, values_of(b));
    keep_plan({a, {}}, copy.map.sources != nullptr ? copy.map : flagged.map, picks, b.pattern());
  }

  /// The largest threshold that drops no more than `percent` of a matrix's entries.
  double threshold_for(const Csr& a, double percent) const {
    const std::int64_t nnz = a.pattern.nnz;
    const auto dropped = std::int64_t(double(nnz) * percent / 100);
    if (dropped >= nnz) return INFINITY;
    const Arena::Mark mark = this->work.mark();
    auto* keys = this->work.template take<std::uint64_t>(nnz);
    operations::list_magnitudes(this->exec, a.values, nnz, keys);
    const auto least_kept = std::bit_cast<double>(this->nth_smallest(keys, nnz, dropped));
    this->work.rewind(mark);
    return std::isnan(least_kept) ? INFINITY : std::nextafter(least_kept, 0.0);
  }

  void gather(const Sources& map, const Scalar* from, Scalar* to, const Ordinal* columns = nullptr,
              Ordinal* entries = nullptr) const {
    operations::gather(this->exec, map, from, to, columns, entries);
  }

 private:
  static Sources sources_of(const Map& map) {
    return {map.pattern.nnz, map.first_source, map.sources};
  }

  /// Moves the map out of the workspace, which is then given back.
  void keep_plan(const Triplets& a, const Map& map, const Offset* picks, const Pattern& b) const {
    if (!plans_) return;
    Arena& planned = state_.planned;
    state_.plan = {b.nnz, this->keep(map.first_source, std::int64_t(map.pattern.nnz) + 1, planned),
                   this->keep(map.sources, a.rows.nnz, planned), this->keep(picks, b.nnz, planned)};
    this->exec.fence();
    this->work.clear();
    planned.trim();
    state_.guard.template record<typename Space::execution_space>(this->exec,
                                                                  {a.rows, a.columns, b});
  }

  State& state_;
  bool plans_;
};

template <class Space, class Scalar, class Offset, class Ordinal>
void WEFT_ENGINE::run(const Space& exec, const char* operation,
                      const std::function<void(Call&)>& body) {
  run_fenced(exec, operation, [&] {
    require_native(options().backend);
    auto& own = state<State>();
    own.guard.forget();
    own.planned.rewind();
    own.work.rewind();
    Call call(exec, own, plans_);
    body(call);
  });
}

#undef WEFT_ENGINE

}  // namespace weft::detail
