#include <gallery/assembly.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <thread>

namespace weft::gallery {
namespace {

/// Assembly is bound by memory, so more threads than this gain nothing.
constexpr std::int64_t most_threads = 16;
constexpr std::int64_t rows_per_task = 1024;

/// A matrix whose row_map[i + 1] is to be given the length of row i.
Matrix with_shape(Index num_rows, Index num_cols) {
  Matrix matrix{num_rows, num_cols, Array<std::int64_t>(std::size_t(num_rows) + 1), {}, {}};
  matrix.row_map[0] = 0;
  return matrix;
}

void lengths_to_offsets(Matrix& matrix) {
  std::partial_sum(matrix.row_map.begin(), matrix.row_map.end(), matrix.row_map.begin());
  matrix.entries.resize(matrix.row_map.back());
}

}  // namespace

Index dimension(double count) {
  if (!(std::round(count) < std::numeric_limits<Index>::max())) {
    throw std::invalid_argument(
        "at this size the case would have 2^31 rows or more; choose a smaller size");
  }
  return std::max(Index(std::lround(count)), 1);
}

std::int64_t thread_count() {
  return std::clamp<std::int64_t>(std::thread::hardware_concurrency(), 1, most_threads);
}

void run_tasks(std::int64_t count, const std::function<void(std::int64_t)>& body) {
  std::atomic<std::int64_t> next = 0;
  const auto work = [&] {
    for (std::int64_t task = next++; task < count; task = next++) body(task);
  };
  // A future from std::async waits in its destructor, so no worker outlives an exception.
  std::vector<std::future<void>> workers;
  for (std::int64_t t = std::min(thread_count(), count); t > 1; --t) {
    workers.push_back(std::async(std::launch::async, work));
  }
  work();
  for (auto& worker : workers) worker.get();
}

Matrix from_rows(Index num_rows, Index num_cols,
                 const std::function<void(Index, Columns&)>& list_row) {
  Matrix matrix = with_shape(num_rows, num_cols);
  const std::int64_t tasks = (num_rows + rows_per_task - 1) / rows_per_task;
  std::vector<Columns> pieces(tasks);
  run_tasks(tasks, [&](std::int64_t task) {
    Columns piece;
    Columns columns;
    const auto end = Index(std::min<std::int64_t>(num_rows, (task + 1) * rows_per_task));
    for (auto row = Index(task * rows_per_task); row < end; ++row) {
      columns.clear();
      list_row(row, columns);
      if (!std::ranges::is_sorted(columns)) std::ranges::sort(columns);
      const auto last = std::unique(columns.begin(), columns.end());
      piece.insert(piece.end(), columns.begin(), last);
      matrix.row_map[row + 1] = last - columns.begin();
    }
    pieces[task] = std::move(piece);
  });
  lengths_to_offsets(matrix);
  run_tasks(tasks, [&](std::int64_t task) {
    std::ranges::copy(pieces[task], matrix.entries.begin() + matrix.row_map[task * rows_per_task]);
  });
  return matrix;
}

Matrix from_pairs(Index num_rows, Index num_cols, std::span<const Index> rows,
                  std::span<const Index> cols) {
  // Each thread owns a range of rows and reads all the pairs, which needs no atomics.
  Matrix grouped = with_shape(num_rows, num_cols);
  const std::int64_t owners = thread_count();
  const auto for_own_pairs = [&](const auto& visit) {
    run_tasks(owners, [&](std::int64_t owner) {
      const auto first = Index(num_rows * owner / owners);
      const auto end = Index(num_rows * (owner + 1) / owners);
      for (std::size_t k = 0; k < rows.size(); ++k) {
        if (unsigned(rows[k] - first) < unsigned(end - first)) visit(rows[k], cols[k]);
      }
    });
  };
  std::ranges::fill(grouped.row_map, 0);
  for_own_pairs([&](Index row, Index) { ++grouped.row_map[row + 1]; });
  lengths_to_offsets(grouped);
  Array<std::int64_t> next = grouped.row_map;
  for_own_pairs([&](Index row, Index col) { grouped.entries[next[row]++] = col; });
  return from_rows(num_rows, num_cols, [&](Index row, Columns& columns) {
    const auto given = row_of(grouped, row);
    columns.assign(given.begin(), given.end());
  });
}

}  // namespace weft::gallery
