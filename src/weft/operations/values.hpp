// The kernels that read or write values in CSR order: gathering, flagging, scaling and listing.
#pragma once

#include <weft/operations/patterns.hpp>

#include <cmath>

namespace weft::detail::operations {

/// Where each of a result's `count` values comes from: entry picks[k] of a source map. Any of the
/// arrays may be null, for a step that moves nothing.
template <class Offset>
struct Sources {
  std::int64_t count = 0;
  const Offset* first_source = nullptr;
  const Offset* sources = nullptr;
  const Offset* picks = nullptr;
};

/// Repeats add in their stored order. If given, `columns` are copied to `entries` on the way.
template <class Space, class Scalar, class Offset, class Ordinal>
void gather(const Space& exec, const Sources<Offset>& map, const Scalar* from, Scalar* to,
            const Ordinal* columns, Ordinal* entries) {
  Kokkos::parallel_for(
      "weft::gather", indices(exec, map.count), KOKKOS_LAMBDA(std::int64_t k) {
        const Ordinal column = columns != nullptr ? columns[k] : 0;
        const std::int64_t entry = map.picks != nullptr ? map.picks[k] : k;
        const bool merges = map.first_source != nullptr;
        std::int64_t s = merges ? map.first_source[entry] : entry;
        const std::int64_t end = merges ? map.first_source[entry + 1] : s;
        Scalar sum = from[map.sources != nullptr ? map.sources[s] : s];
        while (++s < end) sum += from[map.sources[s]];
        to[k] = sum;
        if (columns != nullptr) entries[k] = column;
      });
}

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION double magnitude(const Scalar& value) {
  if constexpr (std::is_arithmetic_v<Scalar>) {
    return ::fabs(double(value));
  } else {
    // Ordered, so that swapping the parts cannot change the rounding. A NaN stays one.
    const double x = ::fabs(double(value.real()));
    const double y = ::fabs(double(value.imag()));
    return x != x || y != y ? ::fabs(x + y) : ::hypot(greater(x, y), lesser(x, y));
  }
}

/// The magnitudes' bit patterns, which are in the same order, with NaN last.
template <class Space, class Scalar>
void list_magnitudes(const Space& exec, const Scalar* values, std::int64_t count,
                     std::uint64_t* keys) {
  Kokkos::parallel_for(
      "weft::prune::magnitudes", indices(exec, count), KOKKOS_LAMBDA(std::int64_t k) {
        const double size = magnitude(values[k]);
        std::uint64_t key = 0;
        memcpy(&key, &size, sizeof key);
        keys[k] = key;
      });
}

/// Flags the entries in the band. With `values`, only those that `pruning`'s threshold spares.
template <class Space, class Scalar, class Offset, class Ordinal>
void flag_kept(const Space& exec, const Walk<Offset, Ordinal>& walk, Band band,
               const Scalar* values, Pruning pruning, Flags flags) {
  for_each_entry(
      exec, "weft::flag_kept", walk, KOKKOS_LAMBDA(Ordinal row, Ordinal column, Offset k) {
        const std::int64_t diagonal = column - row;
        const bool spared = values == nullptr || (pruning.keep_diagonal && diagonal == 0) ||
                            !(magnitude(values[k]) <= pruning.threshold);
        flags.bytes[k] = spared && diagonal >= band.lowest && diagonal <= band.highest ? 1 : 0;
      });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void copy_diagonal(const Space& exec, const Walk<Offset, Ordinal>& walk, const Scalar* values,
                   Scalar* diagonal) {
  for_each_entry(
      exec, "weft::diagonal", walk, KOKKOS_LAMBDA(Ordinal row, Ordinal column, Offset k) {
        if (row == column) diagonal[row] = values[k];
      });
}

/// Copies each entry, times the factors that are given, and its row if `rows` is.
template <class Scalar, class Offset, class Ordinal>
struct CopyEntry {
  const Scalar* from;
  const Scalar* row_factors;
  const Scalar* column_factors;
  Ordinal* rows;
  Ordinal* columns;
  Scalar* to;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Ordinal row, Ordinal column, Offset k) const {
    Scalar value = from[k];
    if (row_factors != nullptr) value = row_factors[row] * value;
    if (column_factors != nullptr) value = value * column_factors[column];
    if (rows != nullptr) rows[k] = row;
    columns[k] = column;
    to[k] = value;
  }
};

}  // namespace weft::detail::operations
