// Writes the tasks' records, once for each shape of task, with a warp for each task.
//
// Tasks are hashed into a table that keeps the first to reach each place. A task then compares
// itself with that one, index by index, and shares its record only if they agree.
#pragma once

#include <weft/apply/gpu/records.hpp>
#include <weft/core/arrays.hpp>
#include <weft/core/memory.hpp>

namespace weft::detail::applying {

enum class RecordingStep { hash, match, write };

template <class Offset, class Ordinal>
struct RecordTasks {
  static constexpr int resident_teams = 3;
  static constexpr int items = tuning::staged_items;
  static constexpr std::int64_t no_model = -1;

  Rows<Offset, Ordinal> a;
  Tasks tasks;
  /// The task count less the first task at each place, so that zero is an empty one.
  int* table;
  std::int64_t table_size;
  /// For each task its place in the table, and later the task whose record it uses.
  std::int64_t* models;
  /// The size of each task's own record, and later its start.
  std::int64_t* sizes;
  Note* notes = nullptr;
  std::uint32_t* words = nullptr;
  RecordingStep step = RecordingStep::hash;

  KOKKOS_INLINE_FUNCTION bool transposed() const { return a.sources != nullptr; }

  template <class Index>
  KOKKOS_INLINE_FUNCTION static std::int64_t relative(const Index* indices, const Task& task,
                                                      std::int64_t e) {
    return indices == nullptr ? 0 : indices[task.begin + e] - indices[task.begin];
  }

  /// Where a row starts within the task. A lone row needs no such offsets.
  KOKKOS_INLINE_FUNCTION int offset(const Task& task, int r) const {
    return task.rows == 1 ? 0 : int(a.pattern.row_map[task.first_row + r] - task.begin);
  }

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const std::int64_t t = global_warp(team);
    if (t >= tasks.count) return;
    const Task task = tasks.list[t];
    std::int64_t model = step == RecordingStep::hash ? no_model : models[t];
    team.sync();
    if (step == RecordingStep::hash) {
      if (task.count > 0 && encode(team, task, nullptr)) model = hash(team, task) % table_size;
      if (team.lane() != 0) return;
      models[t] = model;
      if (model != no_model) Kokkos::atomic_fetch_max(table + model, int(tasks.count - t));
    } else if (step == RecordingStep::match) {
      if (model != no_model) {
        model = tasks.count - table[model];
        if (model != t && !same(team, task, tasks.list[model])) model = t;
      }
      if (team.lane() != 0) return;
      models[t] = model;
      sizes[t] = model == t ? RecordForm<Team::width>::words(task, transposed()) : 0;
    } else {
      if (model == t) encode(team, task, words + sizes[t]);
      if (team.lane() != 0) return;
      notes[t] = model == no_model ? Note()
                                   : Note{sizes[model], a.pattern.entries[task.begin],
                                          transposed() ? a.sources[task.begin] : 0};
    }
  }

  template <class Team>
  KOKKOS_INLINE_FUNCTION std::int64_t hash(const Team& team, const Task& task) const {
    const auto mixed = [](std::int64_t place, std::int64_t value) {
      constexpr std::uint64_t golden = 0x9E3779B97F4A7C15;
      const std::uint64_t word = (std::uint64_t(value) * golden + std::uint64_t(place)) * golden;
      return (word ^ word >> 29) * golden;
    };
    std::uint64_t sum = 0;
    for (std::int64_t e = team.lane(); e < task.count; e += Team::width) {
      sum += mixed(3 * e, relative(a.pattern.entries, task, e)) +
             mixed(3 * e + 1, relative(a.sources, task, e));
    }
    for (int r = team.lane(); r < task.rows; r += Team::width)
      sum += mixed(3 * r + 2, offset(task, r));
    return std::int64_t(warp_reduce(team, sum, Sum()) >> 24);
  }

  template <class Team>
  KOKKOS_INLINE_FUNCTION bool same(const Team& team, const Task& task, const Task& other) const {
    if (task.count != other.count || task.rows != other.rows) return false;
    bool differs = false;
    for (std::int64_t e = team.lane(); e < task.count; e += Team::width) {
      differs |= relative(a.pattern.entries, task, e) != relative(a.pattern.entries, other, e) ||
                 relative(a.sources, task, e) != relative(a.sources, other, e);
    }
    for (int r = team.lane(); r < task.rows; r += Team::width)
      differs |= offset(task, r) != offset(other, r);
    return !any_lane(team, differs);
  }

  /// Tells whether the task can have a record, and writes it unless `record` is null.
  template <class Team>
  KOKKOS_INLINE_FUNCTION bool encode(const Team& team, const Task& task,
                                     std::uint32_t* record) const {
    using Form = RecordForm<Team::width>;
    for (std::int64_t first = 0; first < task.count; first += Form::round_entries) {
      const auto count = int(lesser(task.count - first, Form::round_entries));
      int ranks[items];
      rank(team, record != nullptr && transposed() ? a.sources + task.begin + first : nullptr,
           count, ranks);
      const auto list = [&](int start) { return record != nullptr ? record + start : nullptr; };
      if (!encode_list(team, a.pattern.entries, task, first, count, ranks, list(Form::columns)))
        return false;
      if (transposed() &&
          !encode_list(team, a.sources, task, first, count, ranks, list(Form::sources)))
        return false;
      if (record == nullptr) continue;
      if (transposed()) {
        int places[items];
        rank(team, nullptr, count, places);
        put_list(team, record + Form::places, ranks, places, 0);
      }
      record += Form::round_words(transposed());
    }
    for (int r = team.lane(); record != nullptr && task.rows > 1 && r <= task.rows;
         r += Team::width)
      put(record, r, offset(task, r));
    return true;
  }

