#include <weft/core/bsr_traits.hpp>

namespace weft::detail {

void check_block_shape(BlockShape block, const char* operation) {
  const std::int64_t area = std::int64_t(block.height) * block.width;
  if (block.height >= 1 && block.width >= 1 && area <= std::numeric_limits<int>::max()) return;
  throw Error(ErrorCode::invalid_argument,
              operation + (": the blocks are " + shape_text(block.height, block.width)) +
                  "; a block needs at least one row and column, and fewer than 2^31 elements");
}

void check_block_values(BlockShape block, std::int64_t blocks, std::int64_t values,
                        const char* operation, const char* name) {
  const int area = block.height * block.width;
  if (values % area == 0 && values / area == blocks) return;
  throw Error(ErrorCode::malformed_matrix,
              std::string(operation) + ": " + name + " has " + with_commas(blocks) + " blocks of " +
                  shape_text(block.height, block.width) + " but " + with_commas(values) +
                  " values; it needs one value for each element of each block");
}

}  // namespace weft::detail
