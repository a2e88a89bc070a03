// The values that go with a SortedRows pattern.
#pragma once

#include <weft/core/arrays.hpp>
#include <weft/core/sorted_rows.hpp>

namespace weft::detail {

/// Fills `sorted`, which has one value for each entry of rows.pattern.
template <class Space, class Scalar, class Offset, class Ordinal>
void gather_sorted_values(const Space& exec, const SortedRows<Space, Offset, Ordinal>& rows,
                          const Scalar* original, Scalar* sorted) {
  const Offset* first_source = rows.first_source;
  const Offset* sources = rows.sources;
  Kokkos::parallel_for(
      "weft::gather_sorted_values", indices(exec, rows.pattern.nnz), KOKKOS_LAMBDA(std::int64_t k) {
        const std::int64_t begin = first_source != nullptr ? first_source[k] : k;
        const std::int64_t end = first_source != nullptr ? first_source[k + 1] : k + 1;
        Scalar sum = original[sources[begin]];
        for (std::int64_t s = begin + 1; s < end; ++s) sum += original[sources[s]];
        sorted[k] = sum;
      });
}

}  // namespace weft::detail
