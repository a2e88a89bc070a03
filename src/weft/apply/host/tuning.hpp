// The tuning constants of SpMV, SpMM and SDDMM on host threads.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::detail::applying::cpu::tuning {

/// A worker with fewer multiplications is done before it has woken.
inline constexpr std::int64_t least_worker_products = 1 << 13;
/// Bounds what a call keeps on the stack for them. Memory limits far fewer.
inline constexpr int most_workers = 256;
/// Rows cost more or less than their weight, and cores differ, so workers help one another.
inline constexpr int pieces_per_worker = 8;
/// A smaller share stays in its core's cache from call to call, and help would take it away.
inline constexpr std::int64_t least_helped_products = 1 << 18;
/// Shorter rows overlap in the processor; a row this long is summed in several chains. This and
/// the chains' number decide a result's last bits.
inline constexpr int long_row = 32;
/// Dense columns whose sums stay in vector registers.
inline constexpr int panel_bytes = 128;
/// The same with AVX-512, for rows without blocks.
inline constexpr int widest_panel_bytes = 512;
/// Rows and elements that stay in cache while one panel after another passes over them.
inline constexpr int tile_elements = 4096;
/// How far ahead a stream of values is fetched. The processor's own prefetcher stops at each page.
inline constexpr std::size_t ahead_bytes = 4096;
/// The same for the values of a transposed copy, the dense rows that entries pick, and the result.
inline constexpr int ahead_entries = 48;
inline constexpr int ahead_row_bytes = 8192;
inline constexpr int ahead_rows = 48;

// Bundles.

/// Rows and entries that are sorted by length together: many rows of each length, whose values fit
/// the second cache.
inline constexpr int window = 8192;
/// Fewer entries do not repay a bundle of their own and the branches that end it.
inline constexpr int least_bundle = 48;
/// The most entries of a bundle. Outputs are scaled this little ahead of their use.
inline constexpr int most_bundle = 2048;
/// With fewer rows, a pass along one diagonal would wait for the stores of the last.
inline constexpr int least_diagonal = 24;
/// Columns sampled for each worker, which balances a transpose to a few percent.
inline constexpr int samples_per_worker = 1024;
/// A worker on a transpose skips the blocks of rows that have none of its columns.
inline constexpr int blocks_per_worker = 64;

}  // namespace weft::detail::applying::cpu::tuning
