// Transposes a matrix whose rows are sorted and whose pattern is symmetric, as a mesh's usually is.
// The pattern is then copied, and each entry fetches the cargo of its *mirror* across the diagonal.
// The kernel checks that premise as it goes.
#pragma once

#include <weft/transpose/gpu_tiles.hpp>

namespace weft::detail::transposition {

/// Where a sorted row from `begin` to `end` has `column`, or -1.
template <class Offset, class Ordinal>
KOKKOS_FORCEINLINE_FUNCTION Offset find_column(const Ordinal* entries, Offset begin, Offset end,
                                               Ordinal column) {
  const Offset place = begin + count_below(entries + begin, end - begin, column);
  return place < end && entries[place] == column ? place : -1;
}

template <class Cargo, class Offset, class Ordinal>
struct Mirror : Tiles<Offset, Ordinal> {
  static constexpr int resident_teams = sizeof(Offset) == 4 && sizeof(Cargo) <= 8 ? 5 : 3;
  static constexpr int batch = items / 2;

  Target<Offset, Ordinal> target;

  struct Search {
    Offset begin, end, guess;
    Ordinal guessed;
  };

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const auto& a = this->rows.pattern;
    const std::int64_t threads = std::int64_t(team.teams()) * threads_of(team);
    for (std::int64_t row = global_warp(team) * Team::width + team.lane(); row <= a.num_rows;
         row += threads) {
      target.row_map[row] = a.row_map[row];
    }
    Ordinal columns[items];
    WEFT_UNROLL
    for (int item = 0; item < items; ++item) columns[item] = a.entries[this->entry_of(team, item)];
    Ordinal item_rows[items];
    this->find_rows(team, scratch_at<Offset>(team, 0), item_rows);

    bool lopsided = false;
    WEFT_UNROLL
    for (int first = 0; first < items; first += batch) {
      Search searches[batch];
      WEFT_UNROLL
      for (int b = 0; b < batch; ++b) {
        searches[b] = start(item_rows[first + b], this->entry_of(team, first + b),
                            columns[first + b], lopsided);
      }
      Cargo cargo[batch];
      WEFT_UNROLL
      for (int b = 0; b < batch; ++b) {
        const Offset mirror = finish(searches[b], item_rows[first + b]);
        lopsided |= mirror < 0;
        cargo[b] = cargo_of<Cargo>(target.values, greater(mirror, 0));
      }
      WEFT_UNROLL
      for (int b = 0; b < batch; ++b) {
        if (!this->exists(team, first + b)) continue;
        const Offset k = this->entry_of(team, first + b);
        target.entries[k] = columns[first + b];
        static_cast<Cargo*>(target.cargo)[k] = cargo[b];
      }
    }
    if (any_lane(team, lopsided) && team.lane() == 0) this->found->lopsided = 1;
  }

  /// Where neighbouring rows are alike, the mirror is about as far from its row's end as the entry
  /// is from its own row's start.
  KOKKOS_FORCEINLINE_FUNCTION Search start(Ordinal row, Offset k, Ordinal column,
                                           bool& lopsided) const {
    const auto& a = this->rows.pattern;
    const bool valid = column >= 0 && column < a.num_cols;
    const Offset before = k - a.row_map[row];
    Search search{a.row_map[valid ? column : 0], a.row_map[valid ? column + 1 : 0], 0, 0};
    search.guess = lesser(greater(search.end - 1 - before, search.begin), a.nnz - 1);
    search.guessed = a.entries[search.guess];
    lopsided |= search.begin == search.end || (before > 0 && a.entries[k - 1] >= column);
    return search;
  }

  KOKKOS_FORCEINLINE_FUNCTION Offset finish(Search search, Ordinal row) const {
    if (search.guessed == row || search.begin == search.end) return search.guess;
    const Ordinal* entries = this->rows.pattern.entries;
    constexpr int reach = tuning::mirror_reach;
    if (search.guessed < row) {
      search.begin = search.guess + 1;
      if (search.end - search.begin > reach && entries[search.begin + reach] > row)
        search.end = search.begin + reach;
    } else {
      search.end = search.guess;
      if (search.end - search.begin > reach && entries[search.end - reach - 1] < row)
        search.begin = search.end - reach;
    }
    return find_column(entries, search.begin, search.end, row);
  }
};

}  // namespace weft::detail::transposition
