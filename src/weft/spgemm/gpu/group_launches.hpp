// Chooses the width of the lane groups for each class of rows, and which classes share a launch.
#pragma once

#include <weft/spgemm/gpu/fill_classes.hpp>
#include <weft/spgemm/gpu/lane_groups.hpp>

#include <vector>

namespace weft::detail::gpu {

struct GroupSetting {
  int width;
  std::int64_t device_threads;
  int slot_bytes;
  bool blocks;
  /// Whether neighbouring rows reach far apart in B, so that only whole segments load well.
  bool scattered;
};

/// Narrow groups waste the fewest lanes and share a warp's overheads among the most rows, so this
/// gives the narrowest that meets every need for width.
inline int group_lane_bits(const ClassTotals& totals, const GroupSetting& setting) {
  const double length = double(totals.work) / double(totals.segments);
  const double segments =
      double(totals.segments) / double(totals.rows) / (setting.blocks ? tuning::block_side : 1);
  const auto scratch = double(totals.largest_size * setting.slot_bytes * setting.width) /
                       (setting.blocks ? tuning::block_warp_bytes : tuning::group_warp_bytes);
  const double to_fill_device = double(setting.device_threads) / double(totals.rows);
  const double lanes =
      std::max({2.0, scratch, setting.scattered ? std::min(length, 0.5 * setting.width) : 0.0,
                length / tuning::strips_per_segment,
                std::min(length, std::max(segments / tuning::segments_per_lane, to_fill_device))});
  int bits = 0;
  while ((1 << bits) < std::min(lanes, double(setting.width))) ++bits;
  return bits;
}

/// Launches for the classes from `highest` down. `list` has all rows by class.
template <class Ordinal>
std::vector<GroupLaunch<Ordinal>> group_launches(const Classes& classes, int highest,
                                                 const Ordinal* list, const GroupSetting& setting) {
  std::vector<GroupLaunch<Ordinal>> launches;
  ClassTotals joined;
  for (int c = highest; c >= in_group; --c) {
    const ClassTotals& totals = classes.totals[c];
    if (totals.rows == 0) continue;
    const int columns = std::min(int(totals.largest_size), tuning::least_group_slots << c);
    bool joins = !launches.empty();
    if (joins) {
      ClassTotals both = joined;
      both += totals;
      const int bits = group_lane_bits(both, setting);
      const bool same_width = (launches.back().columns > narrow_slots) == (columns > narrow_slots);
      const bool no_wider =
          bits <= group_lane_bits(totals, setting) && (same_width || totals.rows <= joined.rows);
      joins = (same_width || 1 << bits == setting.width) &&
              (no_wider || totals.rows * tuning::rows_per_joiner <= joined.rows ||
               totals.rows << bits <= tuning::waves_per_launch * setting.device_threads);
    }
    if (!joins) {
      joined = {};
      launches.push_back(
          {.rows = list + classes.start(c), .highest_class = highest, .columns = columns});
    }
    joined += totals;
    GroupLaunch<Ordinal>& launch = launches.back();
    launch.row_count = Ordinal(joined.rows);
    launch.lane_bits = group_lane_bits(joined, setting);
    launch.slots = int(joined.largest_size);
    launch.deep = joined.rows << launch.lane_bits < tuning::deep_waves * setting.device_threads ||
                  (setting.width >> launch.lane_bits) * launch.slots * setting.slot_bytes >
                      tuning::deep_warp_bytes;
  }
  return launches;
}

}  // namespace weft::detail::gpu
