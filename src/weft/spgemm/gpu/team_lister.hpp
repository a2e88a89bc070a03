// The launches that write out what the teams will fill: strips for each task, or packed pieces.
#pragma once

#include <weft/core/memory.hpp>
#include <weft/spgemm/gpu/plan.hpp>

namespace weft::detail::gpu {

template <class Space, class Offset, class Ordinal>
struct TeamLister {
  using Lanes = Team<Space>;

  const Space& exec;
  Arena& arena;
  /// Its rows are all rows by fill class, and its counts are offsets.
  MapJob<Offset, Ordinal> job;
  const int* products;
  FillLimits limits;
  const Classes& classes;
  const TeamTotals& totals;
  PieceCursors* cursors;

  /// Packed pieces take half the memory and far less time to list, but longer to fill, so they do
  /// not suit a plan that is reused. Each is slow, so there must be enough to occupy the device.
  bool suits_packing() const {
    return totals.cut_products < parts() * tuning::short_part &&
           totals.cut_products < totals.cut_segments * tuning::packed_segment &&
           cut().work * tuning::team_warps * Lanes::width >= exec.concurrency();
  }

  PackedPieces<Offset, Ordinal> pack() const {
    using Mapped = MappedSegment<Offset>;
    const auto [pieces, cuts] = list_pieces(cut(), Arena::bytes_for<Mapped>(totals.cut_segments));
    const double per_turn = tuning::packed_share * tuning::packed_depth * Lanes::width *
                            double(parts()) / double(totals.cut_products);
    const PackedPieces<Offset, Ordinal> packed{cut().work,
                                               pieces,
                                               cuts,
                                               arena.take<Mapped>(totals.cut_segments),
                                               int(cut().largest_size),
                                               int(std::clamp<double>(per_turn, 1, Lanes::width))};
    Lanes::launch(exec, "weft::spgemm::list_parts",
                  {packed.count, Lanes::max_warps, collective_bytes},
                  ListParts<Offset, Ordinal>{job, packed});
    return packed;
  }

  /// Lists the tasks of the classes above `highest_group_class`, less the pieces that are packed.
  void list_tasks(int highest_group_class, Plan<Space, Offset, Ordinal>& plan) const {
    const bool packed = plan.packed.count != 0;
    const ClassTotals listed = packed ? ClassTotals() : cut();
    std::int64_t most_strips = totals.whole_steps;
    if (!packed) most_strips += parts() + totals.cut_products / Lanes::width;
    for (int c = highest_group_class + 1; c < in_team; ++c) {
      most_strips += classes.totals[c].segments + classes.totals[c].work / Lanes::width;
    }
    const std::int64_t task_count = listed.work + classes.start(highest_group_class) - cut().rows;
    const auto [pieces, cuts] =
        list_pieces(listed, Arena::bytes_for<TeamTask<Offset>>(task_count) +
                                Arena::bytes_for<Strip<Offset>>(most_strips) +
                                Arena::bytes_for<Offset>(most_strips));
    auto* tasks = arena.take<TeamTask<Offset>>(task_count);
    plan.strips = {arena.take<Strip<Offset>>(most_strips), arena.take<Offset>(most_strips)};
    plan.team_tasks = tasks;

    Lanes::launch(exec, "weft::spgemm::find_cuts",
                  {listed.work, greater(Lanes::max_warps / 2, 1), 0},
                  FindCuts<Offset, Ordinal>{job, pieces, cuts});
    MapJob<Offset, Ordinal> whole_rows = job;
    whole_rows.rows += cut().rows;
    const int warps = lesser(Lanes::max_warps, tuning::listing_warps);
    Lanes::launch(exec, "weft::spgemm::list_strips",
                  {task_count, warps, StagedStrips<Offset>::scratch_bytes(warps * Lanes::width)},
                  ListStrips<Offset, Ordinal>{whole_rows, pieces, listed.work, cuts,
                                              &cursors->strips, plan.strips, tasks});
  }

  ClassTotals cut() const {
    ClassTotals both = classes.totals[in_pieces];
    both += classes.totals[in_first_pieces];
    return both;
  }

  std::int64_t parts() const { return cut().segments + totals.cut_segments; }

  /// Lists the pieces and takes room for their cuts, in one block with `more_bytes`.
  std::pair<const Piece<Ordinal>*, int*> list_pieces(const ClassTotals& rows,
                                                     std::size_t more_bytes) const {
    arena.reserve(Arena::bytes_for<Piece<Ordinal>>(rows.work) +
                  Arena::bytes_for<int>(rows.segments) + more_bytes);
    auto* pieces = arena.take<Piece<Ordinal>>(rows.work);
    if (rows.rows != 0) {
      Kokkos::parallel_for(
          "weft::spgemm::list_pieces", indices(exec, rows.rows),
          ListPieces<Offset, Ordinal>{job.rows, job.operands.a.row_map, job.counts, products,
                                      limits, classes.totals[in_first_pieces], cursors, pieces});
    }
    return {pieces, arena.take<int>(rows.segments)};
  }
};

}  // namespace weft::detail::gpu
