// The tuning constants of transposition. None of them changes a result.
#pragma once

#include <cstdint>

namespace weft::detail::transposition::tuning {

// On host threads.

/// A worker with fewer entries is done before the pool has woken and met five times.
inline constexpr std::int64_t least_worker_entries = 1 << 14;
/// The workers' counters, for each entry and column. More cost more to sum than the workers save.
inline constexpr std::int64_t most_counters_per_item = 2;
/// Columns whose counters are summed at a time, in the first cache.
inline constexpr int column_block = 1024;
/// A mesh fills the result in a few streams that move back and forth, which the processor's own
/// prefetcher does not follow. Each write fetches the place this far on.
inline constexpr int onward_entries = 48;
/// How many entries ahead a scattered one's place is fetched: enough to cover a miss to memory.
inline constexpr int prefetch_distance = 24;
/// That pays only if a sample of entries meets more groups of columns than a mesh's would.
inline constexpr int sample_entries = 1024;
inline constexpr int group_columns = 64;
inline constexpr unsigned most_streams = 64;
/// A refill is dealt out in stretches of this many entries, and fetches a value this many ahead.
/// Few of a mesh's entries miss the cache, so it takes that many to keep the memory busy.
inline constexpr std::int64_t refill_entries = 1024;
inline constexpr int refill_distance = 256;

// On a GPU.

/// Loads that a thread keeps in flight, and holds in registers.
inline constexpr int entries_per_thread = 8;
/// The same in a refill, where each value waits for its position.
inline constexpr int values_per_thread = 4;
/// A tile of a mesh's matrix meets some tens of bins, which seldom collide in 512 slots.
inline constexpr int tally_bits = 9;
/// The most entries in an average bin. Scratch then holds one twice as full, and eight teams with
/// average ones fit a multiprocessor.
inline constexpr std::int64_t most_mean_bin = 1400;
/// A bin's counters, one a column, take up to 4 KB of scratch.
inline constexpr int most_bin_bits = 10;
/// If the fullest bin is up to 2^this times too full, narrower bins are tried once.
inline constexpr int narrowing_bits = 2;
/// Counting twice costs a wait and some launches. With fewer entries than fill the device this many
/// times, a radix sort is done sooner.
inline constexpr int waves_per_recount = 12;
/// A matrix is scattered if this many tiles use, on average, more than half of the tally's slots.
inline constexpr int probed_tiles = 16;
inline constexpr int scattered_slots = 1 << (tally_bits - 1);
/// Scratch for a tile's row offsets, and then for part of its records.
inline constexpr int staging_bytes = 16384;
/// Each thread of these teams looks for one entry's mirror. A pattern that passes, but is not
/// symmetric, costs a pass in vain.
inline constexpr int mirror_teams = 16;
/// A mirror is first sought this close to where it was guessed, which covers a block's width.
inline constexpr int mirror_reach = 3;
/// Columns this long on average are split by row, since ranking compares all pairs of a bucket.
inline constexpr int least_split_column = 24;
/// Beyond this mean length, hardly any bin would fit scratch.
inline constexpr std::int64_t longest_mean_column = 2048;

}  // namespace weft::detail::transposition::tuning
