// The kernels of a transposition by bins. A *bin* is a range of 2^bits columns, narrow enough that
// its entries fit in scratch. Teams take tiles of the operand, to count the bins and then to deal
// the entries out to them; a tile claims its places in a bin with one atomic. A team then sorts
// each bin by column and row, so the order in which the atomics landed leaves no trace.
#pragma once

#include <weft/core/collectives.hpp>
#include <weft/transpose/target.hpp>
#include <weft/transpose/tile_rows.hpp>
#include <weft/transpose/tuning.hpp>

namespace weft::detail::transposition {

struct Findings {
  std::int64_t fullest_bin;
  int malformed;
  int repeats;
};

struct alignas(16) WideCargo {
  std::uint64_t words[2];
};

/// The cargo of the operand's entry `k`.
template <class Cargo>
KOKKOS_FORCEINLINE_FUNCTION Cargo cargo_of(const void* values, std::int64_t k) {
  if constexpr (std::is_integral_v<Cargo>) {
    if (values == nullptr) return Cargo(k);
  }
  return static_cast<const Cargo*>(values)[k];
}

/// An entry on its way, stored in whole memory accesses.
template <class Cargo, class Ordinal>
struct alignas(16) Record {
  Cargo cargo;
  Ordinal row;
  int column_in_bin;
};

template <class Offset, class Ordinal>
struct Bins {
  static constexpr int items = tuning::entries_per_thread;
  static constexpr int slots = 1 << tuning::tally_bits;
  static constexpr int none = -1;

  /// A tile's entries in each bin. Of the bins that hash to a slot, one gets it.
  struct Tally {
    Offset starts[slots];
    int bins[slots];
    int counts[slots];
  };

  TileRows<Offset, Ordinal> rows;
  int bits;
  /// For each bin: first its size, then its start, and after dealing its end.
  Offset* cursors;
  Findings* found;

  KOKKOS_FORCEINLINE_FUNCTION static int slot_of(int bin) {
    return int(unsigned(bin) * 0x9E3779B9U >> (32 - tuning::tally_bits));
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t entry_of(const Team& team, int item) const {
    return (std::int64_t(team.rank()) << rows.bits) + (team.warp() * items + item) * Team::width +
           team.lane();
  }

  /// Advances the cursor of each item's bin. With `placing`, each item learns the place it passed.
  template <bool placing, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void advance(const Team& team, const int* bins,
                                           Offset* places) const {
    Tally& tally = *scratch_at<Tally>(team, 0);
    const auto claim = [&](int bin, Offset count) {
      if (placing) return Kokkos::atomic_fetch_add(cursors + bin, count);
      Kokkos::atomic_add(cursors + bin, count);
      return Offset(0);
    };
    for (int slot = thread_of(team); slot < slots; slot += threads_of(team)) tally.counts[slot] = 0;
    WEFT_UNROLL
    for (int item = 0; item < items; ++item) {
      if (bins[item] != none) tally.bins[slot_of(bins[item])] = bins[item];
    }
    team.barrier();
    WEFT_UNROLL
    for (int item = 0; item < items; ++item) {
      if (bins[item] == none) continue;
      const int slot = slot_of(bins[item]);
      places[item] = tally.bins[slot] == bins[item] ? team.scratch_fetch_add(tally.counts + slot, 1)
                                                    : claim(bins[item], 1);
    }
    team.barrier();
    for (int slot = thread_of(team); slot < slots; slot += threads_of(team)) {
      if (tally.counts[slot] > 0) tally.starts[slot] = claim(tally.bins[slot], tally.counts[slot]);
    }
    if (!placing) return;
    team.barrier();
    WEFT_UNROLL
    for (int item = 0; item < items; ++item) {
      const int slot = slot_of(bins[item]);
      if (bins[item] != none && tally.bins[slot] == bins[item]) places[item] += tally.starts[slot];
    }
  }
};

/// Checks the offsets, and finds the tiles' rows.
template <class Offset, class Ordinal>
struct SurveyRows {
  TileRows<Offset, Ordinal> rows;
  Findings* found;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    const auto& a = rows.pattern;
    if (i < rows.length()) rows(i);
    if (i >= a.num_rows) return;
    const Offset begin = a.row_map[i];
    const Offset end = a.row_map[i + 1];
    if (end < begin || (i == 0 && begin != 0) || (i + 1 == a.num_rows && end != a.nnz)) {
      found->malformed = 1;
    }
  }
};

/// Checks the columns, and counts the bins.
template <class Offset, class Ordinal>
struct CountBins : Bins<Offset, Ordinal> {
  static constexpr int resident_teams = 6;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    constexpr int count = tuning::entries_per_thread;
    const auto& a = this->rows.pattern;
    int bins[count];
    bool malformed = false;
    WEFT_UNROLL
    for (int item = 0; item < count; ++item) {
      const std::int64_t k = this->entry_of(team, item);
      const Ordinal column = a.entries[lesser(k, a.nnz - 1)];
      const bool valid = column >= 0 && column < a.num_cols;
      malformed |= !valid;
      bins[item] = valid && k < a.nnz ? int(column >> this->bits) : this->none;
    }
    if (malformed) this->found->malformed = 1;
    Offset unused[count];
    this->template advance<false>(team, bins, unused);
  }
};

