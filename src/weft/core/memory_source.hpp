// Connects a MemoryLedger to a Kokkos memory space.
#pragma once

#include <weft/core/memory.hpp>

#include <Kokkos_Core.hpp>

namespace weft::detail {

/// Goes to the memory space directly: a View would add a copy of its header to the device. Memory
/// that outlives Kokkos::finalize is left to the operating system.
template <class Memory>
MemoryLedger::Source memory_source() {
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
