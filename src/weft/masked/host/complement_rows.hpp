// The columns of a row of A·B that its row of the mask does not have.
#pragma once

#include <weft/masked/host/matchers.hpp>
#include <weft/masked/tuning.hpp>
#include <weft/spgemm/host/plan.hpp>

#include <span>

namespace weft::detail::masked {

/// `barred` is the mask's row, sorted and free of repeats.
template <class Ops, class Offset, class Ordinal>
struct ComplementRows {
  const host::Operands<Offset, Ordinal>& in;
  host::WordTable<Ordinal>& table;

  std::int64_t count(std::int64_t row, std::span<const Ordinal> barred) const {
    if (std::ssize(barred) == in.b.num_cols) return 0;
    const std::int64_t products = products_of(row);
    if (is_tiny(products)) {
      Ordinal columns[tiny];
      return sort_out(row, barred, columns);
    }
    mark(row, products);
    std::int64_t columns = table.count_columns();
    table.find([&](const auto finder) {
      for (const Ordinal column : barred) columns -= holds(finder, column);
    });
    table.clear();
    return columns;
  }

  /// For a row whose count is not zero. `whole` has room for the row of A·B.
  void write(std::int64_t row, std::span<const Ordinal> barred, Ordinal* whole,
             Ordinal* columns) const {
    const std::int64_t products = products_of(row);
    if (is_tiny(products)) {
      Ordinal found[tiny];
      const int count = sort_out(row, barred, found);
      std::copy_n(found, count, columns);
      return;
    }
    mark(row, products);
    const Ordinal* next = whole;
    const Ordinal* const end = whole + table.count_columns();
    table.template rank<Ops>(whole);
    table.clear();
    for (const Ordinal column : barred) {
      while (next != end && *next < column) *columns++ = *next++;
      next += next != end && *next == column;
    }
    std::copy(next, end, columns);
  }

 private:
  static constexpr int tiny = tuning::most_sorted_products;

  static bool is_tiny(std::int64_t products) { return products <= (Ops::has_vectors ? tiny : 0); }

  std::int64_t products_of(std::int64_t row) const {
    return host::count_products(in, in.a.row_map[row], in.a.row_map[row + 1]);
  }

  /// Finds a tiny row's columns by sorting its products in registers, and returns their number.
  int sort_out(std::int64_t row, std::span<const Ordinal> barred, Ordinal* columns) const {
    Ordinal keys[tiny + 16] = {};
    int size = 0;
    for (std::int64_t k = in.a.row_map[row]; k < in.a.row_map[row + 1]; ++k) {
      const Offset* picked = in.b.row_map + in.a.entries[k];
      for (std::int64_t l = picked[0]; l < picked[1]; l += 16) {
        const auto few = int(std::min<std::int64_t>(picked[1] - l, 16));
        Ops::copy_few(in.b.entries + l, few, keys + size);
        size += few;
      }
    }
    if (size == 0) return 0;
    if constexpr (Ops::has_vectors) Ops::sort_few(keys, std::min(size, tiny));
    for (const Ordinal column : barred) {
      for (int i = 0; i < tiny; ++i) keys[i] = keys[i] == column ? -1 : keys[i];
    }
    int count = 0;
    for (int i = 0; i < size; ++i) {
      columns[count] = keys[i];
      count += (keys[i] >= 0) & (i == 0 || keys[i] != keys[i - 1]);
    }
    return count;
  }

  void mark(std::int64_t row, std::int64_t products) const {
    constexpr int capacity = host::tuning::batch_terms;
    const std::int64_t begin = in.a.row_map[row];
    const std::int64_t end = in.a.row_map[row + 1];
    table.begin_row(std::min(products, host::words_for(in.b.num_cols)));
    Ordinal words[capacity + 16];
    std::uint32_t masks[capacity + 16];
    int size = 0;
    for (std::int64_t k = begin; k < end; ++k) {
      const Offset* picked = in.b.row_map + in.a.entries[k];
      for (std::int64_t l = picked[0], stop = picked[1]; l < stop; l += 16) {
        const auto few = int(std::min<std::int64_t>(stop - l, 16));
        Ops::split_few(in.b.entries + l, few, words + size, masks + size);
        size += few;
        if (size >= capacity) table.mark(words, masks, std::exchange(size, 0));
      }
    }
    table.mark(words, masks, size);
    table.template end_row<Ops>();
  }
};

}  // namespace weft::detail::masked
