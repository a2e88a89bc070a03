// A matrix as the kernels that apply it read it: rows of elements, shared out in tasks.
#pragma once

#include <weft/apply/engine.hpp>
#include <weft/apply/tuning.hpp>
#include <weft/core/arithmetic.hpp>

namespace weft::detail::applying {

/// Consecutive rows, or on a GPU one of the equal parts of a long row. Tasks hold no offsets, so
/// they cover any pattern with as many rows; one that has changed is merely less well balanced.
struct alignas(16) Task {
  std::int64_t first_row;
  /// What the task's narrow columns count from; negative if it has none.
  std::int64_t column_base;
  int rows;

  int part;
  /// Zero for whole rows. The parts of a row are consecutive tasks.
  int parts;

  /// Narrows the range of a row's elements to the task's share of it.
  KOKKOS_FORCEINLINE_FUNCTION void narrow_to_part(std::int64_t& begin, std::int64_t& end) const {
    if (parts == 0) return;
    const std::int64_t share = divide_up<std::int64_t>(end - begin, parts);
    begin = lesser(begin + share * part, end);
    end = lesser(begin + share, end);
  }
};

/// Whether the dense operand is one contiguous column.
template <class Scalar>
bool is_vector(const DenseUpdate<Scalar>& job) {
  return job.x.num_cols == 1 && job.x.row_stride == 1;
}

/// With `blocked`, rows and columns are those of elements, and the pattern's are those of blocks.
template <class Scalar, class Offset, class Ordinal, bool blocked>
struct Rows {
  using scalar_type = Scalar;
  using Index = std::conditional_t<blocked, std::int64_t, Offset>;
  using Column = std::conditional_t<blocked, std::int64_t, Ordinal>;

  RawPattern<Offset, Ordinal> pattern;
  const Scalar* values;
  /// Where each entry's value is, if the pattern is a transposed copy.
  const Offset* sources;
  const std::uint16_t* narrow_columns;
  /// As it is read, which for a transposed copy is not as it is stored.
  BlockShape block;
  bool conjugated;

  /// The elements of a row from `begin` up to `end`, counted from entry `origin`.
  struct Span {
    Offset origin = 0;
    Index begin = 0, end = 0;
    int row_in_block = 0;
  };

  struct Element {
    Column column;
    Scalar value;
  };

  /// Offsets that are not sound give an empty span.
  KOKKOS_FORCEINLINE_FUNCTION Span span(std::int64_t row, bool& fault) const {
    const std::int64_t stored = blocked ? quotient(row, block.height) : row;
    const Offset begin = pattern.row_map[stored];
    const Offset end = pattern.row_map[stored + 1];
    const bool sound = 0 <= begin && begin <= end && end <= pattern.nnz;
    fault |= !sound;
    if (!sound) return {};
    if (!blocked) return {0, begin, end, 0};
    return {begin, 0, Index(Index(end - begin) * block.width), int(row - stored * block.height)};
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_blocked() const {
    return blocked && block.height * block.width > 1;
  }

  KOKKOS_FORCEINLINE_FUNCTION Rows<Scalar, Offset, Ordinal, false> unblocked() const {
    return {pattern, values, sources, narrow_columns, block, conjugated};
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t elements() const {
    return std::int64_t(pattern.nnz) * (block.height * block.width);
  }

  /// How many elements precede a row, if the offsets are sound. One out of range counts as -1.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t position(std::int64_t row) const {
    const auto offset = [&](std::int64_t i) {
      const Offset stored = pattern.row_map[i];
      return std::int64_t(
          std::make_unsigned_t<Offset>(stored) <= std::make_unsigned_t<Offset>(pattern.nnz) ? stored
                                                                                            : -1);
    };
    if (!is_blocked()) return offset(row);
    const std::int64_t stored = quotient(row, block.height);
    const std::int64_t within = row - stored * block.height;
    const std::int64_t length = within == 0 ? 0 : offset(stored + 1) - offset(stored);
    return (offset(stored) * block.height + length * within) * block.width;
  }

  /// A narrow division is several times as fast.
  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t quotient(std::int64_t a, std::int64_t b) {
    return (a | b) <= largest<int> ? unsigned(a) / unsigned(b) : a / b;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool has_sound_ends() const {
    return pattern.row_map[0] == 0 && pattern.row_map[pattern.num_rows] == pattern.nnz;
  }

  /// A column that is out of range becomes 0.
  KOKKOS_FORCEINLINE_FUNCTION Ordinal column(const Task& task, Offset k, bool& fault) const {
    using Unsigned = std::make_unsigned_t<Ordinal>;
    const Ordinal stored = !blocked && task.column_base >= 0
                               ? Ordinal(task.column_base) + Ordinal(narrow_columns[k])
                               : pattern.entries[k];
    const bool valid = Unsigned(stored) < Unsigned(pattern.num_cols);
    fault |= !valid;
    return valid ? stored : 0;
  }

  /// Element (i, j) of entry k's block.
  KOKKOS_FORCEINLINE_FUNCTION Scalar value(Offset k, int i, int j) const {
    const Index source = sources != nullptr ? sources[k] : k;
    if (!blocked) return conjugate_if(conjugated, values[source]);
    const int place = sources != nullptr ? j * block.height + i : i * block.width + j;
    return conjugate_if(conjugated, values[source * (block.height * block.width) + place]);
  }

  /// The element at a position, which is among `rows` from `row` on.
  KOKKOS_FORCEINLINE_FUNCTION Element element_at(std::int64_t row, int rows, std::int64_t at,
                                                 bool& fault) const {
    const int area = block.height * block.width;
    const std::int64_t first = quotient(row, block.height);
    const auto others = int(quotient(row + rows - 1, block.height) - first);
    const Span own = span(
        (first + range_holding(pattern.row_map + first + 1, others, Offset(quotient(at, area)))) *
            block.height,
        fault);
    const std::int64_t within = at - std::int64_t(own.origin) * area;
    if (within < 0 || within >= own.end * block.height) {
      fault = true;
      return {};
    }
    const std::int64_t i = quotient(within, own.end);
    const std::int64_t blocks = quotient(within - i * own.end, block.width);
    const auto j = int(within - i * own.end - blocks * block.width);
    const Offset k = own.origin + Offset(blocks);
    return {Column(column(Task(), k, fault)) * block.width + j, value(k, int(i), j)};
  }
};

}  // namespace weft::detail::applying
