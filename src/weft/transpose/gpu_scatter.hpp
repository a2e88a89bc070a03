// Transposition on a GPU: by bins where they fit in scratch, and otherwise, as with long columns,
// by a stable radix sort of all entries.
#pragma once

#include <weft/core/radix_sort.hpp>
#include <weft/transpose/gpu_bins.hpp>

namespace weft::detail::transposition {

template <class Offset, class Ordinal>
struct ListEntries {
  const Ordinal* entries;
  Ordinal* columns;
  Offset* positions;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t k) const {
    columns[k] = entries[k];
    positions[k] = Offset(k);
  }
};

/// Writes the target from that list, sorted by column.
template <class Cargo, class Offset, class Ordinal>
struct WriteSorted {
  TileRows<Offset, Ordinal> rows;
  const Ordinal* columns;
  const Offset* positions;
  Target<Offset, Ordinal> target;
  Findings* found;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    const auto& a = rows.pattern;
    if (i <= a.num_cols) target.row_map[i] = count_below(columns, a.nnz, Ordinal(i));
    if (i >= a.nnz) return;
    const Ordinal row = rows.row_of(positions[i]);
    target.entries[i] = row;
    static_cast<Cargo*>(target.cargo)[i] = cargo_of<Cargo>(target.values, positions[i]);
    if (i > 0 && columns[i - 1] == columns[i] && positions[i - 1] >= a.row_map[row]) {
      found->repeats = 1;
    }
  }
};

template <class Space, class Offset, class Ordinal>
class GpuScatter {
  using Teams = Team<Space>;
  using Tally = typename Bins<Offset, Ordinal>::Tally;
  static constexpr int tile_bits =
      log2_of(Teams::max_warps * Teams::width * tuning::entries_per_thread);

 public:
  /// `a` has rows, columns and entries; what its arrays hold is not yet checked.
  GpuScatter(const Space& exec, const RawPattern<Offset, Ordinal>& a,
             const Target<Offset, Ordinal>& target, Arena& arena)
      : exec_(exec), a_(a), target_(target), arena_(arena), bins_{{a, tile_bits}, 0, {}, {}} {}

  Outcome run() {
    if (target_.cargo_size == 4) return run<std::uint32_t>();
    return target_.cargo_size == 8 ? run<std::uint64_t>() : run<WideCargo>();
  }

 private:
  template <class Cargo>
  Outcome run() {
    using Sort = SortBins<Cargo, Offset, Ordinal>;
    const std::int64_t room =
        (Teams::scratch_limit(exec_) - Sort::scratch_bytes(tuning::most_bin_bits, 4)) /
        Sort::entry_bytes;
    const double mean_column = double(a_.nnz) / double(a_.num_cols);
    const auto mean_bin = double(lesser(tuning::most_mean_bin, room * 3 / 4));
    int bits = tuning::most_bin_bits;
    while (bits > 0 && mean_column * (1 << bits) > mean_bin) --bits;

    Findings findings = count(bits);
    if (findings.malformed != 0) return Outcome::malformed;
    const bool short_columns = mean_column <= tuning::longest_mean_column;
    if (short_columns && bits >= tuning::narrowing_bits && findings.fullest_bin > room &&
        findings.fullest_bin <= room << tuning::narrowing_bits) {
      findings = count(bits - tuning::narrowing_bits);
    }
    if (short_columns && findings.fullest_bin <= room) {
      sort_bins<Cargo>(round_up(int(findings.fullest_bin), 4));
      if (outcome() == Outcome::done) return Outcome::done;
      if (target_.values != nullptr) return Outcome::repeats;
    }
    sort_all<Cargo>();
    return outcome();
  }

  std::int64_t bin_count() const { return ((std::int64_t(a_.num_cols) - 1) >> bins_.bits) + 1; }
  LaunchShape tiles() const { return {bins_.rows.tiles(), Teams::max_warps, int(sizeof(Tally))}; }

  Outcome outcome() const {
    return read_back(exec_, bins_.found).repeats != 0 ? Outcome::repeats : Outcome::done;
  }

  /// Leaves each bin's start in its cursor.
  Findings count(int bits) {
    bins_.bits = bits;
    const std::size_t zeroed =
        Arena::bytes_for<Findings>(1) + Arena::bytes_for<Offset>(bin_count() + 1);
    arena_.rewind();
    arena_.reserve(zeroed + Arena::bytes_for<Ordinal>(bins_.rows.length()));
    bins_.found = arena_.take<Findings>(1);
    bins_.cursors = arena_.take<Offset>(bin_count() + 1);
    bins_.rows.first_rows = arena_.take<Ordinal>(bins_.rows.length());

    fill_zero(exec_, reinterpret_cast<int*>(bins_.found), std::int64_t(zeroed / sizeof(int)));
    Kokkos::parallel_for("weft::transpose::survey",
                         indices(exec_, greater(bins_.rows.length(), a_.num_rows)),
                         SurveyRows<Offset, Ordinal>{bins_.rows, bins_.found});
    Teams::launch(exec_, "weft::transpose::count", tiles(), CountBins<Offset, Ordinal>{bins_});
    prefix_sums(exec_, bin_count(), bins_.cursors, BinSize<Offset>{bins_.cursors, bins_.found});
    return read_back(exec_, bins_.found);
  }

  template <class Cargo>
  void sort_bins(int capacity) {
    using Sort = SortBins<Cargo, Offset, Ordinal>;
    const Arena::Mark mark = arena_.mark();
    auto* records = arena_.take<Record<Cargo, Ordinal>>(a_.nnz);
    Teams::launch(exec_, "weft::transpose::deal", tiles(),
                  DealToBins<Cargo, Offset, Ordinal>{bins_, target_.values, records});
    Teams::launch(exec_, "weft::transpose::sort_bins",
                  {bin_count(), Teams::max_warps, Sort::scratch_bytes(bins_.bits, capacity)},
                  Sort{bins_, records, target_, capacity});
    arena_.rewind(mark);
  }

  template <class Cargo>
  void sort_all() {
    arena_.reserve(Arena::bytes_for<Ordinal>(a_.nnz) + Arena::bytes_for<Offset>(a_.nnz));
    auto* columns = arena_.take<Ordinal>(a_.nnz);
    auto* positions = arena_.take<Offset>(a_.nnz);
    Kokkos::parallel_for("weft::transpose::list", indices(exec_, a_.nnz),
                         ListEntries<Offset, Ordinal>{a_.entries, columns, positions});
    radix_sort(exec_, columns, positions, a_.nnz, Ordinal(a_.num_cols - 1), arena_);
    Kokkos::parallel_for(
        "weft::transpose::write_sorted",
        indices(exec_, greater(std::int64_t(a_.num_cols) + 1, a_.nnz)),
        WriteSorted<Cargo, Offset, Ordinal>{bins_.rows, columns, positions, target_, bins_.found});
  }

  const Space& exec_;
  RawPattern<Offset, Ordinal> a_;
  Target<Offset, Ordinal> target_;
  Arena& arena_;
  Bins<Offset, Ordinal> bins_;
};

}  // namespace weft::detail::transposition
