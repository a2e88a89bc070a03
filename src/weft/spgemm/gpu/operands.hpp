// The words that the GPU kernels share.
//
// A *segment* is the row of B that one entry of A selects. A *slot* is a place in a row of C. The
// *slot map* lists, row by row and segment by segment, the slot that each product adds to. A
// segment that *follows* the one before it has the same columns, and so takes no room in the map.
#pragma once

#include <weft/core/collectives.hpp>
#include <weft/core/raw_csr.hpp>
#include <weft/spgemm/gpu/tuning.hpp>

namespace weft::detail::gpu {

/// How a row relates to the one before it: equal columns, or every column one higher.
inline constexpr int unlike = 0;
inline constexpr int repeated = 1;
inline constexpr int shifted = 2;

/// A row with up to this many slots has one byte a product in the map; a longer one has two, which
/// hold the slot modulo 65,536.
inline constexpr int narrow_slots = 256;

/// The most products that a lane maps in registers, and the most slots that a lane group fills.
/// Only longer rows are cut into pieces, and no warp maps such a row alone.
inline constexpr int most_keys_per_lane = tuning::least_keys_per_lane << 3;
inline constexpr int most_group_slots = tuning::least_group_slots << 6;

/// A team that maps a row also notes the column of each slot that is a multiple of this, in an
/// array that runs backwards from the row's map. The row can be cut into pieces at those columns.
/// They count from Operands::anchor, so that they also hold for shifted rows that share the map.
inline constexpr int landmark_spacing = 256;

template <class Ordinal, class Byte>
KOKKOS_FORCEINLINE_FUNCTION auto& landmark(Byte* row_slots, Ordinal slot) {
  using Column = std::conditional_t<std::is_const_v<Byte>, const Ordinal, Ordinal>;
  return reinterpret_cast<Column*>(row_slots)[-1 - (slot >> log2_of(landmark_spacing))];
}

/// Calls visit with a row's slots as an array of their own type.
template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void with_slots(const std::uint8_t* row_slots, bool wide, Visit visit) {
  if (wide) {
    visit(reinterpret_cast<const std::uint16_t*>(row_slots));
  } else {
    visit(row_slots);
  }
}

template <class Index>
KOKKOS_FORCEINLINE_FUNCTION void store_slot(std::uint8_t* row_slots, bool wide, Index index,
                                            unsigned slot) {
  if (wide) {
    reinterpret_cast<std::uint16_t*>(row_slots)[index] = std::uint16_t(slot);
  } else {
    row_slots[index] = std::uint8_t(slot);
  }
}

/// Whether the segment of an entry of A follows that of the entry before it in its row.
template <class Ordinal>
KOKKOS_FORCEINLINE_FUNCTION bool segment_follows(const Ordinal* entry,
                                                 const std::uint8_t* b_likeness) {
  return entry[-1] == entry[0] - 1 && b_likeness[entry[0]] == repeated;
}

template <class Offset>
struct Segment {
  Offset begin = 0;
  Offset length = 0;
  bool follows = false;

  KOKKOS_FORCEINLINE_FUNCTION Offset mapped() const { return follows ? 0 : length; }
};

template <class Offset, class Ordinal>
struct Operands {
  RawPattern<Offset, Ordinal> a;
  RawPattern<Offset, Ordinal> b;
  /// One likeness for each row of B; null when no segment is to follow another.
  const std::uint8_t* b_likeness = nullptr;

  /// A column that moves with a row of C when its row of A is shifted. The row must have entries.
  KOKKOS_FORCEINLINE_FUNCTION Ordinal anchor(Ordinal row) const {
    return a.entries[a.row_map[row]];
  }

  /// The segment of A's entry `k`, as if it followed no other.
  KOKKOS_FORCEINLINE_FUNCTION Segment<Offset> lone_segment(Offset k) const {
    const Ordinal row = a.entries[k];
    return {b.row_map[row], b.row_map[row + 1] - b.row_map[row], false};
  }

  /// The segment of A's entry `k`, in the row that starts at `row_begin`.
  KOKKOS_FORCEINLINE_FUNCTION Segment<Offset> segment(Offset k, Offset row_begin) const {
    Segment<Offset> found = lone_segment(k);
    found.follows =
        b_likeness != nullptr && k > row_begin && segment_follows(a.entries + k, b_likeness);
    return found;
  }
};

/// The rows that one launch maps, and where their slots and slot counts go.
template <class Offset, class Ordinal>
struct MapJob {
  Operands<Offset, Ordinal> operands;
  const Ordinal* rows = nullptr;
  std::int64_t row_count = 0;
  std::uint8_t* map = nullptr;
  const std::int64_t* map_offsets = nullptr;
  Offset* counts = nullptr;
};

/// The operands with their values, and C. Symbolic steps write only columns; reuse only values.
template <class ScalarType, class Offset, class Ordinal, bool with_values, bool with_columns>
struct FillJob {
  using Scalar = ScalarType;
  using offset_type = Offset;
  using ordinal_type = Ordinal;
  static constexpr bool writes_values = with_values;
  static constexpr bool writes_columns = with_columns;
  static constexpr int value_bytes = with_values ? int(sizeof(Scalar)) : 0;
  static constexpr int slot_bytes = value_bytes + (with_columns ? int(sizeof(Ordinal)) : 0);

  Operands<Offset, Ordinal> operands;
  const Scalar* a_values = nullptr;
  const Scalar* b_values = nullptr;
  const Offset* c_row_map = nullptr;
  Ordinal* c_entries = nullptr;
  Scalar* c_values = nullptr;
  const std::uint8_t* map = nullptr;
  const std::int64_t* map_offsets = nullptr;

  /// Sets every `stride`th sum from `first` up to `count` to zero.
  KOKKOS_FORCEINLINE_FUNCTION void clear(Scalar* sums, int first, int count, int stride) const {
    if constexpr (with_values) {
      WEFT_KEEP_ROLLED
      for (int slot = first; slot < count; slot += stride) sums[slot] = Scalar();
    }
  }

  /// Copies the same slots to C, whose entry `start` is slot 0.
  KOKKOS_FORCEINLINE_FUNCTION void write(const Scalar* sums, const Ordinal* columns, Offset start,
                                         int first, int count, int stride) const {
    WEFT_KEEP_ROLLED
    for (int slot = first; slot < count; slot += stride) {
      if constexpr (with_values) c_values[start + slot] = sums[slot];
      if constexpr (with_columns) c_entries[start + slot] = columns[slot];
    }
  }
};

}  // namespace weft::detail::gpu
