// Visits each entry of a pattern with its row, and checks the pattern on the way.
//
// Threads share out entries and not rows, so no row is too long. A host thread walks through a tile
// of entries; a GPU thread takes one entry and searches the few rows of its tile.
#pragma once

#include <weft/core/arrays.hpp>
#include <weft/core/operation.hpp>
#include <weft/transpose/tile_rows.hpp>

namespace weft::detail::operations {

/// Sets a finding. Threads that all stored would fight over its cache line.
KOKKOS_FORCEINLINE_FUNCTION void note(int& finding) {
  if (finding == 0) finding = 1;
}

template <class Offset, class Ordinal>
struct Walk {
  enum Finding { bad_offset, bad_column, unsorted, findings };

  TileRows<Offset, Ordinal> rows;
  /// Null if there are no entries.
  int* found = nullptr;
};

template <bool by_tiles, class Offset, class Ordinal, class Visit>
struct VisitPositions {
  Walk<Offset, Ordinal> walk;
  Visit visit;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    if (walk.found[Walk<Offset, Ordinal>::bad_offset] != 0) return;
    if constexpr (by_tiles) {
      const Visit own = visit;  // Stores cannot alias a local copy, so it stays in registers.
      const Offset* row_map = walk.rows.pattern.row_map;
      const auto end = Offset(lesser((i + 1) << walk.rows.bits, walk.rows.pattern.nnz));
      auto k = Offset(i << walk.rows.bits);
      for (Ordinal row = walk.rows.first_rows[i]; k < end; ++row) {
        for (const Offset stop = lesser(row_map[row + 1], end); k < stop; ++k) own(row, k);
      }
    } else {
      visit(walk.rows.row_of(Offset(i)), Offset(i));
    }
  }
};

/// Calls visit(row, k) for each entry k, unless the offsets are malformed. Reads no columns.
template <class Space, class Offset, class Ordinal, class Visit>
void for_each_position(const Space& exec, const char* label, const Walk<Offset, Ordinal>& walk,
                       const Visit& visit) {
  if (walk.found == nullptr) return;
  Kokkos::parallel_for(
      label, indices(exec, runs_on_host<Space> ? walk.rows.tiles() : walk.rows.pattern.nnz),
      VisitPositions<runs_on_host<Space>, Offset, Ordinal, Visit>{walk, visit});
}

template <class Offset, class Ordinal, class Visit>
struct CheckEntry {
  RawPattern<Offset, Ordinal> a;
  int* found;
  Visit visit;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Ordinal row, Offset k) const {
    using Walked = Walk<Offset, Ordinal>;
    const Ordinal column = a.entries[k];
    if (column < 0 || column >= a.num_cols) return note(found[Walked::bad_column]);
    if (k > a.row_map[row] && a.entries[k - 1] >= column) note(found[Walked::unsorted]);
    visit(row, column, k);
  }
};

/// Calls visit(row, column, k) for each entry that is in range. Whatever the pattern holds, the
/// offsets are valid if it is called. Patterns::finish then tells whether the calls count.
template <class Space, class Offset, class Ordinal, class Visit>
void for_each_entry(const Space& exec, const char* label, const Walk<Offset, Ordinal>& walk,
                    const Visit& visit) {
  for_each_position(exec, label, walk,
                    CheckEntry<Offset, Ordinal, Visit>{walk.rows.pattern, walk.found, visit});
}

}  // namespace weft::detail::operations
