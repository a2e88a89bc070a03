// A CSR matrix times one contiguous column, with a warp for each task.
//
// The warp copies its task's values side by side into scratch, and meanwhile gathers x. It then
// multiplies them in place, and splits its lanes over the rows to sum them. A lone row needs no
// such step, and may take several rounds.
#pragma once

#include <weft/apply/gpu/product.hpp>
#include <weft/apply/gpu/records.hpp>
#include <weft/core/lane_copies.hpp>

namespace weft::detail::applying {

/// `changing` is a pattern that may differ from the one that was cut, and be unsound.
enum class Reading { changing, fixed, transposed };

template <class Scalar, class Offset, class Ordinal, Reading reading>
struct MultiplyStaged {
  static constexpr int resident_teams = sizeof(Scalar) > 8 ? 2 : 4;
  static constexpr int items = tuning::staged_items;
  static constexpr bool transposed = reading == Reading::transposed;

  Product<Scalar, Offset, Ordinal> product;
  Records records;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const std::int64_t t = global_warp(team);
    if (t >= product.tasks.count) return;
    const Task task = load_whole(of_warp(team, product.tasks.list));
    bool faulty = false;
    if constexpr (reading == Reading::changing) {
      product.fetch_first_entries(team, task);
      faulty = t == 0 && !product.a.has_sound_ends();
      WEFT_KEEP_ROLLED
      for (int done = 0; done < task.rows;) {
        Task piece = task;
        piece.first_row += done;
        piece.rows -= done;
        auto span = product.a.span(piece.first_row, faulty, piece.rows);
        if (piece.rows > 1 && span.end - span.begin > items * Team::width) {
          piece.rows = 1;
          span = product.a.span(piece.first_row, faulty);
        }
        task.narrow_to_part(span.begin, span.end);
        multiply(team, piece, span.begin, span.end - span.begin, Note(), faulty);
        team.sync();
        done += piece.rows;
      }
    } else {
      multiply(team, task, Offset(task.begin), task.count,
               records.notes != nullptr ? *of_warp(team, records.notes) : Note(), faulty);
    }
    product.finish(team, faulty);
  }

