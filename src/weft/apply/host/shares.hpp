// How rows are shared among workers. A row is never split.
#pragma once

#include <weft/apply/host/tuning.hpp>
#include <weft/core/raw_csr.hpp>
#include <weft/core/workers.hpp>

#include <algorithm>

namespace weft::detail::applying::cpu {

struct RowRange {
  std::int64_t begin, end;
};

/// Calls visit(row, its first entry, its length).
template <class Offset, class Ordinal, class Visit>
inline void each_row(const RawPattern<Offset, Ordinal>& a, RowRange rows, const Visit& visit) {
  std::int64_t begin = a.row_map[rows.begin];
  for (std::int64_t row = rows.begin; row < rows.end; ++row) {
    const std::int64_t end = a.row_map[row + 1];
    visit(row, begin, end - begin);
    begin = end;
  }
}

/// The workers that pay, if each row and entry takes `products` multiplications.
template <class Offset, class Ordinal>
int workers_for(int threads, const RawPattern<Offset, Ordinal>& a, double products) {
  const double wanted =
      (double(a.nnz) + double(a.num_rows)) * products / tuning::least_worker_products;
  return int(std::clamp(wanted, 1.0, double(std::min(threads, tuning::most_workers))));
}

/// How many pieces they cut that work into.
template <class Offset, class Ordinal>
int pieces_for(int workers, const RawPattern<Offset, Ordinal>& a, double products) {
  const double share = (double(a.nnz) + double(a.num_rows)) * products / workers;
  return workers == 1 || share < tuning::least_helped_products
             ? workers
             : workers * tuning::pieces_per_worker;
}

/// Calls visit(piece) for each; `pieces` is a multiple of `count`.
/// A worker takes a run of them, and then helps with the others' runs.
template <class Visit>
void share_pieces(const host::Workers& workers, const char* label, int count, std::int64_t pieces,
                  const Visit& visit) {
  using Range = host::TaskQueue::Range;
  alignas(Range) std::byte storage[tuning::most_workers * sizeof(Range)];
  const host::TaskQueue queue({reinterpret_cast<Range*>(storage), std::size_t(count)}, pieces);
  const std::int64_t each = pieces / count;
  workers.run(label, count, [&](int worker) {
    queue.drain(worker, [&](std::size_t task) {
      // The queue numbers every worker's first task before all the others.
      const std::int64_t later = std::int64_t(task) - count;
      visit(later < 0 ? std::int64_t(task) * each : later + later / (each - 1) + 1);
    });
  });
}

/// Where a share begins, if each row and each entry weighs one. Whatever the offsets hold, the
/// shares follow one another and cover all rows.
template <class Offset, class Ordinal>
std::int64_t first_row_of(const RawPattern<Offset, Ordinal>& a, std::int64_t share,
                          std::int64_t shares) {
  if (share == 0 || share == shares) return share == 0 ? 0 : a.num_rows;
  const std::int64_t weight = host::part_begin(std::int64_t(a.nnz) + a.num_rows, share, shares);
  std::int64_t low = 0;
  for (std::int64_t high = a.num_rows; low < high;) {
    const std::int64_t middle = low + (high - low) / 2;
    if (a.row_map[middle] < weight - middle) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace weft::detail::applying::cpu
