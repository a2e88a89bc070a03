// A counting sort by column. Each worker owns a run of entries, whatever rows they are in, and
// counts only the window of columns that the run touches, which for a mesh is its own share. The
// counters then become cursors, ordered by column and then by worker, so there are no atomics and
// the result's rows come out sorted.
#pragma once

#include <weft/core/host_isa.hpp>
#include <weft/core/host_primitives.hpp>
#include <weft/transpose/host_scatter.hpp>
#include <weft/transpose/tuning.hpp>

#include <algorithm>
#include <array>
#include <bitset>
#include <cstring>
#include <numeric>
#include <utility>
#include <vector>

namespace weft::detail::transposition {

template <class Ordinal>
std::pair<Ordinal, Ordinal> portable_extremes(const Ordinal* columns, std::int64_t length) {
  Ordinal least = columns[0];
  Ordinal most = least;
  for (std::int64_t k = 0; k < length; ++k) {
    const Ordinal column = columns[k];
    least = column < least ? column : least;
    most = column > most ? column : most;
  }
  return {least, most};
}

#ifdef WEFT_HOST_X86
template <class Ordinal>
WEFT_AVX2 __attribute__((flatten)) std::pair<Ordinal, Ordinal> vector_extremes(
    const Ordinal* columns, std::int64_t length) {
  return portable_extremes(columns, length);
}
#endif

/// The least and the greatest. The baseline of x86 has no vector instruction for either.
template <class Ordinal>
std::pair<Ordinal, Ordinal> extremes(const Ordinal* columns, std::int64_t length) {
#ifdef WEFT_HOST_X86
  if (host::best_isa() != host::Isa::portable) return vector_extremes(columns, length);
#endif
  return portable_extremes(columns, length);
}

template <class Offset, class Ordinal>
class CountingSort {
 public:
  CountingSort(const host::Workers& workers, const RawPattern<Offset, Ordinal>& a,
               const Target<Offset, Ordinal>& target)
      : workers_(workers),
        a_(a),
        target_(target),
        runs_(std::size_t(std::clamp<std::int64_t>(a.nnz / tuning::least_worker_entries, 1,
                                                   workers.concurrency()))),
        threads_(int(runs_.size())) {}

  Outcome run(Arena& arena) {
    if (!survey()) return Outcome::malformed;
    take_counters(arena);
    each_run("weft::transpose::count", [&](Run& run) { count(run); });
    make_cursors();
    each_run("weft::transpose::scatter", [&](Run& run) {
      if (target_.values == nullptr) return scatter<sizeof(Offset), true>(run);
      if (target_.cargo_size == 4) return scatter<4, false>(run);
      return target_.cargo_size == 8 ? scatter<8, false>(run) : scatter<16, false>(run);
    });
    const bool ascending = std::ranges::all_of(runs_, &Run::ascending);
    return !ascending && has_repeats() ? Outcome::repeats : Outcome::done;
  }

 private:
  /// Among a mesh's many streams the processor loses track of the operand's own, which are fetched
  /// this many entries ahead.
  static constexpr int input_entries = 256;

  struct Run {
    std::int64_t begin = 0;
    std::int64_t end = 0;
    /// The window is from `low` up to `high`.
    std::int64_t low = 0;
    std::int64_t high = 0;
    Offset* counters = nullptr;
    bool ascending = true;
  };

  template <class Body>
  void each_run(const char* label, const Body& body) {
    workers_.run(label, int(runs_.size()), [&](int worker) { body(runs_[worker]); });
  }

  /// Calls body(thread, begin, end) for each thread's share of `length`.
  template <class Body>
  void each_share(const char* label, std::int64_t length, const Body& body) const {
    workers_.run(label, threads_, [&](int thread) {
      body(thread, host::part_begin(length, thread, threads_),
           host::part_begin(length, thread + 1, threads_));
    });
  }

