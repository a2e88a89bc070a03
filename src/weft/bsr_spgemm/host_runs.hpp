// The arithmetic of block products on a host. A *run* is one block of A times consecutive blocks of
// B, so a small block of A stays in registers for all of it.
#pragma once

#include <weft/core/host_isa.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>

namespace weft::detail::bsr {

/// First the blocks of C from `fresh_begin` up to `fresh_end` become zero. Then each product of
/// each run, in turn, is added to the next of `places`.
struct Runs {
  /// Of products: the lists stay in the first cache.
  static constexpr std::int64_t capacity = 256;

  struct Run {
    std::int64_t a, b, length;
  };

  std::int64_t fresh_begin = 0;
  std::int64_t fresh_end = 0;
  std::int64_t count = 0;
  std::int64_t products = 0;
  Run list[capacity];
  std::int64_t places[capacity];
};

/// Workers call it side by side, for blocks of their own.
using RunAdder = std::function<void(const Runs&)>;

/// A's blocks are height × inner, and B's inner × width.
struct Shape {
  int height, inner, width;
};

/// `count` scalars that compute as one.
template <class Scalar, int count>
struct Lanes {
  using type = Scalar;
};

/// A RunAdder.
template <class Scalar>
struct AddBlocks {
  /// Elements of a block of A that leave enough registers for the rest.
  static constexpr int most_held = 9;

  const Scalar* a;
  const Scalar* b;
  Scalar* c;
  Shape shape;

  void operator()(const Runs& runs) const {
    const std::int64_t area = std::int64_t(shape.height) * shape.width;
    std::fill(c + runs.fresh_begin * area, c + runs.fresh_end * area, Scalar());
    add(runs);
  }

  void add(const Runs& runs) const {
    if (has_shape(2, 2, 2)) return add_shaped<1>(runs, {2, 2, 2});
    if (has_shape(3, 3, 3)) return add_shaped<1>(runs, {3, 3, 3});
    add_shaped<1>(runs, shape);
  }

  bool has_shape(int height, int inner, int width) const {
    return shape.height == height && shape.inner == inner && shape.width == width;
  }

  /// With a constant shape its loops unroll. It takes up to `lanes` columns at a time.
  template <int lanes>
  __attribute__((always_inline)) void add_shaped(const Runs& runs, const Shape given) const {
    const AddBlocks own = *this;
    const std::int64_t* place = runs.places;
    for (const Runs::Run run : std::span(runs.list, std::size_t(runs.count))) {
      const std::int64_t area = std::int64_t(given.height) * given.inner;
      const Scalar* x = own.a + run.a * area;
      Scalar held[most_held];  // No store to C can change a local copy.
      if (area <= most_held) {
#pragma GCC unroll 9
        for (std::int64_t e = 0; e < area; ++e) held[e] = x[e];
        x = held;
      }
      const Scalar* y = own.b + run.b * given.inner * given.width;
      for (const std::int64_t* end = place + run.length; place != end; ++place) {
        add_columns<lanes>(x, y, own.c + *place * given.height * given.width, given, 0);
        y += std::int64_t(given.inner) * given.width;
      }
    }
  }

  /// Adds one product's columns from `first` on.
  template <int lanes>
  __attribute__((always_inline)) static void add_columns(const Scalar* __restrict x,
                                                         const Scalar* __restrict y,
                                                         Scalar* __restrict sums, const Shape given,
                                                         std::int64_t first) {
    using Vector = typename Lanes<Scalar, lanes>::type;
    for (; first + lanes <= given.width; first += lanes) {
#pragma GCC unroll 6
      for (std::int64_t i = 0; i < given.height; ++i) {
        Scalar* const stored = sums + i * given.width + first;
        Vector sum;
        std::memcpy(static_cast<void*>(&sum), stored, sizeof(Vector));
#pragma GCC unroll 6
        for (std::int64_t t = 0; t < given.inner; ++t) {
          Vector row;
          std::memcpy(static_cast<void*>(&row), y + t * given.width + first, sizeof(Vector));
          sum += x[i * given.inner + t] * row;
        }
        std::memcpy(static_cast<void*>(stored), &sum, sizeof(Vector));
      }
    }
    if constexpr (lanes > 1) add_columns<lanes / 2>(x, y, sums, given, first);
  }
};

/// These use vectors, and know more shapes.
template <>
void AddBlocks<float>::add(const Runs& runs) const;
template <>
void AddBlocks<double>::add(const Runs& runs) const;

}  // namespace weft::detail::bsr
