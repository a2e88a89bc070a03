#include "inputs/host_problem.hpp"
#include "weft_types.hpp"

#include <weft/io.hpp>

#include <limits>

namespace bench {
namespace {

namespace gallery = weft::gallery;

template <class Matrix>
HostMatrix to_host_matrix(const Matrix& from) {
  auto to = std::make_shared<gallery::Matrix>();
  to->num_rows = std::int32_t(from.num_rows());
  to->num_cols = std::int32_t(from.num_cols());
  to->row_map.resize(from.num_rows() + 1);
  to->entries.resize(from.nnz());
  to->values.resize(from.nnz());
  std::copy_n(from.row_map.data(), to->row_map.size(), to->row_map.begin());
  std::copy_n(from.entries.data(), from.nnz(), to->entries.begin());
  if constexpr (std::is_floating_point_v<typename Matrix::scalar_type>) {
    std::copy_n(from.values.data(), from.nnz(), to->values.begin());
    return {to, nullptr};
  } else {
    const auto imaginary = std::make_shared<gallery::Array<double>>(from.nnz());
    for (std::int64_t k = 0; k < from.nnz(); ++k) {
      to->values[k] = from.values(k).real();
      (*imaginary)[k] = from.values(k).imag();
    }
    return {to, imaginary};
  }
}

}  // namespace

HostProblem read_problem(const std::string& path, Types types) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  weft::MatrixMarketReader reader(path);
  const auto& header = reader.header();
  const bool is_complex = header.field == weft::MatrixMarketHeader::Field::complex;
  if (is_complex && !types.is_complex()) throw NeedsComplex();
  if (std::max(header.num_rows, header.num_cols) >= std::numeric_limits<std::int32_t>::max()) {
    throw std::runtime_error(path + ": the benchmark takes fewer than 2^31 - 1 rows and columns");
  }
  HostMatrix a;
  visit_types<Host>(types,
                    [&](auto empty) { a = to_host_matrix(reader.read<decltype(empty)>(Host())); });
  if (!is_complex) a.imaginary = nullptr;
  return {a, header.num_rows == header.num_cols ? a : transposed(a)};
}

}  // namespace bench
