// What surrounds the work of every public call: a region, a fence and errors that name the call.
#pragma once

#include <weft/config.hpp>
#include <weft/core/engine.hpp>
#include <weft/core/error.hpp>
#include <weft/core/memory_source.hpp>
#include <weft/core/region.hpp>

#include <functional>

namespace weft::detail {

template <class Space>
inline constexpr bool runs_on_host =
    Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;

/// Whether this build's vendor library can work on Space.
template <class Space>
inline constexpr bool has_vendor =
#ifdef WEFT_ENABLE_CUSPARSE
    !runs_on_host<Space>;
#else
    false;
#endif

/// A state whose ledger draws on Space's memory. An operation without a handle makes one for the
/// call.
template <class Space>
struct StateOn : EngineState {
  explicit StateOn(const Options& options = {})
      : EngineState(memory_source<typename Space::memory_space>(), options) {}
};

/// Runs a call that may return before the device has finished.
template <class Body>
void run_unfenced(const char* operation, const Body& body) {
  const Region region(operation);
  try {
    body();
  } catch (...) {
    rethrow_from(operation);
  }
}

/// Workspace comes from the default GPU, so an instance on another could not reach it.
template <class Space>
void require_default_device([[maybe_unused]] const Space& exec) {
  if constexpr (requires { exec.cuda_device(); }) {
    if (exec.cuda_device() == Space().cuda_device()) return;
    throw Error(ErrorCode::backend_unavailable,
                "the instance is on GPU " + with_commas(exec.cuda_device()) +
                    ", but Weft works only on Kokkos's default one; use a process for each GPU");
  }
}

/// Runs a call that returns a complete result, and leaves no kernel running after an error.
template <class Space, class Body>
void run_fenced(const Space& exec, const char* operation, const Body& body) {
  run_unfenced(operation, [&] {
    require_default_device(exec);
    try {
      body();
    } catch (...) {
      exec.fence();
      throw;
    }
    exec.fence();
  });
}

/// Says why `backend` cannot run. `host_space` is the execution space's name, or null on a device.
[[noreturn]] void throw_unavailable(Backend backend, const char* host_space);

template <class Space>
[[noreturn]] void throw_unavailable(Backend backend) {
  throw_unavailable(backend, runs_on_host<Space> ? Space::name() : nullptr);
}

/// For an operation that has only Weft's own kernels.
void require_native(Backend backend);

/// Whether two arrays have an element in common.
template <class T>
bool overlap(const T* first, std::int64_t first_length, const T* second,
             std::int64_t second_length) {
  const std::less<const T*> before;
  return first_length > 0 && second_length > 0 && before(first, second + second_length) &&
         before(second, first + first_length);
}

}  // namespace weft::detail
