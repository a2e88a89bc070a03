// How the rows of a launch are dealt to groups of lanes, and where each group keeps its sums.
#pragma once

#include <weft/spgemm/gpu/operands.hpp>

namespace weft::detail::gpu {

template <class Ordinal>
struct GroupLaunch {
  /// The rows to fill; or null for all rows, or for those that `row_classes` has up to
  /// `highest_class`.
  const Ordinal* rows = nullptr;
  const std::uint8_t* row_classes = nullptr;
  int highest_class = 0;
  Ordinal row_count = 0;
  int lane_bits = 0;  ///< A group has 2^lane_bits lanes.
  int slots = 0;      ///< The most that a group holds.
  int columns = 0;    ///< The most in one row.
  bool deep = false;  ///< Whether too few warps will run at once to hide the latency of loads.

  KOKKOS_FORCEINLINE_FUNCTION int lanes() const { return 1 << lane_bits; }
};

/// Segments that each lane of a group stages at a time.
inline constexpr int staged_per_lane = 2;

/// A segment of a group's row, in one word whatever the offsets. It is no longer than the row.
template <class Offset>
class ShortSegment {
  static constexpr int length_bits = sizeof(Offset) == 4 ? 32 : 16;

 public:
  ShortSegment() = default;
  KOKKOS_FORCEINLINE_FUNCTION ShortSegment(Offset begin, int length)
      : word_(std::uint64_t(begin) | std::uint64_t(length) << (64 - length_bits)) {}

  KOKKOS_FORCEINLINE_FUNCTION std::make_unsigned_t<Offset> begin() const {
    return std::make_unsigned_t<Offset>(word_ << length_bits >> length_bits);
  }
  KOKKOS_FORCEINLINE_FUNCTION int length() const {
    return int(std::int64_t(word_) >> (64 - length_bits));
  }

 private:
  std::uint64_t word_;
};

/// A warp's scratch: the groups' staged segments, then their sums, then their columns.
struct GroupLayout {
  int sums_offset;
  int columns_offset;
  int warp_bytes;
};

/// A lane's place in its group, and the group's row. Groups without one look at the warp's first.
template <class Offset, class Ordinal>
struct GroupRow {
  using Task = std::make_unsigned_t<Ordinal>;

  int group, member;
  bool active;
  Ordinal row;
  Offset a_begin, c_begin, c_end;
  int segments, count;  // Zero without a row.
  const std::uint8_t* slots;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static Task first_task(const Team& team,
                                                     const GroupLaunch<Ordinal>& launch) {
    return (Task(team.rank()) * team.warps() + team.warp()) * (Team::width >> launch.lane_bits);
  }

  template <class Team, class Job>
  KOKKOS_FORCEINLINE_FUNCTION GroupRow(const Team& team, const Job& job,
                                       const GroupLaunch<Ordinal>& launch)
      : group(team.lane() >> launch.lane_bits), member(team.lane() & (launch.lanes() - 1)) {
    const Task first = first_task(team, launch);
    active = first + group < Task(launch.row_count);
    row = Ordinal(active ? first + group : first);
    if (launch.rows != nullptr) row = launch.rows[row];
    a_begin = job.operands.a.row_map[row];
    const Offset a_end = job.operands.a.row_map[row + 1];
    c_begin = job.c_row_map[row];
    c_end = job.c_row_map[row + 1];
    slots = job.map + job.map_offsets[row];
    if (launch.row_classes != nullptr) active &= launch.row_classes[row] <= launch.highest_class;
    count = active ? int(c_end - c_begin) : 0;
    segments = active ? int(a_end - a_begin) : 0;
  }

  /// A launch gives a warp only narrow maps or only wide ones.
  template <class Team, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void with_map(const Team& team, Visit visit) const {
    with_slots(slots, any_lane(team, count > narrow_slots), visit);
  }

  /// The odd stride spreads the groups over the banks.
  template <class Staged>
  KOKKOS_FORCEINLINE_FUNCTION Staged* staging(Staged* warp_staging, int lanes) const {
    return warp_staging + group * (lanes * staged_per_lane + 1);
  }
};

/// Kernel has the members job, launch and layout, and the type Staged.
template <class Kernel, class Space, class Job, class... More>
void launch_groups(const Space& exec, const char* label, const Job& job,
                   const GroupLaunch<typename Job::ordinal_type>& launch, More... more) {
  const int groups = Team<Space>::width >> launch.lane_bits;
  GroupLayout layout{};
  layout.sums_offset =
      groups * (launch.lanes() * staged_per_lane + 1) * int(sizeof(typename Kernel::Staged));
  layout.columns_offset =
      layout.sums_offset + round_up(groups * launch.slots * Job::value_bytes, 16);
  layout.warp_bytes = layout.columns_offset +
                      round_up(groups * launch.columns * (Job::slot_bytes - Job::value_bytes), 16);
  const auto warps = divide_up<std::int64_t>(launch.row_count, groups);
  Team<Space>::launch(exec, label, warp_shape(exec, warps, tuning::group_warps, layout.warp_bytes),
                      Kernel{job, launch, layout, more...});
}

}  // namespace weft::detail::gpu
