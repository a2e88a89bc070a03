// A pattern rewritten for products with a vector: rows in bundles whose loops all have the same
// length, so that branches are predicted, and with as few bytes of columns as will do. Values stay
// where they are. The form knows neither the scalar type nor the index widths.
#pragma once

#include <weft/core/memory.hpp>
#include <weft/core/raw_csr.hpp>
#include <weft/core/workers.hpp>

#include <cstring>
#include <type_traits>

namespace weft::detail::applying::cpu {

/// Each bundle has words of 16 bits in its list's stream. A column takes one, or two if `wide`.
struct Bundle {
  enum class Kind : std::uint8_t {
    /// Consecutive rows, each with the columns of the last plus `shift`: a stencil, a block, or one
    /// long row. The words are the first row's columns.
    shifted,
    /// Short rows from anywhere in a window. The words are, for each, its distances from `row` and
    /// `value`, and its columns. Not for a transpose.
    listed,
    /// `rows` single entries. The words are, for each, its steps from the last one's value and row,
    /// a byte each, and its column. Only for a transpose.
    single,
  };

  std::int64_t value;  ///< The position of the first value.
  std::int32_t row;
  std::int32_t column;  ///< What the stored columns count from.
  std::int32_t length;  ///< Of each row.
  std::int32_t shift;
  std::int32_t stride;  ///< From one row's values to the next one's.
  std::int32_t reach;   ///< The end of the columns.
  std::uint16_t rows;
  Kind kind;
  bool wide : 1;
  /// Whether a row's columns ascend strictly.
  bool ascending : 1;
};

using BundleWord = std::uint16_t;

template <class Column>
inline constexpr std::int64_t words_each = std::is_same_v<Column, BundleWord> ? 1 : 2;

/// Column `i` of those that start at `words`.
template <class Column>
inline std::size_t column_at(const BundleWord* words, std::int64_t i) {
  Column column = 0;
  std::memcpy(&column, words + i * words_each<Column>, sizeof(Column));
  return column;
}

/// The bundles that give the elements of y from `begin` up to `end`. For a transpose
/// they hold the entries in those columns, in the order in which the matrix stores them.
struct BundleList {
  std::int64_t begin, end;
  Bundle* bundles;
  std::int64_t bundle_count;
  BundleWord* words;
  std::int64_t word_count;
};

/// No lists means that there are no bundles.
struct Bundles {
  std::span<const BundleList> lists;
  int workers = 0;
  bool transposed = false;
};

template <class Offset, class Ordinal>
struct Bundler {
  /// `a` is valid and has entries. Gives no lists if the memory is not to be had, or a dimension or
  /// a row's length needs more than 31 bits.
  static Bundles run(const host::Workers& workers, const RawPattern<Offset, Ordinal>& a,
                     bool transposed, Arena& arena);
};

/// y = α·op(A)·x + β·y for contiguous vectors.
template <class Scalar>
struct VectorUpdate {
  Scalar alpha, beta;
  const Scalar* values;
  bool conjugated;
  const Scalar* x;
  Scalar* y;
};

template <class Scalar>
struct BundleKernels {
  static void multiply(const host::Workers& workers, const Bundles& bundles,
                       const VectorUpdate<Scalar>& job);
};

}  // namespace weft::detail::applying::cpu
