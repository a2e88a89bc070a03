// Threaded assembly of patterns: matrices with sorted rows and no values yet.
#pragma once

#include <gallery/matrix.hpp>

#include <algorithm>
#include <functional>
#include <span>

namespace weft::gallery {

using Index = std::int32_t;
using Columns = std::vector<Index>;

/// Number `i` of a random stream, in [0, 1): the top 53 bits of splitmix64(stream * 2^40 + i).
inline double uniform(std::uint64_t stream, std::int64_t i) {
  std::uint64_t z = (stream << 40) + std::uint64_t(i) + 0x9E3779B97F4A7C15;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
  return double((z ^ (z >> 31)) >> 11) * 0x1p-53;
}

/// The same number, scaled to an integer below `limit`.
inline Index pick(std::uint64_t stream, std::int64_t i, Index limit) {
  return Index(uniform(stream, i) * limit);
}

/// A count of rows or columns, rounded and at least 1. Throws if it does not fit an Index.
Index dimension(double count);

inline std::span<const Index> row_of(const Matrix& matrix, Index row) {
  const Index* const entries = matrix.entries.data();
  return {entries + matrix.row_map[row], entries + matrix.row_map[row + 1]};
}

/// The most threads that run_tasks uses.
std::int64_t thread_count();

/// Calls `body(i)` for every i below `count`, on several threads. Rethrows what `body` throws.
void run_tasks(std::int64_t count, const std::function<void(std::int64_t)>& body);

/// The same, for a body too short to be a task of its own.
template <class Body>
void for_each_index(std::int64_t count, const Body& body) {
  constexpr std::int64_t chunk = 1 << 14;
  run_tasks((count + chunk - 1) / chunk, [&](std::int64_t task) {
    const std::int64_t end = std::min(count, (task + 1) * chunk);
    for (std::int64_t i = task * chunk; i < end; ++i) body(i);
  });
}

/// `list_row(row, columns)` appends the row's columns to an empty list, in any order and with any
/// repeats.
Matrix from_rows(Index num_rows, Index num_cols,
                 const std::function<void(Index, Columns&)>& list_row);

/// The pattern with an entry at (rows[k], cols[k]) for each k.
Matrix from_pairs(Index num_rows, Index num_cols, std::span<const Index> rows,
                  std::span<const Index> cols);

}  // namespace weft::gallery
