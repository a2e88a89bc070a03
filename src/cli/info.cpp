// weft info
#include <cli/commands.hpp>
#include <cli/matrix_types.hpp>
#include <cli/report.hpp>
#include <cli/spy.hpp>
#include <weft/io.hpp>

#include <complex>
#include <filesystem>

namespace weft::cli {
namespace {

using detail::with_commas;
using Value = std::complex<double>;

[[maybe_unused]] Value value_of(double value) {
  return value;
}

[[maybe_unused]] Value value_of(const Kokkos::complex<double>& value) {
  return {value.real(), value.imag()};
}

template <class Matrix>
std::int64_t row_length(const Matrix& A, std::int64_t row) {
  return A.row_map(row + 1) - A.row_map(row);
}

/// Calls visit(row, column, value).
template <class Matrix, class Visit>
void for_each_entry(const Matrix& A, Visit visit) {
  for (std::int64_t row = 0; row < A.num_rows(); ++row) {
    for (std::int64_t k = A.row_map(row); k < A.row_map(row + 1); ++k) {
      visit(row, std::int64_t(A.entries(k)), value_of(A.values(k)));
    }
  }
}

template <class Matrix>
void describe_rows(const Matrix& A, Table& table) {
  std::int64_t shortest = A.nnz();
  std::int64_t longest = 0;
  std::int64_t empty = 0;
  for (std::int64_t row = 0; row < A.num_rows(); ++row) {
    const std::int64_t length = row_length(A, row);
    shortest = std::min(shortest, length);
    longest = std::max(longest, length);
    empty += length == 0 ? 1 : 0;
  }
  table.add("row lengths", with_commas(shortest) + " to " + with_commas(longest) + ", mean " +
                               number_text(double(A.nnz()) / double(A.num_rows()), 4));
  table.add("empty rows", with_commas(empty));
}

template <class Matrix>
void describe_band(const Matrix& A, Table& table) {
  std::int64_t diagonal = 0;
  std::int64_t below = 0;
  std::int64_t above = 0;
  for_each_entry(A, [&](std::int64_t row, std::int64_t col, Value) {
    diagonal += row == col ? 1 : 0;
    below = std::max(below, row - col);
    above = std::max(above, col - row);
  });
  table.add("diagonal", with_commas(diagonal) + " of " +
                            with_commas(std::min(A.num_rows(), A.num_cols())) + " stored");
  table.add("bandwidth", with_commas(below) + " below, " + with_commas(above) + " above");
}

template <class Matrix>
void describe_values(const Matrix& A, Table& table) {
  std::int64_t zeros = 0;
  std::int64_t not_finite = 0;
  double least = std::numeric_limits<double>::infinity();
  double most = 0;
  for_each_entry(A, [&](std::int64_t, std::int64_t, Value value) {
    if (!std::isfinite(value.real()) || !std::isfinite(value.imag())) {
      ++not_finite;
    } else if (value == 0.0) {
      ++zeros;
    } else {
      const double magnitude = std::abs(value);
      least = std::min(least, magnitude);
      most = std::max(most, magnitude);
    }
  });
  if (most > 0) table.add("magnitudes", number_text(least) + " to " + number_text(most));
  table.add("stored zeros", with_commas(zeros));
  table.add("NaN or infinite", with_commas(not_finite));
}

/// Symmetry is found from the entries, whatever the banner says.
template <class Matrix>
void describe_square(const Matrix& A, Table& table) {
  bool pattern = true;
  bool symmetric = true;
  bool skew = true;
  bool hermitian = true;
  std::int64_t products = 0;
  for_each_entry(A, [&](std::int64_t row, std::int64_t col, Value value) {
    products += row_length(A, col);
    if (!pattern) return;
    const auto* const end = A.entries.data() + A.row_map(col + 1);
    const auto* const mirror = std::lower_bound(end - row_length(A, col), end, row);
    pattern = mirror != end && *mirror == row;
    if (!pattern) return;
    const Value other = value_of(A.values(mirror - A.entries.data()));
    symmetric = symmetric && other == value;
    skew = skew && other == -value;
    hermitian = hermitian && other == std::conj(value);
  });
  table.add("symmetry", !pattern    ? "none"
                        : symmetric ? "symmetric"
                        : hermitian ? "Hermitian"
                        : skew      ? "skew-symmetric"
                                    : "pattern only");
  table.add("products in A A", with_commas(products));
}

}  // namespace

void info(const InfoArguments& arguments) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  std::optional<detail::OutputFile> picture;
  if (arguments.spy) picture.emplace(*arguments.spy);
  MatrixMarketReader file(arguments.path);
  Needs needs;
  needs.include(file.header());
  Table table;
  with_matrix_type<Host>(needs, [&](auto type) {
    Step step("reading A");
    const auto A = file.read<typename decltype(type)::type>(Host(), {.progress = step.progress()});
    table.add("form", file.header().form());
    table.add("size", size_text(A));
    if (A.nnz() > 0) {
      describe_rows(A, table);
      describe_band(A, table);
      describe_values(A, table);
      if (A.num_rows() == A.num_cols()) describe_square(A, table);
    }
    if (!picture) return;
    Spy spy(A.num_rows(), A.num_cols());
    for_each_entry(A, [&](std::int64_t row, std::int64_t col, Value) { spy.add(row, col); });
    picture->write(spy.svg(arguments.path == "-"
                               ? "standard input"
                               : std::filesystem::path(arguments.path).filename().string()));
    picture->commit();
  });
  if (picture && picture->is_standard_output()) {
    print_summary(table);
  } else {
    print(table.text());
  }
}

}  // namespace weft::cli
