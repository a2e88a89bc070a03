// The cases that are made of dense blocks, as block matrices.
#pragma once

#include "ops/contest.hpp"

#include <weft/convert.hpp>

#include <optional>

namespace bench::ops {

using Bsr = weft::BsrMatrix<double>;

/// With the largest of the usual blocks that adds no zero, among those of a given height if any.
inline std::optional<Bsr> in_full_blocks(const Matrix& A, int height = 0) {
  for (const weft::BlockShape block : {weft::BlockShape{6, 6}, {6, 3}, {3, 6}, {3, 3}}) {
    const int area = block.height * block.width;
    if (height != 0 && block.height != height) continue;
    if (A.num_rows() % block.height != 0 || A.num_cols() % block.width != 0 ||
        A.nnz() % area != 0) {
      continue;
    }
    const Bsr blocks = weft::to_bsr(Space(), A, block);
    if (blocks.num_blocks() * area == A.nnz()) return blocks;
  }
  return std::nullopt;
}

}  // namespace bench::ops
