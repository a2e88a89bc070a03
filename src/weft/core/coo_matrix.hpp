// A sparse matrix as a list of triplets: a shape and three Views.
#pragma once

#include <weft/core/csr_matrix.hpp>

namespace weft {

/// A matrix in coordinate form, with indices from 0. Copies share the Views.
///
/// Triplet k is (`rows(k)`, `columns(k)`, `values(k)`). Triplets may be in any order and may repeat
/// a place; repeats add. Offset is that of the CSR form, and must be able to count the triplets.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace, class Offset = int,
          class Ordinal = int>
class CooMatrix {
 public:
  /// The CSR matrix of the same types.
  using csr_type = CsrMatrix<Scalar, Space, Offset, Ordinal>;
  using indices_type = typename csr_type::entries_type;
  using values_type = typename csr_type::values_type;

  indices_type rows;
  indices_type columns;
  values_type values;

  CooMatrix() = default;
  CooMatrix(Ordinal num_rows, Ordinal num_cols, indices_type row_indices,
            indices_type column_indices, values_type numbers)
      : rows(std::move(row_indices)),
        columns(std::move(column_indices)),
        values(std::move(numbers)),
        shape_{num_rows, num_cols} {}

  KOKKOS_INLINE_FUNCTION Ordinal num_rows() const { return shape_[0]; }
  KOKKOS_INLINE_FUNCTION Ordinal num_cols() const { return shape_[1]; }
  KOKKOS_INLINE_FUNCTION std::int64_t nnz() const { return std::int64_t(rows.extent(0)); }

 private:
  Ordinal shape_[2] = {};
};

}  // namespace weft
