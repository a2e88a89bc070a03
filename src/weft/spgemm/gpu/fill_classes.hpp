// Once the slot counts are known: decides which kernel fills each row, and turns counts into
// offsets.
//
// Both kernels give a team the same block of rows. The first leaves each block's sum, so the second
// needs no scan across teams.
#pragma once

#include <weft/spgemm/gpu/map_classes.hpp>

namespace weft::detail::gpu {

/// Totals count a row's or bundle's slots as size and products as work; but for rows in pieces, the
/// slots of one piece as size, the cuts as segments and the pieces as work.
enum FillClass : std::uint8_t {
  in_group,  // The first of seven, with twice the slots each.
  in_team = in_group + 7,
  in_pieces,
  in_first_pieces,  // So slow that they must start first.
};

static_assert(most_group_slots == tuning::least_group_slots << (in_team - 1));

/// The limits by which rows are classed and cut. A step is a segment, or a warp's width of
/// products.
struct FillLimits {
  int width;
  int piece_slots;  ///< A multiple of landmark_spacing, and at least most_group_slots.
  int group_steps;
  int team_steps;

  /// The slots in each piece of a row, which is whole if this reaches `count`.
  KOKKOS_INLINE_FUNCTION std::int64_t slots_per_piece(std::int64_t count, std::int64_t segments,
                                                      int products) const {
    if (count <= most_group_slots) return count;  // A warp may have mapped it, without landmarks.
    // Every piece has all the row's segments, so ever smaller ones gain ever less.
    const std::int64_t for_time =
        products / width / greater(segments / tuning::segments_per_step, team_steps);
    const std::int64_t pieces = greater(divide_up(count, piece_slots), for_time);
    return round_up(divide_up(count, pieces), landmark_spacing);
  }
};

/// The rows of a team in the two kernels below.
template <class Team, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void each_row_of_block(const Team& team, std::int64_t num_rows,
                                                   int rows_per_thread, Visit visit) {
  const std::int64_t block = divide_up(num_rows, team.teams());
  const std::int64_t end = lesser((team.rank() + 1) * block, num_rows);
  for (std::int64_t first = team.rank() * block; first < end;
       first += threads_of(team) * rows_per_thread) {
    visit(first + thread_of(team) * rows_per_thread, end);
  }
}

/// What the classes' totals leave out of the rows that only teams can fill.
struct TeamTotals {
  std::int64_t whole_steps = 0;
  std::int64_t cut_segments = 0;
  std::int64_t cut_products = 0;
};

template <class Offset>
struct ClassifyForFill {
  static constexpr int resident_teams = 6;

  const Offset* a_row_map;
  std::int64_t num_rows;
  const int* products;
  FillLimits limits;
  std::uint8_t* row_classes;  // Map classes become fill classes.
  std::uint8_t* bundle_rows;  // Likenesses become bundle sizes. Null without blocks.
  Offset* counts;
  std::int64_t* block_sums;
  std::int64_t* nnz;
  TeamTotals* team_totals;
  Classes* classes;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const Tally<Team> tally(team);
    std::int64_t sum = 0;
    TeamTotals own;
    each_row_of_block(team, num_rows, 1, [&](std::int64_t row, std::int64_t end) {
      int row_class = no_class;
      std::int64_t size = 0;
      std::int64_t segments = 0;
      std::int64_t work = 0;
      if (row < end) {
        const int map_class = row_classes[row];
        segments = a_row_map[row + 1] - a_row_map[row];
        work = products[row];
        if (map_class != no_class) size = counts[map_owner(row, map_class)];
        if (map_class >= no_class) counts[row] = Offset(size);
        sum += size;
        const std::int64_t row_segments = segments;
        if (size != 0 && map_class != by_expansion) row_class = classify(size, segments, work);
        if (row_class == in_team) own.whole_steps += segments + int(work) / Team::width;
        if (row_class > in_team && row_class != no_class) {
          own.cut_segments += row_segments;
          own.cut_products += products[row];
        }
      }
      if (bundle_rows != nullptr) bundle(team, row, row_class, size);
      if (row < end) row_classes[row] = std::uint8_t(row_class);
      tally.add(row_class, int(size), segments, work);
    });
    tally.publish(*classes);
    team_add(team, &team_totals->whole_steps, own.whole_steps);
    team_add(team, &team_totals->cut_segments, own.cut_segments);
    team_add(team, &team_totals->cut_products, own.cut_products);
    sum = team_reduce(team, sum, Sum());
    if (thread_of(team) == 0) {
      block_sums[team.rank()] = sum;
      Kokkos::atomic_add(nnz, sum);
    }
  }

