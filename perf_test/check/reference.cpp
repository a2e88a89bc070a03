#include "check/reference.hpp"

#include "check/pattern_hash.hpp"

#include <gallery/assembly.hpp>

#include <algorithm>
#include <atomic>

namespace bench {

PatternSummary reference_pattern(const HostProblem& problem) {
  using weft::gallery::Index;
  constexpr std::int64_t rows_at_a_time = 64;
  const auto& a = *problem.a.real;
  const auto& b = *problem.b.real;
  std::atomic<std::int64_t> next_row = 0;
  std::atomic<std::int64_t> nnz = 0;
  std::atomic<std::uint64_t> hash = 0;
  weft::gallery::run_tasks(weft::gallery::thread_count(), [&](std::int64_t) {
    std::vector<std::uint64_t> seen(b.num_cols / 64 + 1);
    std::vector<Index> columns;
    for (std::int64_t first = 0; (first = next_row.fetch_add(rows_at_a_time)) < a.num_rows;) {
      PatternSummary part;
      std::uint64_t keys = 0;
      const auto end = Index(std::min<std::int64_t>(first + rows_at_a_time, a.num_rows));
      for (auto row = Index(first); row < end; ++row) {
        // Equal rows of A give equal rows of C.
        if (row == first || !std::ranges::equal(row_of(a, row), row_of(a, row - 1))) {
          columns.clear();
          for (const Index inner : row_of(a, row)) {
            for (const Index col : row_of(b, inner)) {
              const std::uint64_t bit = std::uint64_t(1) << (col & 63);
              if ((seen[col >> 6] & bit) != 0) continue;
              seen[col >> 6] |= bit;
              columns.push_back(col);
            }
          }
          keys = 0;
          for (const Index col : columns) {
            keys += column_key(col);
            seen[col >> 6] = 0;
          }
        }
        part.nnz += std::ssize(columns);
        part.hash += row_key(row) * keys;
      }
      nnz += part.nnz;
      hash += part.hash;
    }
  });
  return {nnz, hash};
}

}  // namespace bench
