// Maps large rows, one to a team.
#pragma once

#include <weft/spgemm/gpu/row_classes.hpp>
#include <weft/spgemm/gpu/row_ranker.hpp>

namespace weft::detail::gpu {

template <class Offset, class Ordinal>
struct MapByTeam {
  static constexpr int resident_teams = 4;

  MapJob<Offset, Ordinal> job;
  RankerSetup setup;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const Ordinal row = job.rows[team.rank()];
    std::uint8_t* row_slots = job.map + job.map_offsets[row];
    RowRanker<Team, Offset, Ordinal> ranker(team, job.operands, true, setup, row);

    // Slots are written once their width is known. That takes a second sweep if a window has gone
    // by before then.
    bool known = false;
    bool wide = false;
    for (bool skipped = true; skipped;) {
      skipped = false;
      const Ordinal count = ranker.rank(
          [&](Ordinal slots, bool is_last) {
            wide = wide || slots > narrow_slots;
            known = known || wide || is_last;
            skipped = skipped || !known;
            return !skipped;
          },
          [&](unsigned index, Ordinal column, Ordinal slot) {
            store_slot(row_slots, wide, index, unsigned(slot));
            if (wide && unsigned(slot) % landmark_spacing == 0) {
              landmark<Ordinal>(row_slots, slot) = column - job.operands.anchor(row);
            }
          });
      if (thread_of(team) == 0) job.counts[row] = Offset(count);
    }
  }
};

template <class Space, class Offset, class Ordinal>
void map_by_team(const Space& exec, const MapJob<Offset, Ordinal>& job, int warps,
                 const ClassTotals& totals) {
  const RankerSetup setup =
      ranker_setup(exec, job.operands.b, warps, totals.largest_size, totals.work / totals.segments);
  Team<Space>::launch(exec, "weft::spgemm::map_team",
                      {job.row_count, setup.warps, setup.scratch_bytes()},
                      MapByTeam<Offset, Ordinal>{job, setup});
}

}  // namespace weft::detail::gpu
