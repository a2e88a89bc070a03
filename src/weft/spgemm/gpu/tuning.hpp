// The GPU kernels' tuning constants. None of them changes which entries a product has.
#pragma once

#include <cstdint>

namespace weft::detail::gpu::tuning {

// Surveying.

/// Entries that a lane reads of an average row: fewer would idle lanes, more would scatter loads.
inline constexpr int entries_per_lane = 8;
/// A row this many times longer than its lane group would hold up its warp, so a team measures it,
/// and it is not compared with its neighbour.
inline constexpr int long_row_steps = 32;
/// Runs of equal rows in B are used when one row in this many repeats the one before it. Looking
/// for runs costs a load for each entry of A, which chance repeats do not repay.
inline constexpr int rows_per_repeat = 6;

/// Entries of A this far apart select rows of B that share no cache line.
inline constexpr int far_rows = 64;

// Building the slot map.

/// One thread merges up to this many rows of B, whose heads all sit in registers.
inline constexpr int merge_segments = 8;
/// The most products of a merged row: its slots wait in scratch, a byte each.
inline constexpr int merge_products = 96;
/// Products that a lane holds in registers in the smallest warp class; each further class doubles.
inline constexpr int least_keys_per_lane = 4;
/// Top nodes of a rank tree that cost as much as a further level does, beyond its work on the keys.
inline constexpr int spare_nodes = 128;
/// The most segments of a row that a team maps in registers; each takes a word of scratch.
inline constexpr int crew_segments = 1024;
/// A row is mapped early if it has more than this share of all products.
inline constexpr std::int64_t products_per_slow_product = 4096;
/// A class is mapped by the kernel before it if it fills the device no more than this many times.
inline constexpr int map_waves_per_launch = 2;
/// Column loads that a thread of a team keeps in flight.
inline constexpr int walk_depth = 4;

/// Without a map, a lone warp ranks the rows of up to this many products.
inline constexpr int lean_warp_products = 512;

// Rows that are expanded and sorted instead.

/// Below these sizes a team finishes a row in about the time that the sort's launches take.
inline constexpr std::int64_t expand_segments = 8192;
inline constexpr std::int64_t expand_products = 1 << 20;
/// A row is also expanded when pieces of this size would outnumber the entries of a segment.
inline constexpr std::int64_t typical_piece_slots = 4096;
/// A team adds a segment in about the time that the whole device takes for this many products.
inline constexpr std::int64_t products_per_serial_segment = 1024;
/// The whole device sorts about as fast as this many teams build maps.
inline constexpr std::int64_t teams_per_sort = 8;
/// Sums of more products than this are shared by a warp, in blocks of `sum_block`.
inline constexpr int serial_sum = 32;
inline constexpr int sum_block = 1024;

// Rows that are summed by column, without a map.

/// The products that each column of a row must get on average, which repay clearing and reading it.
inline constexpr int dense_products = 2;
/// Every window reads the whole row, so there is a limit to a row's sums.
inline constexpr int dense_row_bytes = 160 << 10;
/// A segment has a warp to itself, so shorter ones on average would leave most lanes idle. Longer
/// ones than the second repay a map.
inline constexpr int least_dense_segment = 8;
inline constexpr int most_dense_segment = 48;
/// A row is summed serially. It may have the share of the products of this many device threads.
inline constexpr int threads_per_dense_row = 512;
/// The strips that a warp loads at once.
inline constexpr int dense_depth = 16;

// Filling in values.

/// The slots of the smallest class of rows that a lane group fills; each further class doubles.
inline constexpr int least_group_slots = 16;

/// Warps in a team of lane groups. They never meet, so this only sets the grain of scheduling.
inline constexpr int group_warps = 4;
/// A group is widened until a warp's slots fit this much scratch, which lets 48 warps run at once.
/// With blocks a warp has three times the loads in flight, so fewer warps do.
inline constexpr int group_warp_bytes = 3300;
inline constexpr int block_warp_bytes = 12000;
/// Above this a warp loads twice as far ahead, to make up for the warps that no longer fit.
inline constexpr int deep_warp_bytes = 2560;
/// It also does in a launch that fills the device fewer times than this, and so has a long tail.
inline constexpr int deep_waves = 8;
/// A group is also widened until its segments take about this many strips, the later of which wait
/// for their loads; and until a lane stages about this many segments of its row.
inline constexpr double strips_per_segment = 3.5;
inline constexpr double segments_per_lane = 4;
/// The rows in a bundle and the segments in a run: the unknowns at a node of a 3D mesh.
inline constexpr int block_side = 3;
/// Strips of a run that a group loads before it adds any.
inline constexpr int block_strips = 3;
/// The slots of a bundle, beyond which too few warps would fit.
inline constexpr int bundle_slots = 1536;
/// Products that each lane of a team loads before the warps take turns to add them.
inline constexpr int team_depth = 8;
/// A team has few warps because only one adds at a time, and few slots so that many teams fit.
inline constexpr int team_warps = 4;
inline constexpr int piece_slots = 2560;
/// Pieces that get fewer products than this from an average segment have theirs packed, since a
/// strip for each segment would leave most lanes idle.
inline constexpr int short_part = 7;
/// Not if the segments are this long on average: their products tend to crowd into a few parts.
inline constexpr int packed_segment = 48;
/// The strips of such a turn, and how full they are meant to be: longer parts need the rest.
inline constexpr int packed_depth = 6;
inline constexpr double packed_share = 0.85;
/// The bitmap in which a warp finds the products that may meet. Slots that share a bit cost a
/// check.
inline constexpr int rival_words = 64;
/// Most tasks have only a few dozen segments to list.
inline constexpr int listing_warps = 2;
/// A slow row is cut until a piece's share of its strips is one for this many segments. Products
/// often crowd into a few pieces, so the share must be well below the segments.
inline constexpr int segments_per_step = 8;
/// Segments this long on average make a team of one warp faster than a lane group, on rows with a
/// wide map.
inline constexpr int long_segment = 24;
/// A class joins the launch before it if that has this many times its rows.
inline constexpr int rows_per_joiner = 4;
/// It also does if it fills the device no more than this many times.
inline constexpr int waves_per_launch = 4;
/// A row's serial steps may last as long as the device takes for all products, at this many a step.
inline constexpr std::int64_t products_per_group_step = 1 << 17;
inline constexpr std::int64_t products_per_team_step = 1 << 17;
/// Fewer steps than these take no longer than a launch.
inline constexpr std::int64_t least_group_steps = 384;
inline constexpr std::int64_t least_team_steps = 256;

}  // namespace weft::detail::gpu::tuning
