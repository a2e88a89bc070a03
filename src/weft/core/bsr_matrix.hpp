// A sparse matrix of dense blocks: a shape, a block shape and three Views.
#pragma once

#include <weft/core/csr_matrix.hpp>

namespace weft {

/// The rows and columns of one block, each at least 1.
struct BlockShape {
  int height = 1;
  int width = 1;

  bool operator==(const BlockShape&) const = default;
};

/// A matrix in block sparse row form, with indices from 0. Copies share the Views.
///
/// `row_map` and `entries` are a CSR pattern of blocks, which may be unsorted and may repeat a
/// block column; repeats add. Blocks are stored row by row: element (i, j) of block k is
/// `values((k * height + i) * width + j)`. The operations check the arrays; the constructor does
/// not.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace, class Offset = int,
          class Ordinal = int>
class BsrMatrix {
 public:
  /// The CSR matrix of the same types.
  using csr_type = CsrMatrix<Scalar, Space, Offset, Ordinal>;
  using scalar_type = Scalar;
  using offset_type = Offset;
  using ordinal_type = Ordinal;
  using execution_space = typename csr_type::execution_space;
  using memory_space = typename csr_type::memory_space;

  typename csr_type::row_map_type row_map;
  typename csr_type::entries_type entries;
  typename csr_type::values_type values;

  BsrMatrix() = default;
  BsrMatrix(Ordinal num_block_rows, Ordinal num_block_cols, BlockShape block,
            decltype(row_map) offsets, decltype(entries) block_columns, decltype(values) numbers)
      : row_map(std::move(offsets)),
        entries(std::move(block_columns)),
        values(std::move(numbers)),
        num_block_rows_(num_block_rows),
        num_block_cols_(num_block_cols),
        block_(block) {}

  KOKKOS_INLINE_FUNCTION BlockShape block_shape() const { return block_; }
  KOKKOS_INLINE_FUNCTION Ordinal num_block_rows() const { return num_block_rows_; }
  KOKKOS_INLINE_FUNCTION Ordinal num_block_cols() const { return num_block_cols_; }
  KOKKOS_INLINE_FUNCTION std::int64_t num_blocks() const { return std::int64_t(entries.extent(0)); }

 private:
  // There is no num_rows(): code written for CSR must not compile with blocks.
  Ordinal num_block_rows_ = 0;
  Ordinal num_block_cols_ = 0;
  BlockShape block_;
};

}  // namespace weft
