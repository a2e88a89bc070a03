// Kernels are templates on a set of primitives (`Ops`), and run inside Ops::call, which inlines
// them whole into a function compiled for that instruction set.
#pragma once

#include <weft/spgemm/host/avx512.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>

namespace weft::detail::host {

/// The primitives as plain loops. A word is 32 neighbouring columns, and a mask marks some of them.
struct Portable {
  static constexpr bool has_vectors = false;
  static constexpr bool fuses = false;  ///< Whether a multiplication and an addition round once.

  template <class Body>
  __attribute__((noinline)) static auto call(const Body& body) {
    return body();
  }

  /// Whether x[i] == y[i] + shift throughout.
  template <class Ordinal>
  static bool equal_shifted(const Ordinal* x, const Ordinal* y, std::int64_t count, Ordinal shift) {
    return std::equal(x, x + count, y, [=](Ordinal p, Ordinal q) { return p - q == shift; });
  }

  /// to[i] = from[i] + shift. May read 16 elements further.
  template <class Ordinal>
  static void copy_shifted(const Ordinal* from, std::int64_t count, Ordinal shift, Ordinal* to) {
    for (std::int64_t i = 0; i < count; ++i) to[i] = from[i] + shift;
  }

  /// The next two take at most 16 elements, and may write all 16.
  template <class T>
  static void copy_few(const T* from, std::int64_t count, T* to) {
    for (int i = 0; i < count; ++i) to[i] = from[i];
  }

  template <class Ordinal>
  static void split_few(const Ordinal* columns, std::int64_t count, Ordinal* words,
                        std::uint32_t* masks) {
    for (int i = 0; i < count; ++i) {
      words[i] = columns[i] >> 5;
      masks[i] = 1U << (columns[i] & 31);
    }
  }

  /// Lists the columns that a mask marks in a word.
  template <class Ordinal>
  static void list_bits(Ordinal word, std::uint32_t mask, Ordinal* to) {
    for (; mask != 0; mask &= mask - 1) *to++ = word * 32 + std::countr_zero(mask);
  }

  /// Lists the places from `begin` to `begin + 15` whose mask is not zero, and returns their
  /// number. May write 16 elements.
  template <class Ordinal>
  static int list_nonzero(const std::uint32_t* masks, Ordinal begin, Ordinal* to) {
    int count = 0;
    for (Ordinal i = begin; i < begin + 16; ++i) {
      to[count] = i;
      count += masks[i] != 0;
    }
    return count;
  }

  /// Lists and clears the one-byte flags that are set, all of which are in [begin, end), and
  /// returns their number. May visit 64 flags, and write 16 elements, further.
  template <class Flag, class Ordinal>
  static std::int64_t take_flags(Flag* flags, Ordinal begin, Ordinal end, Ordinal* to) {
    std::int64_t count = 0;
    for (Ordinal group = begin; group < end; group += 8) {
      std::uint64_t any = 0;
      std::memcpy(&any, flags + group, sizeof(any));
      for (Ordinal i = group; any != 0 && i < group + 8; ++i) {
        to[count] = i;
        count += std::exchange(flags[i], Flag()) != Flag();
      }
    }
    return count;
  }
};

#ifdef WEFT_HOST_X86
/// The same loops, with the bit counts and fused multiply-adds that x86-64 does not promise.
struct Avx2 : Portable {
  static constexpr bool fuses = true;

  template <class Body>
  WEFT_AVX2 __attribute__((noinline, flatten)) static auto call(const Body& body) {
    return body();
  }
};
#endif

/// Calls body(Ops()) for the primitives of `isa`, or of `Widest` if that is less.
template <Isa Widest = Isa::avx512, class Body>
void with_ops([[maybe_unused]] Isa isa, const Body& body) {
#ifdef WEFT_HOST_X86
  if constexpr (Widest == Isa::avx512) {
    if (isa == Isa::avx512) return body(Avx512());
  }
  if (isa >= Isa::avx2) return body(Avx2());
#endif
  body(Portable());
}

}  // namespace weft::detail::host
