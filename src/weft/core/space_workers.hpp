// Runs the host kernels' workers on the threads of an execution space instance.
#pragma once

#include <weft/core/region.hpp>
#include <weft/core/workers.hpp>

#include <Kokkos_Core.hpp>

namespace weft::detail {

template <class Space>
class SpaceWorkers final : public host::Workers {
 public:
  /// Waits for the instance's earlier work, as the calling thread reads the matrices too.
  explicit SpaceWorkers(const Space& exec) : exec_(exec) { exec.fence(); }

  int concurrency() const override { return exec_.concurrency(); }

 private:
  /// One worker's job is done by the calling thread, which spares waking the others.
  void launch(const char* label, int count, const std::function<void(int)>& body) const override {
    if (count == 1 && concurrency() > 1) {
      const Region region(label);
      return body(0);
    }
    Kokkos::parallel_for(label, Kokkos::RangePolicy<Space>(exec_, 0, count, Kokkos::ChunkSize(1)),
                         [&body](std::int64_t worker) { body(int(worker)); });
    exec_.fence();
  }

  const Space& exec_;
};

}  // namespace weft::detail
