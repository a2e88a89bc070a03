// The tests' own matrix: plain vectors of the widest types, which may hold anything, valid or not.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

namespace weft::test {

using Index = std::int64_t;
using Value = std::complex<double>;

struct Entry {
  Index column = 0;
  Value value;
};
using Row = std::vector<Entry>;

struct HostMatrix {
  Index num_rows = 0;
  Index num_cols = 0;
  std::vector<Index> row_map{0};
  std::vector<Index> entries;
  std::vector<Value> values;

  Index nnz() const { return Index(entries.size()); }
  Row row(Index i) const;
  void append(const Row& row);
  bool operator==(const HostMatrix&) const = default;
};

/// Stores each row exactly as given.
HostMatrix from_rows(Index num_cols, const std::vector<Row>& rows);
/// Stores the numbers that are not zero.
HostMatrix from_dense(const std::vector<std::vector<Value>>& rows);
/// No entries.
HostMatrix zeros(Index num_rows, Index num_cols);
HostMatrix ones(Index num_rows, Index num_cols);
HostMatrix identity(Index size);

HostMatrix scaled(HostMatrix a, Value factor);
HostMatrix real_part(HostMatrix a);
/// Each row stored backwards.
HostMatrix reversed(const HostMatrix& a);
HostMatrix transposed(const HostMatrix& a);
/// Rows `first` up to `last`.
HostMatrix row_range(const HostMatrix& a, Index first, Index last);

/// Values in a scalar type of the library, which drops their imaginary parts if it is real.
template <class Scalar>
std::vector<Scalar> values_as(const std::vector<Value>& values) {
  std::vector<Scalar> result;
  result.reserve(values.size());
  for (const Value& value : values) {
    if constexpr (std::is_arithmetic_v<Scalar>) {
      result.push_back(Scalar(value.real()));
    } else {
      using Real = typename Scalar::value_type;
      result.emplace_back(Real(value.real()), Real(value.imag()));
    }
  }
  return result;
}

template <class Scalar>
std::vector<Value> values_from(const Scalar* values, Index count) {
  std::vector<Value> result(count);
  for (Index k = 0; k < count; ++k) {
    if constexpr (std::is_arithmetic_v<Scalar>) {
      result[k] = double(values[k]);
    } else {
      result[k] = {double(values[k].real()), double(values[k].imag())};
    }
  }
  return result;
}

}  // namespace weft::test
