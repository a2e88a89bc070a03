// The pattern of A·B outside a mask: counted, then written straight into C.
//
// A thread merges a *light* row's segments and the mask's row. Any other row is ranked in scratch
// by a warp or a team. Counting flags the entries of the mask that it reaches, and a column's place
// in C is then its rank less the flags before it.
#pragma once

#include <weft/core/arrays.hpp>
#include <weft/core/memory.hpp>
#include <weft/core/result.hpp>
#include <weft/masked/problem.hpp>
#include <weft/masked/tuning.hpp>
#include <weft/spgemm/gpu/row_ranker.hpp>

namespace weft::detail::masked {

/// A sorted row of a pattern, which has no offsets to read if it is empty.
template <class Offset, class Ordinal>
struct SortedRow {
  const Ordinal* entries;
  Offset begin, end;

  KOKKOS_FORCEINLINE_FUNCTION SortedRow(const RawPattern<Offset, Ordinal>& m, std::int64_t row)
      : entries(m.entries),
        begin(m.nnz > 0 ? m.row_map[row] : 0),
        end(m.nnz > 0 ? m.row_map[row + 1] : 0) {}

  /// The first entry whose column is not less.
  KOKKOS_FORCEINLINE_FUNCTION Offset find(Ordinal column) const {
    return begin + count_below(entries + begin, Offset(end - begin), column);
  }
  KOKKOS_FORCEINLINE_FUNCTION bool has(Offset entry, Ordinal column) const {
    return entry < end && entries[entry] == column;
  }
};

template <class Offset, class Ordinal>
struct MergeRows {
  static constexpr Offset not_light = -1;

  MaskedProblem<Offset, Ordinal> problem;

  /// Calls visit(slot, column) for a light row of C, and returns its length.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION Offset merge(std::int64_t row, const Visit& visit) const {
    constexpr int most = tuning::merged_segments;
    constexpr Ordinal none = largest<Ordinal>;
    const gpu::Operands<Offset, Ordinal> operands{problem.a, problem.b};
    const Offset a_begin = problem.a.row_map[row];
    const Offset segments = problem.a.row_map[row + 1] - a_begin;
    if (segments > most) return not_light;
    Offset next[most];
    Offset end[most];
    Ordinal head[most];
    std::int64_t products = 0;
    WEFT_UNROLL
    for (int s = 0; s < most; ++s) {
      const auto segment =
          s < segments ? operands.lone_segment(a_begin + s) : gpu::Segment<Offset>();
      next[s] = segment.begin;
      end[s] = segment.begin + segment.length;
      head[s] = segment.length > 0 ? problem.b.entries[segment.begin] : none;
      products += segment.length;
    }
    if (products > tuning::merged_products) return not_light;

    SortedRow<Offset, Ordinal> mask(problem.m, row);
    Ordinal barred = -1;
    for (Offset count = 0;;) {
      Ordinal column = none;
      WEFT_UNROLL
      for (const Ordinal candidate : head) column = lesser(column, candidate);
      if (column == none) return count;
      WEFT_UNROLL
      for (int s = 0; s < most; ++s) {
        if (head[s] == column) head[s] = ++next[s] < end[s] ? problem.b.entries[next[s]] : none;
      }
      if (barred < column) {
        mask.begin = mask.find(column);
        barred = mask.begin < mask.end ? mask.entries[mask.begin] : none;
      }
      if (barred != column) visit(count++, column);
    }
  }
};

/// Lists the rows that are not light: those for warps from the front, those for teams from the
/// back.
template <class Offset, class Ordinal>
struct ListRows {
  static constexpr int resident_teams = 4;

  struct Totals {
    std::int64_t warp_rows, team_rows, dominant_rows, passes, ranked_products;
  };