  /// Finds the windows. False for a malformed operand.
  bool survey() {
    std::atomic<bool> valid = a_.row_map[0] == 0 && a_.row_map[a_.num_rows] == a_.nnz;
    each_share("weft::transpose::survey", a_.nnz, [&](int thread, auto begin, auto end) {
      const auto [least, most] = extremes(a_.entries + begin, end - begin);
      int falls = 0;
      const std::int64_t last_row = host::part_begin(a_.num_rows, thread + 1, threads_);
      for (auto i = host::part_begin(a_.num_rows, thread, threads_); i < last_row; ++i) {
        falls |= int(a_.row_map[i + 1] < a_.row_map[i]);
      }
      if (falls != 0 || least < 0 || most >= a_.num_cols) {
        valid = false;
      } else {
        runs_[thread] = {begin, end, least, std::int64_t(most) + 1};
      }
    });
    return valid;
  }

  /// The last run counts in the result's row_map, as its cursors end on the next row's offset. The
  /// others are joined in pairs until their counters are few enough, if need be to a single run.
  void take_counters(Arena& arena) {
    const std::size_t most =
        tuning::most_counters_per_item * (std::size_t(a_.nnz) + a_.num_cols) * sizeof(Offset);
    for (;; join_pairs()) {
      std::size_t bytes = 0;
      for (const Run& run : std::span(runs_).first(runs_.size() - 1)) {
        bytes += Arena::bytes_for<Offset>(run.high - run.low);
      }
      if (bytes <= most && arena.try_reserve(bytes)) break;
    }
    for (Run& run : runs_) {
      run.counters = &run == &runs_.back() ? target_.row_map + 1 + run.low
                                           : arena.take<Offset>(run.high - run.low);
    }
  }

  void join_pairs() {
    for (std::size_t r = 0; r < runs_.size(); r += 2) {
      const Run first = runs_[r];
      const Run second = runs_[std::min(r + 1, runs_.size() - 1)];
      runs_[r / 2] = {first.begin, second.end, std::min(first.low, second.low),
                      std::max(first.high, second.high)};
    }
    runs_.resize((runs_.size() + 1) / 2);
  }

  void count(const Run run) const {
    std::fill_n(run.counters, run.high - run.low, 0);
    const Ordinal* entries = a_.entries;
    for (std::int64_t k = run.begin; k < run.end; ++k) ++run.counters[entries[k] - run.low];
  }

  /// Calls visit(counter, column - begin) for each counter of the columns up to `end`, run by run.
  template <class Visit>
  void each_counter(std::int64_t begin, std::int64_t end, const Visit& visit) const {
    for (const Run run : runs_) {
      const std::int64_t last = std::min(end, run.high);
      for (std::int64_t j = std::max(begin, run.low); j < last; ++j) {
        visit(run.counters[j - run.low], j - begin);
      }
    }
  }

