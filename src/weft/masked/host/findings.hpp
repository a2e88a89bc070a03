// One pass over a pattern that checks it, and learns what the masked product needs to know.
#pragma once

#include <weft/core/raw_csr.hpp>

#include <algorithm>

namespace weft::detail::masked {

struct Findings {
  bool valid = true;
  bool sorted = true;  ///< And free of repeats.
  std::int64_t longest_row = 0;

  void include(const Findings& other) {
    valid &= other.valid;
    sorted &= other.sorted;
    longest_row = std::max(longest_row, other.longest_row);
  }
};

/// Of rows [begin, end). Any content is safe. A descent that no row's start explains is disorder.
template <class Offset, class Ordinal>
Findings inspect_rows(const RawPattern<Offset, Ordinal> p, std::int64_t begin, std::int64_t end) {
  using Unsigned = std::make_unsigned_t<Ordinal>;
  if (p.row_map == nullptr) return {};
  const Offset first = p.row_map[begin];
  const Offset last = p.row_map[end];
  Offset faults = p.row_map[0] != 0 || p.row_map[p.num_rows] != p.nnz || first < 0 || last > p.nnz;
  for (std::int64_t row = begin; row < end; ++row) faults |= p.row_map[row + 1] < p.row_map[row];
  if (faults != 0) return {.valid = false};
  if (first == last) return {};

  auto highest = Unsigned(p.entries[first]);
  Offset descents = 0;
  for (std::int64_t k = first + 1; k < last; ++k) {
    highest = std::max(highest, Unsigned(p.entries[k]));
    descents += p.entries[k] <= p.entries[k - 1];
  }
  Offset longest = 0;
  for (std::int64_t row = begin; row < end; ++row) {
    const Offset start = p.row_map[row];
    const Offset length = p.row_map[row + 1] - start;
    longest = std::max(longest, length);
    if (length > 0 && start > first) descents -= p.entries[start] <= p.entries[start - 1];
  }
  return {highest < Unsigned(p.num_cols), descents == 0, longest};
}

}  // namespace weft::detail::masked
