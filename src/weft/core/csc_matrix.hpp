// A sparse matrix stored by columns: a shape and three Views.
#pragma once

#include <weft/core/csr_matrix.hpp>

namespace weft {

/// A matrix in compressed sparse column form, with indices from 0. Copies share the Views.
///
/// Column j holds rows `entries(k)` and values `values(k)` for k from `col_map(j)` up to
/// `col_map(j + 1)`. These are the arrays of its transpose in CSR form, under the same rules.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace, class Offset = int,
          class Ordinal = int>
class CscMatrix {
 public:
  /// The CSR matrix of the same types.
  using csr_type = CsrMatrix<Scalar, Space, Offset, Ordinal>;

  typename csr_type::row_map_type col_map;
  typename csr_type::entries_type entries;
  typename csr_type::values_type values;

  CscMatrix() = default;
  CscMatrix(Ordinal num_rows, Ordinal num_cols, decltype(col_map) offsets, decltype(entries) rows,
            decltype(values) numbers)
      : col_map(std::move(offsets)),
        entries(std::move(rows)),
        values(std::move(numbers)),
        height_(num_rows),
        width_(num_cols) {}

  KOKKOS_INLINE_FUNCTION Ordinal num_rows() const { return height_; }
  KOKKOS_INLINE_FUNCTION Ordinal num_cols() const { return width_; }
  KOKKOS_INLINE_FUNCTION std::int64_t nnz() const { return std::int64_t(entries.extent(0)); }

 private:
  Ordinal height_ = 0;
  Ordinal width_ = 0;
};

}  // namespace weft
