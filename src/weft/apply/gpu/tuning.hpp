// The tuning constants of SpMV, SpMM and SDDMM on a GPU.
#pragma once

#include <cstdint>

namespace weft::detail::applying::tuning {

// Cutting.

/// A warp cuts a stretch of about this many tasks, whose last may be nearly empty.
inline constexpr int tasks_per_stretch = 32;
/// A long row is shared out in parts of up to this many tasks' size. Joining them takes two fences,
/// so they are as long as leaves work for every warp.
inline constexpr int longest_part = 8;
/// Tasks of padded rows are small, and their parts each leave a sum for every column.
inline constexpr int shortest_padded_part = 2;
/// The dense rows that a band's strip may have, of which the cache must hold several.
inline constexpr int strip_bytes = 2 << 20;
/// The rows whose median span is taken for the band's.
inline constexpr int band_samples = 31;
/// Strips only disturb a matrix that is no band: one whose middle half of spans differ by more than
/// this share, or that has fewer planes than these.
inline constexpr int band_tolerance = 8;
inline constexpr int least_planes = 4;

// One contiguous column.

/// The entries that a lane stages at once: the most that leave it 64 registers, in sixes.
inline constexpr int staged_items = 12;
/// The most rows in a task, which bounds the passes over rows of few entries.
inline constexpr int staged_rows = 128;
/// A row that would take its lanes more steps than these is summed by the whole warp.
inline constexpr int longest_sum = 32;

// Several columns, or blocks.

/// Columns in a launch, which bounds the sums of shared rows and the row-major copy of X.
inline constexpr int most_columns = 64;
/// The same for a large column-major X, since the cache cannot hold what rows share of all.
inline constexpr int most_columns_apart = 8;
/// Such an X repays a row-major copy if the matrix reads each of its rows this often.
inline constexpr int uses_per_copy = 8;
/// At most 2^this lanes take a row's columns, so that neighbouring rows share their loads. Fewer do
/// for a column-major Y, so that the rows of a warp fill whole sectors.
inline constexpr int most_column_bits = 4;
inline constexpr int most_column_bits_apart = 3;
/// Rows of up to this many elements are taken in several passes, which share the task's own loads.
inline constexpr int short_row = 12;
/// A member takes up to this share of a device thread's entries in a row, so that no task is late.
inline constexpr int rows_per_thread = 8;
/// Within these bounds. Lanes that hold few columns load the matrix poorly unless members are many.
inline constexpr int least_steps = 8;
inline constexpr int most_steps = 128;
inline constexpr int most_narrow_steps = 32;
/// Smaller tasks would cut middling rows into parts.
inline constexpr int least_task_entries = 64;
/// The dense rows of a task, on average. With more, those of all running tasks overflow the cache.
inline constexpr int task_bytes = 8192;

// Sampling.

/// The entries that a lane lists at once. More would take the cache's room.
inline constexpr int sampled_items = 4;
/// Lanes that share a sampled dot product, and the entries that they take at once.
inline constexpr int dot_lanes = 8;
inline constexpr int dot_depth = 4;
/// The vendor's kernel is faster on a matrix of at least so many entries, whose rows have at least
/// the next on average and at most the third times as many, for dot products of the last length.
inline constexpr std::int64_t vendor_entries = 1 << 22;
inline constexpr int vendor_row = 64;
inline constexpr int vendor_skew = 3;
inline constexpr int vendor_inner = 16;

/// The warps of a team never meet, and it holds its place until the last has ended.
inline constexpr int team_warps = 2;
/// A transpose's warps gather from the same lines, so more of them share a cache.
inline constexpr int gathering_warps = 4;

}  // namespace weft::detail::applying::tuning
