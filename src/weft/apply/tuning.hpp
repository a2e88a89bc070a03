// The tuning constants of SpMV, SpMM and SDDMM on a GPU.
#pragma once

#include <cstdint>

namespace weft::detail::applying::tuning {

/// A task has about 2^bits rows and elements together, and its warp stages `items` a lane at once,
/// which leaves room for a last row that runs over. A vector needs many loads in flight; several
/// columns need the scratch left to the cache.
inline constexpr int vector_task_bits = 8;
inline constexpr int vector_items = 10;
inline constexpr int panel_task_bits = 7;
inline constexpr int panel_items = 6;
/// Tasks shrink until their dense rows take this many bytes. Otherwise the tasks that run at once
/// span more than the cache holds, and neighbouring rows no longer share their loads.
inline constexpr int task_row_bytes = 4096;
inline constexpr int least_task_bits = 5;
/// A row is shared only by this many tasks or more, since joining them takes two fences.
inline constexpr int least_parts = 3;

/// Elements whose dense rows a lane loads at once.
inline constexpr int depth = 7;
/// Where dense rows are not packed, a lane holds this many columns, and so loads fewer elements.
inline constexpr int strided_columns = 4;
inline constexpr int strided_depth = 3;
inline constexpr int columns_per_launch = 8;
/// Where rows are shared, a launch takes this many columns at most, which bounds their sums.
inline constexpr int most_summed_columns = 64;
/// Lanes that share a sampled dot product, and the entries that they take at once.
inline constexpr int dot_lanes = 8;
inline constexpr int dot_depth = 4;
/// The warps of a team never meet, so this only sets the grain of scheduling.
inline constexpr int team_warps = 4;

}  // namespace weft::detail::applying::tuning