  void make_cursors() const {
    std::vector<Offset> starts(std::size_t(threads_) + 1);
    each_share("weft::transpose::sum", a_.num_cols, [&](int thread, auto begin, auto end) {
      if (thread + 1 == threads_) return;
      Offset sum = 0;
      each_counter(begin, end, [&](Offset counter, auto) { sum += counter; });
      starts[thread + 1] = sum;
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    target_.row_map[0] = 0;
    each_share("weft::transpose::cursors", a_.num_cols, [&](int thread, auto begin, auto end) {
      Offset start = starts[thread];
      for (; begin < end; begin += tuning::column_block) {
        start = make_cursors(begin, std::min(end, begin + tuning::column_block), start);
      }
    });
  }

  /// For one block of columns whose entries go from `start` on. Returns where they end.
  Offset make_cursors(std::int64_t begin, std::int64_t end, Offset start) const {
    std::array<Offset, tuning::column_block> next{};
    each_counter(begin, end, [&](Offset counter, auto j) { next[j] += counter; });
    for (std::int64_t j = 0; j < end - begin; ++j) start += std::exchange(next[j], start);
    each_counter(begin, end,
                 [&](Offset& counter, auto j) { next[j] += std::exchange(counter, next[j]); });
    const Run last = runs_.back();
    for (std::int64_t j = begin; j < end; ++j) {
      if (j < last.low || j >= last.high) target_.row_map[j + 1] = next[j - begin];
    }
    return start;
  }

  /// Whether a sample of the run writes to too many places for a fetch onward from each.
  bool is_scattered(const Run& run) const {
    std::bitset<tuning::sample_entries> groups;
    const std::int64_t first = (run.begin + run.end) / 2;
    for (std::int64_t k = first; k < std::min(run.end, first + tuning::sample_entries); ++k) {
      groups.set(std::size_t(a_.entries[k]) / tuning::group_columns % groups.size());
    }
    return groups.count() > tuning::most_streams;
  }

  template <std::size_t size, bool positions>
  void scatter(Run& run) const {
    const std::int64_t middle = is_scattered(run) ? run.end - tuning::prefetch_distance : run.begin;
    run.ascending = scatter<size, positions, true>(run, run.begin, middle);
    run.ascending &= scatter<size, positions, false>(run, std::max(run.begin, middle), run.end);
  }

  /// Moves some of a run's entries, and tells whether their columns ascend within each row.
  template <std::size_t size, bool positions, bool looks_ahead>
  __attribute__((noinline)) bool scatter(const Run run, std::int64_t k, std::int64_t last) const {
    const RawPattern<Offset, Ordinal> a = a_;
    Ordinal* rows = target_.entries;
    auto* cargo = static_cast<std::byte*>(target_.cargo);
    const auto* values = static_cast<const std::byte*>(target_.values);
    const auto fetch_place = [&](std::size_t place) __attribute__((always_inline)) {
      host::prefetch(rows, place * sizeof(Ordinal));
      host::prefetch(cargo, place * size);
    };
    auto row = std::upper_bound(a.row_map, a.row_map + a.num_rows, k) - a.row_map - 1;
    Ordinal previous = k > a.row_map[row] ? a.entries[k - 1] : -1;
    bool ascending = true;
    for (; k < last; ++row, previous = -1) {
      for (const auto end = std::min<std::int64_t>(a.row_map[row + 1], last); k < end; ++k) {
        const Ordinal column = a.entries[k];
        const std::size_t place = run.counters[column - run.low]++;
        ascending &= column > std::exchange(previous, column);
        if constexpr (looks_ahead) {
          fetch_place(run.counters[a.entries[k + tuning::prefetch_distance] - run.low]);
        } else {
          fetch_place(place + tuning::onward_entries);
          host::prefetch(a.entries, (k + input_entries) * sizeof(Ordinal));
          if constexpr (!positions) host::prefetch(values, (k + input_entries) * size);
        }
        rows[place] = Ordinal(row);
        if constexpr (positions) {
          reinterpret_cast<Offset*>(cargo)[place] = Offset(k);
        } else {
          std::memcpy(cargo + place * size, values + k * size, size);
        }
      }
    }
    return ascending;
  }

  /// In the result, repeats are neighbours.
  bool has_repeats() const {
    std::atomic<bool> found = false;
    const Offset* offsets = target_.row_map;
    each_share("weft::transpose::find_repeats", a_.nnz, [&](int, auto begin, auto end) {
      const Offset* next = std::lower_bound(offsets, offsets + a_.num_cols, begin);
      for (auto k = std::max<std::int64_t>(begin, 1); k < end && !found; ++k) {
        if (target_.entries[k] != target_.entries[k - 1]) continue;
        while (*next < k) ++next;
        if (*next != k) found = true;
      }
    });
    return found;
  }

  const host::Workers& workers_;
  RawPattern<Offset, Ordinal> a_;
  Target<Offset, Ordinal> target_;
  std::vector<Run> runs_;
  int threads_;
};

template <class Offset, class Ordinal>
Outcome HostScatter<Offset, Ordinal>::run(const host::Workers& workers,
                                          const RawPattern<Offset, Ordinal>& a,
                                          const Target<Offset, Ordinal>& target, Arena& arena) {
  return CountingSort<Offset, Ordinal>(workers, a, target).run(arena);
}

}  // namespace weft::detail::transposition
