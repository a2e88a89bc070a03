// A question about the rows of a pattern whose offsets are sound.
#pragma once

#include <weft/core/arrays.hpp>
#include <weft/core/raw_csr.hpp>

namespace weft::detail {

/// Waits for `exec`.
template <class Space, class Offset, class Ordinal>
bool has_rows_over(const Space& exec, const RawPattern<Offset, Ordinal> pattern,
                   std::int64_t length) {
  std::int64_t rows = 0;
  Kokkos::parallel_reduce(
      "weft::count_long_rows", indices(exec, pattern.num_rows),
      KOKKOS_LAMBDA(std::int64_t row, std::int64_t & sum) {
        sum += pattern.row_map[row + 1] - pattern.row_map[row] > length ? 1 : 0;
      },
      rows);
  return rows > 0;
}

}  // namespace weft::detail
