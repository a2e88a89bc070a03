// weft multiply
#include <cli/commands.hpp>
#include <cli/conversion.hpp>
#include <cli/report.hpp>
#include <weft/io.hpp>
#include <weft/spgemm.hpp>

#include <sys/stat.h>

namespace weft::cli {
namespace {

using Space = Kokkos::DefaultExecutionSpace;

bool same_file(const std::string& first, const std::string& second) {
  const auto find = [](const std::string& path, struct stat& status) {
    return stat(path == "-" ? "/dev/stdin" : path.c_str(), &status) == 0;
  };
  struct stat one {};
  struct stat other {};
  return first == second || (find(first, one) && find(second, other) &&
                             one.st_dev == other.st_dev && one.st_ino == other.st_ino);
}

std::string origin(const Operand& operand) {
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

class Multiplication {
 public:
  /// Whatever can fail without the entries fails before they are read.
  explicit Multiplication(const MultiplyArguments& arguments) : arguments_(arguments) {
    if (arguments.output) output_.emplace(*arguments.output);
  }

  void from_files() {
    const Operand& a = arguments_.a;
    const Operand& b = arguments_.b;
    MatrixMarketReader a_file(a.path);
    std::optional<MatrixMarketReader> b_file;
    if (!same_file(a.path, b.path)) b_file.emplace(b.path);
    const MatrixMarketHeader& b_header = b_file ? b_file->header() : a_file.header();
    check_shapes(a_file.header(), b_header);
    Needs needs;
    needs.include(a_file.header());
    needs.include(b_header);
    with_matrix_type<Space>(needs, [&](auto type) {
      using Matrix = typename decltype(type)::type;
      auto handle = ready_handle<Matrix>();
      const auto [A, B] = read<Matrix>(a_file, b_file ? &*b_file : nullptr);
      summary_.add("A", size_text(A) + " (" + origin(a) + ")");
      summary_.add("B", size_text(B) + " (" + origin(b) + ")");
      finish(handle, A, B);
    });
  }

  void from_case() {
    const GeneratedCase& generated = arguments_.generated;
    const Step step("generating");
    gallery::Problem problem = gallery::generate(generated.name, generated.size);
    times_ = "generate " + step.elapsed();
    with_matrix_type<Space>(needs_of(problem), [&](auto type) {
      using Matrix = typename decltype(type)::type;
      auto handle = ready_handle<Matrix>();
      const auto A = from_gallery<Matrix>(*problem.a);
      const auto B = problem.b == problem.a ? A : from_gallery<Matrix>(*problem.b);
      problem = {};
      summary_.add("case", generated.name + ": " +
                               std::string(gallery::find_case(generated.name).description));
      summary_.add("A", size_text(A));
      summary_.add("B", size_text(B));
      finish(handle, A, B);
    });
  }

 private:
  void check_shapes(const MatrixMarketHeader& a, const MatrixMarketHeader& b) const {
    const auto shape = [](const MatrixMarketHeader& header, const Operand& operand) {
      return operand.transpose ? std::pair(header.num_cols, header.num_rows)
                               : std::pair(header.num_rows, header.num_cols);
    };
    const auto [a_rows, a_cols] = shape(a, arguments_.a);
    const auto [b_rows, b_cols] = shape(b, arguments_.b);
    if (a_cols == b_rows) return;
    throw Error(
        ErrorCode::invalid_argument,
        "A (" + origin(arguments_.a) + ") is " + detail::shape_text(a_rows, a_cols) + " and B (" +
            origin(arguments_.b) + ") is " + detail::shape_text(b_rows, b_cols) +
            "; A needs as many columns as B has rows (see --transpose-a and --transpose-b)");
  }

  /// An empty product shows at once whether the back end is there.
  template <class Matrix>
  SpgemmHandle<Matrix> ready_handle() const {
    SpgemmHandle<Matrix> handle({.backend = arguments_.backend});
    spgemm(exec_, handle, Matrix(), Matrix());
    return handle;
  }

  /// Without `b_file`, both operands come from one pass over `a_file`.
  template <class Matrix>
  std::pair<Matrix, Matrix> read(MatrixMarketReader& a_file, MatrixMarketReader* b_file) {
    const Step both("reading");
    std::pair<Matrix, Matrix> operands;
    {
      Step step("reading A");
      const ReadOptions options{arguments_.a.transpose, step.progress()};
      if (b_file == nullptr && arguments_.a.transpose != arguments_.b.transpose) {
        operands = a_file.read_with_transpose<Matrix>(exec_, options);
      } else {
        operands.second = operands.first = a_file.read<Matrix>(exec_, options);
      }
    }
    if (b_file != nullptr) {
      Step step("reading B");
      operands.second = b_file->read<Matrix>(exec_, {arguments_.b.transpose, step.progress()});
    }
    times_ = "read " + both.elapsed();
    return operands;
  }

  template <class Matrix>
  void finish(SpgemmHandle<Matrix>& handle, const Matrix& A, const Matrix& B) {
    const Step step("multiplying");
    try {
      deliver(spgemm(exec_, handle, A, B), handle, step);
    } catch (const Error& error) {
#ifdef WEFT_HAS_64_32
      if constexpr (sizeof(typename Matrix::offset_type) < sizeof(std::int64_t)) {
        if (error.code() == ErrorCode::index_overflow) {
          handle = {};
          const auto wide_a = with_wide_offsets(A);
          const auto wide_b = B.row_map == A.row_map ? wide_a : with_wide_offsets(B);
          auto wide_handle = ready_handle<std::remove_const_t<decltype(wide_a)>>();
          return deliver(spgemm(exec_, wide_handle, wide_a, wide_b), wide_handle, step);
        }
      }
#endif
      throw;
    }
  }

  template <class Matrix>
  void deliver(const Matrix& C, const SpgemmHandle<Matrix>& handle, const Step& product) {
    times_ += ", multiply " + product.elapsed();
    if (output_) {
      Step step("writing C");
      output_->write(exec_, C, {.progress = step.progress()});
      times_ += ", write " + step.elapsed();
    }
    summary_.add("C", size_text(C));
    summary_.add("back end", method_text<Matrix>(handle.backend()));
    summary_.add("time", times_);
    print_summary(summary_);
  }

  const MultiplyArguments& arguments_;
  Space exec_;
  std::optional<MatrixMarketWriter> output_;
  Table summary_;
  std::string times_;
};

}  // namespace

void multiply(const MultiplyArguments& arguments) {
  Multiplication multiplication(arguments);
  if (arguments.generated.name.empty()) {
    multiplication.from_files();
  } else {
    multiplication.from_case();
  }
}

}  // namespace weft::cli
