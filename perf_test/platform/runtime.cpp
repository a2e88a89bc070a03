#include "platform/runtime.hpp"

#include "platform/device_cache.hpp"

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <chrono>
#include <fstream>

namespace bench {
namespace {

using Clock = std::chrono::steady_clock;

Clock::time_point fenced_now() {
  Kokkos::fence();
  return Clock::now();
}

double ms_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(fenced_now() - start).count();
}

std::string processor_name() {
#ifdef KOKKOS_ENABLE_CUDA
  return Kokkos::Cuda().cuda_device_prop().name;
#else
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const auto colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "unknown processor";
#endif
}

bool kokkos_uses_warm_allocator() {
#ifdef WEFT_BENCH_DEVICE_CACHE
  empty_device_cache();
  Kokkos::CudaSpace memory;
  constexpr std::size_t bytes = 1 << 20;
  memory.deallocate(memory.allocate(bytes), bytes);
  return device_cache_bytes() > 0;
#else
  return computes_on_host();
#endif
}

/// Kokkos Tools callbacks are plain functions, so their state is global.
struct Launch {
  std::string name;
  Clock::time_point start;
  double ms = 0;
};
std::vector<Launch> launches;

void begin_kernel(const char* name, std::uint32_t /*device*/, std::uint64_t* id) {
  *id = launches.size();
  launches.push_back({name, {}});
  launches.back().start = fenced_now();
}

void end_kernel(std::uint64_t id) {
  launches[id].ms = ms_since(launches[id].start);
}

class KernelCallbacks {
 public:
  KernelCallbacks() {
    namespace tools = Kokkos::Tools::Experimental;
    tools::set_begin_parallel_for_callback(begin_kernel);
    tools::set_begin_parallel_reduce_callback(begin_kernel);
    tools::set_begin_parallel_scan_callback(begin_kernel);
    tools::set_end_parallel_for_callback(end_kernel);
    tools::set_end_parallel_reduce_callback(end_kernel);
    tools::set_end_parallel_scan_callback(end_kernel);
  }
  KernelCallbacks(const KernelCallbacks&) = delete;
  KernelCallbacks& operator=(const KernelCallbacks&) = delete;
  ~KernelCallbacks() { Kokkos::Tools::Experimental::set_callbacks(before_); }

 private:
  Kokkos::Tools::Experimental::EventSet before_ = Kokkos::Tools::Experimental::get_callbacks();
};

}  // namespace

Runtime::Runtime(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "weft_bench");
  std::vector<char*> argv(arguments.size() + 1);
  std::ranges::transform(arguments, argv.begin(), [](std::string& text) { return text.data(); });
  int argc = int(arguments.size());
  Kokkos::initialize(argc, argv.data());
  machine_ = {
      Kokkos::DefaultExecutionSpace::name(), processor_name(),
      std::to_string(KOKKOS_VERSION / 10000) + "." + std::to_string(KOKKOS_VERSION / 100 % 100),
      Kokkos::DefaultHostExecutionSpace().concurrency(), kokkos_uses_warm_allocator()};
}

Runtime::~Runtime() {
  Kokkos::finalize();
}

bool computes_on_host() {
  return Kokkos::SpaceAccessibility<Kokkos::DefaultExecutionSpace, Kokkos::HostSpace>::accessible;
}

double time_ms(const std::function<void()>& call) {
  const auto start = fenced_now();
  call();
  return ms_since(start);
}

std::vector<KernelTime> time_kernels(const std::function<void()>& call) {
  launches.clear();
  {
    const KernelCallbacks callbacks;
    call();
  }
  std::vector<KernelTime> kernels;
  for (const Launch& launch : launches) {
    if (!launch.name.starts_with("weft::")) continue;
    auto kernel = std::find_if(kernels.begin(), kernels.end(),
                               [&](const KernelTime& known) { return known.name == launch.name; });
    if (kernel == kernels.end()) kernel = kernels.insert(kernel, {launch.name});
    ++kernel->launches;
    kernel->ms += launch.ms;
  }
  return kernels;
}

}  // namespace bench
