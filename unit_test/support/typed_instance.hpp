// An Instance for each execution space.
#pragma once

#include <support/matrix_type.hpp>

#include <Kokkos_Core.hpp>

#include <stdexcept>

namespace weft::test {

/// What differs from one execution space to another.
template <class Space>
struct Platform {
  static Space new_instance(std::shared_ptr<void>& /*resource*/) {
#if KOKKOS_VERSION >= 40200
    return Kokkos::Experimental::partition_space(Space(), std::vector<int>{1})[0];
#else
    return {};
#endif
  }
  static std::function<void()> capture(const Space&, const std::function<void()>&) {
    throw std::logic_error("the host has no graphs");
  }
  static std::size_t free_bytes() {
    return 0;
  }
};

#ifdef KOKKOS_ENABLE_CUDA
template <>
struct Platform<Kokkos::Cuda> {
  static void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
  }

  /// Its stream waits for no other, so work that strays from it gives wrong results.
  static Kokkos::Cuda new_instance(std::shared_ptr<void>& resource) {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    resource = std::shared_ptr<CUstream_st>(stream, cudaStreamDestroy);
    return Kokkos::Cuda(stream);
  }

  static std::function<void()> capture(const Kokkos::Cuda& exec,
                                       const std::function<void()>& calls) {
    cudaStream_t stream = exec.cuda_stream();
    cudaGraph_t graph = nullptr;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    try {
      calls();
    } catch (...) {
      cudaStreamEndCapture(stream, &graph);
      throw;
    }
    check(cudaStreamEndCapture(stream, &graph));
    const std::shared_ptr<CUgraph_st> recorded(graph, cudaGraphDestroy);
    cudaGraphExec_t executable = nullptr;
    check(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    const std::shared_ptr<CUgraphExec_st> owner(executable, cudaGraphExecDestroy);
    return [owner, stream] { check(cudaGraphLaunch(owner.get(), stream)); };
  }

  static std::size_t free_bytes() {
    std::size_t available = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&available, &total));
    return available;
  }
};
#endif

struct SlowCopy {
  char* to;
  const char* from;
  std::size_t bytes;

  KOKKOS_INLINE_FUNCTION void operator()(int) const {
    std::uint64_t state = bytes;
    for (int step = 0; step < 1'000'000; ++step) state = state * state + 1;
    // Always 0, as no square is one below a multiple of four, but the compiler cannot tell.
    for (std::size_t k = state == 0 ? 1 : 0; k < bytes; ++k) to[k] = from[k];
  }
};

template <class Space>
class TypedInstance final : public Instance {
  using Memory = typename Space::memory_space;
  template <class T, class Where>
  using Unmanaged = Kokkos::View<T*, Where, Kokkos::MemoryUnmanaged>;

 public:
  explicit TypedInstance(bool is_default)
      : exec_(is_default ? Space() : Platform<Space>::new_instance(resource_)) {}

  static std::unique_ptr<Instance> make(bool is_default) {
    return std::make_unique<TypedInstance>(is_default);
  }
  static const Space& exec(const Instance& instance) {
    return static_cast<const TypedInstance&>(instance).exec_;
  }

  std::shared_ptr<void> allocate(std::size_t bytes) const override {
    return {Memory().allocate("test", bytes),
            [bytes](void* data) { Memory().deallocate("test", data, bytes); }};
  }

  void write(void* to, const Bytes& from) const override {
    copy<Memory, Kokkos::HostSpace>(to, from.data(), from.size());
  }

  Bytes read(const void* from, std::size_t bytes) const override {
    Bytes result(bytes);
    copy<Kokkos::HostSpace, Memory>(result.data(), from, bytes);
    return result;
  }

  void copy_slowly(void* to, const void* from, std::size_t bytes) const override {
    Kokkos::parallel_for("test::copy_slowly", Kokkos::RangePolicy<Space>(exec_, 0, 1),
                         SlowCopy{static_cast<char*>(to), static_cast<const char*>(from), bytes});
  }

  std::function<void()> capture(const std::function<void()>& calls) const override {
    return Platform<Space>::capture(exec_, calls);
  }

  std::size_t free_bytes() const override { return Platform<Space>::free_bytes(); }
  std::uint32_t id() const override { return Kokkos::Tools::Experimental::device_id(exec_); }

 private:
  template <class To, class From>
  void copy(void* to, const void* from, std::size_t bytes) const {
    Kokkos::deep_copy(exec_, Unmanaged<char, To>(static_cast<char*>(to), bytes),
                      Unmanaged<const char, From>(static_cast<const char*>(from), bytes));
    exec_.fence();
  }

  std::shared_ptr<void> resource_;
  Space exec_;
};

}  // namespace weft::test
