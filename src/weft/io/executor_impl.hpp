#pragma once

#include <weft/io/executor.hpp>

#include <Kokkos_Core.hpp>

#include <exception>
#include <vector>

namespace weft::detail {

template <class Space>
inline constexpr bool is_host_space =
    Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;

template <class Space>
auto host_instance([[maybe_unused]] const Space& exec) {
  if constexpr (is_host_space<Space>) {
    return exec;
  } else {
    return Kokkos::DefaultHostExecutionSpace();
  }
}

template <class ToMemory, class FromMemory, class Space>
void copy_bytes(const Space& exec, void* to, const void* from, std::size_t bytes) {
  using To = Kokkos::View<char*, ToMemory, Kokkos::MemoryUnmanaged>;
  using From = Kokkos::View<const char*, FromMemory, Kokkos::MemoryUnmanaged>;
  Kokkos::deep_copy(exec, To(static_cast<char*>(to), bytes),
                    From(static_cast<const char*>(from), bytes));
  exec.fence();
}

template <class Space>
SpaceExecutor<Space>::SpaceExecutor(const Space& exec) : exec_(exec) {}

template <class Space>
bool SpaceExecutor<Space>::on_host() const {
  return is_host_space<Space>;
}

template <class Space>
void SpaceExecutor<Space>::copy_to_device(void* to, const void* from, std::size_t bytes) const {
  copy_bytes<typename Space::memory_space, Kokkos::HostSpace>(exec_, to, from, bytes);
}

template <class Space>
void SpaceExecutor<Space>::copy_to_host(void* to, const void* from, std::size_t bytes) const {
  copy_bytes<Kokkos::HostSpace, typename Space::memory_space>(exec_, to, from, bytes);
}

template <class Space>
void SpaceExecutor<Space>::fence() const {
  exec_.fence();
}

template <class Space>
int SpaceExecutor<Space>::num_threads() const {
  return host_instance(exec_).concurrency();
}

template <class Space>
void SpaceExecutor<Space>::run(const char* label, int count,
                               const std::function<void(int)>& task) const {
  if (count == 1) return task(0);
  // An exception must not leave a parallel region.
  std::vector<std::exception_ptr> faults(std::size_t(count), nullptr);
  auto host = host_instance(exec_);
  Kokkos::RangePolicy<decltype(host), Kokkos::Schedule<Kokkos::Dynamic>> tasks(host, 0, count);
  Kokkos::parallel_for(label, tasks.set_chunk_size(1), [&](int t) {
    try {
      task(t);
    } catch (...) {
      faults[std::size_t(t)] = std::current_exception();
    }
  });
  host.fence();
  for (const std::exception_ptr& fault : faults) {
    if (fault) std::rethrow_exception(fault);
  }
}

}  // namespace weft::detail
