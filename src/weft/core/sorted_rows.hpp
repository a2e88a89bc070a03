// A copy of a matrix with sorted rows and no repeated columns, for kernels that need one.
#pragma once

#include <weft/core/memory.hpp>
#include <weft/core/raw_csr.hpp>

namespace weft::detail {

template <class Space, class Offset, class Ordinal>
struct SortedRows {
  RawPattern<Offset, Ordinal> pattern;
  /// Entry k of the copy is the sum of the original's entries sources[first_source[k]] up to
  /// sources[first_source[k + 1]], which are in their stored order. Without repeats first_source
  /// may be null, and entry k is the original's entry sources[k].
  const Offset* first_source = nullptr;
  const Offset* sources = nullptr;

  /// `original` must be valid CSR with at least one entry. The arrays come from `arena`.
  static SortedRows make(const Space& exec, const RawPattern<Offset, Ordinal>& original,
                         Arena& arena);
};

}  // namespace weft::detail
