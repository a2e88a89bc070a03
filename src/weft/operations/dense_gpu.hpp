// The dense conversions on a GPU. Each touches the dense array once, a warp's lanes side by side.
#pragma once

#include <weft/core/lane_search.hpp>
#include <weft/operations/dense.hpp>

namespace weft::detail::operations {

/// A group of lanes clears a piece of one row, and then stores the row's entries that fall in it,
/// while the piece is still in the cache. Where columns are contiguous a group is one lane, and its
/// neighbours have the next rows.
template <class Scalar, class Offset, class Ordinal>
struct WritePieces {
  static constexpr int resident_teams = 6;

  RawCsr<Scalar, Offset, Ordinal> a;
  RawDense<Scalar> dense;
  int lane_bits;
  std::int64_t pieces_per_row;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const int lanes = 1 << lane_bits;
    const int lane = team.lane() & (lanes - 1);
    const std::int64_t group = (global_warp(team) * Team::width + team.lane()) >> lane_bits;
    const bool active = group < dense.num_rows * pieces_per_row;
    const auto [row, piece] = dense.piece_at(active ? group : 0, pieces_per_row);
    const std::int64_t first = piece * tuning::cleared_per_lane * lanes;
    const int length =
        active ? int(lesser(dense.num_cols - first, tuning::cleared_per_lane * lanes)) : 0;
    const Offset begin = a.pattern.row_map[row];
    const Offset end = a.pattern.row_map[row + 1];

    Scalar* const elements = &dense(row, first);
    for (int j = lane; j < length; j += lanes) elements[j * dense.col_stride] = Scalar();
    const Ordinal* columns = a.pattern.entries;
    const Offset from = begin + count_below(columns + begin, Offset(end - begin), Ordinal(first));
    const int count =
        count_below(columns + from, int(lesser(end - from, length)), Ordinal(first + length));
    team.sync();
    for (int done = lane; done < count; done += tuning::batch * lanes) {
      Ordinal column[tuning::batch];
      Scalar value[tuning::batch];
      WEFT_UNROLL
      for (int j = 0; j < tuning::batch; ++j) {
        const Offset k = from + lesser(done + j * lanes, count - 1);
        column[j] = columns[k];
        value[j] = a.values[k];
      }
      WEFT_UNROLL
      for (int j = 0; j < tuning::batch; ++j) {
        if (done + j * lanes < count) dense(row, column[j]) = value[j];
      }
    }
  }
};

/// `a` is valid, sorted and free of repeats, and has rows and columns.
template <class Space, class Scalar, class Offset, class Ordinal>
void write_dense_on_gpu(const Space& exec, const RawCsr<Scalar, Offset, Ordinal>& a,
                        const RawDense<Scalar>& dense) {
  constexpr int width = Team<Space>::width;
  const int lane_bits = dense.by_columns() ? 0 : log2_of(int(lesser(dense.num_cols, width)));
  const std::int64_t pieces = divide_up(dense.num_cols, tuning::cleared_per_lane << lane_bits);
  const std::int64_t warps = divide_up(dense.num_rows * pieces << lane_bits, width);
  Team<Space>::launch(exec, "weft::to_dense", warp_shape(exec, warps, Team<Space>::max_warps, 0),
                      WritePieces<Scalar, Offset, Ordinal>{a, dense, lane_bits, pieces});
}

/// Where rows are contiguous, a warp reads the elements of one word at a time, and votes. Each lane
/// keeps one of the words.
template <class Scalar>
struct VoteWords {
  static constexpr int resident_teams = 4;

  DenseWords<Scalar> layout;
  std::uint32_t* words;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const auto& dense = layout.dense;
    const std::int64_t word = global_warp(team) * Team::width + team.lane();
    const auto [row, place] = dense.piece_at(lesser(word, layout.count() - 1), layout.per_row);
    const std::int64_t first = place * Marks::word_bits;
    const Scalar* const start = &dense(row, first);
    const int last = int(lesser(dense.num_cols - first, Marks::word_bits)) - 1;
    std::uint32_t own = 0;
    for (int done = 0; done < Team::width; done += tuning::words_in_flight) {
      Scalar elements[tuning::words_in_flight];
      WEFT_UNROLL
      for (int j = 0; j < tuning::words_in_flight; ++j) {
        const int bit = lesser(team.lane(), team.shuffle(last, done + j));
        elements[j] = team.shuffle(start, done + j)[bit * dense.col_stride];
      }
      WEFT_UNROLL
      for (int j = 0; j < tuning::words_in_flight; ++j) {
        const std::uint32_t bits = team.ballot(elements[j] != Scalar());
        if (team.lane() == done + j) own = bits;
      }
    }
    if (word < layout.count()) words[word] = own & ((std::uint32_t(2) << last) - 1);
  }
};

