// Permuting: rows are moved whole, their columns renamed, and the result sorted if it needs that.
#pragma once

#include <weft/core/pattern_checks_impl.hpp>
#include <weft/operations/patterns.hpp>

namespace weft::detail::operations {

template <class Ordinal>
struct IsNotInverted {
  const Ordinal* order;
  const Ordinal* inverse;
  std::int64_t length;

  KOKKOS_INLINE_FUNCTION bool operator()(std::int64_t i) const {
    return order[i] < 0 || order[i] >= length || inverse[order[i]] != i;
  }
};

/// Throws unless `order` is a permutation. Null for an empty one.
template <class Space, class Ordinal>
const Ordinal* invert(const Space& exec, const char* name, const Ordinal* order,
                      std::int64_t length, Arena& work) {
  if (length == 0) return nullptr;
  auto* inverse = work.take<Ordinal>(length);
  Kokkos::parallel_for(
      "weft::permute::invert", indices(exec, length), KOKKOS_LAMBDA(std::int64_t i) {
        if (order[i] >= 0 && order[i] < length) inverse[order[i]] = Ordinal(i);
      });
  const std::int64_t fault = first_fault<typename Space::execution_space>(
      exec, length, IsNotInverted<Ordinal>{order, inverse, length});
  if (fault >= length) return inverse;
  const Ordinal index = read_back(exec, order + fault);
  throw Error(ErrorCode::invalid_argument,
              name + (" holds " + with_commas(index)) +
                  (index < 0 || index >= length ? "" : " more than once") +
                  "; it must hold each index from 0 to " + with_commas(length - 1) + " once");
}

template <class Space, class Offset, class Ordinal>
auto Patterns<Space, Offset, Ordinal>::permute(const Pattern& a, std::span<const Ordinal> rows,
                                               std::span<const Ordinal> columns) const -> Map {
  check_length("row_order", rows.size(), a.num_rows, "rows");
  check_length("column_order", columns.size(), a.num_cols, "columns");
  const bool was_sorted = inspect(a);
  const std::int64_t offsets = std::int64_t(a.num_rows) + 1;
  work.reserve(Arena::bytes_for<Ordinal>(std::ssize(rows)) +
               Arena::bytes_for<Ordinal>(std::ssize(columns)) + Arena::bytes_for<Offset>(offsets) +
               Arena::bytes_for<Ordinal>(a.nnz) + Arena::bytes_for<Offset>(a.nnz));
  const Ordinal* old_rows = rows.empty() ? nullptr : rows.data();
  const Ordinal* new_rows = invert(exec, "row_order", old_rows, std::ssize(rows), work);
  const Ordinal* new_columns =
      columns.data() == old_rows && columns.size() == rows.size()
          ? new_rows
          : invert(exec, "column_order", columns.data(), std::ssize(columns), work);
  if (a.nnz == 0) return {a};

  auto* row_map = work.take<Offset>(offsets);
  auto* entries = work.take<Ordinal>(a.nnz);
  auto* origins = work.take<Offset>(a.nnz);
  prefix_sums(
      exec, a.num_rows, row_map, KOKKOS_LAMBDA(std::int64_t row) {
        const std::int64_t old = old_rows != nullptr ? old_rows[row] : row;
        return a.row_map[old + 1] - a.row_map[old];
      });
  const Pattern moved{row_map, entries, a.num_rows, a.num_cols, a.nnz};
  for_each_position(
      exec, "weft::permute::move", walk(moved), KOKKOS_LAMBDA(Ordinal row, Offset k) {
        const Offset origin =
            k - row_map[row] + a.row_map[old_rows != nullptr ? old_rows[row] : row];
        origins[k] = origin;
        entries[k] = new_columns != nullptr ? new_columns[a.entries[origin]] : a.entries[origin];
      });
  if (was_sorted && new_columns == nullptr) return {moved, nullptr, origins};
  return sort(moved, origins);
}

}  // namespace weft::detail::operations
