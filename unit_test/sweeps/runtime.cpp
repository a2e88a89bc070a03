// Kokkos's memory spaces, as a Shortage rations them. Kokkos Tools tells of an allocation once it
// is made, so one that is to fail is given back, and the callback throws as the space would have.
#include <sweeps/shortage.hpp>

#include <Kokkos_Core.hpp>

#include <string_view>
#include <utility>

namespace weft::test {
namespace {

namespace tools = Kokkos::Tools::Experimental;
using Kokkos::Tools::SpaceHandle;

tools::EventSet previous_callbacks;

bool is_wefts(std::string_view label) {
  return label.starts_with("weft::");
}

template <class Memory>
void take_back(const SpaceHandle& space, const void* data, std::size_t bytes) {
  if (std::string_view(space.name) != Memory::name()) return;
  Memory().deallocate("refused", const_cast<void*>(data), bytes);
  throw std::bad_alloc();
}

void on_allocation(SpaceHandle space, const char* label, const void* data, std::uint64_t bytes) {
  if (!is_wefts(label)) return;
  Shortage& shortage = *Shortage::current;
  if (std::exchange(Shortage::last_workspace, nullptr) != data && shortage.refuses(false)) {
    take_back<Kokkos::HostSpace>(space, data, bytes);
    take_back<Kokkos::DefaultExecutionSpace::memory_space>(space, data, bytes);
#ifdef KOKKOS_ENABLE_CUDA
    take_back<Kokkos::CudaHostPinnedSpace>(space, data, bytes);
#endif
  }
  ++shortage.live;
}

}  // namespace

Shortage::Shortage(std::int64_t failing, bool lasting) : failing_(failing), lasting_(lasting) {
  current = this;
  previous_callbacks = tools::get_callbacks();
  tools::set_push_region_callback([](const char*) { ++current.load()->open_regions; });
  tools::set_pop_region_callback([] { --current.load()->open_regions; });
  tools::set_allocate_data_callback(on_allocation);
  tools::set_deallocate_data_callback(
      [](SpaceHandle, const char* label, const void*, std::uint64_t) {
        if (is_wefts(label)) --current.load()->live;
      });
}

Shortage::~Shortage() {
  tools::set_callbacks(previous_callbacks);
  current = nullptr;
}

bool kokkos_takes_threads() {
#if KOKKOS_VERSION >= 40400 && !defined(KOKKOS_ENABLE_THREADS)
  return true;
#else
  return false;
#endif
}

}  // namespace weft::test
