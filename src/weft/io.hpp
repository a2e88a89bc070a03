// Matrix Market files, plain or gzip. The path "-" is standard input or output.
//
// A matrix that is read has sorted rows with repeats summed in the file's order, so its bits do not
// depend on the thread count. Values that are written read back to the same bits. Text is handled
// on `exec` if that is a host space, and on the default host space if not. Every call is complete
// when it returns, and every fault is a weft::Error that names the file and, if it has one, the
// line.
#pragma once

#include <weft/core/matrix_traits.hpp>
#include <weft/core/pattern_checks.hpp>
#include <weft/io/matrix_market.hpp>
#include <weft/io/output_file.hpp>
#include <weft/io/text_input.hpp>

namespace weft {
namespace detail {

template <class Space>
concept ExecutionSpace = Kokkos::is_execution_space<Space>::value;

template <class Matrix, class Traits = MatrixTraits<Matrix>>
using MatrixMarketFor =
    MatrixMarket<typename Traits::Scalar, typename Traits::Offset, typename Traits::Ordinal>;

}  // namespace detail

/// An open file whose header is known, for choosing a matrix type before reading the entries. The
/// entries can be read once, so the file may be a pipe.
class MatrixMarketReader {
 public:
  explicit MatrixMarketReader(const std::string& path);

  const MatrixMarketHeader& header() const { return header_; }

  template <detail::AnyCsr Matrix, class Space>
  Matrix read(const Space& exec, const ReadOptions& options = {}) {
    detail::ViewStorage<Matrix, Space> storage(exec);
    fill<Matrix>(exec, options, storage, nullptr);
    return matrix(storage, options.transpose);
  }

  /// What read() returns, and its transpose, from one pass over the file.
  template <detail::AnyCsr Matrix, class Space>
  std::pair<Matrix, Matrix> read_with_transpose(const Space& exec,
                                                const ReadOptions& options = {}) {
    detail::ViewStorage<Matrix, Space> first(exec);
    detail::ViewStorage<Matrix, Space> second(exec);
    fill<Matrix>(exec, options, first, &second);
    return {matrix(first, options.transpose), matrix(second, !options.transpose)};
  }

 private:
  template <class Matrix, class Space>
  void fill(const Space& exec, const ReadOptions& options, detail::ResultStorage& storage,
            detail::ResultStorage* transpose) {
    static_assert(
        Kokkos::SpaceAccessibility<Space,
                                   typename detail::MatrixTraits<Matrix>::Memory>::accessible,
        "The execution space cannot reach this matrix's memory");
    detail::MatrixMarketFor<Matrix>::read(detail::SpaceExecutor<Space>(exec), input_, header_,
                                          options, storage, transpose);
  }

  template <class Matrix, class Space>
  Matrix matrix(const detail::ViewStorage<Matrix, Space>& storage, bool transposed) const {
    return transposed ? storage.matrix(header_.num_cols, header_.num_rows)
                      : storage.matrix(header_.num_rows, header_.num_cols);
  }

  detail::TextInput input_;
  MatrixMarketHeader header_;
};

/// An output that is known to be writable before its matrix has been computed. A file of that name
/// stays as it is until write() has succeeded. It takes one matrix.
class MatrixMarketWriter {
 public:
  /// A path that ends in ".gz" is compressed.
  explicit MatrixMarketWriter(const std::string& path);

  template <class Space, detail::AnyCsr Matrix>
  void write(const Space& exec, const Matrix& A, const WriteOptions& options = {}) {
    using Traits = detail::MatrixTraits<Matrix>;
    const auto a = detail::raw<Space>(A, detail::write_operation, "A");
    try {
      detail::PatternChecks<Space, typename Traits::Offset, typename Traits::Ordinal>::validate(
          exec, a.pattern, "A");
      detail::MatrixMarketFor<Matrix>::write(detail::SpaceExecutor<Space>(exec), output_, a,
                                             options);
    } catch (...) {
      detail::rethrow_from(detail::write_operation);
    }
  }

 private:
  detail::OutputFile output_;
};

/// Reads a file of any format, field and symmetry. Matrix is a CsrMatrix or a
/// KokkosSparse::CrsMatrix; a complex file needs a complex one.
template <detail::AnyCsr Matrix, detail::ExecutionSpace Space>
Matrix read_matrix_market(const Space& exec, const std::string& path,
                          const ReadOptions& options = {}) {
  return MatrixMarketReader(path).read<Matrix>(exec, options);
}

template <detail::AnyCsr Matrix>
Matrix read_matrix_market(const std::string& path, const ReadOptions& options = {}) {
  return read_matrix_market<Matrix>(typename detail::MatrixTraits<Matrix>::Space(), path, options);
}

/// Writes A's entries, in their stored order, as a general coordinate file.
template <class Space, detail::AnyCsr Matrix>
void write_matrix_market(const Space& exec, const std::string& path, const Matrix& A,
                         const WriteOptions& options = {}) {
  MatrixMarketWriter(path).write(exec, A, options);
}

template <detail::AnyCsr Matrix>
void write_matrix_market(const std::string& path, const Matrix& A,
                         const WriteOptions& options = {}) {
  write_matrix_market(typename detail::MatrixTraits<Matrix>::Space(), path, A, options);
}

}  // namespace weft
