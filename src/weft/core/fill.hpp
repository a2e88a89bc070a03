// Sets an array to zero on an execution space instance.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace weft::detail {

template <class Space, class T>
void fill_zero(const Space& exec, T* data, std::int64_t length) {
  Kokkos::parallel_for(
      "weft::fill_zero",
      Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(exec, 0, length),
      KOKKOS_LAMBDA(std::int64_t i) { data[i] = T(); });
}

}  // namespace weft::detail
