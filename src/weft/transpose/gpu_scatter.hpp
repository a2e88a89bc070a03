// Transposition on a GPU: by mirrors if the pattern is symmetric, by bins where they fit in
// scratch, and otherwise, as with long columns, by a stable radix sort of all entries.
#pragma once

#include <weft/core/radix_sort.hpp>
#include <weft/transpose/gpu_sort_bins.hpp>
#include <weft/transpose/gpu_survey.hpp>

namespace weft::detail::transposition {

/// Writes the target from the columns in order, each with its position in the operand, and
/// checks them.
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
    if (columns[i] < 0 || columns[i] >= a.num_cols) found->malformed = 1;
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
  using Binned = Bins<Offset, Ordinal>;
  static constexpr int tile_bits =
      log2_of(Teams::max_warps * Teams::width * tuning::entries_per_thread);

 public:
  /// `a` has rows, columns and entries; what its arrays hold is not yet checked.
  GpuScatter(const Space& exec, const RawPattern<Offset, Ordinal>& a,
             const Target<Offset, Ordinal>& target, Arena& arena)
      : exec_(exec),
        a_(a),
        target_(target),
        arena_(arena),
        bins_{{{a, tile_bits}, nullptr}, 0, nullptr} {}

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

    Findings findings = survey(bits);
    if (findings.malformed == 0 && findings.lopsided == 0) {
      Teams::launch(exec_, "weft::transpose::mirror", tiles(int(sizeof(Offset)) << tile_bits),
                    Mirror<Cargo, Offset, Ordinal>{bins_, target_});
      if (read_back(exec_, bins_.found).lopsided == 0) return Outcome::done;
      findings = count([&] { launch_survey(false); });
    }
    if (findings.malformed != 0) return Outcome::malformed;
    const Arena::Mark mark = arena_.mark();
    const bool sorted = mean_column <= tuning::longest_mean_column &&
                        (findings.scatter > 0 ? sort_scattered<Cargo>(findings.fullest_bin, room)
                                              : sort_local<Cargo>(findings.fullest_bin, room));
    if (sorted && outcome() == Outcome::done) return Outcome::done;
    if (sorted && target_.values != nullptr) return Outcome::repeats;
    arena_.rewind(mark);
    sort_all<Cargo>();
    return outcome();
  }

  std::int64_t bin_count(int bits) const { return ((std::int64_t(a_.num_cols) - 1) >> bits) + 1; }
  LaunchShape tiles(int scratch_bytes) const {
    return {bins_.rows.tiles(), Teams::max_warps, scratch_bytes};
  }

  bool may_recount() const {
    return a_.nnz >= std::int64_t(exec_.concurrency()) * tuning::waves_per_recount;
  }
  bool may_split() const { return may_recount() && a_.num_cols - 1 <= largest<int>; }

  /// About as many wide bins as each has narrow ones.
  int wide_bits() const {
    int more = 0;
    while (bin_count(bins_.bits + more) > std::int64_t(1) << more) ++more;
    return bins_.bits + more;
  }

  Outcome outcome() const {
    const Findings findings = read_back(exec_, bins_.found);
    if (findings.malformed != 0) return Outcome::malformed;
    return findings.repeats != 0 ? Outcome::repeats : Outcome::done;
  }

  /// Checks the operand, and leaves the start of each bin, or wide bin, in its cursor.
  Findings survey(int bits) {
    bins_.bits = bits;
    const std::int64_t most_cursors = bin_count(greater(bits - tuning::narrowing_bits, 0)) + 1;
    arena_.rewind();
    arena_.reserve(Arena::bytes_for<Findings>(1) + Arena::bytes_for<Offset>(most_cursors) +
                   Arena::bytes_for<Ordinal>(bins_.rows.length()));
    bins_.found = arena_.take<Findings>(1);
    bins_.cursors = arena_.take<Offset>(most_cursors);
    bins_.rows.first_rows = arena_.take<Ordinal>(bins_.rows.length());
    return count([&] { launch_survey(true); });
  }

  void launch_survey(bool may_mirror) const {
    using Kernel = Survey<Offset, Ordinal>;
    LaunchShape shape = striding_shape(
        exec_, greater<std::int64_t>(a_.num_rows, bins_.rows.length()), Kernel::scratch_bytes);
    shape.teams += Kernel::sampling_teams;
    Teams::launch(exec_, "weft::transpose::survey", shape, Kernel{bins_});
    count_operand(may_mirror);
  }

  void count_operand(bool may_mirror) const {
    Teams::launch(exec_, "weft::transpose::count", tiles(Binned::counting_bytes),
                  CountBins<Offset, Ordinal>{bins_, wide_bits(), may_mirror, may_split()});
  }

  /// Clears the findings and the cursors, lets `tally` count, and turns the counts into starts.
  template <class Count>
  Findings count(const Count& tally) const {
    const std::int64_t bins = bin_count(bins_.bits);
    auto* first = reinterpret_cast<int*>(bins_.found);
    fill_zero(exec_, first, reinterpret_cast<int*>(bins_.cursors + bins) - first);
    tally();
    prefix_sums(exec_, bins, bins_.cursors, BinSize<Offset>{bins_.cursors, bins_.found});
    return read_back(exec_, bins_.found);
  }

  /// This and the next return false, with nothing written, if a bin does not fit `room`.
  template <class Cargo>
  bool sort_local(std::int64_t fullest, std::int64_t room) {
    const bool narrows = bins_.bits >= tuning::narrowing_bits && may_recount();
    if (narrows && fullest > room && fullest <= room << tuning::narrowing_bits) {
      bins_.bits -= tuning::narrowing_bits;
      fullest = count([&] { count_operand(false); }).fullest_bin;
    }
    if (fullest > room) return false;
    sort_bins(deal<false, Cargo>(bins_.bits), fullest);
    return true;
  }

  template <class Cargo>
  bool sort_scattered(std::int64_t fullest_wide, std::int64_t room) {
    if (!may_split() || fullest_wide > room << (wide_bits() - bins_.bits)) {
      return false;
    }
    const auto* wide = deal<true, Cargo>(wide_bits());
    const std::int64_t fullest =
        count([&] {
          Teams::launch(exec_, "weft::transpose::count_narrow", tiles(Binned::counting_bytes),
                        SplitBins<false, Cargo, Offset, Ordinal>{bins_, wide, nullptr});
        }).fullest_bin;
    if (fullest > room) return false;
    auto* records = arena_.take<Record<Cargo, Ordinal>>(a_.nnz);
    Teams::launch(exec_, "weft::transpose::deal_narrow", tiles(Binned::dealing_bytes),
                  SplitBins<true, Cargo, Offset, Ordinal>{bins_, wide, records});
    sort_bins(records, fullest);
    return true;
  }

  template <bool in_runs, class Cargo>
  const Record<Cargo, Ordinal>* deal(int bits) {
    DealToBins<in_runs, Cargo, Offset, Ordinal> kernel{bins_, target_.values,
                                                       arena_.take<Record<Cargo, Ordinal>>(a_.nnz)};
    kernel.bits = bits;
    Teams::launch(exec_, "weft::transpose::deal", tiles(Binned::dealing_bytes), kernel);
    return kernel.records;
  }

  template <class Cargo>
  void sort_bins(const Record<Cargo, Ordinal>* records, std::int64_t fullest) const {
    using Sort = SortBins<Cargo, Offset, Ordinal>;
    const int capacity = round_up(int(fullest), 4);
    const bool splits = a_.nnz / a_.num_cols >= tuning::least_split_column;
    const int bucket_bits = splits ? tuning::most_bin_bits : bins_.bits;
    Teams::launch(
        exec_, "weft::transpose::sort_bins",
        {bin_count(bins_.bits), Teams::max_warps, Sort::scratch_bytes(bucket_bits, capacity)},
        Sort{bins_, records, target_, capacity, bucket_bits - bins_.bits});
  }

  template <class Cargo>
  void sort_all() {
    const auto sorted =
        sorted_with_positions<Offset>(exec_, a_.entries, a_.nnz, Ordinal(a_.num_cols - 1), arena_);
    Kokkos::parallel_for("weft::transpose::write_sorted",
                         indices(exec_, greater(std::int64_t(a_.num_cols) + 1, a_.nnz)),
                         WriteSorted<Cargo, Offset, Ordinal>{bins_.rows, sorted.keys, sorted.values,
                                                             target_, bins_.found});
  }

  const Space& exec_;
  RawPattern<Offset, Ordinal> a_;
  Target<Offset, Ordinal> target_;
  Arena& arena_;
  Binned bins_;
};

}  // namespace weft::detail::transposition
