// Entries as the lines of a coordinate file.
#pragma once

#include <weft/core/raw_csr.hpp>
#include <weft/io/ordered_output.hpp>
#include <weft/io/scalar_parts.hpp>

#include <array>
#include <charconv>
#include <cstring>

namespace weft::detail {

/// Writes the shortest text that reads back as `number`, then `separator`.
template <class Number>
char* format_field(char* text, Number number, char separator) {
  text = std::to_chars(text, text + max_field_bytes - 1, number).ptr;
  *text = separator;
  return text + 1;
}

/// Writes a line for each of the entries from `begin` up to `end`, and returns the end of the text.
template <class Scalar, class Offset, class Ordinal>
char* format_entries(const RawCsr<Scalar, Offset, Ordinal>& a, std::int64_t begin, std::int64_t end,
                     char* text) {
  using Index = std::make_unsigned_t<Ordinal>;
  const Offset* const row_map = a.pattern.row_map;
  std::int64_t row = std::upper_bound(row_map, row_map + a.pattern.num_rows, begin) - row_map - 1;
  std::array<char, max_field_bytes> row_text{};
  for (std::int64_t k = begin; k < end; ++row) {
    const std::int64_t row_end = std::min<std::int64_t>(row_map[row + 1], end);
    if (k == row_end) continue;
    const auto row_bytes = format_field(row_text.data(), Index(row + 1), ' ') - row_text.data();
    for (; k < row_end; ++k) {
      std::memcpy(text, row_text.data(), row_text.size());  // A fixed size needs no call.
      text = format_field(text + row_bytes, Index(a.pattern.entries[k] + 1), ' ');
      if constexpr (ScalarParts<Scalar>::is_complex) {
        text = format_field(text, a.values[k].real(), ' ');
        text = format_field(text, a.values[k].imag(), '\n');
      } else {
        text = format_field(text, a.values[k], '\n');
      }
    }
  }
  return text;
}

}  // namespace weft::detail
