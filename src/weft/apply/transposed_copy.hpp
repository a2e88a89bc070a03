// The pattern through which a transpose is read row by row. Values stay where they are.
#pragma once

#include <weft/transpose/transposer.hpp>

namespace weft::detail::applying {

template <class Offset, class Ordinal>
struct TransposedCopy {
  RawPattern<Offset, Ordinal> pattern;
  /// For each entry, its position in the matrix as stored.
  const Offset* sources;
};

/// `a` has entries.
template <class Space, class Offset, class Ordinal>
TransposedCopy<Offset, Ordinal> transposed_copy(const Space& exec,
                                                const RawPattern<Offset, Ordinal>& a,
                                                Arena& arena) {
  const std::int64_t offsets = std::int64_t(a.num_cols) + 1;
  arena.reserve(Arena::bytes_for<Offset>(offsets) + Arena::bytes_for<Ordinal>(a.nnz) +
                Arena::bytes_for<Offset>(a.nnz));
  auto* row_map = arena.take<Offset>(offsets);
  auto* entries = arena.take<Ordinal>(a.nnz);
  auto* sources = arena.take<Offset>(a.nnz);
  Transposer<typename Space::execution_space, Offset, Ordinal>(Backend::native, arena.ledger(), "A")
      .list(exec, a, row_map, entries, sources);
  return {{row_map, entries, a.num_cols, a.num_rows, a.nnz}, sources};
}

}  // namespace weft::detail::applying
