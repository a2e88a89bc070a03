// Fetching rows of B ahead of their use. The prefetches are always inlined, because GCC drops a
// call that holds nothing else as having no effect.
#pragma once

#include <weft/spgemm/host/plan.hpp>

#include <array>

namespace weft::detail::host {

/// Whether a sample of a chunk's entries often picks rows of B far from those picked lately.
template <class Offset, class Ordinal>
bool is_scattered(const Operands<Offset, Ordinal>& in, const Chunk& chunk) {
  constexpr std::int64_t length = tuning::scatter_sample_entries;
  const std::int64_t begin = in.a.row_map[chunk.begin];
  const std::int64_t entries = in.a.row_map[chunk.end] - begin;
  if (in.b.nnz < tuning::least_prefetched_entries || entries < 2 * length) return false;
  std::array<Ordinal, 256> recent{};
  const auto record = [&](Ordinal group) -> Ordinal& {
    return recent[std::uint64_t(group) * golden_ratio >> 56];
  };
  const Ordinal* sample = in.a.entries + begin + entries / 2 - length;
  std::int64_t jumps = 0;
  for (std::int64_t i = 0; i < 2 * length; ++i) {  // The first half only fills the records.
    const Ordinal group = sample[i] / 8;
    jumps += i >= length && record(group) != group && record(group - 1) != group - 1;
    record(group) = group;
  }
  return double(jumps) > tuning::least_scattered_share * length;
}

/// For scattered rows: fetches the part of `data` that A will need a few entries after `entry`, and
/// the offsets for the same call further on.
template <class Offset, class Ordinal, class T>
__attribute__((always_inline)) inline void prefetch_picked(const RawPattern<Offset, Ordinal>& a,
                                                           std::int64_t entry,
                                                           const Offset* row_map, const T* data) {
  constexpr std::int64_t distance = tuning::prefetch_distance;
  constexpr std::int64_t line = std::max<std::int64_t>(64 / sizeof(T), 1);
  if (entry + 2 * distance >= a.nnz) return;
  __builtin_prefetch(row_map + a.entries[entry + 2 * distance]);
  const Offset* row = row_map + a.entries[entry + distance];
  const std::int64_t begin = row[0];
  // A masked load waits for a whole vector's lines, even those past the row.
  const std::int64_t last = std::min<std::int64_t>(row[1] + line - 1, row_map[a.num_cols]);
  for (std::int64_t i = 0; i < (sizeof(T) > 4 ? 4 : 3); ++i) {
    __builtin_prefetch(data + std::min(begin + i * line, last));
  }
}

/// For rows picked in order: fetches a line some way past `data`, which may be past the array. The
/// processor's own prefetcher does not follow masked loads.
__attribute__((always_inline)) inline void prefetch_onward(const void* data, int line = 0) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(data) + tuning::onward_bytes;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(address + 64 * std::uintptr_t(line)));
}

}  // namespace weft::detail::host
