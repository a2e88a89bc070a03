#include "subject.hpp"

#include <support/typed_matrix.hpp>
#include <weft/masked.hpp>

namespace weft::test {
namespace {

template <class Matrix>
class PublicCalls final : public MaskedCalls {
 public:
  explicit PublicCalls(const Options& options) : handle_(options) {}

  static void bind(MaskedSubject& subject) {
    subject.make_handle = [](const Options& options) {
      return std::unique_ptr<MaskedCalls>(new PublicCalls(options));
    };
  }

  DeviceMatrix start(const Instance& on, const DeviceMatrix& a, const DeviceMatrix& b,
                     const DeviceMatrix& m, Keep keep, bool plan) override {
    const auto& exec = exec_of<Matrix>(on);
    const Matrix A = typed<Matrix>(a), B = typed<Matrix>(b), M = typed<Matrix>(m);
    return erased(plan ? masked_spgemm_symbolic(exec, handle_, A, B, M, keep)
                       : masked_spgemm(exec, handle_, A, B, M, keep));
  }

  void numeric(const Instance& on, const DeviceMatrix& a, const DeviceMatrix& b,
               const DeviceMatrix& c) override {
    masked_spgemm_numeric(exec_of<Matrix>(on), handle_, typed<Matrix>(a), typed<Matrix>(b),
                          typed<Matrix>(c));
  }

  std::size_t peak_memory_bytes() const override { return handle_.peak_memory_bytes(); }

 private:
  MaskedSpgemmHandle<Matrix> handle_;
};

}  // namespace

std::vector<MaskedSubject> masked_subjects() {
  return shipped_subjects<MaskedSubject, PublicCalls>(Backends::native);
}

}  // namespace weft::test
