// Chooses which classes of rows teams fill, with how many warps, and which share a launch.
#pragma once

#include <weft/spgemm/gpu/fill_teams.hpp>

#include <vector>

namespace weft::detail::gpu {

struct TeamSetting {
  int width;
  int max_warps;
  std::int64_t device_threads;

  bool blocks;
};

struct TeamChoice {
  std::vector<TeamLaunch> launches;
  int highest_group_class = -1;  ///< Teams take all classes above it.
};

/// Launches for the classes from `highest` down.
inline TeamChoice choose_teams(const Classes& classes, int highest, const TeamSetting& setting) {
  TeamChoice choice;
  auto& launches = choice.launches;
  const int team_warps = std::min(setting.max_warps, tuning::team_warps);
  std::int64_t tasks = 0;
  for (int c = highest; c >= in_group; --c) {
    const ClassTotals& totals = classes.totals[c];
    if (totals.rows == 0) continue;
    const int warps = c >= in_team ? team_warps : 1;
    const bool few = !launches.empty() && totals.rows * launches.back().warps * setting.width <=
                                              tuning::waves_per_launch * setting.device_threads;
    const bool suits_warp =
        totals.work >= totals.segments * tuning::long_segment && totals.largest_size > narrow_slots;
    if (c < in_team && (setting.blocks || (!few && !suits_warp))) {
      choice.highest_group_class = c;
      break;
    }
    if (!few && (launches.empty() || launches.back().warps != warps)) {
      launches.push_back({.first_task = tasks, .warps = warps});
    }
    tasks += c >= in_pieces ? totals.work : totals.rows;
    launches.back().task_count = tasks - launches.back().first_task;
    launches.back().slots = std::max(launches.back().slots, int(totals.largest_size));
  }
  return choice;
}

}  // namespace weft::detail::gpu
