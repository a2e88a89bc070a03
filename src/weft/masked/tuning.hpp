// The tuning constants of the masked product.
#pragma once

#include <cstdint>

namespace weft::detail::masked::tuning {

// On the host. None of these changes a result's bits.

/// Rows, and entries of A and the mask, in a chunk: its sums stay in the second cache.
inline constexpr std::int64_t chunk_size = 1 << 15;
/// Chunks are not cut by their products, so it takes many to even out the workers.
inline constexpr std::int64_t chunks_per_worker = 64;
/// Bisecting a row of B for one column costs as much as reading this many of its entries.
inline constexpr std::int64_t entries_per_search = 32;
/// A complement's row with up to this many products is sorted, which beats setting up a table.
inline constexpr int most_sorted_products = 32;
/// A plan lists its terms while it has at most this many for each entry of A, B and C.
inline constexpr std::int64_t listed_terms_per_entry = 4;

// On a GPU.

/// Searches that a lane makes for an average place: fewer would idle lanes in the final sum.
inline constexpr std::int64_t steps_per_lane = 4;
/// A place with more searches than this for each lane would hold up its warp, and is cut in pieces.
inline constexpr int piece_steps = 32;
/// Below this many searches, the dot products take less time than planning the whole product.
inline constexpr std::int64_t least_filtered_steps = 1 << 22;
/// A search costs about as much as one product of the whole product, which also takes memory.
inline constexpr std::int64_t steps_per_product = 2;

/// Up to this many products for each entry of B, matching them all costs less than ordering B by
/// columns for the dot products...
inline constexpr std::int64_t matched_products_per_entry = 20;
/// ...if no row holds up its warp with more entries of A, or more products, than these.
inline constexpr int most_matched_segments = 256;
inline constexpr int most_matched_products = 8192;

// On a GPU, for tiles and for a complement's pattern.

/// Merging takes under twice as long as the whole product and a filter while an average row has up
/// to this many products.
inline constexpr std::int64_t short_row_products = 64;
/// Ranking is several times slower. It may take this part of the products...
inline constexpr std::int64_t ranked_part = 8;
/// ...and so many more that they take no longer than the launches of the whole product...
inline constexpr std::int64_t few_products = 1 << 21;
/// ...or than its filter, which searches for each place of the mask.
inline constexpr std::int64_t ranked_products_per_place = 2;

/// A thread merges up to this many rows of B, with a cursor for each in registers...
inline constexpr int merged_segments = 16;
/// ...if that does not hold up its warp for long.
inline constexpr int merged_products = 256;
/// One warp ranks a row of up to this many products, and a full team a longer one.
inline constexpr int warp_products = 1024;
/// Scratch for a warp's tile of C. More would leave too few warps to hide the latency of B, and
/// less would cut long rows more often.
inline constexpr int tile_bytes = 5 << 10;
/// Warps of a team, each with a tile.
inline constexpr int tile_warps = 4;
/// A row of B is bisected for the tile's columns, and not read, if it is this many times as long.
inline constexpr int entries_per_bisection = 2;
/// A warp passes over an entry of A in the time that a team takes for this many products.
inline constexpr std::int64_t products_per_segment = 32;
/// A row holds up the device if it weighs more than this many products, some milliseconds' worth...
inline constexpr std::int64_t least_dominant_row = 1 << 20;
/// ...and more than this part of all products.
inline constexpr std::int64_t dominant_part = 16;
/// Each tile of a long row passes over all its entries of A. That may cost this many times the
/// products themselves.
inline constexpr std::int64_t passes_per_product = 8;

}  // namespace weft::detail::masked::tuning
