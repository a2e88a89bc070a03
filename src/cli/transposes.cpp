// weft transpose and weft ptap. An empty call shows at once whether the back end is there.
#include <cli/computation.hpp>
#include <weft/galerkin.hpp>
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
    MatrixMarketReader a_file(arguments.a);
    std::optional<MatrixMarketReader> p_file;
    if (!same_file(arguments.a, arguments.p)) p_file.emplace(arguments.p);
    const MatrixMarketHeader& a = a_file.header();
    const MatrixMarketHeader& p = p_file ? p_file->header() : a;
    if (a.num_rows != a.num_cols || a.num_cols != p.num_rows) {
      throw Error(ErrorCode::invalid_argument, "A (" + origin({arguments.a}) + ") is " +
                                                   detail::shape_text(a.num_rows, a.num_cols) +
                                                   " and P (" + origin({arguments.p}) + ") is " +
                                                   detail::shape_text(p.num_rows, p.num_cols) +
                                                   "; A must be square, with as many rows as P");
    }
    Needs needs;
    needs.include(a);
    needs.include(p);
    const Options options{.backend = arguments.backend};
    with_matrix_type<Space>(needs, [&](auto type) {
      using Matrix = typename decltype(type)::type;
      GalerkinHandle<Matrix> handle(options);
      weft::ptap(exec_, handle, Matrix(), Matrix());
      const Step reading("reading");
      const auto A = read<Matrix>(a_file, "A", arguments.a);
      const auto P = p_file ? read<Matrix>(*p_file, "P", arguments.p) : A;
      if (!p_file) summary_.add("P", "the same as A");
      times_ = "read " + reading.elapsed();
      const Step step("multiplying");
      with_enough_offsets(A, P, [&](const auto& fine, const auto& prolongator) {
        auto used = take_or_make<std::decay_t<decltype(fine)>>(handle, options);
        const auto C = weft::ptap(exec_, used, fine, prolongator);
        deliver(C, used.backend(), "ptap", step);
      });
    });
  }

 private:
  /// The handle itself if it is for Wanted, and otherwise a new one.
  template <class Wanted, class Matrix>
  static GalerkinHandle<Wanted> take_or_make(GalerkinHandle<Matrix>& handle,
                                             [[maybe_unused]] const Options& options) {
    if constexpr (std::is_same_v<Wanted, Matrix>) {
      return std::move(handle);
    } else {
      return GalerkinHandle<Wanted>(options);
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

}  // namespace weft::cli
