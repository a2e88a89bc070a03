// The pattern of a matrix's blocks: its flagged entries, with block indices, sorted and merged.
#pragma once

#include <weft/operations/patterns.hpp>

namespace weft::detail::operations {

template <class Space, class Offset, class Ordinal>
auto Patterns<Space, Offset, Ordinal>::blocks(const Pattern& a, const Flags& flags,
                                              BlockShape block) const -> Pattern {
  const Marks marks = count(flags);
  const Ordinal num_rows = a.num_rows / block.height;
  const std::int64_t offsets = std::int64_t(num_rows) + 1;
  work.reserve(Arena::bytes_for<Offset>(offsets) + Arena::bytes_for<Ordinal>(marks.members));
  auto* row_map = work.take<Offset>(offsets);
  auto* entries = work.take<Ordinal>(marks.members);
  Kokkos::parallel_for(
      "weft::to_bsr::offsets", indices(exec, offsets), KOKKOS_LAMBDA(std::int64_t row) {
        row_map[row] = Offset(marks.rank(a.row_map[row * block.height]));
      });
  for_each_marked(
      exec, "weft::to_bsr::list", marks, KOKKOS_LAMBDA(std::int64_t k, std::int64_t rank) {
        entries[rank] = a.entries[k] / block.width;
      });
  return sorted({row_map, entries, num_rows, a.num_cols / block.width, Offset(marks.members)})
      .pattern;
}

}  // namespace weft::detail::operations
