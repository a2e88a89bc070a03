// What the subcommands that compute a matrix share: the output file, the summary and wider offsets.
#pragma once

#include <cli/commands.hpp>
#include <cli/conversion.hpp>
#include <cli/report.hpp>
#include <weft/io.hpp>

#include <sys/stat.h>

namespace weft::cli {

using Space = Kokkos::DefaultExecutionSpace;

inline bool same_file(const std::string& first, const std::string& second) {
  const auto find = [](const std::string& path, struct stat& status) {
    return stat(path == "-" ? "/dev/stdin" : path.c_str(), &status) == 0;
  };
  struct stat one {};
  struct stat other {};
  return first == second || (find(first, one) && find(second, other) &&
                             one.st_dev == other.st_dev && one.st_ino == other.st_ino);
}

inline std::string origin(const Operand& operand) {
  return (operand.path == "-" ? "standard input" : operand.path) +
         (operand.transpose ? ", transposed" : "");
}

template <class Matrix>
std::string method_text(Backend backend) {
  std::string text = std::string(to_string(backend)) + " on " + Space::name();
  if (std::is_same_v<Space, Kokkos::DefaultHostExecutionSpace>) {
    const int threads = Space().concurrency();
    text += ", " + std::to_string(threads) + (threads == 1 ? " thread" : " threads");
  }
  return text + (std::is_same_v<typename Matrix::scalar_type, double> ? "; real" : "; complex") +
         " double, " + std::to_string(8 * sizeof(typename Matrix::offset_type)) + "-bit offsets";
}

/// Calls attempt(A, B), and again with 64-bit offsets if its result is too large for theirs.
template <class Matrix, class Attempt>
void with_enough_offsets(const Matrix& A, const Matrix& B, const Attempt& attempt) {
  try {
    attempt(A, B);
  } catch (const Error& error) {
#ifdef WEFT_HAS_64_32
    if constexpr (sizeof(typename Matrix::offset_type) < sizeof(std::int64_t)) {
      if (error.code() == ErrorCode::index_overflow) {
        const auto wide_a = with_wide_offsets(A);
        return attempt(wide_a, B.row_map == A.row_map ? wide_a : with_wide_offsets(B));
      }
    }
#endif
    throw;
  }
}

class Computation {
 protected:
  /// Whatever can fail without the entries fails before they are read.
  explicit Computation(const std::optional<std::string>& output) {
    if (output) output_.emplace(*output);
  }

  /// Writes the result, if there is a file for it, and prints the summary. `activity` is what the
  /// summary calls `step`.
  template <class Matrix>
  void deliver(const Matrix& C, Backend backend, const std::string& activity, const Step& step) {
    times_ += ", " + activity + " " + step.elapsed();
    if (output_) {
      Step writing("writing C");
      output_->write(exec_, C, {.progress = writing.progress()});
      times_ += ", write " + writing.elapsed();
    }
    summary_.add("C", size_text(C));
    summary_.add("back end", method_text<Matrix>(backend));
    summary_.add("time", times_);
    print_summary(summary_);
  }

  Space exec_;
  Table summary_;
  std::string times_;

 private:
  std::optional<MatrixMarketWriter> output_;
};

}  // namespace weft::cli
