// Weft's matrix type: a shape and three Views.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <utility>

namespace weft {

/// A matrix in compressed sparse row form, with indices from 0. Copies share the Views.
///
/// Row i holds columns `entries(k)` and values `values(k)` for k from `row_map(i)` up to
/// `row_map(i + 1)`. A row may be unsorted and may repeat a column; repeats add. A matrix with no
/// entries may leave `row_map` empty. The operations check the arrays; the constructor does not.
template <class Scalar, class Space = Kokkos::DefaultExecutionSpace, class Offset = int,
          class Ordinal = int>
class CsrMatrix {
 public:
  using scalar_type = Scalar;
  using offset_type = Offset;
  using ordinal_type = Ordinal;
  using execution_space = typename Space::execution_space;
  using memory_space = typename Space::memory_space;
  using row_map_type = Kokkos::View<Offset*, Space>;
  using entries_type = Kokkos::View<Ordinal*, Space>;
  using values_type = Kokkos::View<Scalar*, Space>;

  row_map_type row_map;
  entries_type entries;
  values_type values;

  CsrMatrix() = default;
  CsrMatrix(Ordinal num_rows, Ordinal num_cols, row_map_type offsets, entries_type columns,
            values_type numbers)
      : row_map(std::move(offsets)),
        entries(std::move(columns)),
        values(std::move(numbers)),
        num_rows_(num_rows),
        num_cols_(num_cols) {}

  KOKKOS_INLINE_FUNCTION Ordinal num_rows() const { return num_rows_; }
  KOKKOS_INLINE_FUNCTION Ordinal num_cols() const { return num_cols_; }
  KOKKOS_INLINE_FUNCTION std::int64_t nnz() const { return std::int64_t(entries.extent(0)); }

 private:
  Ordinal num_rows_ = 0;
  Ordinal num_cols_ = 0;
};

}  // namespace weft
