#include "platform/device_cache.hpp"

#include <cuda_runtime_api.h>

#include <map>
#include <mutex>
#include <unordered_map>

extern "C" {
cudaError_t __real_cudaMalloc(void** data, std::size_t bytes);
cudaError_t __real_cudaFree(void* data);
cudaError_t __real_cudaMemGetInfo(std::size_t* free, std::size_t* total);
}

namespace bench {
namespace {

/// A repeated call asks for the same sizes again, so only exact sizes match and nothing is wasted.
class DeviceCache {
 public:
  cudaError_t allocate(void** data, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (!enabled_ || bytes == 0) return __real_cudaMalloc(data, bytes);
    if (const auto found = idle_.find(bytes); found != idle_.end()) {
      *data = found->second;
      idle_bytes_ -= bytes;
      idle_.erase(found);
    } else {
      cudaError_t status = __real_cudaMalloc(data, bytes);
      if (status == cudaErrorMemoryAllocation && !idle_.empty()) {
        cudaGetLastError();
        free_idle();
        status = __real_cudaMalloc(data, bytes);
      }
      if (status != cudaSuccess) return status;
    }
    sizes_[*data] = bytes;
    return cudaSuccess;
  }

  cudaError_t release(void* data) {
    const std::scoped_lock lock(mutex_);
    const auto block = sizes_.extract(data);
    if (!block || !enabled_) return __real_cudaFree(data);
    idle_.emplace(block.mapped(), data);
    idle_bytes_ += block.mapped();
    // cudaFree waits for the device, and callers may count on it.
    return cudaDeviceSynchronize();
  }

  void enable(bool enabled) {
    const std::scoped_lock lock(mutex_);
    enabled_ = enabled;
  }

  void empty() {
    const std::scoped_lock lock(mutex_);
    free_idle();
  }

  std::size_t idle_bytes() {
    const std::scoped_lock lock(mutex_);
    return idle_bytes_;
  }

 private:
  void free_idle() {
    for (const auto& block : idle_) __real_cudaFree(block.second);
    idle_.clear();
    idle_bytes_ = 0;
  }

  std::mutex mutex_;
  bool enabled_ = false;
  std::unordered_map<void*, std::size_t> sizes_;
  std::multimap<std::size_t, void*> idle_;
  std::size_t idle_bytes_ = 0;
};

/// Never destroyed, since static objects may free device memory as the program ends.
DeviceCache& cache() {
  static auto* const only = new DeviceCache;
  return *only;
}

}  // namespace

void enable_device_cache(bool enabled) {
  cache().enable(enabled);
}

void empty_device_cache() {
  cache().empty();
}

std::size_t device_cache_bytes() {
  return cache().idle_bytes();
}

}  // namespace bench

extern "C" {

cudaError_t __wrap_cudaMalloc(void** data, std::size_t bytes) {
  return bench::cache().allocate(data, bytes);
}

cudaError_t __wrap_cudaFree(void* data) {
  return bench::cache().release(data);
}

/// Cached blocks count as free, or a library that sizes its work by this would change its method.
cudaError_t __wrap_cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  const cudaError_t status = __real_cudaMemGetInfo(free, total);
  if (status == cudaSuccess && free != nullptr) *free += bench::device_cache_bytes();
  return status;
}

}  // extern "C"
