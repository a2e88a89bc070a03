#include <weft/solve/pivots.hpp>

#include <array>
#include <cmath>
#include <sstream>

namespace weft::detail::solving {

void report(Fault fault, Job job, const char* operation, int block_size) {
  if (fault == no_fault) return;
  const std::int64_t row = fault / flaws;
  constexpr std::array findings{" stores no diagonal entry", " has a factor that is not finite",
                                " has a zero pivot", " has a negative pivot"};
  const char* remedy = "pass a Boost, or shift A's diagonal";
  if (job == Job::substitute) {
    remedy = "the triangle is singular, so change it or pass Diagonal::unit";
  } else if (fault % flaws == missing_pivot) {
    remedy = "store one, if only a zero for a Boost to replace";
  } else if (fault % flaws == not_finite) {
    remedy = "look for NaN or infinity in A, or pass a Boost for its tiny pivots";
  }
  const std::string block =
      block_size > 1 ? " (in block row " + with_commas(row / block_size) + ")" : "";
  throw PivotError(row, operation + (": row " + with_commas(row)) + block +
                            findings.at(std::size_t(fault % flaws)) + "; " + remedy);
}

void require_square(std::int64_t rows, std::int64_t cols, int height, int width) {
  if (height != width) {
    throw Error(ErrorCode::invalid_argument, "A's blocks are " + shape_text(height, width) +
                                                 "; they must be square, so convert A to CSR");
  }
  if (rows != cols) {
    throw Error(
        ErrorCode::invalid_argument,
        "A is " + shape_text(rows, cols) + (height > 1 ? " blocks" : "") + "; it must be square");
  }
}

void check_boost(const Boost& boost, Job job, double smallest, double greatest) {
  if (boost.tolerance == 0 && boost.value == 0) return;
  const double size = job == Job::cholesky ? boost.value : std::abs(boost.value);
  if (boost.tolerance >= 0 && boost.tolerance <= greatest && size >= smallest && size <= greatest) {
    return;
  }
  std::ostringstream message;
  message << "the boost has tolerance " << boost.tolerance << " and value " << boost.value
          << "; it needs a finite tolerance of at least 0, and a "
          << (job == Job::cholesky ? "value" : "value of a magnitude") << " from " << smallest
          << " to " << greatest;
  throw Error(ErrorCode::invalid_argument, message.str());
}

void check_block_size(int given, int planned, const char* planner) {
  if (given == planned) return;
  throw Error(ErrorCode::pattern_changed,
              "the blocks are " + shape_text(given, given) + ", but the plan is for " +
                  shape_text(planned, planned) + "; call " + planner + " again");
}

}  // namespace weft::detail::solving
