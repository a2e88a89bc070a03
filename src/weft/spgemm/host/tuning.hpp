// The tuning constants of the host SpGEMM. None of them changes a result's bits.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::detail::host::tuning {

// Sharing out the work. Work is counted in products.

/// What a row of A, and an entry of A, cost beyond their products.
constexpr std::int64_t row_work = 16;
constexpr std::int64_t entry_work = 4;
/// Less work than this is done before a pool of threads has started and met twice. Twins halve the
/// time that it takes.
constexpr std::int64_t least_shared_work = 15'000;
constexpr std::int64_t least_shared_regular_work = 30'000;
/// A worker with less spends it on clearing its table and fetching the operands.
constexpr std::int64_t least_worker_work = 5'000;
/// A masked product takes all the threads or one, and has more passes.
constexpr std::int64_t least_parallel_work = 400'000;
/// The same for the survey, counted in entries and rows of A and B.
constexpr std::int64_t least_parallel_survey = 50'000;
/// Enough chunks that the last to finish is a small share, since a product's cost varies by row.
constexpr std::int64_t chunks_per_worker = 16;
/// A chunk pays for a cold start on the rows of B that its neighbours have in cache.
constexpr std::int64_t least_chunk_work = 25'000;
/// Blocks of the survey are finer than chunks, so that few need splitting row by row.
constexpr std::int64_t blocks_per_worker = 64;
/// A smaller block costs more to hand out than to split.
constexpr std::int64_t least_block_entries = 256;
/// The survey reads this many rows of B several times over, while they are in cache.
constexpr std::int64_t survey_tile_rows = 256;
/// Rows with few entries in all are summed as one, which overstates a table's need a little.
constexpr std::int64_t survey_joined_rows = 16;
constexpr std::int64_t survey_joined_entries = 128;
/// Values follow the pattern after this many entries of C, while A's rows are in the first cache.
constexpr std::int64_t fill_tile_entries = 4096;

// Finding a row's pattern.

/// A sorting network takes up to eight vectors of keys; beyond that it spills registers.
constexpr int most_sorted_keys = 128;
/// Bits of a key that name the entry of A. The other 27 hold the column.
constexpr int source_bits = 5;
/// A short row's products and entries of A: together they fit the first cache.
constexpr int short_row_products = 4096;
constexpr int short_row_picks = 512;
/// Only the cells in use are in cache. With fewer, a mesh's neighbouring planes often share them.
constexpr int short_row_cells = 8192;
/// Up to here, sorting all of a short row's products is faster than sifting them first.
constexpr int most_unsifted_products = 64;
/// Its entries leave the sorting network room for a few repeats.
constexpr int most_short_entries = 112;
/// A short row has at least this many products to an entry, or sifting removes too few.
constexpr int least_short_compression = 3;
/// With over half the most entries it needs this many, to repay the larger network.
constexpr int least_longer_compression = 16;
/// If packing leaves less than this share of B's entries, marking its words beats sifting.
constexpr double least_sifted_share = 0.6;
/// Two vectors hold a row of B with this many columns as bits.
constexpr int most_bit_columns = 1024;
/// B is spread into bits if they take at most four times its own memory...
constexpr std::int64_t most_bit_words_per_entry = 12;
/// ...and each entry is read often enough to repay that.
constexpr std::int64_t least_reads_to_spread = 2;
/// Rows of C that are found beforehand, to see whether masks would serve them.
constexpr std::int64_t sampled_rows = 7;
/// Ranking a row's entries by counting is quadratic; past this a bitmap is faster.
constexpr int most_listed_entries = 96;
/// Rows of B that average over this many entries are copied 16 at a time, and others 8.
constexpr int least_longer_picks = 6;
/// Terms gathered at a time: three such arrays take a quarter of the first cache.
constexpr int batch_terms = 1024;
/// Up to 8 million columns, a table with a cell for every word takes at most 3 MB a worker.
constexpr std::int64_t most_direct_words = 1 << 18;
/// Flagging a product costs as much as reading this many cells.
constexpr std::int64_t crowded_cells_per_product = 4;
/// One huge row can make a wider table direct too. Sorting a product of its light rows costs as
/// much as reading this many flags.
constexpr std::int64_t most_flags_per_product = 256;
/// Keys, and entries of A, gathered ahead for a run of tiny rows: a fraction of the first cache.
constexpr int window_keys = 1024;
constexpr int window_entries = 256;
/// With this share of B's rows equal to the one before, it pays to look for such rows and skip
/// them.
constexpr double least_blocked_share = 0.25;
/// B is packed into words if that leaves at most this share of its entries...
constexpr double most_packed_share = 0.75;
/// ...and each is read often enough to repay the packing.
constexpr std::int64_t least_reads_to_pack = 6;