  MaskedProblem<Offset, Ordinal> problem;
  const Offset* counts;
  const std::int64_t* products_before;  ///< For each entry of A.
  int tile_slots;
  Ordinal* rows;
  Totals* totals;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const auto& a = problem.a;
    const std::int64_t row = global_warp(team) * Team::width + team.lane();
    const bool listed = row < a.num_rows && counts[row] == MergeRows<Offset, Ordinal>::not_light;
    const Offset begin = listed ? a.row_map[row] : 0;
    const Offset end = listed ? a.row_map[row + 1] : 0;
    const std::int64_t products = products_before[end] - products_before[begin];
    const bool for_team = greater(products, end - begin) > tuning::warp_products;
    for (int side = 0; side < 2; ++side) {
      const bool joins = listed && for_team == (side == 1);
      const Prefix<int> prefix = team_scan(team, joins ? 1 : 0);
      const std::int64_t place =
          team_take(team, side == 1 ? &totals->team_rows : &totals->warp_rows, prefix.total) +
          prefix.before;
      if (joins) rows[side == 1 ? a.num_rows - 1 - place : place] = Ordinal(row);
    }

    const std::int64_t all = products_before[a.nnz];
    const bool dominates = products + tuning::products_per_segment * (end - begin) >
                           greater(all / tuning::dominant_part, tuning::least_dominant_row);
    team_add(team, &totals->dominant_rows, dominates ? 1 : 0);
    team_add(team, &totals->passes,
             lesser(products, problem.b.num_cols) / tile_slots * (end - begin));
    team_add(team, &totals->ranked_products, products);
  }
};

template <class Offset, class Ordinal>
struct RankRows {
  static constexpr int resident_teams = 4;

  gpu::Operands<Offset, Ordinal> operands;
  RawPattern<Offset, Ordinal> m;
  gpu::RankerSetup setup;
  const Ordinal* rows;
  /// For each entry of the mask: a flag to set while counting, and then the flags before it.
  Offset* reached;
  Offset* row_map;
  Ordinal* c_entries;
  bool counts;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const Ordinal row = rows[team.rank()];
    const SortedRow<Offset, Ordinal> mask(m, row);
    const Offset start = counts ? 0 : row_map[row];
    if (!counts && row_map[row + 1] == start) return;
    const std::int64_t origin = counts ? 0 : std::int64_t(start) + reached[mask.begin];
    const Ordinal ranked =
        gpu::RowRanker<Team, Offset, Ordinal>(team, operands, true, setup, row)
            .rank([&](Ordinal /*slots*/,
                      bool /*is_last*/) { return !counts || mask.begin < mask.end; },
                  [&](unsigned /*index*/, Ordinal column, Ordinal slot) {
                    const Offset entry = mask.find(column);
                    if (mask.has(entry, column)) {
                      if (counts) reached[entry] = 1;
                    } else if (!counts) {
                      c_entries[origin + slot - reached[entry]] = column;
                    }
                  });
    if (counts && thread_of(team) == 0) row_map[row] = Offset(ranked);
  }
};

/// The steps, in order. The patterns are valid, and the rows of B and of the mask are sorted and
/// free of repeats.
template <class Space, class Offset, class Ordinal>
class ComplementRows {
  using Merge = MergeRows<Offset, Ordinal>;
  using List = ListRows<Offset, Ordinal>;

 public:
  ComplementRows(const Space& exec, const MaskedProblem<Offset, Ordinal>& problem,
                 std::int64_t products, Arena& arena)
      : exec_(exec), problem_(problem), products_(products), arena_(arena) {}

  /// False if it is plain, before any survey, that the whole product would be far faster.
  bool may_be_fast() const {
    return products_ <=
           greater(rankable_products(), tuning::short_row_products * problem_.a.num_rows);
  }

