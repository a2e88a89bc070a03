// Neighbouring dense elements that a GPU moves in one access.
#pragma once

#include <weft/apply/dense.hpp>
#include <weft/core/arithmetic.hpp>
#include <weft/core/arrays.hpp>
#include <weft/core/lanes.hpp>
#include <weft/core/memory.hpp>

namespace weft::detail::applying {

template <class Scalar>
inline constexpr int pack_size = 16 / int(sizeof(Scalar));

template <class Scalar, int count>
struct alignas(count * sizeof(Scalar) < 16 ? alignof(Scalar) : 16) Pack {
  Scalar of[count];

  /// More than one element must start on a 16-byte boundary.
  KOKKOS_FORCEINLINE_FUNCTION static Pack load(const Scalar* from) {
    if constexpr (count == 1) {
      return {{*from}};
    } else {
      return load_whole(reinterpret_cast<const Pack*>(from));
    }
  }
};

/// Whether each row of `m` is a whole number of aligned packs.
template <class Scalar>
bool has_packed_rows(const RawDense<Scalar>& m) {
  constexpr int size = pack_size<Scalar>;
  return m.col_stride == 1 && m.num_cols % size == 0 && m.row_stride % size == 0 &&
         m.row_stride <= largest<int> && reinterpret_cast<std::uintptr_t>(m.data) % 16 == 0;
}

template <class Scalar>
struct PackRows {
  RawDense<const Scalar> from;
  Scalar* to;
  int row_bits;  // A row has room for 2^this packs.

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    constexpr int size = pack_size<Scalar>;
    const int first = int(i & ((1 << row_bits) - 1)) * size;
    if (first >= from.num_cols) return;
    Pack<Scalar, size> pack{};
    WEFT_UNROLL
    for (int h = 0; h < size; ++h) {
      if (first + h < from.num_cols) pack.of[h] = from(i >> row_bits, first + h);
    }
    store_whole(reinterpret_cast<Pack<Scalar, size>*>(to) + i, pack);
  }
};

/// Replaces `m` by a copy whose rows start with whole packs, unless there is no memory for one.
template <class Space, class Scalar>
bool pack_rows(const Space& exec, RawDense<const Scalar>& m, Arena& workspace) {
  const int row_bits = log2_of(2 * divide_up(int(m.num_cols), pack_size<Scalar>) - 1);
  const int stride = pack_size<Scalar> << row_bits;
  workspace.rewind();
  if (!workspace.try_reserve(Arena::bytes_for<Scalar>(m.num_rows * stride))) return false;
  auto* copy = workspace.take<Scalar>(m.num_rows * stride);
  Kokkos::parallel_for("weft::apply::pack_rows", indices(exec, m.num_rows << row_bits),
                       PackRows<Scalar>{m, copy, row_bits});
  m = {copy, m.num_rows, m.num_cols, stride, 1};
  return true;
}

}  // namespace weft::detail::applying
