// The product without any workspace, for when the slot map does not fit the budget or the device.
//
// A warp or a team ranks each row twice, to count its columns and then to write them. Values are
// added in C itself: a warp owns a row, takes its segments in order and finds each slot by
// bisection.
#pragma once

#include <weft/core/arrays.hpp>
#include <weft/core/result.hpp>
#include <weft/spgemm/gpu/row_ranker.hpp>

namespace weft::detail::gpu {

template <class Offset, class Ordinal>
struct RankLean {
  static constexpr int resident_teams = 4;

  Operands<Offset, Ordinal> operands;
  bool b_sorted;
  RankerSetup setup;
  Offset* counts;  // Null when writing columns.
  const Offset* c_row_map;
  Ordinal* c_entries;
  bool takes_heavy_rows = false;  // Or else the light ones.

  /// Every `stride`th segment's share of a row's weight. A heavy row's exceeds lean_warp_products.
  KOKKOS_INLINE_FUNCTION int weight(std::int64_t row, int first, int stride) const {
    constexpr int too_much = tuning::lean_warp_products + 1;
    const Offset begin = operands.a.row_map[row];
    const Offset segments = operands.a.row_map[row + 1] - begin;
    int sum = segments < too_much ? 0 : too_much;
    for (int s = first; s < segments && sum < too_much; s += stride) {
      sum += int(lesser(operands.lone_segment(begin + s).length, too_much));
    }
    return sum;
  }

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    for (std::int64_t row = team.rank(); row < operands.a.num_rows; row += team.teams()) {
      const int total = warp_reduce(team, weight(row, team.lane(), Team::width), Sum());
      if ((total > tuning::lean_warp_products) != takes_heavy_rows) continue;
      Ordinal* columns = counts == nullptr ? c_entries + c_row_map[row] : nullptr;
      const Ordinal count =
          RowRanker<Team, Offset, Ordinal>(team, operands, b_sorted, setup, row)
              .rank([&](Ordinal /*slots*/, bool /*is_last*/) { return counts == nullptr; },
                    [&](unsigned /*index*/, Ordinal column, Ordinal slot) {
                      columns[slot] = column;
                    });
      if (counts != nullptr && thread_of(team) == 0) counts[row] = Offset(count);
    }
  }
};

template <class Space, class Offset, class Ordinal>
void rank_lean(const Space& exec, RankLean<Offset, Ordinal> kernel) {
  const auto& b = kernel.operands.b;
  const auto teams = std::min<std::int64_t>(kernel.operands.a.num_rows, exec.concurrency());
  std::int64_t heavy_rows = 0;
  Kokkos::parallel_reduce(
      "weft::spgemm::count_heavy_rows", indices(exec, kernel.operands.a.num_rows),
      KOKKOS_LAMBDA(std::int64_t row, std::int64_t & sum) {
        sum += kernel.weight(row, 0, 1) > tuning::lean_warp_products ? 1 : 0;
      },
      heavy_rows);
  for (const bool heavy : {true, false}) {
    if (heavy_rows == (heavy ? 0 : kernel.operands.a.num_rows)) continue;
    kernel.takes_heavy_rows = heavy;
    kernel.setup =
        ranker_setup(exec, b, heavy ? Team<Space>::max_warps : 1,
                     heavy ? largest<int> : tuning::lean_warp_products, b.nnz / b.num_rows);
    Team<Space>::launch(exec, "weft::spgemm::rank_lean",
                        {teams, kernel.setup.warps, kernel.setup.scratch_bytes()}, kernel);
  }
}

/// Turns the slot counts of C's rows into its offsets, and returns its entry count.
template <class Ordinal, class Space, class Offset>
std::int64_t counts_to_offsets(const Space& exec, Ordinal rows, Offset* row_map) {
  std::int64_t nnz = 0;
  Kokkos::parallel_reduce(
      "weft::spgemm::sum_counts", indices(exec, rows),
      KOKKOS_LAMBDA(std::int64_t row, std::int64_t & sum) { sum += row_map[row]; }, nnz);
  Result<Offset, Ordinal>::check_fits(nnz);
  prefix_sums(
      exec, rows, row_map, KOKKOS_LAMBDA(std::int64_t row) { return row_map[row]; });
  return nnz;
}

/// Writes C's offsets and returns its entry count.
template <class Space, class Offset, class Ordinal>
std::int64_t count_lean(const Space& exec, const Operands<Offset, Ordinal>& operands, bool b_sorted,
                        Offset* row_map) {
  rank_lean(exec, RankLean<Offset, Ordinal>{operands, b_sorted, {}, row_map, nullptr, nullptr});
  return counts_to_offsets(exec, operands.a.num_rows, row_map);
}

template <class Scalar, class Offset, class Ordinal>
struct AddLean {
  static constexpr int resident_teams = 6;

  RawCsr<Scalar, Offset, Ordinal> a, b;
  RawPattern<Offset, Ordinal> c;
  Scalar* c_values;
  bool b_sorted;  // Otherwise a segment may repeat a column, and one lane takes all its products.

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const Operands<Offset, Ordinal> operands{a.pattern, b.pattern, nullptr};
    const int lanes = b_sorted ? Team::width : 1;
    const std::int64_t warps = std::int64_t(team.teams()) * team.warps();
    for (std::int64_t row = global_warp(team); row < c.num_rows; row += warps) {
      const Ordinal* columns = c.entries + c.row_map[row];
      Scalar* sums = c_values + c.row_map[row];
      const Offset count = c.row_map[row + 1] - c.row_map[row];
      for (std::int64_t slot = team.lane(); slot < count; slot += Team::width)
        sums[slot] = Scalar();
      for (Offset k = a.pattern.row_map[row]; k < a.pattern.row_map[row + 1]; ++k) {
        const Segment<Offset> segment = operands.lone_segment(k);
        team.sync();
        if (team.lane() >= lanes) continue;
        for (std::int64_t i = team.lane(); i < segment.length; i += lanes) {
          sums[count_below(columns, count, b.pattern.entries[segment.begin + i])] +=
              rounded_product(a.values[k], b.values[segment.begin + i]);
        }
      }
    }
  }
};

template <class Space, class Scalar, class Offset, class Ordinal>
void add_lean(const Space& exec, const AddLean<Scalar, Offset, Ordinal>& kernel) {
  const auto warps = std::min<std::int64_t>(kernel.c.num_rows, exec.concurrency());
  Team<Space>::launch(exec, "weft::spgemm::add_lean", warp_shape(exec, warps, 4, 0), kernel);
}

}  // namespace weft::detail::gpu
