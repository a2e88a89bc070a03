#include <support/recorder.hpp>

#include <Kokkos_Core.hpp>

#include <string_view>

namespace weft::test {
namespace {

namespace tools = Kokkos::Tools::Experimental;

Recorder* current = nullptr;
tools::EventSet previous_callbacks;

void on_kernel(const char* label, std::uint32_t instance, std::uint64_t* /*id*/) {
  current->kernels.push_back({label, instance});
}

void on_fence(const char* label, std::uint32_t instance, std::uint64_t* /*id*/) {
  const std::string_view text = label;
  for (const char* cause : {"Kokkos Profile Tool Fence", "alloc", "free"}) {
    if (!text.starts_with("weft::") && text.find(cause) != std::string_view::npos) return;
  }
  current->fences.push_back({label, instance});
}

}  // namespace

Recorder::Recorder() {
  using Kokkos::Tools::SpaceHandle;
  current = this;
  previous_callbacks = tools::get_callbacks();
  tools::set_begin_parallel_for_callback(on_kernel);
  tools::set_begin_parallel_reduce_callback(on_kernel);
  tools::set_begin_parallel_scan_callback(on_kernel);
  tools::set_begin_fence_callback(on_fence);
  tools::set_push_region_callback([](const char* label) {
    current->regions.push_back({label});
    ++current->open_regions;
  });
  tools::set_pop_region_callback([] { --current->open_regions; });
  tools::set_allocate_data_callback(
      [](SpaceHandle, const char* label, const void* data, std::uint64_t bytes) {
        current->allocations.push_back({label, 0, bytes});
        if (std::string_view(label).starts_with("weft::")) current->live_[data] = bytes;
      });
  tools::set_deallocate_data_callback([](SpaceHandle, const char*, const void* data,
                                         std::uint64_t) { current->live_.erase(data); });
}

Recorder::~Recorder() {
  tools::set_callbacks(previous_callbacks);
  current = nullptr;
}

std::uint64_t Recorder::live_bytes() const {
  std::uint64_t total = 0;
  for (const auto& allocation : live_) total += allocation.second;
  return total;
}

}  // namespace weft::test
