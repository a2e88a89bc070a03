// Connects a MemoryLedger to a Kokkos memory space.
#pragma once

#include <weft/core/host_memory.hpp>
#include <weft/core/memory.hpp>

#include <Kokkos_Core.hpp>

namespace weft::detail {

/// The heap, reported to Kokkos Tools as HostSpace reports it. HostSpace itself fences every
/// instance before it frees; host kernels have finished with their memory when they return.
struct HostHeap {
  static constexpr std::align_val_t alignment{Arena::alignment};

  template <class Event>
  static void report(Event event, const char* label, void* data, std::size_t bytes) {
    if (data == nullptr || !Kokkos::Tools::profileLibraryLoaded()) return;
    event(Kokkos::Tools::make_space_handle(Kokkos::HostSpace::name()), label, data, bytes);
  }

  static void* allocate(const char* label, std::size_t bytes) {
    void* data = ::operator new(bytes, alignment, std::nothrow);
    if (data != nullptr) advise_huge_pages(data, bytes);
    report(Kokkos::Tools::allocateData, label, data, bytes);
    return data;
  }

  static void deallocate(const char* label, void* data, std::size_t bytes) {
    if (Kokkos::is_initialized()) report(Kokkos::Tools::deallocateData, label, data, bytes);
    ::operator delete(data, alignment);
  }
};

/// Goes to the memory space directly: a View would add a copy of its header to the device. Memory
/// that outlives Kokkos::finalize is left to the operating system.
template <class Memory>
MemoryLedger::Source memory_source() {
  if (std::is_same_v<Memory, Kokkos::HostSpace>) return {HostHeap::allocate, HostHeap::deallocate};
  return {[](const char* label, std::size_t bytes) -> void* {
            try {
              return Memory().allocate(label, bytes);
            } catch (const std::exception&) {
              return nullptr;
            }
          },
          [](const char* label, void* data, std::size_t bytes) {
            if (Kokkos::is_initialized()) Memory().deallocate(label, data, bytes);
          }};
}

}  // namespace weft::detail
