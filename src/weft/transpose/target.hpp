// What the kernels that transpose are asked for. They know no scalar type: with each entry they
// move some bytes of *cargo*, which are its value or its position in the operand.
#pragma once

#include <weft/core/raw_csr.hpp>

namespace weft::detail::transposition {

template <class Offset, class Ordinal>
struct Target {
  /// One more offset than the operand has columns, and a place for each of its entries.
  Offset* row_map;
  Ordinal* entries;
  void* cargo;
  /// The operand's values, aligned to their size. If null, the cargo is positions, as Offsets.
  const void* values;
  /// 4, 8 or 16.
  int cargo_size;
};

enum class Outcome {
  done,
  /// A row repeats a column. Positions have all arrived, a repeat's in their stored order; with
  /// values the target holds nothing of use.
  repeats,
  malformed,
};

}  // namespace weft::detail::transposition
