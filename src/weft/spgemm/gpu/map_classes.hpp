// Decides which kernel maps each row, and gives the row its room in the slot map.
//
// A row that can use the map of the row before it borrows it from the nearest lender in its warp.
#pragma once

#include <weft/spgemm/gpu/row_classes.hpp>
#include <weft/spgemm/gpu/strips.hpp>
#include <weft/spgemm/gpu/survey.hpp>

namespace weft::detail::gpu {

/// Totals count mapped products as size, and all products as work.
enum MapClass : std::uint8_t {
  by_merge,
  by_warp,  // The first of four, with twice the registers each.
  by_half_crew = by_warp + 4,
  by_crew,
  by_team,
  by_team_first,  // So slow that they must start first.
  by_expansion,
  /// Plus the distance back to the lender.
  borrows = 128,
};

/// The row whose map a row uses: its lender, or itself.
KOKKOS_INLINE_FUNCTION std::int64_t map_owner(std::int64_t row, int map_class) {
  return row - greater(map_class - borrows, 0);
}

KOKKOS_INLINE_FUNCTION constexpr int keys_per_lane(int map_class) {
  return tuning::least_keys_per_lane << (map_class - by_warp);
}

template <class Offset, class Ordinal>
struct ClassifyForMap {
  static constexpr int resident_teams = 6;

  RawPattern<Offset, Ordinal> a;
  Ordinal num_cols;
  int half_crew_products, crew_products;
  RowMeasures measures;  // The mapped products become offsets into the map.
  std::uint8_t* row_classes;

  const Findings* findings;
  Classes* classes;
  std::int64_t* map_bytes;

  /// Whether a row would keep one team busy long after the rest, or be cut into crumbs.
  KOKKOS_INLINE_FUNCTION bool needs_expansion(std::int64_t segments, std::int64_t mapped,
                                              std::int64_t products) const {
    if (segments >= Strip<Offset>::mapped_limit || products == largest<int>) return true;
    if (segments > tuning::expand_segments) {
      const std::int64_t pieces = lesser(mapped, num_cols) / tuning::typical_piece_slots;
      if (pieces > products / segments) return true;
      if (segments > findings->products / tuning::products_per_serial_segment) return true;
    }
    return mapped >= Strip<Offset>::mapped_limit ||
           (mapped > tuning::expand_products &&
            mapped > findings->products / tuning::teams_per_sort);
  }

  KOKKOS_INLINE_FUNCTION int classify(std::int64_t segments, std::int64_t mapped,
                                      std::int64_t products, int width) const {
    if (mapped == 0) return no_class;
    if (segments <= tuning::merge_segments && mapped <= tuning::merge_products) return by_merge;
    for (int c = by_warp; c < by_half_crew; ++c) {
      if (greater(mapped, segments) <= keys_per_lane(c) * width) return c;
    }
    if (mapped <= crew_products && segments <= tuning::crew_segments) {
      return mapped <= half_crew_products ? by_half_crew : by_crew;
    }
    if (needs_expansion(segments, mapped, products)) return by_expansion;
    return mapped > findings->products / tuning::products_per_slow_product ? by_team_first
                                                                           : by_team;
  }

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    if (findings->faults != 0 || findings->descents != 0) return;
    const Tally<Team> tally(team);
    const std::int64_t stride = std::int64_t(team.teams()) * threads_of(team);
    for (auto first = std::int64_t(team.rank()) * threads_of(team); first < a.num_rows;
         first += stride) {
      const std::int64_t row = first + thread_of(team);
      const bool exists = row < a.num_rows;
      const std::int64_t segments = exists ? a.row_map[row + 1] - a.row_map[row] : 0;
      const std::int64_t mapped = exists ? measures.mapped[row] : 0;
      const int products = exists ? measures.products[row] : 0;
      const bool alike = exists && measures.likeness[row] != unlike;
      int row_class = classify(segments, mapped, products, Team::width);

      const bool borrower = alike && team.lane() > 0 && row_class < by_expansion;
      const int lender = highest_bit(team.ballot(!borrower) & lanes_through(team));
      if (borrower) row_class = borrows + team.lane() - lender;
      tally.add(row_class, int(lesser(mapped, largest<int>)), segments, products);

      // Room is in whole words, so that a merging thread can write it a word at a time.
      std::int64_t landmark_bytes = 0;
      std::int64_t bytes = row_class < by_expansion ? round_up(mapped, 8) : 0;
      if (bytes > narrow_slots) {
        const auto landmarks = std::uint64_t(lesser(mapped, num_cols)) / landmark_spacing + 1;
        landmark_bytes = std::int64_t(round_up(landmarks * sizeof(Ordinal), 8));
        bytes = landmark_bytes + 2 * bytes;
      }
      const Prefix<std::int64_t> room = team_scan(team, bytes);
      const std::int64_t start = team.shuffle(
          team_take(team, map_bytes, room.total) + room.before + landmark_bytes, lender);
      if (exists) {
        measures.mapped[row] = start;
        row_classes[row] = std::uint8_t(row_class);
      }
    }
    tally.publish(*classes);
  }
};

}  // namespace weft::detail::gpu
