// Each operation as a few shared steps. Most make their first pass over the operand as it is, and
// repeat it on a sorted copy only if that pass finds rows out of order.
#pragma once

#include <weft/core/plan_guard.hpp>
#include <weft/operations/blocks.hpp>
#include <weft/operations/dense_gpu.hpp>
#include <weft/operations/engine.hpp>
#include <weft/operations/surveys.hpp>
#include <weft/operations/values.hpp>
#include <weft/spgemm/host/host_spgemm.hpp>
#include <weft/transpose/transposer.hpp>

#include <bit>
#include <optional>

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
void WEFT_ENGINE::from_coo(const Space& exec, const Triplets& a, const Scalar* values,
                           ResultStorage& b) {
  run(exec, "weft::to_csr", [&](Call& call) { call.emit_triplets(a, values, b); });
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

template <class Space, class Scalar, class Offset, class Ordinal>
void WEFT_ENGINE::to_coo(const Space& exec, const Csr& a, ResultStorage& rows, ResultStorage& b) {
  run(exec, "weft::to_coo", [&](Call& call) {
    typename Call::Output row_indices(rows, 0, 0);
    typename Call::Output result(b, 0, 0);
    const auto copier = [&](const Csr& m) {
      const Offset nnz = m.pattern.nnz;
      return operations::CopyEntry<Scalar, Offset, Ordinal>{
          m.values,
          nullptr,
          nullptr,
          operations::fresh<Space>(row_indices.allocate_entries(nnz), nnz),
          operations::fresh<Space>(result.allocate_entries(nnz), nnz),
          call.values_of(result)};
    };
    if constexpr (warp_width < Space >> 1) {
      if (a.pattern.nnz > 0 && a.pattern.num_rows > 0) {
        const auto tiles = call.tile_rows(a.pattern);
        const auto to = copier(a);
        if (operations::list_triplets(exec, tiles, a.values, to.rows, to.columns, to.to)) return;
      }
    }
    call.walk_sorted(a, [&](const Csr& m, const typename Call::Walk& walk) {
      operations::for_each_entry(exec, "weft::to_coo", walk, copier(m));
    });
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void WEFT_ENGINE::transpose(const Space& exec, const char* operation, const char* name,
                            const Csr& a, ResultStorage& b) {
  std::optional<Transposer<typename Space::execution_space, Offset, Ordinal>> transposer;
  run(exec, operation, [&](Call& call) {
    typename Call::Output result(b, a.pattern.num_cols, a.pattern.num_rows);
    transposer.emplace(Backend::native, call.work.ledger(), name)
        .transpose(exec, a.pattern, {a.values, Conjugate::no}, result);
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void WEFT_ENGINE::to_bsr(const Space& exec, const Csr& a, BlockShape block, ResultStorage& b) {
  run(exec, "weft::to_bsr", [&](Call& call) {
    check_divisible(a.pattern.num_rows, a.pattern.num_cols, block);
    operations::Flags flags;
    typename Call::Walk last;
    const auto copy = call.walk_sorted(a, [&](const Csr& m, const typename Call::Walk& walk) {
      last = walk;
      flags = operations::Flags::take(call.work, m.pattern.nnz);
      operations::for_each_entry(exec, "weft::to_bsr::flag", walk,
                                 operations::OpensBlock<Offset, Ordinal>{m.pattern, block, flags});
    });
    const Pattern blocks = call.blocks(copy.matrix.pattern, flags, block);
    if constexpr (runs_on_host<Space>) {
      checked_result_bytes(blocks.nnz,
                           sizeof(Ordinal) + sizeof(Scalar) * block.height * block.width);
    }
    typename Call::Output result(b, blocks.num_rows, blocks.num_cols);
    call.copy(blocks, result);
    operations::fill_blocks(exec, last, copy.matrix, blocks, block,
                            call.values_of(result, block.height * block.width));
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void WEFT_ENGINE::from_bsr(const Space& exec, const RawBsr<Scalar, Offset, Ordinal>& a,
                           ResultStorage& b) {
  run(exec, "weft::to_csr", [&](Call& call) {
    check_ordinals(a.pattern.num_rows, a.pattern.num_cols, a.block, largest<Ordinal>);
    const Ordinal num_rows = a.pattern.num_rows * a.block.height;
    const Ordinal num_cols = a.pattern.num_cols * a.block.width;
    const std::int64_t nnz = std::int64_t(a.pattern.nnz) * a.block.height * a.block.width;
    Call::Output::check_fits(nnz);
    const Pattern blocks = call.with_offsets(a.pattern);
    const bool is_sorted = call.inspect(blocks);
    const auto walk = call.walk(blocks);
    const auto expand = [&](Offset* row_map, Ordinal* entries, Scalar* values) {
      operations::expand_blocks(
          exec, walk,
          operations::ExpandBlocks<Scalar, Offset, Ordinal>{
              {blocks, a.values, a.block}, walk.rows, row_map, entries, values});
    };
    if (is_sorted) {
      typename Call::Output result(b, num_rows, num_cols);
      Offset* row_map = result.allocate_row_map();
      Ordinal* entries = operations::fresh<Space>(result.allocate_entries(nnz), nnz);
      return expand(row_map, entries, call.values_of(result));
    }
    auto* row_map = call.work.template take<Offset>(std::int64_t(num_rows) + 1);
    auto* entries = call.work.template take<Ordinal>(nnz);
    auto* values = call.work.template take<Scalar>(nnz);
    expand(row_map, entries, values);
    call.emit({}, call.sort({row_map, entries, num_rows, num_cols, Offset(nnz)}), values, b);
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void WEFT_ENGINE::to_dense(const Space& exec, const Csr& a, const RawDense<Scalar>& dense) {
  run(exec, "weft::to_dense", [&](Call& call) {
    if (dense.num_rows != a.pattern.num_rows || dense.num_cols != a.pattern.num_cols) {
      throw Error(ErrorCode::invalid_argument,
                  "A is " + shape_text(a.pattern.num_rows, a.pattern.num_cols) + " and dense is " +
                      shape_text(dense.num_rows, dense.num_cols) + "; they need the same shape");
    }
    const Csr copy = call.sorted_copy(a).matrix;
    if (dense.num_rows == 0 || dense.num_cols == 0) return;
    const std::int64_t span = &dense(dense.num_rows - 1, dense.num_cols - 1) - dense.data + 1;
    if (overlap<Scalar>(a.values, a.pattern.nnz, dense.data, span)) {
      throw Error(ErrorCode::invalid_argument,
                  "dense shares memory with A's values; give it a View of its own");
    }
    if constexpr (runs_on_host<Space>) {
      const auto walk = call.walk(copy.pattern);
      operations::clear_dense(exec, dense);
      operations::scatter_dense(exec, walk, copy.values, dense);
    } else {
      operations::write_dense_on_gpu(exec, copy, dense);
    }
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void WEFT_ENGINE::from_dense(const Space& exec, const RawDense<const Scalar>& dense,
                             ResultStorage& b) {
  run(exec, "weft::from_dense", [&](Call& call) {
    check_ordinals(dense.num_rows, dense.num_cols, {}, largest<Ordinal>);
    const operations::DenseWords<Scalar> words(dense);
    typename Call::Output result(b, Ordinal(dense.num_rows), Ordinal(dense.num_cols));
    if (words.count() == 0) {
      fill_zero(exec, result.allocate_row_map(), dense.num_rows + 1);
    } else if constexpr (runs_on_host<Space>) {
      auto marks = operations::Marks::take(call.work, words.count());
      operations::mark_dense(exec, words, marks.words);
      marks = call.count(marks);
      Ordinal* entries = result.allocate_entries(marks.members);
      Offset* row_map = result.allocate_row_map();
      operations::gather_dense(exec, words, marks, row_map, entries, call.values_of(result));
    } else {
      operations::read_dense_on_gpu(exec, words, call.work, result);
    }
  });
}

#undef WEFT_ENGINE

}  // namespace weft::detail
