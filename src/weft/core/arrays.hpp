// Loops, sums and reads over bare arrays on an execution space instance.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace weft::detail {

template <class Space>
auto indices(const Space& exec, std::int64_t count) {
  return Kokkos::RangePolicy<typename Space::execution_space, Kokkos::IndexType<std::int64_t>>(
      exec, 0, count);
}

template <class Space, class T>
void fill_zero(const Space& exec, T* data, std::int64_t length) {
  Kokkos::parallel_for(
      "weft::fill_zero", indices(exec, length), KOKKOS_LAMBDA(std::int64_t i) { data[i] = T(); });
}

/// Waits for `exec`, and returns an object from its memory.
template <class Space, class T>
T read_back(const Space& exec, const T* object) {
  using Exec = typename Space::execution_space;
  T copy{};
  Kokkos::deep_copy(static_cast<const Exec&>(exec),
                    Kokkos::View<char*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>(
                        reinterpret_cast<char*>(&copy), sizeof(T)),
                    Kokkos::View<const char*, Exec, Kokkos::MemoryUnmanaged>(
                        reinterpret_cast<const char*>(object), sizeof(T)));
  exec.fence();
  return copy;
}

/// Sets sums[i] to the sum of term(j) over j below i, for i from 0 through `count`. term(i) may
/// read sums[i].
template <class Space, class T, class Term>
void prefix_sums(const Space& exec, std::int64_t count, T* sums, const Term& term) {
  Kokkos::parallel_scan(
      "weft::prefix_sums", indices(exec, count + 1),
      KOKKOS_LAMBDA(std::int64_t i, T & sum, bool is_final) {
        const T next = i < count ? T(term(i)) : T(0);
        if (is_final) sums[i] = sum;
        sum += next;
      });
}

}  // namespace weft::detail
