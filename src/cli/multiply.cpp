// weft multiply
#include <cli/computation.hpp>
#include <weft/masked.hpp>
#include <weft/spgemm.hpp>

#include <list>

namespace weft::cli {
namespace {

/// An open file, and the operands that come from one pass over it.
struct Input {
  explicit Input(const std::string& path) : file(path) {}

  MatrixMarketReader file;
  std::vector<std::size_t> operands;
};

/// The operands' names in messages; the mask may be absent.
constexpr std::array names{"A", "B", "M"};

class Multiplication : Computation {
 public:
  explicit Multiplication(const MultiplyArguments& arguments)
      : Computation(arguments.output), arguments_(arguments) {}

  void from_files() {
    operands_ = {arguments_.a, arguments_.b};
    if (arguments_.mask) operands_.push_back({*arguments_.mask});
    std::list<Input> inputs;
    std::vector<MatrixMarketHeader> headers;
    for (std::size_t o = 0; o < operands_.size(); ++o) {
      auto input = std::ranges::find_if(inputs, [&](const Input& earlier) {
        return same_file(operands_[earlier.operands[0]].path, operands_[o].path);
      });
      if (input == inputs.end()) input = inputs.emplace(input, operands_[o].path);
      input->operands.push_back(o);
      headers.push_back(input->file.header());
    }
    check_shapes(headers);
    Needs needs;
    for (const MatrixMarketHeader& header : headers) needs.include(header);
    needs.complex = is_complex(headers[0]) || is_complex(headers[1]);
    with_matrix_type<Space>(needs, [&](auto type) {
      using Matrix = typename decltype(type)::type;
      auto handles = ready_handles<Matrix>();
      const Step step("reading");
      std::array<Matrix, 3> matrices;
      for (Input& input : inputs) read(input, matrices);
      times_ = "read " + step.elapsed();
      for (std::size_t o = 0; o < operands_.size(); ++o) {
        summary_.add(names[o], size_text(matrices[o]) + " (" + origin(operands_[o]) +
                                   (o == 2 && arguments_.complement ? ", complemented)" : ")"));
      }
      finish(handles, matrices[0], matrices[1], matrices[2]);
    });
  }

  void from_case() {
    const GeneratedCase& generated = arguments_.generated;
    const Step step("generating");
    gallery::Problem problem = gallery::generate(generated.name, generated.size);
    times_ = "generate " + step.elapsed();
    with_matrix_type<Space>(needs_of(problem), [&](auto type) {
      using Matrix = typename decltype(type)::type;
      auto handles = ready_handles<Matrix>();
      const auto A = from_gallery<Matrix>(*problem.a);
      const auto B = problem.b == problem.a ? A : from_gallery<Matrix>(*problem.b);
      problem = {};
      summary_.add("case", generated.name + ": " +
                               std::string(gallery::find_case(generated.name).description));
      summary_.add("A", size_text(A));
      summary_.add("B", size_text(B));
      finish(handles, A, B, Matrix());
    });
  }

 private:
  template <class Matrix>
  struct Handles {
    SpgemmHandle<Matrix> whole;
    MaskedSpgemmHandle<Matrix> masked;
  };

  static bool is_complex(const MatrixMarketHeader& header) {
    return header.field == MatrixMarketHeader::Field::complex;
  }

  void check_shapes(const std::vector<MatrixMarketHeader>& headers) const {
    const auto shape = [](const MatrixMarketHeader& header, const Operand& operand) {
      return operand.transpose ? std::pair(header.num_cols, header.num_rows)
                               : std::pair(header.num_rows, header.num_cols);
    };
    const auto [a_rows, a_cols] = shape(headers[0], arguments_.a);
    const auto [b_rows, b_cols] = shape(headers[1], arguments_.b);
    if (a_cols == b_rows) {
      if (!arguments_.mask || shape(headers[2], operands_[2]) == std::pair(a_rows, b_cols)) return;
      throw Error(ErrorCode::invalid_argument,
                  "M (" + origin(operands_[2]) + ") is " +
                      detail::shape_text(headers[2].num_rows, headers[2].num_cols) +
                      " and the product is " + detail::shape_text(a_rows, b_cols) +
                      "; a mask needs the product's shape");
    }
    throw Error(
        ErrorCode::invalid_argument,
        "A (" + origin(arguments_.a) + ") is " + detail::shape_text(a_rows, a_cols) + " and B (" +
            origin(arguments_.b) + ") is " + detail::shape_text(b_rows, b_cols) +
            "; A needs as many columns as B has rows (see --transpose-a and --transpose-b)");
  }

  template <class Matrix>
  Matrix product(Handles<Matrix>& handles, const Matrix& A, const Matrix& B,
                 const Matrix& M) const {
    if (!arguments_.mask) return spgemm(exec_, handles.whole, A, B);
    return masked_spgemm(exec_, handles.masked, A, B, M,
                         arguments_.complement ? Keep::complement : Keep::mask);
  }

  /// An empty product shows at once whether the back end is there.
  template <class Matrix>
  Handles<Matrix> ready_handles() const {
    const Options options{.backend = arguments_.backend};
    Handles<Matrix> handles{SpgemmHandle<Matrix>(options), MaskedSpgemmHandle<Matrix>(options)};
    product(handles, Matrix(), Matrix(), Matrix());
    return handles;
  }

  template <class Matrix>
  void read(Input& input, std::array<Matrix, 3>& matrices) const {
    const std::size_t first = input.operands[0];
    Step step(std::string("reading ") + names[first]);
    const ReadOptions options{operands_[first].transpose, step.progress()};
#ifdef WEFT_HAS_COMPLEX_DOUBLE
    if (first == 2 && is_complex(input.file.header())) {  // A mask does not make C complex.
      using Mask = CsrMatrix<Kokkos::complex<double>, Space, typename Matrix::offset_type,
                             typename Matrix::ordinal_type>;
      const auto M = input.file.read<Mask>(exec_, options);
      matrices[first] = {M.num_rows(), M.num_cols(), M.row_map, M.entries, {}};
      return;
    }
#endif
    const auto turned = [&](std::size_t o) { return operands_[o].transpose != options.transpose; };
    const auto [own, other] = std::ranges::any_of(input.operands, turned)
                                  ? input.file.read_with_transpose<Matrix>(exec_, options)
                                  : std::pair(input.file.read<Matrix>(exec_, options), Matrix());
    for (const std::size_t o : input.operands) matrices[o] = turned(o) ? other : own;
  }

  template <class Matrix>
  void finish(Handles<Matrix>& handles, const Matrix& A, const Matrix& B, const Matrix& M) {
    const Step step("multiplying");
    const auto attempt = [&](auto& used, const auto& a, const auto& b, const auto& m) {
      const auto C = product(used, a, b, m);
      deliver(C, arguments_.mask ? used.masked.backend() : used.whole.backend(), "multiply", step);
    };
    with_enough_offsets(A, B, [&](const auto& a, const auto& b) {
      using Used = std::decay_t<decltype(a)>;
      if constexpr (std::is_same_v<Used, Matrix>) {
        attempt(handles, a, b, M);
      } else if constexpr (sizeof(typename Matrix::offset_type) < sizeof(std::int64_t)) {
        handles = {};
        auto wide = ready_handles<Used>();
        attempt(wide, a, b, with_wide_offsets(M));
      }
    });
  }

  const MultiplyArguments& arguments_;
  std::vector<Operand> operands_;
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