  /// Counts the light rows and lists the others. False if the whole product would be far faster.
  bool survey(Offset* row_map, int tile_slots) {
    const gpu::Operands<Offset, Ordinal> operands{problem_.a, problem_.b};
    const std::int64_t num_rows = problem_.a.num_rows;
    const std::int64_t nnz = problem_.a.nnz;
    const Merge light{problem_};
    Kokkos::parallel_reduce(
        "weft::masked::count_light_rows", indices(exec_, num_rows),
        KOKKOS_LAMBDA(std::int64_t row, std::int64_t & others) {
          const Offset count = light.merge(row, [](Offset /*slot*/, Ordinal /*column*/) {});
          row_map[row] = count;
          others += count == Merge::not_light ? 1 : 0;
        },
        listed_);
    if (listed_ == 0) return true;

    const std::int64_t flags = std::int64_t(problem_.m.nnz) + 1;
    arena_.reserve(Arena::bytes_for<Ordinal>(num_rows) + Arena::bytes_for<Offset>(flags) +
                   Arena::bytes_for<std::int64_t>(nnz + 1) +
                   Arena::bytes_for<typename List::Totals>(1));
    rows_ = arena_.take<Ordinal>(num_rows);
    reached_ = arena_.take<Offset>(flags);
    auto* products_before = arena_.take<std::int64_t>(nnz + 1);
    auto* totals = arena_.take<typename List::Totals>(1);
    fill_zero(exec_, reached_, flags);
    fill_zero(exec_, totals, 1);
    prefix_sums(
        exec_, nnz, products_before,
        KOKKOS_LAMBDA(std::int64_t k) { return operands.lone_segment(Offset(k)).length; });
    constexpr int warps = Team<Space>::max_warps;
    Team<Space>::launch(exec_, "weft::masked::list_rows",
                        {divide_up(num_rows, warps * Team<Space>::width), warps, collective_bytes},
                        List{problem_, row_map, products_before, tile_slots, rows_, totals});
    totals_ = read_back(exec_, totals);
    return totals_.dominant_rows == 0 &&
           totals_.passes <=
               tuning::passes_per_product * greater(products_, tuning::least_dominant_row) &&
           totals_.ranked_products <= rankable_products() + products_ / tuning::ranked_part;
  }

  /// Writes C's offsets, and returns its entry count.
  std::int64_t count(Offset* row_map) const {
    const auto m = problem_.m;
    Offset* reached = reached_;
    if (listed_ > 0) {
      rank(row_map, nullptr, true);
      prefix_sums(
          exec_, m.nnz, reached, KOKKOS_LAMBDA(std::int64_t k) { return reached[k]; });
    }
    std::int64_t nnz = 0;
    Kokkos::parallel_reduce(
        "weft::masked::sum_counts", indices(exec_, m.num_rows),
        KOKKOS_LAMBDA(std::int64_t row, std::int64_t & sum) {
          const SortedRow<Offset, Ordinal> mask(m, row);
          if (reached != nullptr) row_map[row] -= reached[mask.end] - reached[mask.begin];
          sum += row_map[row];
        },
        nnz);
    Result<Offset, Ordinal>::check_fits(nnz);
    prefix_sums(
        exec_, m.num_rows, row_map, KOKKOS_LAMBDA(std::int64_t row) { return row_map[row]; });
    return nnz;
  }

  void write(Offset* row_map, Ordinal* entries) const {
    if (listed_ > 0) rank(row_map, entries, false);
    const Merge light{problem_};
    Kokkos::parallel_for(
        "weft::masked::write_light_rows", indices(exec_, problem_.a.num_rows),
        KOKKOS_LAMBDA(std::int64_t row) {
          Ordinal* columns = entries + row_map[row];
          light.merge(row, [&](Offset slot, Ordinal column) { columns[slot] = column; });
        });
  }

 private:
  std::int64_t rankable_products() const {
    return greater(tuning::ranked_products_per_place * problem_.m.nnz, tuning::few_products);
  }

  void rank(Offset* row_map, Ordinal* entries, bool counts) const {
    const auto launch = [&](const Ordinal* rows, std::int64_t teams, int warps, int most_products) {
      const auto setup =
          gpu::ranker_setup(exec_, problem_.b, warps, most_products, products_ / problem_.a.nnz);
      Team<Space>::launch(exec_, "weft::masked::rank_rows",
                          {teams, setup.warps, setup.scratch_bytes()},
                          RankRows<Offset, Ordinal>{{problem_.a, problem_.b},
                                                    problem_.m,
                                                    setup,
                                                    rows,
                                                    reached_,
                                                    row_map,
                                                    entries,
                                                    counts});
    };
    launch(rows_ + (problem_.a.num_rows - totals_.team_rows), totals_.team_rows,
           Team<Space>::max_warps, largest<int>);
    launch(rows_, totals_.warp_rows, 1, tuning::warp_products);
  }

  const Space& exec_;
  MaskedProblem<Offset, Ordinal> problem_;
  std::int64_t products_;
  Arena& arena_;
  std::int64_t listed_ = 0;
  typename List::Totals totals_{};
  Ordinal* rows_ = nullptr;
  Offset* reached_ = nullptr;
};

}  // namespace weft::detail::masked
