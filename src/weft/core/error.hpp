// The one exception type that Weft throws.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace weft {

enum class ErrorCode {
  invalid_argument,     ///< Shapes that do not agree, or a call out of order.
  malformed_matrix,     ///< Offsets, columns or array lengths that are not valid CSR.
  pattern_changed,      ///< A numeric call on a pattern other than the planned one.
  index_overflow,       ///< A count too large for the offset or ordinal type.
  out_of_memory,        ///< An allocation failed, or the memory budget is too small.
  backend_unavailable,  ///< The named back end cannot take this build, memory or problem.
  backend_failure,      ///< The vendor library reported an error.
  io_failure,           ///< A file could not be opened, read or written.
  malformed_file,       ///< A file that is not valid Matrix Market.
};

/// The message names the operation, the actual values and the remedy.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

namespace detail {

/// A count as messages show it: 2147488281 becomes "2,147,488,281".
std::string with_commas(std::int64_t count);

/// "3 x 4".
std::string shape_text(std::int64_t rows, std::int64_t cols);

/// Rethrows the exception in flight as a weft::Error whose message starts with `operation`.
[[noreturn]] void rethrow_from(const char* operation);

}  // namespace detail
}  // namespace weft
