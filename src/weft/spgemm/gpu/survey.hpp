// The first look at the operands: two kernels that check them and measure each row's work.
//
// Inspect checks what Measure will rely on, and compares each row of B with the one before it.
// Measure counts each row's products, and finds the rows of A whose map equals that of the row
// before: the same columns, or columns one higher that select rows of B whose own columns are one
// higher.
#pragma once

#include <weft/spgemm/gpu/operands.hpp>

namespace weft::detail::gpu {

struct Findings {
  std::int64_t faults = 0;
  /// Entries of B whose column does not exceed the one before it in their row.
  std::int64_t descents = 0;
  std::int64_t repeated_rows = 0;
  std::int64_t long_rows = 0;
  std::int64_t products = 0;
  /// Entries of A, estimated, that are in rows far from the row before.
  std::int64_t far_entries = 0;

  KOKKOS_INLINE_FUNCTION bool uses_runs(std::int64_t b_rows) const {
    return repeated_rows * tuning::rows_per_repeat >= b_rows;
  }
};

/// The whole warp calls visit(row, place in the row's group) until teams from `first_team` on have
/// covered all rows. At the end, some groups get a row that does not exist.
template <class Team, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void stride_rows(const Team& team, int first_team,
                                             std::int64_t num_rows, int lanes, Visit visit) {
  const int lane_bits = highest_bit(unsigned(lanes));
  const int groups = Team::width >> lane_bits;
  const std::int64_t stride = std::int64_t(team.teams() - first_team) * team.warps() * groups;
  for (std::int64_t first = (global_warp(team) - first_team * team.warps()) * groups;
       first < num_rows; first += stride) {
    visit(first + (team.lane() >> lane_bits), team.lane() & (lanes - 1));
  }
}

template <class Ordinal>
KOKKOS_FORCEINLINE_FUNCTION int likeness(Ordinal column, Ordinal column_above) {
  using Unsigned = std::make_unsigned_t<Ordinal>;
  const Unsigned step = Unsigned(column) - Unsigned(column_above);
  return step > 1 ? unlike : step == 0 ? repeated : shifted;
}

template <class Offset, class Ordinal>
struct Inspect {
  using Pattern = RawPattern<Offset, Ordinal>;
  static constexpr int resident_teams = 8;
  static constexpr int sample = 61;  // One row in so many; a prime, to miss any period.

  Pattern a, b;
  int a_lanes, b_lanes;
  std::uint8_t* b_likeness;
  Ordinal* long_rows;
  Findings* findings;

  KOKKOS_FORCEINLINE_FUNCTION static bool is_sound(const Pattern& pattern, std::int64_t row,
                                                   Offset begin, Offset end) {
    return (row == 0 ? begin == 0 : begin >= 0) && begin <= end &&
           (row + 1 == pattern.num_rows ? end == pattern.nnz : end <= pattern.nnz);
  }

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const std::int64_t thread = global_warp(team) * Team::width + team.lane();
    const std::int64_t threads = std::int64_t(team.teams()) * threads_of(team);
    bool fault = false;
    std::int64_t far_entries = 0;
    for (std::int64_t row = thread; row < a.num_rows; row += threads) {
      const Offset begin = a.row_map[row];
      const Offset end = a.row_map[row + 1];
      if (!is_sound(a, row, begin, end)) {
        fault = true;
      } else if (end - begin > a_lanes * tuning::long_row_steps) {
        long_rows[Kokkos::atomic_fetch_add(&findings->long_rows, std::int64_t(1))] = Ordinal(row);
      } else if (row % sample == 0 && begin > 0 && begin < end) {
        const auto step = std::uint64_t(a.entries[end - 1]) - std::uint64_t(a.entries[begin - 1]);
        if (step + tuning::far_rows > 2 * tuning::far_rows)
          far_entries += std::int64_t(end - begin) * sample;
      }
    }

    // Descents are counted over the whole array, less those between rows, so no row is a burden.
    std::int64_t descents = 0;
    for (std::int64_t k = thread; k < b.nnz; k += threads) {
      const Ordinal column = b.entries[k];
      const Ordinal before = k > 0 ? b.entries[k - 1] : -1;
      fault |= column < 0 || column >= b.num_cols;
      descents += column <= before ? 1 : 0;
    }

    std::int64_t repeats = 0;
    stride_rows(team, 0, b.num_rows, b_lanes, [&](std::int64_t row, int member) {
      int like = unlike;
      if (row < b.num_rows) {
        const Offset above = row > 0 ? b.row_map[row - 1] : -1;
        const Offset begin = b.row_map[row];
        const Offset end = b.row_map[row + 1];
        if (is_sound(b, row, begin, end)) {
          const bool starts = member == 0 && begin > 0 && begin < end;
          if (starts && b.entries[begin] <= b.entries[begin - 1]) --descents;
          if (above >= 0 && begin - above == end - begin) like = compare(begin, end, member);
        } else {
          fault = true;
        }
      }
      like = group_reduce(team, b_lanes, like, Common());
      if (member == 0 && row < b.num_rows) {
        b_likeness[row] = std::uint8_t(like == (repeated | shifted) ? shifted : like);
        repeats += like == repeated ? 1 : 0;
      }
    });