  /// Bundles the warp's rows that repeat the one before. Only a bundle's first row keeps its class.
  template <class Team>
  KOKKOS_INLINE_FUNCTION void bundle(const Team& team, std::int64_t row, int& row_class,
                                     std::int64_t& size) const {
    const bool grouped = row_class < in_team;
    const bool repeats = grouped && team.lane() > 0 && (bundle_rows[row] & repeated) != 0;
    const int place = team.lane() - highest_bit(team.ballot(!repeats) & lanes_through(team));
    const bool joins =
        repeats && place % lesser(tuning::bundle_slots / int(size), tuning::block_side) != 0;
    int rows = 1;
    for (auto later = team.ballot(joins) >> team.lane() >> 1; (later & 1) != 0; later >>= 1) ++rows;
    if (grouped) bundle_rows[row] = std::uint8_t(rows);
    if (joins) row_class = no_class;
    size *= rows;
  }

  /// For a row in pieces, also changes the three figures to what its class totals.
  KOKKOS_INLINE_FUNCTION int classify(std::int64_t& size, std::int64_t& segments,
                                      std::int64_t& work) const {
    if (size <= most_group_slots && segments + int(work) / limits.width <= limits.group_steps) {
      const auto doublings = unsigned(size - 1) / tuning::least_group_slots;
      return in_group + (doublings == 0 ? 0 : highest_bit(doublings) + 1);
    }
    const std::int64_t piece = limits.slots_per_piece(size, segments, int(work));
    const std::int64_t pieces = divide_up(size, piece);
    const bool slow = segments + int(work) / limits.width / int(pieces) > limits.team_steps;
    if (pieces == 1 && !slow) return in_team;
    work = pieces;
    segments *= pieces - 1;
    size = lesser(size, piece);
    return slow ? in_first_pieces : in_pieces;
  }
};

template <class Offset>
struct CountsToOffsets {
  static constexpr int resident_teams = 8;
  static constexpr int rows_per_thread = 4;

  Offset* row_map;
  std::int64_t num_rows;
  const std::int64_t* block_sums;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    Offset start = 0;
    for (int block = thread_of(team); block < team.rank(); block += threads_of(team)) {
      start += Offset(block_sums[block]);
    }
    start = team_reduce(team, start, Sum());
    each_row_of_block(team, num_rows, rows_per_thread, [&](std::int64_t first, std::int64_t end) {
      Offset counts[rows_per_thread];
      Offset sum = 0;
      WEFT_UNROLL
      for (int r = 0; r < rows_per_thread; ++r) {
        counts[r] = first + r < end ? row_map[first + r] : 0;
        sum += counts[r];
      }
      const Prefix<Offset> prefix = team_scan(team, sum);
      Offset offset = start + prefix.before;
      WEFT_UNROLL
      for (int r = 0; r < rows_per_thread; ++r) {
        if (first + r < end) row_map[first + r] = offset;
        offset += counts[r];
      }
      start += prefix.total;
    });
    if (team.rank() + 1 == team.teams() && thread_of(team) == 0) row_map[num_rows] = start;
  }
};

}  // namespace weft::detail::gpu
