// Sorts each bin by column and row, so that the order in which its entries arrived leaves no trace.
//
// A team groups the entries in scratch by *bucket*: a column, or in a bin with few columns a range
// of one column's rows. It then ranks each entry among the rows of its bucket.
#pragma once

#include <weft/transpose/gpu_bins.hpp>

namespace weft::detail::transposition {

template <class Cargo, class Offset, class Ordinal>
struct SortBins {
  static constexpr int resident_teams = 6;
  static constexpr int entry_bytes = sizeof(Cargo) + sizeof(Ordinal) + sizeof(std::uint16_t);
  /// Records that a thread loads before it uses the first.
  static constexpr int batch = sizeof(Record<Cargo, Ordinal>) == 16 ? 3 : 2;

  Bins<Offset, Ordinal> bins;
  const Record<Cargo, Ordinal>* records;
  Target<Offset, Ordinal> target;
  /// A multiple of 4, which keeps the arrays in scratch aligned.
  int capacity;
  /// A column has 2^split_bits buckets.
  int split_bits;

  static int scratch_bytes(int bucket_bits, int entries) {
    return collective_bytes + entries * entry_bytes + (int(sizeof(int)) << bucket_bits);
  }

  /// Buckets rise with the rows, whatever these are; they share the rows well if they suit them.
  struct Split {
    Ordinal least_row = 0;
    int shift = 0;
  };

  /// Every warp takes the same sample.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Split choose_split(const Team& team,
                                                 const Record<Cargo, Ordinal>* own,
                                                 int size) const {
    if (split_bits == 0 || size == 0) return {};
    const Ordinal row = own[(size - 1) * team.lane() / greater(Team::width - 1, 1)].row;
    Split split{warp_reduce(team, row, Least()), 0};
    const Ordinal span = warp_reduce(team, row, Greatest()) - split.least_row;
    while (span >> split.shift >> split_bits != 0) ++split.shift;
    return split;
  }

  /// Calls visit(record, its bucket) for this thread's share of the bin.
  template <class Team, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each_record(const Team& team, const Record<Cargo, Ordinal>* own,
                                               int size, Split split, Visit visit) const {
    const int threads = threads_of(team);
    WEFT_KEEP_ROLLED
    for (int first = thread_of(team); first < size; first += batch * threads) {
      Record<Cargo, Ordinal> loaded[batch];
      WEFT_UNROLL
      for (int b = 0; b < batch; ++b)
        loaded[b] = load_whole(own + lesser(first + b * threads, size - 1));
      WEFT_UNROLL
      for (int b = 0; b < batch; ++b) {
        if (first + b * threads >= size) break;
        const Ordinal range = greater(loaded[b].row - split.least_row, 0) >> split.shift;
        visit(loaded[b], (loaded[b].column & ((1 << bins.bits) - 1)) << split_bits |
                             int(lesser(range, (1 << split_bits) - 1)));
      }
    }
  }

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    auto* cargo = scratch_at<Cargo>(team, collective_bytes);
    auto* rows = reinterpret_cast<Ordinal*>(cargo + capacity);
    auto* buckets = reinterpret_cast<std::uint16_t*>(rows + capacity);
    int* cursors = reinterpret_cast<int*>(buckets + capacity);
    const int thread = thread_of(team);
    const int threads = threads_of(team);
    const std::int64_t first_column = std::int64_t(team.rank()) << bins.bits;
    const int width = int(lesser(bins.rows.pattern.num_cols - first_column, 1 << bins.bits));
    const int bucket_count = width << split_bits;
    const Offset begin = team.rank() == 0 ? 0 : bins.cursors[team.rank() - 1];
    const int size = int(bins.cursors[team.rank()] - begin);
    const Record<Cargo, Ordinal>* own = records + begin;

    const Split split = choose_split(team, own, size);
    for (int bucket = thread; bucket < bucket_count; bucket += threads) cursors[bucket] = 0;
    team.barrier();
    each_record(team, own, size, split, [&](const Record<Cargo, Ordinal>& /*record*/, int bucket) {
      team.scratch_fetch_add(cursors + bucket, 1);
    });
    team.barrier();
    to_starts(team, cursors, bucket_count);
    team.barrier();
    each_record(team, own, size, split, [&](const Record<Cargo, Ordinal>& record, int bucket) {
      const int place = team.scratch_fetch_add(cursors + bucket, 1);
      cargo[place] = Cargo(record.cargo);
      rows[place] = record.row;
      buckets[place] = std::uint16_t(bucket);
    });
    team.barrier();

    if (team.rank() == 0 && thread == 0) target.row_map[0] = 0;
    for (int column = thread + 1; column <= width; column += threads) {
      target.row_map[first_column + column] = begin + cursors[(column << split_bits) - 1];
    }
    // Repeats share a rank, and then the ranks add up to less than the places do.
    int shortfall = 0;
    for (int place = thread; place < size; place += threads) {
      const int bucket = buckets[place];
      const Ordinal row = rows[place];
      const int start = bucket == 0 ? 0 : cursors[bucket - 1];
      const int end = cursors[bucket];
      int rank = start;
      for (int other = start; other < end; ++other) rank += rows[other] < row ? 1 : 0;
      shortfall += place - rank;
      target.entries[begin + rank] = row;
      static_cast<Cargo*>(target.cargo)[begin + rank] = cargo[place];
    }
    if (team_reduce(team, shortfall, Sum()) != 0 && thread == 0) bins.found->repeats = 1;
  }
};

}  // namespace weft::detail::transposition