    if (fault) findings->faults = 1;
    team_add(team, &findings->far_entries, far_entries);
    team_add(team, &findings->descents, descents);
    team_add(team, &findings->repeated_rows, repeats);
  }

  /// The likenesses that this lane's share of a row of B does not rule out.
  KOKKOS_FORCEINLINE_FUNCTION int compare(Offset begin, Offset end, int member) const {
    if (end - begin > b_lanes * tuning::long_row_steps * 4) return unlike;
    const int length = int(end - begin);
    const Ordinal* columns = b.entries + begin;
    int like = repeated | shifted;
    if (member < length) like = likeness(columns[member], columns[member - length]);
    if (like == unlike) return like;
    for (int k = member + b_lanes; k < length; k += b_lanes) {
      like &= likeness(columns[k], columns[k - length]);
    }
    return like;
  }
};

/// What Measure finds out about each row of A.
struct RowMeasures {
  std::int64_t* mapped;    ///< Products that take room in the map.
  int* products;           ///< All products, capped at the largest int.
  std::uint8_t* likeness;  ///< Not `unlike` if the row can use the map of the row before it.
};

template <class Offset, class Ordinal>
struct Measure {
  static constexpr int resident_teams = 6;

  RawPattern<Offset, Ordinal> a, b;
  int lanes;
  int long_row_teams;
  const std::uint8_t* b_likeness;
  const Ordinal* long_rows;
  RowMeasures measures;
  Findings* findings;

  struct Sums {
    std::int64_t products = 0;
    std::int64_t mapped = 0;
    int like = unlike;
  };

  /// Sums over every `stride`th entry of a row, from its entry `first`.
  template <int depth>
  KOKKOS_FORCEINLINE_FUNCTION Sums sum(Offset begin, Offset length, int first, int stride,
                                       bool comparable, bool runs) const {
    Sums sums{0, 0, comparable ? repeated | shifted : unlike};
    const Ordinal* columns = a.entries + begin;
    bool fault = false;
    // Several entries at a time, since each needs two loads in a row. Those past the end count for
    // nothing.
    for (std::make_unsigned_t<Offset> start = first; start < decltype(start)(length);
         start += depth * stride) {
      WEFT_UNROLL
      for (int d = 0; d < depth; ++d) {
        const bool exists = start + d * stride < decltype(start)(length);
        const auto k = Offset(exists ? start + d * stride : start);
        const bool valid = columns[k] >= 0 && columns[k] < b.num_rows;
        const Ordinal row = valid ? columns[k] : 0;
        const Offset products = (b.row_map[row + 1] - b.row_map[row]) * (exists ? 1 : 0);

        const bool follows = runs && valid && k > 0 && segment_follows(columns + k, b_likeness);
        if (comparable)
          sums.like &= likeness(row, columns[k - length]) & (b_likeness[row] | repeated);
        sums.products += products;
        sums.mapped += follows ? 0 : products;
        fault |= !valid;
      }
    }
    if (fault) findings->faults = 1;
    return sums;
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t record(std::int64_t row, const Sums& sums) const {
    measures.mapped[row] = sums.mapped;
    measures.products[row] = int(lesser(sums.products, largest<int>));
    measures.likeness[row] = std::uint8_t(sums.like);
    return sums.products;
  }

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    // Other teams may report a fault meanwhile, so the team must agree on what it has seen.
    if (team_reduce(team, findings->faults != 0 || findings->descents != 0 ? 1 : 0, Sum()) != 0) {
      return;
    }
    const bool runs = findings->uses_runs(b.num_rows);
    std::int64_t products = 0;
    if (team.rank() < long_row_teams) {
      for (std::int64_t i = team.rank(); i < findings->long_rows; i += long_row_teams) {
        const Ordinal row = long_rows[i];
        const Offset begin = a.row_map[row];
        Sums sums = sum<8>(begin, a.row_map[row + 1] - begin, thread_of(team), threads_of(team),
                           false, runs);
        sums.products = team_reduce(team, sums.products, Sum());
        sums.mapped = team_reduce(team, sums.mapped, Sum());
        if (thread_of(team) == 0) products += record(row, sums);
      }
    } else {
      stride_rows(team, long_row_teams, a.num_rows, lanes, [&](std::int64_t row, int member) {
        const bool exists = row < a.num_rows;
        const Offset begin = exists ? a.row_map[row] : 0;
        const Offset length = exists ? a.row_map[row + 1] - begin : 0;
        const bool comparable = exists && row > 0 && begin - a.row_map[row - 1] == length;
        const bool own = exists && length <= lanes * tuning::long_row_steps;
        Sums sums = sum<1>(begin, own ? length : 0, member, lanes, comparable, runs);
        sums.products = group_reduce(team, lanes, sums.products, Sum());
        sums.mapped = runs ? group_reduce(team, lanes, sums.mapped, Sum()) : sums.products;
        sums.like = group_reduce(team, lanes, sums.like, Common());
        if (own && member == 0) products += record(row, sums);
      });
    }
    team_add(team, &findings->products, products);
  }
};

}  // namespace weft::detail::gpu