  /// A warp's first load is of its task, so it has those of later warps brought to the cache.
  template <class Team, class T>
  KOKKOS_FORCEINLINE_FUNCTION const T* of_warp(const Team& team, const T* of_tasks) const {
    const std::int64_t t = global_warp(team);
    if (team.lane() == 0 && t + product.tasks.ahead < product.tasks.count)
      fetch_ahead(of_tasks + t + product.tasks.ahead);
    return of_tasks + t;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void multiply(const Team& team, const Task& task, Offset begin,
                                            Offset count, const Note& note, bool& faulty) const {
    using Form = RecordForm<Team::width>;
    auto* staged = scratch_at<Scalar>(team, 0) + team.warp() * Form::round_entries;
    const std::uint32_t* record = note.record < 0 ? nullptr : records.words + note.record;
    if (task.rows > 1) {
      const int bits = greater(log2_of(Team::width) - bits_for(task.rows), 0);
      const auto bounds = [&](int r) -> Bounds {
        if (r >= task.rows) return {};
        if (record != nullptr) {
          const auto* offsets =
              reinterpret_cast<const std::uint16_t*>(record + Form::round_words(transposed));
          return {offsets[r], offsets[r + 1]};
        }
        const Offset* offsets = product.a.pattern.row_map + task.first_row + r;
        if (reading == Reading::changing &&
            (offsets[0] < begin || offsets[1] < offsets[0] || offsets[1] > begin + count)) {
          faulty = true;
          return {};
        }
        return {int(offsets[0] - begin), int(offsets[1] - begin)};
      };
      Bounds own;
      each_product(
          team, begin, int(count), record, note, staged, faulty,
          [&] { own = bounds(team.lane() >> bits); },
          [&](int place, const Scalar& term) { staged[place] = term; });
      team.sync();
      WEFT_KEEP_ROLLED
      for (int done = 0; done < task.rows; done += Team::width) {
        const int r = done + (team.lane() >> bits);
        const Bounds next = bounds(r + Team::width);
        const Scalar sum = sum_rows(team, staged, own, bits);
        if (r < task.rows && (team.lane() & ((1 << bits) - 1)) == 0)
          update(product.job.y(task.first_row + r, 0), product.job.alpha, sum, product.job.beta);
        own = next;
      }
      return;
    }
    Scalar sum{};
    WEFT_KEEP_ROLLED
    while (count > 0) {
      const auto size = int(lesser(count, Form::round_entries));
      each_product(
          team, begin, size, record, note, staged, faulty, [] {},
          [&](int /*place*/, const Scalar& term) { sum += term; });
      team.sync();
      begin += size;
      count -= size;
      if (record != nullptr) record += Form::round_words(transposed);
    }
    sum = warp_reduce(team, sum, Sum());
    if (team.lane() == 0) product.put(task, global_warp(team), task.first_row, 0, sum);
  }

  /// Calls take(place in the round, product) for this lane's entries of a round. The syncs keep
  /// the compiler from putting off loads until after the wait for the values.
  template <class Team, class Meanwhile, class Take>
  KOKKOS_FORCEINLINE_FUNCTION void each_product(const Team& team, Offset begin, int count,
                                                const std::uint32_t* record, const Note& note,
                                                Scalar* staged, bool& faulty, Meanwhile meanwhile,
                                                Take take) const {
    using Form = RecordForm<Team::width>;
    const auto has = [&](int item) { return item * Team::width < count - team.lane(); };
    const auto multiply_at = [&](const auto& place, const auto& column, const Scalar* x) {
      Scalar factors[items];
      WEFT_UNROLL
      for (int item = 0; item < items; ++item) factors[item] = x[column[item]];
      team.sync();
      meanwhile();
      finish_copies();
      WEFT_UNROLL
      for (int item = 0; item < items; ++item) {
        if (!has(item)) continue;
        const Scalar value = conjugate_if(product.conjugated, staged[place(item)]);
        take(place(item), rounded_product(value, factors[item]));
      }
    };
    const auto as_stored = [&](int item) { return item * Team::width + team.lane(); };
    const auto copy = [&](const auto& place, const auto& source) {
      WEFT_UNROLL
      for (int item = 0; item < items; ++item) {
        const Scalar* value = source(item);
        if (has(item)) start_copy(staged + place(item), value);
      }
      team.sync();
    };
    if constexpr (!transposed) {
      const Scalar* values = product.values + begin + team.lane();
      copy(as_stored, [&](int item) { return values + item * Team::width; });
    }

    if (record == nullptr) {
      const auto own_indices = [&](const auto* indices, auto& own) {
        indices += begin + team.lane();
        WEFT_UNROLL
        for (int item = 0; item < items; ++item)
          own[item] = has(item) ? indices[item * Team::width] : 0;
      };
      Ordinal columns[items];
      own_indices(product.a.pattern.entries, columns);
      if constexpr (transposed) {
        Offset sources[items];
        own_indices(product.a.sources, sources);
        copy(as_stored, [&](int item) { return product.values + sources[item]; });
      }
      if constexpr (reading == Reading::changing) {
        WEFT_UNROLL
        for (Ordinal& column : columns) column = product.a.checked(column, faulty);
      }
      return multiply_at(as_stored, columns, product.job.x.data);
    }
    const List<Team> column_list(team, record + Form::columns);
    const Scalar* x = product.job.x.data + note.first_column;
    int indices[items];
    if constexpr (transposed) {
      const List<Team> places(team, record + Form::places);
      const auto place = [&](int item) { return places.code(item); };
      const Scalar* values = product.values + note.first_source;
      List<Team>(team, record + Form::sources).decode(indices);
      copy(place, [&](int item) { return values + indices[item]; });
      column_list.decode(indices);
      multiply_at(place, indices, x);
    } else {
      column_list.decode(indices);
      multiply_at(as_stored, indices, x);
    }
  }

  struct Bounds {
    int from = 0, to = 0;
  };

  /// Each group of 2^bits lanes gets the sum of its row.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static Scalar sum_rows(const Team& team, const Scalar* staged,
                                                     Bounds own, int bits) {
    const auto sum_from = [&](int first, int end, int step) {
      constexpr int unrolled = 4;
      Scalar sum{};
      WEFT_KEEP_ROLLED
      for (int i = first; i < end; i += unrolled * step) {
        WEFT_UNROLL
        for (int d = 0; d < unrolled; ++d) {
          if (i + d * step < end) sum += staged[i + d * step];
        }
      }
      return sum;
    };
    const int member = team.lane() & ((1 << bits) - 1);
    const bool is_long = own.to - own.from > tuning::longest_sum << bits;
    Scalar sum = sum_from(own.from + member, is_long ? 0 : own.to, 1 << bits);
    sum = group_reduce(team, 1 << bits, sum, Sum());
    WEFT_KEEP_ROLLED
    for (auto left = team.ballot(is_long && member == 0); left != 0;) {
      const int lane = highest_bit(left);
      const Bounds row = team.shuffle(own, lane);
      const Scalar whole =
          warp_reduce(team, sum_from(row.from + team.lane(), row.to, Team::width), Sum());
      if (team.lane() == lane) sum = whole;
      left ^= typename Team::Mask(1) << lane;
    }
    return sum;
  }
};

template <Reading reading, class Space, class Scalar, class Offset, class Ordinal>
void multiply_staged(const Space& exec, const Product<Scalar, Offset, Ordinal>& product,
                     const Records& records) {
  constexpr int bytes = RecordForm<Team<Space>::width>::round_entries * int(sizeof(Scalar));
  constexpr int warps =
      reading == Reading::transposed ? tuning::gathering_warps : tuning::team_warps;
  Team<Space>::launch(exec, "weft::apply::multiply_staged",
                      warp_shape(exec, product.tasks.count, warps, bytes),
                      MultiplyStaged<Scalar, Offset, Ordinal, reading>{product, records});
}

}  // namespace weft::detail::applying
