// weft transpose, ptap and add. An empty call shows at once whether the back end is there.
#include <cli/computation.hpp>
#include <weft/galerkin.hpp>
#include <weft/spadd.hpp>
#include <weft/transpose.hpp>

namespace weft::cli {
namespace {

class FromFiles : Computation {
 public:
  explicit FromFiles(const std::optional<std::string>& output) : Computation(output) {}

  void transpose(const TransposeArguments& arguments) {
    MatrixMarketReader file(arguments.path);
    Needs needs;
    needs.include(file.header());
    with_matrix_type<Space>(needs, [&](auto type) {
      using Matrix = typename decltype(type)::type;
      TransposeHandle<Matrix> handle({.backend = arguments.backend});
      weft::transpose(exec_, handle, Matrix());
      const Step reading("reading");
      const auto A = read<Matrix>(file, "A", arguments.path);
      times_ = "read " + reading.elapsed();
      const Step step("transposing");
      const Matrix C =
          weft::transpose(exec_, handle, A, arguments.conjugate ? Conjugate::yes : Conjugate::no);
      deliver(C, handle.backend(), "transpose", step);
    });
  }

  void ptap(const PtapArguments& arguments) {
    const auto fit = [](const MatrixMarketHeader& a, const MatrixMarketHeader& p) {
      return a.num_rows == a.num_cols && a.num_cols == p.num_rows;
    };
    from_two_files<GalerkinHandle>(
        {arguments.a, arguments.p, "P", fit, "A must be square, with as many rows as P",
         "multiplying", "ptap"},
        {.backend = arguments.backend}, [&](auto& handle, const auto& A, const auto& P) {
          return weft::ptap(exec_, handle, A, P);
        });
  }

  void add(const AddArguments& arguments) {
    const auto fit = [](const MatrixMarketHeader& a, const MatrixMarketHeader& b) {
      return a.num_rows == b.num_rows && a.num_cols == b.num_cols;
    };
    from_two_files<SpaddHandle>(
        {arguments.a, arguments.b, "B", fit, "they need the same shape", "adding", "add"},
        {.backend = arguments.backend}, [&](auto& handle, const auto& A, const auto& B) {
          return spadd(exec_, handle, arguments.alpha, A, arguments.beta, B);
        });
  }

 private:
  struct TwoFiles {
    std::string first_path;
    std::string second_path;
    std::string second_name;
    bool (*shapes_fit)(const MatrixMarketHeader&, const MatrixMarketHeader&);
    const char* shape_rule;
    const char* progress;
    const char* activity;
  };

  /// Delivers compute(handle, first, second).
  template <template <class, class> class Handle, class Compute>
  void from_two_files(const TwoFiles& job, const Options& options, const Compute& compute) {
    MatrixMarketReader a_file(job.first_path);
    std::optional<MatrixMarketReader> b_file;
    if (!same_file(job.first_path, job.second_path)) b_file.emplace(job.second_path);
    const MatrixMarketHeader& a = a_file.header();
    const MatrixMarketHeader& b = b_file ? b_file->header() : a;
    if (!job.shapes_fit(a, b)) {
      throw Error(ErrorCode::invalid_argument,
                  "A (" + origin({job.first_path}) + ") is " +
                      detail::shape_text(a.num_rows, a.num_cols) + " and " + job.second_name +
                      " (" + origin({job.second_path}) + ") is " +
                      detail::shape_text(b.num_rows, b.num_cols) + "; " + job.shape_rule);
    }
    Needs needs;
    needs.include(a);
    needs.include(b);
    with_matrix_type<Space>(needs, [&](auto type) {
      using Matrix = typename decltype(type)::type;
      Handle<Matrix, Space> handle(options);
      compute(handle, Matrix(), Matrix());
      const Step reading("reading");
      const auto A = read<Matrix>(a_file, "A", job.first_path);
      const auto B = b_file ? read<Matrix>(*b_file, job.second_name, job.second_path) : A;
      if (!b_file) summary_.add(job.second_name, "the same as A");
      times_ = "read " + reading.elapsed();
      const Step step(job.progress);
      with_enough_offsets(A, B, [&](const auto& first, const auto& second) {
        auto used = take_or_make<Handle<std::decay_t<decltype(first)>, Space>>(handle, options);
        const auto C = compute(used, first, second);
        deliver(C, used.backend(), job.activity, step);
      });
    });
  }

  /// The handle itself if it is of the type Wanted, and otherwise a new one.
  template <class Wanted, class Handle>
  static Wanted take_or_make(Handle& handle, [[maybe_unused]] const Options& options) {
    if constexpr (std::is_same_v<Wanted, Handle>) {
      return std::move(handle);
    } else {
      return Wanted(options);
    }
  }

  template <class Matrix>
  Matrix read(MatrixMarketReader& file, const std::string& name, const std::string& path) {
    Step step("reading " + name);
    auto matrix = file.read<Matrix>(exec_, {false, step.progress()});
    summary_.add(name, size_text(matrix) + " (" + origin({path}) + ")");
    return matrix;
  }
};

}  // namespace

void transpose(const TransposeArguments& arguments) {
  FromFiles(arguments.output).transpose(arguments);
}

void ptap(const PtapArguments& arguments) {
  FromFiles(arguments.output).ptap(arguments);
}

void add(const AddArguments& arguments) {
  FromFiles(arguments.output).add(arguments);
}

}  // namespace weft::cli
