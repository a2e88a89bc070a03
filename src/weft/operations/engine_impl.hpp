// Each operation on a CSR matrix as a few shared steps, with the rest of the engine.
#pragma once

#include <weft/operations/conversions_impl.hpp>

namespace weft::detail {

#define WEFT_ENGINE OperationsEngine<Space, Scalar, Offset, Ordinal>

template <class Space, class Scalar, class Offset, class Ordinal>
bool WEFT_ENGINE::validate(const Space& exec, const Pattern& a) {
  bool is_sorted = true;
  run(exec, "weft::validate", [&](Call& call) { is_sorted = call.inspect(a); });
  return is_sorted;
}

template <class Space, class Scalar, class Offset, class Ordinal>
void WEFT_ENGINE::diagonal(const Space& exec, const Csr& a, ResultStorage& values) {
  run(exec, "weft::diagonal", [&](Call& call) {
    const Ordinal length = lesser(a.pattern.num_rows, a.pattern.num_cols);
    auto* diagonal = typename Call::Output(values, 0, 0)
                         .template allocate<Scalar>(ResultStorage::Array::values, length, "values");
    fill_zero(exec, diagonal, length);
    call.walk_sorted(a, [&](const Csr& m, const typename Call::Walk& walk) {
      operations::copy_diagonal(exec, walk, m.values, diagonal);
    });
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void WEFT_ENGINE::scale(const Space& exec, const Csr& a, Factors rows, Factors columns,
                        ResultStorage& b) {
  run(exec, "weft::scale", [&](Call& call) {
    check_length("row_factors", rows.size(), a.pattern.num_rows, "rows");
    check_length("column_factors", columns.size(), a.pattern.num_cols, "columns");
    typename Call::Output result(b, a.pattern.num_rows, a.pattern.num_cols);
    call.walk_sorted(a, [&](const Csr& m, const typename Call::Walk& walk) {
      Ordinal* entries = call.start_like(m.pattern, result);
      operations::for_each_entry(exec, "weft::scale", walk,
                                 operations::CopyEntry<Scalar, Offset, Ordinal>{
                                     m.values, rows.empty() ? nullptr : rows.data(),
                                     columns.empty() ? nullptr : columns.data(), nullptr, entries,
                                     call.values_of(result)});
    });
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void WEFT_ENGINE::sort_and_merge(const Space& exec, const Csr& a, ResultStorage& b) {
  run(exec, "weft::sort_and_merge", [&](Call& call) {
    call.emit({a.pattern, {}}, call.sorted(call.with_offsets(a.pattern)), a.values, b);
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void WEFT_ENGINE::permute(const Space& exec, const Csr& a, Order rows, Order columns,
                          ResultStorage& b) {
  run(exec, "weft::permute", [&](Call& call) {
    call.emit({a.pattern, {}}, call.permute(call.with_offsets(a.pattern), rows, columns), a.values,
              b);
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void WEFT_ENGINE::band(const Space& exec, const char* operation, const Csr& a, Band band,
                       ResultStorage& b) {
  run(exec, operation, [&](Call& call) { call.emit_kept(a.pattern, {a, {}}, band, nullptr, b); });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void WEFT_ENGINE::prune(const Space& exec, const Csr& a, Pruning pruning, ResultStorage& b) {
  run(exec, "weft::prune", [&](Call& call) {
    check_pruning(pruning);
    typename Call::Sorted copy{a, {}};
    if (pruning.percent > 0) {
      copy = call.sorted_copy(a);
      pruning.threshold =
          std::max(pruning.threshold, call.threshold_for(copy.matrix, pruning.percent));
    }
    call.emit_kept(a.pattern, copy, {}, &pruning, b);
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void WEFT_ENGINE::refill(const Space& exec, const Triplets& a, const Scalar* values,
                         const Pattern& b, Scalar* b_values) {
  run_unfenced("weft::refill", [&] {
    auto& own = state<State>();
    own.guard.template check<typename Space::execution_space>(exec, {a.rows, a.columns, b});
    if (overlap<Scalar>(values, a.rows.nnz, b_values, b.nnz)) {
      throw Error(ErrorCode::invalid_argument,
                  "B shares its values with A; give B a values View of its own");
    }
    Call(exec, own, plans_).gather(own.plan, values, b_values);
  });
}

#undef WEFT_ENGINE

}  // namespace weft::detail
