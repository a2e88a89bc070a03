// The kernels that deal a matrix's entries into bins. A *bin* is a range of 2^bits columns. Teams
// take tiles of the entries, to count the bins and then to deal the entries out to them; a tile
// claims its places in a bin with one atomic.
//
// Where a tile meets so many bins that its claims and stores would go one by one, the matrix is
// *scattered*. It is dealt into a few wide bins first, and from those again.
#pragma once

#include <weft/transpose/gpu_tiles.hpp>

namespace weft::detail::transposition {

/// An entry on its way, stored in whole memory accesses.
template <class Cargo, class Ordinal>
struct alignas(16) Record {
  /// Padding would not be stored, and a store with gaps is much slower.
  using Word = std::conditional_t<sizeof(Cargo) == 4, std::uint64_t, Cargo>;

  Word cargo;
  Ordinal row;
  int column;  ///< Its low 31 bits.
};

/// Turns sizes in scratch into the sums of those before, and returns the sum of all.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION int to_starts(const Team& team, int* sizes, int count) {
  // An odd share spreads the threads over the banks.
  const int share = divide_up(count, threads_of(team)) | 1;
  const int first = thread_of(team) * share;
  const int end = lesser(first + share, count);
  int sum = 0;
  for (int i = first; i < end; ++i) sum += sizes[i];
  const Prefix<int> prefix = team_scan(team, sum);
  sum = prefix.before;
  for (int i = first; i < end; ++i) {
    const int size = sizes[i];
    sizes[i] = sum;
    sum += size;
  }
  return prefix.total;
}

template <class Offset, class Ordinal>
struct Bins : Tiles<Offset, Ordinal> {
  static constexpr int slots = 1 << tuning::tally_bits;
  static constexpr int none = -1;

  /// A tile's entries in each bin. Of the bins that hash to a slot, the highest gets it.
  struct Tally {
    Offset starts[slots];
    int bins[slots];
    int counts[slots];
  };
  static constexpr int counting_bytes = collective_bytes + int(sizeof(Tally));
  static constexpr int dealing_bytes = counting_bytes + tuning::staging_bytes;

  int bits;
  /// For each bin: first its size, then its start, and after dealing its end.
  Offset* cursors;

  /// Neighbouring bins get neighbouring slots, so that a warp's claims go out together.
  KOKKOS_FORCEINLINE_FUNCTION static int slot_of(int bin) {
    const unsigned turn =
        unsigned(bin >> tuning::tally_bits) * 0x9E3779B9U >> (32 - tuning::tally_bits);
    return int((unsigned(bin) + turn) % slots);
  }

  /// Shares out the slots among the items' bins.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static Tally& open_tally(const Team& team, const int* bins) {
    Tally& tally = *scratch_at<Tally>(team, collective_bytes);
    for (int slot = thread_of(team); slot < slots; slot += threads_of(team)) {
      tally.bins[slot] = none;
      tally.counts[slot] = 0;
    }
    team.barrier();
    WEFT_UNROLL
    for (int item = 0; item < items; ++item)
      team.scratch_max(tally.bins + slot_of(bins[item]), bins[item]);
    team.barrier();
    return tally;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void count(const Team& team, const int* bins) const {
    Tally& tally = open_tally(team, bins);
    WEFT_UNROLL
    for (int item = 0; item < items; ++item) {
      if (bins[item] == none) continue;
      const int slot = slot_of(bins[item]);
      if (tally.bins[slot] == bins[item]) {
        team.scratch_fetch_add(tally.counts + slot, 1);
      } else {
        Kokkos::atomic_add(cursors + bins[item], Offset(1));
      }
    }
    team.barrier();
    for (int slot = thread_of(team); slot < slots; slot += threads_of(team)) {
      if (tally.counts[slot] > 0)
        Kokkos::atomic_add(cursors + tally.bins[slot], Offset(tally.counts[slot]));
    }
  }

  /// Stores the team's records in their bins, one by one.
  template <class Team, class Record>
  KOKKOS_FORCEINLINE_FUNCTION void deal(const Team& team, const Record* own, const int* bins,
                                        Record* records) const {
    Tally& tally = open_tally(team, bins);
    int places[items];
    claim(team, tally, own, bins, places, records);
    team.barrier();
    WEFT_UNROLL
    for (int item = 0; item < items; ++item) {
      if (places[item] != none)
        store_whole(records + tally.starts[slot_of(bins[item])] + places[item], own[item]);
    }
  }

