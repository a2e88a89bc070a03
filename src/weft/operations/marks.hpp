// A subset of positions as a bitmap that can tell each member's rank. Only one count in 32
// positions is scanned, and the members are then moved without any atomics.
#pragma once

#include <weft/core/operation.hpp>
#include <weft/core/raw_csr.hpp>
#include <weft/operations/batches.hpp>

namespace weft::detail::operations {

struct Marks {
  static constexpr int word_bits = 32;

  /// Both have `length` elements and one more, whose word is never a member's.
  std::uint32_t* words = nullptr;
  std::int64_t* ranks = nullptr;
  std::int64_t length = 0;
  std::int64_t members = 0;

  static std::size_t bytes_for(std::int64_t length) {
    return Arena::bytes_for<std::uint32_t>(length + 1) + Arena::bytes_for<std::int64_t>(length + 1);
  }

  static Marks take(Arena& arena, std::int64_t length) {
    arena.reserve(bytes_for(length));
    return {arena.take<std::uint32_t>(length + 1), arena.take<std::int64_t>(length + 1), length};
  }

  KOKKOS_FORCEINLINE_FUNCTION bool has(std::uint64_t position) const {
    return (words[position / word_bits] >> position % word_bits & 1) != 0;
  }

  /// The number of members before a position.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t rank(std::uint64_t position) const {
    const std::uint32_t below = (std::uint32_t(1) << position % word_bits) - 1;
    return ranks[position / word_bits] + count_bits(words[position / word_bits] & below);
  }

  /// Calls visit(bit, rank) for each member in one word.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit_word(std::int64_t word, const Visit& visit) const {
    std::int64_t next = ranks[word];
    for (std::uint32_t bits = words[word]; bits != 0; bits &= bits - 1) {
      visit(highest_bit(bits & (0 - bits)), next++);
    }
  }
};

template <bool by_words, class Visit>
struct VisitMarked {
  Marks marks;
  Visit visit;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    constexpr int bits = Marks::word_bits;
    if constexpr (by_words) {
      marks.visit_word(i, [&](int bit, std::int64_t rank) { visit(i * bits + bit, rank); });
    } else if (marks.has(i)) {
      visit(i, marks.rank(i));
    }
  }
};

/// Calls visit(position, rank) for each member.
template <class Space, class Visit>
void for_each_marked(const Space& exec, const char* label, const Marks& marks, const Visit& visit) {
  Kokkos::parallel_for(label,
                       indices(exec, marks.length * (runs_on_host<Space> ? 1 : Marks::word_bits)),
                       VisitMarked<runs_on_host<Space>, Visit>{marks, visit});
}

/// Writes the offsets of the marked entries of a pattern.
template <class Space, class Offset, class Ordinal>
void rank_offsets(const Space& exec, const Marks marks, const RawPattern<Offset, Ordinal> a,
                  Offset* row_map) {
  Kokkos::parallel_for(
      "weft::select_offsets", indices(exec, std::int64_t(a.num_rows) + 1),
      KOKKOS_LAMBDA(std::int64_t row) { row_map[row] = Offset(marks.rank(a.row_map[row])); });
}

/// Sets to[rank] to from[position] for each of the members among `count` positions.
template <class Space, class T>
void move_marked(const Space& exec, const Marks marks, std::int64_t count, const T* from, T* to) {
  Kokkos::parallel_for(
      "weft::move_marked", indices(exec, Batches<Space>::count(count)),
      KOKKOS_LAMBDA(std::int64_t batch) {
        T items[tuning::batch] = {};
        std::int64_t ranks[tuning::batch];
        WEFT_UNROLL
        for (int j = 0; j < tuning::batch; ++j) {
          const std::int64_t k =
              Batches<Space>::first(batch) + std::int64_t(j) * Batches<Space>::step;
          const bool moves = k < count && marks.has(k);
          ranks[j] = moves ? marks.rank(k) : -1;
          if (moves) items[j] = from[k];
        }
        WEFT_UNROLL
        for (int j = 0; j < tuning::batch; ++j) {
          if (ranks[j] >= 0) to[ranks[j]] = items[j];
        }
      });
}

/// One byte, 0 or 1, for each position: what threads can write side by side.
struct Flags {
  std::uint8_t* bytes = nullptr;
  std::int64_t count = 0;

  /// With room after them for their Marks.
  static Flags take(Arena& arena, std::int64_t count) {
    const std::int64_t words = divide_up(count, Marks::word_bits);
    arena.reserve(Arena::bytes_for<std::uint8_t>(count) + Marks::bytes_for(words));
    return {arena.take<std::uint8_t>(count), count};
  }

  /// An arena's arrays are padded, so the last word can be read whole.
  KOKKOS_INLINE_FUNCTION std::uint32_t word(std::int64_t index) const {
    using Eight = std::uint64_t __attribute__((may_alias));
    const std::int64_t first = index * Marks::word_bits;
    std::uint32_t bits = 0;
    WEFT_UNROLL
    for (int part = 0; part < Marks::word_bits / 8; ++part) {
      const std::uint64_t eight = reinterpret_cast<const Eight*>(bytes + first)[part];
      // The product gathers the lowest bit of each byte in its top byte.
      bits |= std::uint32_t((eight & 0x0101010101010101U) * 0x0102040810204080U >> 56) << 8 * part;
    }
    return count - first >= Marks::word_bits ? bits
                                             : bits & ((std::uint32_t(1) << (count - first)) - 1);
  }
};

}  // namespace weft::detail::operations
