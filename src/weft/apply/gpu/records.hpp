// A task's indices in 16 bits each, counted from its first, so that tasks of one shape share them.
//
// A *round* is the entries that a warp stages at once. A *list* has a 16-bit code for each of them,
// and the start of a *window* for each lane. A code is a lane and a place in that lane's window. A
// record has the lists of each round and then, for several rows, their offsets. A transpose's
// entries are listed in the order of their values, so it has three lists: columns, values, and
// places in the round.
#pragma once

#include <weft/apply/gpu/tasks.hpp>

namespace weft::detail::applying {

/// A task's way to its record.
struct Note {
  /// In words. Negative if the indices need too many windows, so that the task has no record.
  std::int64_t record = -1;
  std::int64_t first_column = 0;
  std::int64_t first_source = 0;
};

struct Records {
  /// For each task; null if none has a record.
  const Note* notes = nullptr;
  const std::uint32_t* words = nullptr;
};

template <int width>
struct RecordForm {
  static constexpr int items = tuning::staged_items;
  static constexpr int round_entries = items * width;
  static constexpr int window_bits = 16 - log2_of(width);
  /// A lane loads *quads* of six codes and one more word. Those words add up to its window, so that
  /// nothing can be decoded, and no wait begins, before all its loads have started.
  static constexpr int quad_codes = 6;
  static constexpr int quads = items / quad_codes;
  static constexpr int list_words = 4 * quads * width;
  static constexpr int columns = 0, sources = list_words, places = 2 * list_words;

  KOKKOS_FORCEINLINE_FUNCTION static constexpr int round_words(bool transposed) {
    return transposed ? 3 * list_words : list_words;
  }

  /// Whole sectors, so that a warp's loads straddle no more than they must.
  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t words(const Task& task, bool transposed) {
    return std::int64_t(divide_up(task.count, round_entries)) * round_words(transposed) +
           (task.rows > 1 ? round_up(task.rows + 1, 16) / 2 : 0);
  }

  /// Where a list has one of a lane's quads, in words.
  KOKKOS_FORCEINLINE_FUNCTION static int quad_place(int lane, int quad) {
    return 4 * (quad * width + lane);
  }

  /// Where it has the code of entry `e`, in codes.
  KOKKOS_FORCEINLINE_FUNCTION static int code_place(int e) {
    return 2 * quad_place(e % width, e / width / quad_codes) + e / width % quad_codes;
  }
};

/// One lane's share of a list.
template <class Team>
class List {
  using Form = RecordForm<Team::width>;

 public:
  KOKKOS_FORCEINLINE_FUNCTION List(const Team& team, const std::uint32_t* list) : team_(team) {
    WEFT_UNROLL
    for (int q = 0; q < Form::quads; ++q)
      quads_[q] =
          load_whole(reinterpret_cast<const Quad*>(list + Form::quad_place(team.lane(), q)));
  }

  KOKKOS_FORCEINLINE_FUNCTION int code(int item) const {
    const std::uint32_t word = quads_[item / Form::quad_codes].codes[item % Form::quad_codes / 2];
    return int(item % 2 == 0 ? word & 0xFFFF : word >> 16);
  }

  /// The whole warp calls this.
  KOKKOS_FORCEINLINE_FUNCTION void decode(int (&indices)[Form::items]) const {
    int window = 0;
    WEFT_UNROLL
    for (const Quad& quad : quads_) window += quad.window;
    WEFT_UNROLL
    for (int item = 0; item < Form::items; ++item) {
      indices[item] = team_.shuffle(window, code(item) >> Form::window_bits) +
                      (code(item) & ((1 << Form::window_bits) - 1));
    }
    team_.sync();  // A shuffle between the gathers that follow would wait behind each.
  }

 private:
  struct alignas(16) Quad {
    std::uint32_t codes[3];
    int window;
  };

  const Team& team_;
  Quad quads_[Form::quads];
};

}  // namespace weft::detail::applying
