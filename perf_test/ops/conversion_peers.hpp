// cuSPARSE's sorting and conversions, called directly. Each allocates its result and its buffers,
// as Weft's do, and trusts its operand to be valid and free of repeats.
#pragma once

#include "csr.hpp"

#include <memory>
#include <vector>

namespace bench::ops::peer {

/// Arrays in device memory, and their owners. For COO, row_map is the row indices. For BSR the
/// shape and nnz count blocks.
struct Owned : Csr {
  std::vector<std::shared_ptr<void>> arrays;
};

/// Sorts `a`'s columns in place, with `order` the identity, and gathers its values.
Owned sort_rows(const Csr& a, int* order);
/// The same for triplets.
Owned from_unordered_coo(const Csr& a, int* order);
Owned from_ordered_coo(const Csr& a);
Owned to_coo(const Csr& a);
Owned to_bsr(const Csr& a, int block);
Owned from_bsr(const Csr& a, int block);
void to_dense(const Csr& a, double* dense, bool by_columns);
Owned from_dense(const Csr& shape, double* dense, bool by_columns);

}  // namespace bench::ops::peer
