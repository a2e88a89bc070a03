#include "subject.hpp"

#include <support/typed_matrix.hpp>

// With a device, the public calls reach its kernels.
#if defined(WEFT_HAS_DOUBLE) && defined(WEFT_HAS_32_32) && !defined(KOKKOS_ENABLE_CUDA)

#include <support/simulated.hpp>
#include <weft/core/sorted_rows_impl.hpp>
#include <weft/masked/gpu/gpu_masked.hpp>
#include <weft/masked/gpu/planner_impl.hpp>
#include <weft/masked/host/host_masked.hpp>

namespace weft::test {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;
using Matrix = CsrMatrix<double, Host>;

template <template <class...> class Kernels, class Space, auto... setting>
class KernelCalls final : public MaskedCalls {
 public:
  explicit KernelCalls(const Options& options)
      : state_(options), kernels_(state_.ledger, setting...) {}

  template <class>
  struct Binder {
    static void bind(MaskedSubject& subject) {
      subject.simulated = std::is_same_v<Space, Simulated>;
      subject.make_handle = [](const Options& options) {
        return std::unique_ptr<MaskedCalls>(new KernelCalls(options));
      };
    }
  };

  DeviceMatrix start(const Instance& on, const DeviceMatrix& a, const DeviceMatrix& b,
                     const DeviceMatrix& m, Keep keep, bool plan) override {
    const detail::MaskedProblem<int, int> problem{raw(a).pattern, raw(b).pattern, raw(m).pattern,
                                                  keep};
    detail::ViewStorage<Matrix, Host> storage(exec_of<Matrix>(on));
    detail::Result<int, int> c(storage, problem.m.num_rows, problem.m.num_cols);
    if (plan) {
      kernels_.symbolic(Space{}, problem, c);
      std::fill_n(c.allocate_values<double>(), c.pattern().nnz, 0);
    } else {
      kernels_.multiply(Space{}, problem, raw(a).values, raw(b).values, c);
    }
    return erased(storage.matrix(m.num_rows, m.num_cols));
  }

  void numeric(const Instance& /*on*/, const DeviceMatrix& a, const DeviceMatrix& b,
               const DeviceMatrix& c) override {
    kernels_.numeric(Space{}, raw(a), raw(b), raw(c).pattern, static_cast<double*>(c.values.data));
  }

  std::size_t peak_memory_bytes() const override { return state_.ledger.peak(); }

 private:
  static detail::RawCsr<double, int, int> raw(const DeviceMatrix& a) {
    return {detail::raw<Host>(typed<Matrix>(a), "test", "A", detail::Reads::pattern).pattern,
            static_cast<const double*>(a.values.data)};
  }

  detail::StateOn<Host> state_;
  Kernels<Space, double, int, int> kernels_;
};

template <class Calls>
void add(std::vector<MaskedSubject>& subjects, const char* suffix) {
  add_subjects<Calls::template Binder, Matrix>(subjects, Backends::native, suffix);
  subjects.back().representative = true;
}

}  // namespace

std::vector<MaskedSubject> masked_kernel_subjects() {
  std::vector<MaskedSubject> subjects;
  add<KernelCalls<detail::HostMasked, Host, detail::host::Isa::portable>>(subjects, "_portable");
  add<KernelCalls<detail::GpuMasked, Host>>(subjects, "_one_lane");
  add<KernelCalls<detail::GpuMasked, Simulated>>(subjects, "_simulated");
  return subjects;
}

}  // namespace weft::test

#else

std::vector<weft::test::MaskedSubject> weft::test::masked_kernel_subjects() {
  return {};
}

#endif
