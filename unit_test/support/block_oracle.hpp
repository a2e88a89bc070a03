// Block matrices for tests, and their product by way of the ordinary one.
#pragma once

#include <support/generators.hpp>
#include <support/oracle.hpp>

namespace weft::test {

/// `blocks` has the pattern of blocks, and the values of all their elements.
struct HostBlocks {
  HostMatrix blocks;
  int height = 1;
  int width = 1;

  HostMatrix element(int i, int j) const {
    HostMatrix part{blocks.num_rows, blocks.num_cols, blocks.row_map, blocks.entries, {}};
    for (Index k = 0; k < blocks.nnz(); ++k) {
      part.values.push_back(blocks.values[(k * height + i) * width + j]);
    }
    return part;
  }
};

inline HostBlocks random_blocks(HostMatrix pattern, int height, int width, Generator& random) {
  pattern.values.resize(pattern.nnz() * height * width);
  for (Value& value : pattern.values) value = random.value();
  return {pattern, height, width};
}

/// Element (i, j) of all blocks is the sum over t of the product of the elements (i, t) and (t, j).
inline HostMatrix block_product(const HostBlocks& a, const HostBlocks& b) {
  const int area = a.height * b.width;
  HostMatrix c = product(a.element(0, 0), b.element(0, 0));
  c.values.assign(c.nnz() * area, 0);
  for (int e = 0; e < area; ++e) {
    for (int t = 0; t < a.width; ++t) {
      const HostMatrix part = product(a.element(e / b.width, t), b.element(t, e % b.width));
      for (Index k = 0; k < c.nnz(); ++k) c.values[k * area + e] += part.values[k];
    }
  }
  return c;
}

}  // namespace weft::test
