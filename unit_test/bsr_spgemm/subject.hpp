// The products of block matrices, with their types erased.
#pragma once

#include <support/matrix_type.hpp>

namespace weft::test {

/// `blocks` has the pattern of blocks, and the values of all their elements.
struct DeviceBlocks {
  DeviceMatrix blocks;
  int height = 1;
  int width = 1;
};

class BlockCalls {
 public:
  virtual ~BlockCalls() = default;

  /// spgemm, or spgemm_symbolic if `plan`.
  virtual DeviceBlocks start(const Instance& on, const DeviceBlocks& a, const DeviceBlocks& b,
                             bool plan) = 0;
  virtual void numeric(const Instance& on, const DeviceBlocks& a, const DeviceBlocks& b,
                       const DeviceBlocks& c) = 0;
};

struct BlockSubject : MatrixType {
  std::unique_ptr<BlockCalls> (*make_handle)(const Options& options) = nullptr;
};

std::vector<BlockSubject> block_subjects();

}  // namespace weft::test
