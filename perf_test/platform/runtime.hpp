// What the harness needs of Kokkos, behind a header that does not include it.
#pragma once

#include "figures.hpp"

#include <functional>

namespace bench {

struct Machine {
  std::string space;
  /// The GPU's name, or the CPU's.
  std::string processor;
  std::string kokkos_version;
  int host_threads = 1;
  /// False if Kokkos's allocations get past the warm allocator.
  bool warm_allocator = true;
};

/// Kokkos runs while one exists. `arguments` are its --kokkos- options.
class Runtime {
 public:
  explicit Runtime(std::vector<std::string> arguments);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  const Machine& machine() const { return machine_; }

 private:
  Machine machine_;
};

/// False if the default execution space is a GPU.
bool computes_on_host();

/// Wall-clock milliseconds, with a fence at both ends.
double time_ms(const std::function<void()>& call);

/// The kernels labelled weft:: that `call` launches, in order of first launch. Each is fenced, so
/// none overlaps another and each time includes a launch's latency.
std::vector<KernelTime> time_kernels(const std::function<void()>& call);

}  // namespace bench