/// The term of the scan over the bins, which also notes the largest.
template <class Offset>
struct BinSize {
  const Offset* sizes;
  Findings* found;

  KOKKOS_INLINE_FUNCTION Offset operator()(std::int64_t bin) const {
    const Offset size = sizes[bin];
    if (size > found->fullest_bin)
      Kokkos::atomic_fetch_max(&found->fullest_bin, std::int64_t(size));
    return size;
  }
};

template <class Cargo, class Offset, class Ordinal>
struct DealToBins : Bins<Offset, Ordinal> {
  static constexpr int resident_teams = sizeof(Record<Cargo, Ordinal>) == 16 ? 4 : 2;

  const void* values;
  Record<Cargo, Ordinal>* records;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    constexpr int count = tuning::entries_per_thread;
    const auto& a = this->rows.pattern;
    Record<Cargo, Ordinal> own[count];
    int bins[count];
    const Ordinal first_row = this->rows.first_rows[team.rank()];
    WEFT_UNROLL
    for (int item = 0; item < count; ++item) {
      const std::int64_t k = this->entry_of(team, item);
      const Ordinal column = a.entries[lesser(k, a.nnz - 1)];
      own[item] = {cargo_of<Cargo>(values, lesser(k, a.nnz - 1)), first_row,
                   int(column & ((1 << this->bits) - 1))};
      bins[item] = k < a.nnz ? int(column >> this->bits) : this->none;
    }
    // All the items' searches take the same steps, so their loads overlap.
    for (Ordinal left = this->rows.first_rows[team.rank() + 1] - first_row + 1; left > 1;) {
      const Ordinal half = left / 2;
      WEFT_UNROLL
      for (int item = 0; item < count; ++item) {
        if (a.row_map[own[item].row + half] <= this->entry_of(team, item)) own[item].row += half;
      }
      left -= half;
    }
    Offset places[count] = {};
    this->template advance<true>(team, bins, places);
    WEFT_UNROLL
    for (int item = 0; item < count; ++item) {
      if (bins[item] != this->none) store_whole(records + places[item], own[item]);
    }
  }
};

/// A team groups a bin's entries by column in scratch, and ranks each among its column's rows.
template <class Cargo, class Offset, class Ordinal>
struct SortBins {
  static constexpr int resident_teams = 6;
  static constexpr int entry_bytes = sizeof(Cargo) + sizeof(Ordinal) + sizeof(std::uint16_t);
  /// Records that a thread loads before it uses the first.
  static constexpr int batch = 4;

  Bins<Offset, Ordinal> bins;
  const Record<Cargo, Ordinal>* records;
  Target<Offset, Ordinal> target;
  /// A multiple of 4, which keeps the arrays in scratch aligned.
  int capacity;

  static int scratch_bytes(int bits, int entries) {
    return collective_bytes + entries * entry_bytes + (int(sizeof(int)) << bits);
  }

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    auto* cargo = scratch_at<Cargo>(team, collective_bytes);
    auto* rows = reinterpret_cast<Ordinal*>(cargo + capacity);
    auto* columns = reinterpret_cast<std::uint16_t*>(rows + capacity);
    int* cursors = reinterpret_cast<int*>(columns + capacity);
    const int thread = thread_of(team);
    const int threads = threads_of(team);
    const std::int64_t first_column = std::int64_t(team.rank()) << bins.bits;
    const int width = int(lesser(bins.rows.pattern.num_cols - first_column, 1 << bins.bits));
    const Offset begin = team.rank() == 0 ? 0 : bins.cursors[team.rank() - 1];
    const int size = int(bins.cursors[team.rank()] - begin);
    const Record<Cargo, Ordinal>* own = records + begin;

    for (int column = thread; column < width; column += threads) cursors[column] = 0;
    team.barrier();
    for (int first = thread; first < size; first += batch * threads) {
      int loaded[batch];
      WEFT_UNROLL
      for (int b = 0; b < batch; ++b) {
        loaded[b] = own[lesser(first + b * threads, size - 1)].column_in_bin;
      }
      WEFT_UNROLL
      for (int b = 0; b < batch; ++b) {
        if (first + b * threads < size) team.scratch_fetch_add(cursors + loaded[b], 1);
      }
    }
    team.barrier();
    if (team.rank() == 0 && thread == 0) target.row_map[0] = 0;
    for (int column = thread, placed = 0; column - thread < width; column += threads) {
      const int length = column < width ? cursors[column] : 0;
      const Prefix<int> prefix = team_scan(team, length);
      if (column < width) {
        cursors[column] = placed + prefix.before;
        target.row_map[first_column + column + 1] = begin + placed + prefix.before + length;
      }
      placed += prefix.total;
    }
    team.barrier();
    for (int i = thread; i < size; i += threads) {
      const Record<Cargo, Ordinal> record = load_whole(own + i);
      const int place = team.scratch_fetch_add(cursors + record.column_in_bin, 1);
      cargo[place] = record.cargo;
      rows[place] = record.row;
      columns[place] = std::uint16_t(record.column_in_bin);
    }
    team.barrier();

    // Repeats share a rank, and then the ranks add up to less than the places do.
    int shortfall = 0;
    for (int place = thread; place < size; place += threads) {
      const int column = columns[place];
      const Ordinal row = rows[place];
      const int start = column == 0 ? 0 : cursors[column - 1];
      const int end = cursors[column];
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
