// A matrix as the GPU kernels read it: rows of elements.
#pragma once

#include <weft/apply/engine.hpp>
#include <weft/core/arithmetic.hpp>

namespace weft::detail::applying {

/// The pattern in the orientation in which it is applied. What its arrays hold may be unsound.
template <class Offset, class Ordinal>
struct Rows {
  RawPattern<Offset, Ordinal> pattern;
  /// Where each entry's value is, if the pattern is a transposed copy.
  const Offset* sources = nullptr;
  /// As it is read, which for a transposed copy is not as it is stored.
  BlockShape block;

  struct Span {
    Offset begin = 0, end = 0;
  };

  /// The entries of a row of the pattern; none if its offsets are not sound.
  KOKKOS_FORCEINLINE_FUNCTION Span span(std::int64_t row, bool& fault, int rows = 1) const {
    const Offset begin = pattern.row_map[row];
    const Offset end = pattern.row_map[row + rows];
    const bool sound = 0 <= begin && begin <= end && end <= pattern.nnz;
    fault |= !sound;
    return sound ? Span{begin, end} : Span{};
  }

  KOKKOS_FORCEINLINE_FUNCTION bool has_sound_ends() const {
    return pattern.row_map[0] == 0 && pattern.row_map[pattern.num_rows] == pattern.nnz;
  }

  /// A column that is out of range becomes 0.
  KOKKOS_FORCEINLINE_FUNCTION Ordinal checked(Ordinal column, bool& fault) const {
    using Unsigned = std::make_unsigned_t<Ordinal>;
    const bool valid = Unsigned(column) < Unsigned(pattern.num_cols);
    fault |= !valid;
    return valid ? column : 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t element_rows() const {
    return std::int64_t(pattern.num_rows) * block.height;
  }

  /// The row of the pattern that holds a row of elements. A narrow division is much the faster.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t stored_row(std::int64_t row) const {
    return row <= largest<int> ? unsigned(row) / unsigned(block.height) : row / block.height;
  }

  /// The entries before a row of elements, where a block counts once in each of its rows. The
  /// offsets must be sound.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t position(std::int64_t row) const {
    if (block.height == 1) return pattern.row_map[row];
    const std::int64_t stored = stored_row(row);
    const std::int64_t within = row - stored * block.height;
    const std::int64_t begin = pattern.row_map[stored];
    return begin * block.height + (within == 0 ? 0 : pattern.row_map[stored + 1] - begin) * within;
  }
};

}  // namespace weft::detail::applying