// Sharing plans between rows.

/// Shapes or rows remembered by a worker. A 3D stencil with its boundaries has a few hundred.
constexpr std::int64_t remembered_rows = 2048;
/// With so few columns a row is found from B's bits about as fast as its twin is.
constexpr std::int64_t most_unshaped_columns = 64;
/// Places tried for a row. One shape evicted spoils every twin that picks it.
constexpr std::uint32_t search_probes = 4;
/// A hit on a long row saves what several misses cost. On a short row it saves what one costs, and
/// only its own cost if it took a hash to find.
constexpr std::int64_t least_long_row = 8;
constexpr int long_hit_credit = 4;
/// A twin needs a hit on every row that it picks, so a miss on a shape counts this many times.
constexpr int shape_miss_cost = 16;
/// A search gives up after this many misses that no hit has paid for...
constexpr int search_patience = 64;
/// ...for this many rows, so that it costs an irregular matrix a few percent.
constexpr int search_pause = 1024;
/// The search is never given up for a row of B this long: it costs little beside the row's
/// products.
constexpr std::int64_t least_always_shaped = 24;
/// With this few distinct shapes in B nearly every row finds a twin, and packing B is wasted...
constexpr double regular_shape_share = 0.05;
/// ...unless some rows, which will find none, have this many times the average's products.
constexpr std::int64_t regular_spread = 64;

// What is kept between the passes.

/// A longer row of C is cheaper to find again than to store and copy...
constexpr std::int64_t most_kept_entries = 512;
/// ...unless it has this many products to an entry.
constexpr std::int64_t least_kept_compression = 4;
/// Slots are stored for a single use only in rows so light that setting up a table counts...
constexpr std::int64_t most_kept_slots = 512;
/// ...or in rows that others may share, while the slots fit the second cache.
constexpr std::int64_t most_shared_slots = 1 << 16;
/// Masks serve while an entry of A has at most one byte of them for each of its products, plus
/// these few, which stand for the mispredicted loop over slots.
constexpr std::int64_t mask_bytes_per_entry = 8;
/// A row without a map that spans so few columns is summed in a dense copy, in the first cache.
constexpr std::int64_t most_dense_columns = 1024;
/// The mask kernel keeps a cursor on the stack for each entry of A's row.
constexpr std::int64_t most_masked_entries = 2048;
/// With fewer products to a row of A, a record for each row would outweigh the matrices.
constexpr std::int64_t least_products_per_planned_row = 2;

// Memory.

/// What a worker takes from a pool at a time: few locks, and little left unused.
constexpr std::size_t slab_bytes = std::size_t(64) << 10;
/// A slab is handed out far sooner than a worker that slept on the lock would wake.
constexpr int lock_attempts = 2000;
/// A pool's blocks double up to this size, which bounds what the last one wastes.
constexpr std::size_t largest_block_bytes = std::size_t(64) << 20;

// Prefetching.

/// A smaller B stays in the second cache.
constexpr std::int64_t least_prefetched_entries = 200'000;
/// Entries of each chunk that are sampled, and the share of jumps among them from which the misses
/// cost more than the dozen instructions that prefetching adds to every entry.
constexpr std::int64_t scatter_sample_entries = 256;
constexpr double least_scattered_share = 0.08;
/// How far ahead rows picked in order are fetched: several rows, and little of the first cache.
constexpr std::size_t onward_bytes = 1024;
/// Entries of A between a prefetch and its use: about one memory latency of short rows.
constexpr int prefetch_distance = 20;

}  // namespace weft::detail::host::tuning
