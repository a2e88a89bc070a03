// Each conversion between formats as a few shared steps.
#pragma once

#include <weft/core/host_memory.hpp>
#include <weft/operations/blocks.hpp>
#include <weft/operations/dense_gpu.hpp>
#include <weft/operations/steps.hpp>
#include <weft/transpose/transposer.hpp>

#include <optional>

namespace weft::detail {

#define WEFT_ENGINE OperationsEngine<Space, Scalar, Offset, Ordinal>

template <class Space, class Scalar, class Offset, class Ordinal>
void WEFT_ENGINE::from_coo(const Space& exec, const Triplets& a, const Scalar* values,
                           ResultStorage& b) {
  run(exec, "weft::to_csr", [&](Call& call) { call.emit_triplets(a, values, b); });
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