  /// The same in runs, after sorting them in scratch. The records' columns are whole.
  template <class Team, class Record>
  KOKKOS_FORCEINLINE_FUNCTION void deal_in_runs(const Team& team, const Record* own,
                                                const int* bins, Record* records) const {
    constexpr int window = tuning::staging_bytes / int(sizeof(Record));
    Tally& tally = open_tally(team, bins);
    int places[items];
    claim(team, tally, own, bins, places, records);
    const int total = to_starts(team, tally.counts, slots);
    team.barrier();
    WEFT_UNROLL
    for (int item = 0; item < items; ++item) {
      if (places[item] != none) places[item] += tally.counts[slot_of(bins[item])];
    }
    auto* staged = scratch_at<Record>(team, counting_bytes);
    for (int first = 0; first < total; first += window) {
      WEFT_UNROLL
      for (int item = 0; item < items; ++item) {
        if (unsigned(places[item] - first) < window)
          store_whole(staged + places[item] - first, own[item]);
      }
      team.barrier();
      for (int i = first + thread_of(team); i < lesser(first + window, total);
           i += threads_of(team)) {
        const Record record = load_whole(staged + i - first);
        const int slot = slot_of(record.column >> bits);
        store_whole(records + tally.starts[slot] + (i - tally.counts[slot]), record);
      }
      team.barrier();
    }
  }

  /// Gives each item its place among those of its slot, and each slot its start in the bin. An item
  /// whose bin has no slot is stored at once.
  template <class Team, class Record>
  KOKKOS_FORCEINLINE_FUNCTION void claim(const Team& team, Tally& tally, const Record* own,
                                         const int* bins, int* places, Record* records) const {
    WEFT_UNROLL
    for (int item = 0; item < items; ++item) {
      places[item] = none;
      if (bins[item] == none) continue;
      const int slot = slot_of(bins[item]);
      if (tally.bins[slot] == bins[item]) {
        places[item] = team.scratch_fetch_add(tally.counts + slot, 1);
      } else {
        store_whole(records + Kokkos::atomic_fetch_add(cursors + bins[item], Offset(1)), own[item]);
      }
    }
    team.barrier();
    for (int slot = thread_of(team); slot < slots; slot += threads_of(team)) {
      const Offset size = tally.counts[slot];
      if (size > 0) tally.starts[slot] = Kokkos::atomic_fetch_add(cursors + tally.bins[slot], size);
    }
  }
};

/// Checks the columns, and counts the bins: the wide ones, if the matrix is scattered. It does
/// nothing if the survey's findings call for another method.
template <class Offset, class Ordinal>
struct CountBins : Bins<Offset, Ordinal> {
  static constexpr int resident_teams = 6;

  int wide_bits;
  bool may_mirror;
  bool may_split;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const bool scattered = this->found->scatter > 0;
    if ((may_mirror && this->found->lopsided == 0) || (scattered && !may_split)) return;
    const int shift = scattered ? wide_bits : this->bits;
    const auto& a = this->rows.pattern;
    int bins[items];
    bool malformed = false;
    WEFT_UNROLL
    for (int item = 0; item < items; ++item) {
      const Ordinal column = a.entries[this->entry_of(team, item)];
      const bool valid = column >= 0 && column < a.num_cols;
      malformed |= !valid;
      bins[item] = valid && this->exists(team, item) ? int(column >> shift) : this->none;
    }
    if (malformed) this->found->malformed = 1;
    this->count(team, bins);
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

template <bool in_runs, class Cargo, class Offset, class Ordinal>
struct DealToBins : Bins<Offset, Ordinal> {
  static constexpr int resident_teams = sizeof(Record<Cargo, Ordinal>) == 16 ? 4 : 2;

  const void* values;
  Record<Cargo, Ordinal>* records;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    static_assert(sizeof(Offset) * items * Team::max_warps * Team::width <= tuning::staging_bytes);
    Ordinal columns[items];
    Record<Cargo, Ordinal> own[items];
    WEFT_UNROLL
    for (int item = 0; item < items; ++item) {
      columns[item] = this->rows.pattern.entries[this->entry_of(team, item)];
      own[item].cargo = cargo_of<Cargo>(values, this->entry_of(team, item));
    }
    Ordinal item_rows[items];
    this->find_rows(team, scratch_at<Offset>(team, this->counting_bytes), item_rows);
    int bins[items];
    WEFT_UNROLL
    for (int item = 0; item < items; ++item) {
      own[item].row = item_rows[item];
      own[item].column = int(columns[item] & largest<int>);
      bins[item] = this->exists(team, item) ? int(columns[item] >> this->bits) : this->none;
    }
    if constexpr (in_runs) {
      this->deal_in_runs(team, own, bins, records);
    } else {
      this->deal(team, own, bins, records);
    }
  }
};

/// Takes the records of wide bins, whose columns are whole. It counts the bins, or deals to them.
template <bool dealing, class Cargo, class Offset, class Ordinal>
struct SplitBins : Bins<Offset, Ordinal> {
  static constexpr int resident_teams =
      dealing ? DealToBins<true, Cargo, Offset, Ordinal>::resident_teams : 6;

  const Record<Cargo, Ordinal>* from;
  Record<Cargo, Ordinal>* records;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    Record<Cargo, Ordinal> own[items];
    int bins[items];
    WEFT_UNROLL
    for (int item = 0; item < items; ++item) {
      own[item] = load_whole(from + this->entry_of(team, item));
      bins[item] = this->exists(team, item) ? own[item].column >> this->bits : this->none;
    }
    if constexpr (dealing) {
      this->deal_in_runs(team, own, bins, records);
    } else {
      this->count(team, bins);
    }
  }
};

}  // namespace weft::detail::transposition
