// The right answers, from lists of triplets and ordered maps.
#pragma once

#include <support/host_matrix.hpp>

#include <functional>

namespace weft::test {

struct Triplet {
  Index row = 0;
  Index column = 0;
  Value value;

  bool operator==(const Triplet&) const = default;
};
using Triplets = std::vector<Triplet>;

/// In their stored order.
Triplets triplets_of(const HostMatrix& a);
/// With sorted rows. Repeats add.
HostMatrix summed(Index num_rows, Index num_cols, const Triplets& triplets);

/// Merges `a`, lets `change` alter each entry, and drops those for which it returns false.
HostMatrix rewritten(const HostMatrix& a, const std::function<bool(Triplet&)>& change);
HostMatrix merged(const HostMatrix& a);

/// A pattern of blocks, with a block's worth of values for each entry; and the reverse.
HostMatrix as_blocks(const HostMatrix& a, Index height, Index width);
HostMatrix from_blocks(const HostMatrix& blocks, Index height, Index width);

}  // namespace weft::test
