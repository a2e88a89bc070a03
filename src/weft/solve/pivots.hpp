// The pivots of triangular solves and incomplete factorisations: their options and their errors.
#pragma once

#include <weft/core/error.hpp>

#include <limits>

namespace weft {

enum class Triangle { lower, upper };

/// With `unit` the diagonal counts as ones, whatever the matrix stores there.
enum class Diagonal { stored, unit };

/// Replaces each pivot of at most `tolerance` with `value`: in ILU(0) by its magnitude, and in
/// IC(0) with its sign and before its root is taken. The default replaces none.
struct Boost {
  double tolerance = 0;
  double value = 0;
};

/// Its code is invalid_argument.
class PivotError : public Error {
 public:
  PivotError(std::int64_t row, const std::string& message)
      : Error(ErrorCode::invalid_argument, message), row_(row) {}

  /// The first row at fault, from 0. In a BSR matrix it counts elements, not blocks.
  std::int64_t row() const noexcept { return row_; }

 private:
  std::int64_t row_;
};

namespace detail::solving {

enum class Job { substitute, lu, cholesky };

/// A row and what is wrong with it, as row * flaws + flaw, so that the least fault is the first.
using Fault = std::int64_t;
enum Flaw { missing_pivot, not_finite, zero_pivot, negative_pivot, flaws };
inline constexpr Fault no_fault = std::numeric_limits<Fault>::max();

/// Throws a PivotError, unless there is no fault.
void report(Fault fault, Job job, const char* operation, int block_size);

/// Throws unless the matrix and its blocks are square.
void require_square(std::int64_t rows, std::int64_t cols, int height = 1, int width = 1);

/// Throws unless the boost is the default, or gives a usable pivot between those two magnitudes.
void check_boost(const Boost& boost, Job job, double smallest, double greatest);

/// Throws unless the blocks have the planned size.
void check_block_size(int given, int planned, const char* planner);

}  // namespace detail::solving
}  // namespace weft
