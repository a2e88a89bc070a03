// Finds the row of an entry, for kernels that share out entries and not rows.
#pragma once

#include <weft/core/arithmetic.hpp>
#include <weft/core/raw_csr.hpp>

namespace weft::detail {

/// Knows the first row of each tile of 2^bits entries, which leaves a short search. The pattern has
/// rows and entries. Whatever its offsets hold, every row found is one of them.
template <class Offset, class Ordinal>
struct TileRows {
  RawPattern<Offset, Ordinal> pattern;
  int bits = 0;
  /// Has length() elements.
  Ordinal* first_rows = nullptr;

  KOKKOS_INLINE_FUNCTION std::int64_t tiles() const {
    return divide_up(std::int64_t(pattern.nnz), std::int64_t(1) << bits);
  }
  KOKKOS_INLINE_FUNCTION std::int64_t length() const { return tiles() + 1; }

  /// Sets one element of first_rows.
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t tile) const {
    first_rows[tile] = range_holding(pattern.row_map + 1, Ordinal(pattern.num_rows - 1),
                                     Offset(lesser(tile << bits, pattern.nnz - 1)));
  }

  KOKKOS_INLINE_FUNCTION Ordinal row_of(Offset entry) const {
    const Ordinal* bounds = first_rows + (entry >> bits);
    return bounds[0] +
           range_holding(pattern.row_map + bounds[0] + 1, Ordinal(bounds[1] - bounds[0]), entry);
  }
};

}  // namespace weft::detail
