// The product in one call where B is narrow, its rows are short, and each row of C gets several
// products for every column. A slot map would then cost more to write than it saves.
//
// A team marks a row's columns in a bitmap. A warp then sums one window of the row, by column, in
// scratch: it reads all the segments in order, and keeps the products that fall in its window. So
// the bits are those that the slot map gives.
#pragma once

#include <weft/core/lane_copies.hpp>
#include <weft/spgemm/gpu/operands.hpp>

namespace weft::detail::gpu {

struct DenseRows {
  /// A bitmap of its columns for each row, of so many words.
  std::uint32_t* bitmaps = nullptr;
  int words = 0;
  static constexpr int word_bits = 32;
};

/// A warp's way through the products of a row, in strips of a product to a lane.
template <class Scalar, class Offset, class Ordinal, bool with_values>
struct SegmentWalk {
  struct alignas(16) ScaledStrip {
    Offset begin;
    int length;
    Scalar a;
  };
  static constexpr int depth = tuning::dense_depth / (sizeof(Scalar) > 8 ? 2 : 1);

  Operands<Offset, Ordinal> operands;
  const Scalar* a_values = nullptr;
  const Scalar* b_values = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION static int table_length(int width) {
    return round_up(round_up(tuning::most_dense_segment, width), depth);
  }

  KOKKOS_FORCEINLINE_FUNCTION static int scratch_bytes(int warps, int width) {
    return collective_bytes + warps * table_length(width) * int(sizeof(ScaledStrip));
  }

  /// The team's warps take batches of a segment a lane in turn. The whole warp calls
  /// visit(column, product) for each strip; lanes without a product get a negative column.
  template <class Team, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Team& team, std::int64_t row, Visit visit) const {
    const auto& a = operands.a;
    const auto& b = operands.b;
    const Offset begin = a.row_map[row];
    const auto segments = int(a.row_map[row + 1] - begin);
    auto* table =
        scratch_at<ScaledStrip>(team, collective_bytes) + team.warp() * table_length(Team::width);

    // The segments come a batch ahead, and the entries of A that select them two.
    int ahead = thread_of(team);
    const auto select = [&] { return ahead < segments ? a.entries[begin + ahead] : -1; };
    Ordinal selected = select();
    Offset from = 0, to = 0;
    Scalar factor{};
    const auto fetch = [&] {
      from = selected >= 0 ? b.row_map[selected] : 0;
      to = selected >= 0 ? b.row_map[selected + 1] : 0;
      if (with_values && selected >= 0) factor = a_values[begin + ahead];
      ahead += threads_of(team);
      selected = select();
    };
    fetch();
    WEFT_KEEP_ROLLED
    for (int done = team.warp() * Team::width; done < segments; done += threads_of(team)) {
      const auto length = int(to - from);
      const Prefix<int> strips = warp_scan(team, divide_up(length, Team::width));
      team.sync();
      for (int i = 0, s = strips.before; i < length; i += Team::width)
        store_whole(table + s++, {from + i, length - i, factor});
      for (int s = strips.total + team.lane(); s < round_up(strips.total, depth); s += Team::width)
        store_whole(table + s, {0, 0, Scalar()});
      team.sync();
      fetch();
      WEFT_KEEP_ROLLED
      for (int s = 0; s < strips.total; s += depth) {
        take(team, table + s, visit);
        // Few warps fit beside their sums, too few to hide the wait for memory.
        if constexpr (with_values) {
          if (s != 0 || from == to) continue;
          fetch_ahead(b.entries + from);
          fetch_ahead(b.entries + to - 1);
          fetch_ahead(b_values + from);
          fetch_ahead(b_values + to - 1);
        }
      }
    }
  }

  template <class Team, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void take(const Team& team, const ScaledStrip* strips,
                                        Visit& visit) const {
    int columns[depth];
    Scalar values[depth] = {};
    WEFT_UNROLL
    for (int d = 0; d < depth; ++d) {
      const bool present = team.lane() < strips[d].length;
      const auto k = std::make_unsigned_t<Offset>(strips[d].begin) + team.lane();
      columns[d] = present ? int(operands.b.entries[k]) : -1;
      if (with_values && present) values[d] = b_values[k];
    }
    team.sync();  // Keeps the compiler from putting off loads.
    WEFT_UNROLL
    for (int d = 0; d < depth; ++d) values[d] = rounded_product(strips[d].a, values[d]);
    WEFT_UNROLL
    for (int d = 0; d < depth; ++d) visit(columns[d], values[d]);
  }
};

