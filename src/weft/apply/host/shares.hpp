// How rows are shared among workers. A row is never split.
#pragma once

#include <weft/apply/host/tuning.hpp>
#include <weft/core/raw_csr.hpp>
#include <weft/core/workers.hpp>

#include <algorithm>

namespace weft::detail::applying::cpu {

/// The workers that pay, if each row and entry takes `products` multiplications.
template <class Offset, class Ordinal>
int workers_for(int threads, const RawPattern<Offset, Ordinal>& a, double products) {
  const double wanted =
      (double(a.nnz) + double(a.num_rows)) * products / tuning::least_worker_products;
  return int(std::clamp(wanted, 1.0, double(threads)));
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