/// The position of the set bit that has `rank` others below it.
KOKKOS_FORCEINLINE_FUNCTION int bit_of_rank(std::uint32_t bits, int rank) {
  int position = 0;
  WEFT_UNROLL
  for (int half = Marks::word_bits / 2; half > 0; half /= 2) {
    if (count_bits(bits & ((std::uint32_t(1) << (position + half)) - 1)) <= rank) position += half;
  }
  return position;
}

/// A warp takes a word for each lane, and shares their marked elements evenly among its lanes.
template <class Scalar, class Offset, class Ordinal>
struct GatherWords {
  static constexpr int resident_teams = 6;

  DenseWords<Scalar> layout;
  const std::uint32_t* words;
  /// The marks before each warp's words.
  const std::int64_t* ranks;
  Offset* row_map;
  Ordinal* entries;
  Scalar* values;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const std::int64_t word = global_warp(team) * Team::width + team.lane();
    if (word - team.lane() >= layout.count()) return;
    const std::uint32_t bits = word < layout.count() ? words[word] : 0;
    const std::int64_t base = ranks[global_warp(team)];
    const Prefix<int> prefix = warp_scan(team, count_bits(bits));
    const std::int64_t row = word / layout.per_row;
    const std::int64_t first = (word - row * layout.per_row) * Marks::word_bits;
    if (word < layout.count() && first == 0) row_map[row] = Offset(base + prefix.before);
    if (word == layout.count() - 1) row_map[row + 1] = Offset(base + prefix.total);

    for (int done = 0; done < prefix.total; done += Team::width) {
      const int mark = done + team.lane();
      const int owner = lane_holding(team, prefix.before, mark);
      const int bit =
          bit_of_rank(team.shuffle(bits, owner), mark - team.shuffle(prefix.before, owner));
      const std::int64_t column = team.shuffle(first, owner) + bit;
      const std::int64_t owners_row = team.shuffle(row, owner);
      if (mark >= prefix.total) continue;
      entries[base + mark] = Ordinal(column);
      values[base + mark] = layout.dense(owners_row, column);
    }
  }
};

/// Sets ranks[w] to the marks before warp w's words, for w through `warps`. Returns the last.
template <class Space>
std::int64_t rank_warps(const Space& exec, const std::uint32_t* words, std::int64_t count,
                        std::int64_t* ranks) {
  constexpr int width = Team<Space>::width;
  const std::int64_t warps = divide_up(count, width);
  prefix_sums(
      exec, warps, ranks, KOKKOS_LAMBDA(std::int64_t warp) {
        int marks = 0;
        WEFT_UNROLL
        for (int j = 0; j < width; ++j) {
          marks += warp * width + j < count ? count_bits(words[warp * width + j]) : 0;
        }
        return marks;
      });
  return read_back(exec, ranks + warps);
}

/// The array has rows and columns.
template <class Space, class Scalar, class Offset, class Ordinal>
void read_dense_on_gpu(const Space& exec, const DenseWords<Scalar>& layout, Arena& work,
                       Result<Offset, Ordinal>& b) {
  const std::int64_t warps = divide_up(layout.count(), Team<Space>::width);
  const LaunchShape shape = warp_shape(exec, warps, Team<Space>::max_warps, 0);
  work.reserve(Arena::bytes_for<std::uint32_t>(layout.count()) +
               Arena::bytes_for<std::int64_t>(warps + 1));
  auto* words = work.take<std::uint32_t>(layout.count());
  auto* ranks = work.take<std::int64_t>(warps + 1);
  if (Team<Space>::width != Marks::word_bits || layout.dense.by_columns() ||
      layout.dense.num_cols < Marks::word_bits / 2) {
    mark_dense(exec, layout, words);
  } else {
    Team<Space>::launch(exec, "weft::from_dense::vote", shape, VoteWords<Scalar>{layout, words});
  }
  Offset* row_map = b.allocate_row_map();
  Ordinal* entries = b.allocate_entries(rank_warps(exec, words, layout.count(), ranks));
  Team<Space>::launch(exec, "weft::from_dense::gather", shape,
                      GatherWords<Scalar, Offset, Ordinal>{layout, words, ranks, row_map, entries,
                                                           b.template allocate_values<Scalar>()});
}

}  // namespace weft::detail::operations
