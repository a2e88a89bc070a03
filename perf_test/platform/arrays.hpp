// A Csr's elements from inside a kernel, whatever its types.
#pragma once

#include "csr.hpp"

#include <Kokkos_Core.hpp>

namespace bench {

using Space = Kokkos::DefaultExecutionSpace;
using Range = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>;

template <class T>
Kokkos::View<T*, Space> uninitialized(const std::string& label, std::size_t length) {
  return Kokkos::View<T*, Space>(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), length);
}

/// An array of one of two types, read and written as the wider.
template <class Narrow, class Wide>
struct EitherArray {
  void* data;
  bool wide;

  KOKKOS_INLINE_FUNCTION Wide operator[](std::int64_t i) const {
    return wide ? static_cast<const Wide*>(data)[i] : Wide(static_cast<const Narrow*>(data)[i]);
  }
  KOKKOS_INLINE_FUNCTION void set(std::int64_t i, Wide value) const {
    if (wide) {
      static_cast<Wide*>(data)[i] = value;
    } else {
      static_cast<Narrow*>(data)[i] = Narrow(value);
    }
  }
};

struct CsrArrays {
  explicit CsrArrays(const Csr& m)
      : row_map{m.row_map, m.types.wide_offsets},
        entries{m.entries, m.types.wide_ordinals},
        parts{m.values, !m.types.is_single()},
        is_complex(m.types.is_complex()),
        num_rows(m.num_rows),
        num_cols(m.num_cols),
        nnz(m.nnz) {}

  EitherArray<std::int32_t, std::int64_t> row_map;
  EitherArray<std::int32_t, std::int64_t> entries;
  /// The values, or their real and imaginary parts in turn.
  EitherArray<float, double> parts;
  bool is_complex;
  std::int64_t num_rows;
  std::int64_t num_cols;
  std::int64_t nnz;
};

}  // namespace bench