template <class Offset, class Ordinal>
struct MarkDenseRows {
  static constexpr int resident_teams = 4;
  using Walk = SegmentWalk<int, Offset, Ordinal, false>;

  Operands<Offset, Ordinal> operands;
  DenseRows dense;
  Offset* counts;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const std::int64_t row = team.rank();
    auto* marks = scratch_at<std::uint32_t>(team, Walk::scratch_bytes(team.warps(), Team::width));
    for (int w = thread_of(team); w < dense.words; w += threads_of(team)) marks[w] = 0;
    team.barrier();
    Walk{operands}.run(team, row, [&](int column, int /*product*/) {
      if (column >= 0)
        team.scratch_or(marks + unsigned(column) / DenseRows::word_bits,
                        1U << unsigned(column) % DenseRows::word_bits);
    });
    team.barrier();
    int count = 0;
    for (int w = thread_of(team); w < dense.words; w += threads_of(team)) {
      dense.bitmaps[row * dense.words + w] = marks[w];
      count += count_bits(marks[w]);
    }
    count = team_reduce(team, count, Sum());
    if (thread_of(team) == 0) counts[row] = count;
  }
};

template <class Job>
struct FillDenseRows {
  using Scalar = typename Job::Scalar;
  using Offset = typename Job::offset_type;
  using Walk = SegmentWalk<Scalar, Offset, typename Job::ordinal_type, true>;
  static constexpr int resident_teams = 2;

  Job job;
  DenseRows dense;
  int windows;
  int window_words;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const int row = team.rank() / windows;
    const int first_word = (team.rank() - row * windows) * window_words;
    const int slots = window_words * DenseRows::word_bits;
    auto* sums = scratch_at<Scalar>(team, Walk::scratch_bytes(1, Team::width));
    job.clear(sums, team.lane(), slots, Team::width);
    Walk{job.operands, job.a_values, job.b_values}.run(
        team, row, [&](int column, const Scalar& product) {
          const auto slot = unsigned(column - first_word * DenseRows::word_bits);
          if (slot < unsigned(slots)) sums[slot] += product;
          team.sync();
        });

    const std::uint32_t* bitmap = dense.bitmaps + std::int64_t(row) * dense.words;
    int earlier = 0;
    for (int w = team.lane(); w < lesser(first_word, dense.words); w += Team::width)
      earlier += count_bits(bitmap[w]);
    Offset next = job.c_row_map[row] + warp_reduce(team, earlier, Sum());
    for (int w = first_word; w < lesser(first_word + window_words, dense.words); ++w) {
      const std::uint32_t word = bitmap[w];
      for (int bit = team.lane(); bit < DenseRows::word_bits; bit += Team::width) {
        if ((word >> bit & 1) == 0) continue;
        const Offset k = next + count_bits(word & ((1U << bit) - 1));
        job.c_entries[k] = w * DenseRows::word_bits + bit;
        job.c_values[k] = sums[(w - first_word) * DenseRows::word_bits + bit];
      }
      next += count_bits(word);
    }
  }
};

template <class Space, class Offset, class Ordinal>
void mark_dense_rows(const Space& exec, const MarkDenseRows<Offset, Ordinal>& kernel) {
  using Walk = typename MarkDenseRows<Offset, Ordinal>::Walk;
  const int warps = std::min(Team<Space>::max_warps, tuning::team_warps);
  const int bytes = Walk::scratch_bytes(warps, Team<Space>::width) +
                    kernel.dense.words * int(sizeof(std::uint32_t));
  Team<Space>::launch(exec, "weft::spgemm::mark_dense", {kernel.operands.a.num_rows, warps, bytes},
                      kernel);
}

template <class Space, class Job>
void fill_dense_rows(const Space& exec, const Job& job, const DenseRows& dense) {
  using Kernel = FillDenseRows<Job>;
  if (dense.bitmaps == nullptr) return;
  const int word_bytes = DenseRows::word_bits * Job::value_bytes;
  const int table_bytes = Kernel::Walk::scratch_bytes(1, Team<Space>::width);
  // Each window reads the whole row, so they are as few as scratch allows.
  const int windows =
      divide_up(dense.words, (Team<Space>::scratch_limit(exec) - table_bytes) / word_bytes);
  const int window_words = divide_up(dense.words, windows);
  Team<Space>::launch(
      exec, "weft::spgemm::fill_dense",
      {std::int64_t(job.operands.a.num_rows) * windows, 1, table_bytes + window_words * word_bytes},
      Kernel{job, dense, windows, window_words});
}

}  // namespace weft::detail::gpu
