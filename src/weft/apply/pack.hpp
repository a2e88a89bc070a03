// Neighbouring dense elements that a GPU moves in one access.
#pragma once

#include <weft/apply/dense.hpp>
#include <weft/core/lanes.hpp>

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
         reinterpret_cast<std::uintptr_t>(m.data) % 16 == 0;
}

}  // namespace weft::detail::applying
