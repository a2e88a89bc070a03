// The shares of a matrix that warps take.
#pragma once

#include <weft/apply/gpu/rows.hpp>
#include <weft/apply/gpu/tuning.hpp>
#include <weft/core/collectives.hpp>

#include <compare>

namespace weft::detail::applying {

/// Consecutive rows, or one of the equal parts of a long row. The tasks cover any pattern with as
/// many rows; one that has changed is merely less well balanced.
struct alignas(16) Task {
  std::int64_t first_row;
  /// The entries that it had when it was cut.
  std::int64_t begin;
  int count;
  int rows;

  int part;
  /// Zero for whole rows. The parts of a row are consecutive tasks.
  int parts;

  /// Narrows the range of a row's entries to the task's share of it.
  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION void narrow_to_part(Index& from, Index& to) const {
    if (parts == 0) return;
    const Index share = (to - from) / parts;
    const Index longer = (to - from) - share * parts;
    from += share * part + lesser(longer, part);
    to = from + share + (part < longer ? 1 : 0);
  }
};

/// How many rows go into a task. A row that does not fit goes alone.
struct CutRule {
  int entries;
  int rows;
  /// The rows are taken in step, so each counts as the longest, and their number as a power of two.
  bool padded;
  /// The rows in a strip of a wide band; zero to leave the tasks in order.
  int strip_rows = 0;

  auto operator<=>(const CutRule&) const = default;
};

struct Tasks {
  /// Those that are parts of rows come first.
  const Task* list = nullptr;
  std::int64_t count = 0;
  std::int64_t parts = 0;
  /// For each part; zero between calls.
  int* arrivals = nullptr;
  /// The warps that the device runs at once.
  int ahead = 0;
};

/// The least b for which 2^b reaches `count`.
KOKKOS_FORCEINLINE_FUNCTION int bits_for(int count) {
  return count <= 1 ? 0 : highest_bit(unsigned(count - 1)) + 1;
}

}  // namespace weft::detail::applying
