#include <weft/core/matrix_traits.hpp>

namespace weft::detail {

void check_extents(const Extents& extents, const char* operation, const char* name) {
  const auto fail = [&](ErrorCode code, const std::string& fault) {
    throw Error(code, std::string(operation) + ": " + name + " (" +
                          shape_text(extents.num_rows, extents.num_cols) + ") " + fault);
  };
  if (extents.num_rows < 0 || extents.num_cols < 0) {
    fail(ErrorCode::malformed_matrix, "has a negative dimension");
  }
  if (extents.num_rows > extents.max_ordinal || extents.num_cols > extents.max_ordinal) {
    fail(ErrorCode::index_overflow, "is too large for its ordinal type; use 64-bit ordinals");
  }
  if (extents.entries > extents.max_offset) {
    fail(ErrorCode::index_overflow,
         "has " + with_commas(extents.entries) +
             " entries, too many for its offset type; use 64-bit offsets");
  }
  const bool unallocated = extents.row_map == 0 && extents.entries == 0;
  if (extents.row_map - 1 != extents.num_rows && !unallocated) {
    fail(ErrorCode::malformed_matrix, "has a row_map of length " + with_commas(extents.row_map) +
                                          "; it needs one offset more than there are rows");
  }
  if (extents.values != extents.entries) {
    fail(ErrorCode::malformed_matrix, "has " + with_commas(extents.entries) + " entries but " +
                                          with_commas(extents.values) +
                                          " values; the two Views need the same length");
  }
}

}  // namespace weft::detail
