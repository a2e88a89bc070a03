// Ranks columns without hashing or sorting, in a tree of bitmaps.
//
// A node covers 32 children and knows how many set bits precede it on its level. The top level has
// a node for each stretch of the row's span; each lower level has a node only for each bit set
// above. So a bit's rank is the index of its child, and on the last level it is the column's slot.
#pragma once

#include <weft/core/collectives.hpp>

namespace weft::detail::gpu {

inline constexpr int level_bits = 5;

/// The nodes of a tree in scratch. Levels start at multiples of four nodes, which move together.
class RankNodes {
  struct alignas(16) Quad {
    std::uint32_t of[4];
  };

 public:
  static constexpr int node_bytes = 8;

  KOKKOS_FORCEINLINE_FUNCTION static constexpr int padded(int count) { return (count + 3) & ~3; }

  /// The bit that stands for the low five bits of `key`.
  template <class Key>
  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t bit(Key key) {
    return 1U << (unsigned(key) & 31U);
  }

  /// `capacity` is padded.
  KOKKOS_FORCEINLINE_FUNCTION RankNodes(std::uint32_t* memory, int capacity)
      : bits_(memory), before_(memory + capacity) {}

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t* bits(unsigned node) const { return bits_ + node; }

  template <class Key>
  KOKKOS_FORCEINLINE_FUNCTION unsigned rank(unsigned node, Key key) const {
    return before_[node] + unsigned(count_bits(bits_[node] & (bit(key) - 1)));
  }

  KOKKOS_FORCEINLINE_FUNCTION void clear(int first, int count, int thread, int threads) const {
    WEFT_KEEP_ROLLED
    for (int node = 4 * thread; node < count; node += 4 * threads) {
      store_whole(quad(bits_, first + node), Quad{});
    }
  }

  /// Makes `rank` work on a level, and returns its set bits. `scan` spans the threads that call,
  /// whose number is a power of two.
  template <class Scan>
  KOKKOS_FORCEINLINE_FUNCTION int count_level(int first, int count, int thread, int threads,
                                              Scan scan) const {
    // An odd number of quads each spreads the threads over the banks.
    const int share = 4 * ((count + 4 * threads - 1) >> (highest_bit(threads) + 2) | 1);
    const int begin = first + thread * share;
    const int end = lesser(begin + share, first + count);
    int bits = 0;
    WEFT_KEEP_ROLLED
    for (int node = begin; node < end; node += 4) {
      const Quad words = load_whole(quad(bits_, node));
      for (const std::uint32_t word : words.of) bits += count_bits(word);
    }
    const Prefix<int> prefix = scan(bits);
    auto sum = unsigned(prefix.before);
    WEFT_KEEP_ROLLED
    for (int node = begin; node < end; node += 4) {
      Quad words = load_whole(quad(bits_, node));
      for (std::uint32_t& word : words.of) {
        const int own = count_bits(word);
        word = sum;
        sum += own;
      }
      store_whole(quad(before_, node), words);
    }
    return prefix.total;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static Quad* quad(std::uint32_t* words, int node) {
    return reinterpret_cast<Quad*>(words + node);
  }

  std::uint32_t* bits_;
  std::uint32_t* before_;
};

/// How far to shift keys up to `last_key` so that their top level has at most `most_nodes`.
template <class Key>
KOKKOS_FORCEINLINE_FUNCTION int top_shift(Key last_key, int most_nodes) {
  int shift = 0;
  while ((last_key >> shift >> level_bits) >= Key(most_nodes)) shift += level_bits;
  return shift;
}

}  // namespace weft::detail::gpu
