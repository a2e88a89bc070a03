// The values that go with a SortedRows pattern.
#pragma once

#include <weft/core/sorted_rows.hpp>

#include <Kokkos_Core.hpp>

namespace weft::detail {

/// Fills `sorted`, which has one value for each entry of rows.pattern.
template <class Space, class Scalar, class Offset, class Ordinal>
void gather_sorted_values(const Space& exec, const SortedRows<Space, Offset, Ordinal>& rows,
                          const Scalar* original, Scalar* sorted) {
  const Offset* first_source = rows.first_source;
  const Offset* sources = rows.sources;
  Kokkos::parallel_for(
      "weft::gather_sorted_values",
      Kokkos::RangePolicy<Space, Kokkos::IndexType<Offset>>(exec, 0, rows.pattern.nnz),
      KOKKOS_LAMBDA(Offset k) {
        Scalar sum = original[sources[first_source[k]]];
        for (Offset s = first_source[k] + 1; s < first_source[k + 1]; ++s) {
          sum += original[sources[s]];
        }
        sorted[k] = sum;
      });
}

}  // namespace weft::detail
