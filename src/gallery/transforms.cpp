#include <gallery/transforms.hpp>

#include <algorithm>
#include <numeric>

namespace weft::gallery {
namespace {

/// Apart from the streams of the values (0) and of the patterns (1 to 31).
constexpr std::uint64_t stream = 32;

/// Fisher-Yates, since std::shuffle differs between standard libraries.
void shuffle(std::span<Index> items, std::int64_t first_draw) {
  for (Index k = 1; k < Index(items.size()); ++k) {
    std::swap(items[k], items[pick(stream, first_draw + k, k + 1)]);
  }
}

void append_range(Columns& columns, Index first, Index end) {
  for (Index col = first; col < end; ++col) columns.push_back(col);
}

}  // namespace

Matrix transposed(const Matrix& a) {
  Array<Index> rows(a.nnz());
  for_each_index(a.num_rows, [&](std::int64_t row) {
    std::fill(rows.begin() + a.row_map[row], rows.begin() + a.row_map[row + 1], Index(row));
  });
  return from_pairs(a.num_cols, a.num_rows, a.entries, rows);
}

Matrix product(const Matrix& a, const Matrix& b) {
  return from_rows(a.num_rows, b.num_cols, [&](Index row, Columns& columns) {
    // Multigrid rows are short and repeat heavily, so a search beats sorting every product.
    for (const Index inner : row_of(a, row)) {
      for (const Index col : row_of(b, inner)) {
        if (std::ranges::find(columns, col) == columns.end()) columns.push_back(col);
      }
    }
  });
}

Matrix blocked(const Matrix& a, int height, int width) {
  return from_rows(dimension(double(a.num_rows) * height), dimension(double(a.num_cols) * width),
                   [&](Index row, Columns& columns) {
                     for (const Index node : row_of(a, row / height)) {
                       append_range(columns, node * width, (node + 1) * width);
                     }
                   });
}

Matrix mixed_blocked(const Matrix& a, int most) {
  Columns first_unknown{0};
  Columns node_of;
  for (Index node = 0; node < a.num_rows; ++node) {
    first_unknown.push_back(dimension(first_unknown.back() + 1.0 + pick(stream, node, most)));
    node_of.resize(first_unknown.back(), node);
  }
  const Index size = first_unknown.back();
  return from_rows(size, size, [&](Index row, Columns& columns) {
    for (const Index node : row_of(a, node_of[row])) {
      append_range(columns, first_unknown[node], first_unknown[node + 1]);
    }
  });
}

Matrix thinned(const Matrix& a, double probability) {
  return from_rows(a.num_rows, a.num_cols, [&](Index row, Columns& columns) {
    for (std::int64_t k = a.row_map[row]; k < a.row_map[row + 1]; ++k) {
      if (a.entries[k] == row || uniform(stream, k) >= probability) columns.push_back(a.entries[k]);
    }
  });
}

Matrix renumbered(const Matrix& a, const Columns& order) {
  Array<Index> number(a.num_rows);
  for_each_index(a.num_rows, [&](std::int64_t i) { number[order[i]] = Index(i); });
  return from_rows(a.num_rows, a.num_cols, [&](Index row, Columns& columns) {
    for (const Index col : row_of(a, order[row])) columns.push_back(number[col]);
  });
}

Matrix shuffled(const Matrix& a) {
  Columns order(a.num_rows);
  std::iota(order.begin(), order.end(), 0);
  shuffle(order, 0);
  return renumbered(a, order);
}

Matrix with_dense_lines(const Matrix& a, int rows, int cols) {
  Columns dense_rows;
  Columns dense_cols;
  for (int k = 0; k < rows; ++k) dense_rows.push_back(Index((k + 0.3) / rows * a.num_rows));
  for (int k = 0; k < cols; ++k) {
    const auto col = Index((k + 0.7) / cols * a.num_cols);
    if (!std::ranges::binary_search(dense_rows, col)) dense_cols.push_back(col);
  }
  return from_rows(a.num_rows, a.num_cols, [&](Index row, Columns& columns) {
    if (std::ranges::binary_search(dense_rows, row)) {
      append_range(columns, 0, a.num_cols);
    } else {
      std::ranges::merge(row_of(a, row), dense_cols, std::back_inserter(columns));
    }
  });
}

Matrix widened(const Matrix& a, Index num_cols) {
  return from_rows(a.num_rows, num_cols, [&](Index row, Columns& columns) {
    for (const Index col : row_of(a, row)) columns.push_back(pick(stream, col, num_cols));
  });
}

Matrix unsorted(Matrix a) {
  for_each_index(a.num_rows, [&](std::int64_t row) {
    Index* const entries = a.entries.data();
    shuffle({entries + a.row_map[row], entries + a.row_map[row + 1]}, a.row_map[row]);
  });
  return a;
}

}  // namespace weft::gallery
