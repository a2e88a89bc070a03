// The gallery's matrices: plain CSR arrays in host memory.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace weft::gallery {

/// Leaves new elements unwritten, so that the threads that fill an array also take its page faults.
template <class T>
struct UninitializedAllocator : std::allocator<T> {
  template <class U>
  struct rebind {
    using other = UninitializedAllocator<U>;
  };
  template <class U>
  void construct(U* place) noexcept {
    ::new (static_cast<void*>(place)) U;
  }
};

template <class T>
using Array = std::vector<T, UninitializedAllocator<T>>;

/// `row_map` has num_rows + 1 offsets. No row repeats a column.
struct Matrix {
  std::int32_t num_rows = 0;
  std::int32_t num_cols = 0;
  Array<std::int64_t> row_map;
  Array<std::int32_t> entries;
  Array<double> values;

  std::int64_t nnz() const { return std::int64_t(entries.size()); }
};

}  // namespace weft::gallery