  /// The host, which also runs these kernels, may not write a word through a narrower type.
  KOKKOS_FORCEINLINE_FUNCTION static void put(std::uint32_t* list, int place, int code) {
    auto* bytes = reinterpret_cast<unsigned char*>(list) + 2 * place;
    bytes[0] = static_cast<unsigned char>(code);
    bytes[1] = static_cast<unsigned char>(code >> 8);
  }

  /// The places of a lane's entries in the order of their distinct `keys`, or without any as
  /// stored.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void rank(const Team& team, const Offset* keys, int count,
                                               int (&ranks)[items]) {
    Offset own[items];
    WEFT_UNROLL
    for (int item = 0; item < items; ++item) {
      const int e = item * Team::width + team.lane();
      const bool sorted = keys != nullptr && e < count;
      own[item] = sorted ? keys[e] : 0;
      ranks[item] = sorted ? 0 : e;
    }
    WEFT_KEEP_ROLLED
    for (int e = 0; keys != nullptr && e < count; ++e) {
      WEFT_UNROLL
      for (int item = 0; item < items; ++item) ranks[item] += keys[e] < own[item] ? 1 : 0;
    }
  }

  /// Each window starts at the least index that is in none yet. Places past `count` get code 0.
  template <class Team, class Index>
  KOKKOS_FORCEINLINE_FUNCTION static bool encode_list(const Team& team, const Index* indices,
                                                      const Task& task, std::int64_t first,
                                                      int count, const int (&ranks)[items],
                                                      std::uint32_t* list) {
    using Form = RecordForm<Team::width>;
    constexpr int coded = largest<int>;
    int left[items];
    int codes[items] = {};
    bool too_far = false;
    WEFT_UNROLL
    for (int item = 0; item < items; ++item) {
      const int e = item * Team::width + team.lane();
      const std::int64_t index = e < count ? relative(indices, task, first + e) : 0;
      too_far |= index < -largest<int> / 2 || index > largest<int> / 2;
      left[item] = e < count ? int(index) : coded;
    }
    if (any_lane(team, too_far)) return false;
    int own_window = 0;
    WEFT_KEEP_ROLLED
    for (int window = 0;; ++window) {
      int start = coded;
      WEFT_UNROLL
      for (int item = 0; item < items; ++item) start = lesser(start, left[item]);
      start = warp_reduce(team, start, Least());
      if (start == coded) break;
      if (window == Team::width) return false;
      if (team.lane() == window) own_window = start;
      WEFT_UNROLL
      for (int item = 0; item < items; ++item) {
        if (left[item] >= start + (1 << Form::window_bits)) continue;
        codes[item] = window << Form::window_bits | (left[item] - start);
        left[item] = coded;
      }
    }
    if (list != nullptr) put_list(team, list, ranks, codes, own_window);
    return true;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void put_list(const Team& team, std::uint32_t* list,
                                                   const int (&ranks)[items],
                                                   const int (&codes)[items], int window) {
    using Form = RecordForm<Team::width>;
    WEFT_UNROLL
    for (int item = 0; item < items; ++item) put(list, Form::code_place(ranks[item]), codes[item]);
    for (int q = 0; q < Form::quads; ++q)
      list[Form::quad_place(team.lane(), q) + 3] = q == 0 ? std::uint32_t(window) : 0;
  }
};

/// Records only save time, so there are none if memory is short. `a` has no blocks.
template <class Space, class Offset, class Ordinal>
Records record_tasks(const Space& exec, const Rows<Offset, Ordinal>& a, const Tasks& tasks,
                     Arena& arena) {
  // Shapes that meet in the table are not shared, so it is mostly empty.
  const std::int64_t table_size = 4 * tasks.count + 1;
  Arena workspace(arena.ledger(), "weft::apply::workspace");
  if (!workspace.try_reserve(Arena::bytes_for<int>(table_size) +
                             2 * Arena::bytes_for<std::int64_t>(tasks.count + 1)))
    return {};
  int* table = workspace.take<int>(table_size);
  auto* models = workspace.take<std::int64_t>(tasks.count);
  auto* sizes = workspace.take<std::int64_t>(tasks.count + 1);
  RecordTasks<Offset, Ordinal> kernel{a, tasks, table, table_size, models, sizes};
  const auto run = [&](RecordingStep step) {
    kernel.step = step;
    Team<Space>::launch(exec, "weft::apply::record_tasks",
                        warp_shape(exec, tasks.count, tuning::team_warps, 0), kernel);
  };
  fill_zero(exec, table, table_size);
  run(RecordingStep::hash);
  run(RecordingStep::match);
  prefix_sums(
      exec, tasks.count, sizes, KOKKOS_LAMBDA(std::int64_t t) { return sizes[t]; });
  const std::int64_t words = read_back(exec, sizes + tasks.count);
  if (words == 0 || !arena.try_reserve(Arena::bytes_for<Note>(tasks.count) +
                                       Arena::bytes_for<std::uint32_t>(words)))
    return {};
  kernel.notes = arena.take<Note>(tasks.count);
  kernel.words = arena.take<std::uint32_t>(words);
  run(RecordingStep::write);
  exec.fence();
  return {kernel.notes, kernel.words};
}

}  // namespace weft::detail::applying
