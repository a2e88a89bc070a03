// Products as lists of indices, so that code that knows only patterns can drive any arithmetic.
#pragma once

#include <cstdint>
#include <functional>

namespace weft::detail::host {

/// First the sums from `fresh_begin` up to `fresh_end` become zero. Then, for each i in turn, sum
/// c[i] gains entry a[i] of A times entry b[i] of B.
template <class Offset>
struct Terms {
  std::int64_t fresh_begin;
  std::int64_t fresh_end;
  const Offset* a;
  const Offset* b;
  const Offset* c;
  std::int64_t count;
};

/// Workers call it side by side, for sums of their own.
template <class Offset>
using TermAdder = std::function<void(const Terms<Offset>&)>;

/// Terms on their way to an adder, in the first cache.
template <class Offset>
struct TermBatch {
  static constexpr int capacity = 512;
  static constexpr int slack = 16;  ///< A vector may be written past the capacity.

  Offset a[capacity + slack];
  Offset b[capacity + slack];
  Offset c[capacity + slack];
};

}  // namespace weft::detail::host
