// Dense matrices on the host, and the operations on them as the textbook has them.
#pragma once

#include <apply/subject.hpp>
#include <support/generators.hpp>

namespace weft::test {

struct HostDense {
  Index num_rows = 0, num_cols = 0;
  /// Row by row.
  std::vector<Value> values;

  Value& operator()(Index i, Index j) { return values[i * num_cols + j]; }
  Value operator()(Index i, Index j) const { return values[i * num_cols + j]; }
  bool operator==(const HostDense&) const = default;
};

inline HostDense filled(Index num_rows, Index num_cols, Value value) {
  return {num_rows, num_cols, std::vector<Value>(num_rows * num_cols, value)};
}

inline HostDense random_dense(Generator& random, Index num_rows, Index num_cols, bool complex) {
  HostDense m = filled(num_rows, num_cols, 0);
  for (Value& value : m.values) value = complex ? random.value() : random.value().real();
  return m;
}

inline HostDense flipped(const HostDense& m) {
  HostDense t = filled(m.num_cols, m.num_rows, 0);
  for (Index i = 0; i < m.num_rows; ++i) {
    for (Index j = 0; j < m.num_cols; ++j) t(j, i) = m(i, j);
  }
  return t;
}

inline HostMatrix as_read(HostMatrix a, Read read) {
  if (read == Read::conjugated || read == Read::conjugate_transposed) {
    for (Value& value : a.values) value = std::conj(value);
  }
  return read >= Read::transposed ? transposed(a) : a;
}

inline HostDense applied(Value alpha, const HostMatrix& a, const HostDense& x, Value beta,
                         HostDense y) {
  for (Value& value : y.values) value = beta == 0.0 ? 0 : beta * value;
  for (Index i = 0; i < a.num_rows; ++i) {
    for (Index k = a.row_map[i]; k < a.row_map[i + 1]; ++k) {
      for (Index j = 0; j < y.num_cols; ++j) y(i, j) += alpha * a.values[k] * x(a.entries[k], j);
    }
  }
  return y;
}

inline HostMatrix sampled(Value alpha, const HostDense& u, const HostDense& v, Value beta,
                          HostMatrix c) {
  for (Index i = 0; i < c.num_rows; ++i) {
    for (Index k = c.row_map[i]; k < c.row_map[i + 1]; ++k) {
      c.values[k] = beta == 0.0 ? 0 : beta * c.values[k];
      for (Index j = 0; j < u.num_cols; ++j) c.values[k] += alpha * u(i, j) * v(j, c.entries[k]);
    }
  }
  return c;
}

/// The elements of a matrix of blocks, whose values are stored block by block.
inline HostMatrix unblocked(const HostMatrix& blocks, int height, int width) {
  HostMatrix a = zeros(0, blocks.num_cols * width);
  for (Index i = 0; i < blocks.num_rows * height; ++i) {
    Row row;
    for (Index k = blocks.row_map[i / height]; k < blocks.row_map[i / height + 1]; ++k) {
      for (int j = 0; j < width; ++j) {
        row.push_back(
            {blocks.entries[k] * width + j, blocks.values[(k * height + i % height) * width + j]});
      }
    }
    a.append(row);
  }
  return a;
}

/// Matrices with every kind of row: none, short, mixed, and long enough for many tasks.
inline std::vector<HostMatrix> every_kind_of_row() {
  Generator random(1);
  HostMatrix with_long_rows = random.uniform(40, 6000, 0, 3);
  for (const Index length : {6000, 0, 2500, 2500, 1, 300, 127, 128, 129, 1023, 1024, 1025, 5000}) {
    with_long_rows.append(random.row(length, 0, 6000));
  }
  HostMatrix mostly_empty = zeros(3000, 50);
  mostly_empty.append(random.row(20, 0, 50));
  return {random.stencil(9, 8, 7, false),
          random.stencil(6, 5, 4, true),
          random.shuffled(random.with_repeats(random.power_law(400, 300, 150), 10)),
          with_long_rows,
          mostly_empty,
          random.uniform(60, 70'000, 0, 40),
          ones(1, 1)};
}

}  // namespace weft::test
