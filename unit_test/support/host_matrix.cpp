#include <support/host_matrix.hpp>

#include <algorithm>

namespace weft::test {

Row HostMatrix::row(Index i) const {
  Row result;
  for (Index k = row_map[i]; k < row_map[i + 1]; ++k) result.push_back({entries[k], values[k]});
  return result;
}

void HostMatrix::append(const Row& row) {
  for (const Entry& entry : row) {
    entries.push_back(entry.column);
    values.push_back(entry.value);
  }
  row_map.push_back(nnz());
  ++num_rows;
}

HostMatrix from_rows(Index num_cols, const std::vector<Row>& rows) {
  HostMatrix a = zeros(0, num_cols);
  for (const Row& row : rows) a.append(row);
  return a;
}

HostMatrix from_dense(const std::vector<std::vector<Value>>& rows) {
  HostMatrix a = zeros(0, Index(rows.front().size()));
  for (const auto& numbers : rows) {
    Row row;
    for (Index j = 0; j < a.num_cols; ++j) {
      if (numbers[j] != 0.0) row.push_back({j, numbers[j]});
    }
    a.append(row);
  }
  return a;
}

HostMatrix zeros(Index num_rows, Index num_cols) {
  return {num_rows, num_cols, std::vector<Index>(num_rows + 1), {}, {}};
}

HostMatrix ones(Index num_rows, Index num_cols) {
  Row row;
  for (Index j = 0; j < num_cols; ++j) row.push_back({j, 1.0});
  return from_rows(num_cols, std::vector<Row>(num_rows, row));
}

HostMatrix identity(Index size) {
  HostMatrix a = zeros(0, size);
  for (Index i = 0; i < size; ++i) a.append({{i, 1.0}});
  return a;
}

HostMatrix scaled(HostMatrix a, Value factor) {
  for (Value& value : a.values) value *= factor;
  return a;
}

HostMatrix real_part(HostMatrix a) {
  for (Value& value : a.values) value.imag(0);
  return a;
}

HostMatrix reversed(const HostMatrix& a) {
  HostMatrix result = zeros(0, a.num_cols);
  for (Index i = 0; i < a.num_rows; ++i) {
    Row row = a.row(i);
    std::reverse(row.begin(), row.end());
    result.append(row);
  }
  return result;
}

HostMatrix transposed(const HostMatrix& a) {
  std::vector<Row> columns(a.num_cols);
  for (Index i = 0; i < a.num_rows; ++i) {
    for (const Entry& entry : a.row(i)) columns[entry.column].push_back({i, entry.value});
  }
  return from_rows(a.num_rows, columns);
}

HostMatrix row_range(const HostMatrix& a, Index first, Index last) {
  HostMatrix result = zeros(0, a.num_cols);
  for (Index i = first; i < last; ++i) result.append(a.row(i));
  return result;
}

}  // namespace weft::test
