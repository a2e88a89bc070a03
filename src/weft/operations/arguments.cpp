#include <weft/operations/arguments.hpp>

#include <sstream>

namespace weft::detail {

void check_triplets(Extents extents, const char* operation) {
  if (extents.row_map != extents.entries) {
    throw Error(ErrorCode::malformed_matrix,
                operation + (": A has " + with_commas(extents.row_map)) + " row indices but " +
                    with_commas(extents.entries) +
                    " column indices; the two Views need the same length");
  }
  extents.row_map = std::int64_t(std::uint64_t(extents.num_rows) + 1);
  check_extents(extents, operation, "A");
}

void check_length(const char* name, std::size_t length, std::int64_t count, const char* noun) {
  if (length == 0 || std::int64_t(length) == count) return;
  throw Error(ErrorCode::invalid_argument,
              name + (" has length " + with_commas(std::int64_t(length))) + " but A has " +
                  with_commas(count) + " " + noun + "; give one element for each, or none");
}

void check_pruning(const Pruning& pruning) {
  if (pruning.threshold >= 0 && pruning.percent >= 0 && pruning.percent <= 100) return;
  std::ostringstream text;
  text << "threshold is " << pruning.threshold << " and percent is " << pruning.percent
       << "; the threshold must be at least 0, and the percentage from 0 to 100";
  throw Error(ErrorCode::invalid_argument, text.str());
}

void check_divisible(std::int64_t num_rows, std::int64_t num_cols, BlockShape block) {
  if (num_rows % block.height == 0 && num_cols % block.width == 0) return;
  throw Error(ErrorCode::invalid_argument,
              "A is " + shape_text(num_rows, num_cols) + ", which blocks of " +
                  shape_text(block.height, block.width) +
                  " do not tile; choose other blocks, or pad A with empty rows and columns");
}

void check_ordinals(std::int64_t num_rows, std::int64_t num_cols, BlockShape block,
                    std::int64_t most) {
  if (num_rows <= most / block.height && num_cols <= most / block.width) return;
  const std::string blocks =
      block == BlockShape() ? "" : " blocks of " + shape_text(block.height, block.width);
  throw Error(ErrorCode::index_overflow,
              "the result is " + shape_text(num_rows, num_cols) + blocks +
                  ", too large for its ordinal type; use 64-bit ordinals");
}

}  // namespace weft::detail
