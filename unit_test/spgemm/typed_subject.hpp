// The only test code that is compiled for each matrix type: it wraps arrays in Views and calls
// Weft.
#pragma once

#include <spgemm/subject.hpp>
#include <support/typed_matrix.hpp>
#include <weft/io.hpp>
#include <weft/spgemm.hpp>

namespace weft::test {

template <class Matrix>
class TypedHandle final : public Handle {
  using Traits = detail::MatrixTraits<Matrix>;
  using Space = typename Traits::Space;

  static_assert(!std::is_copy_constructible_v<SpgemmHandle<Matrix>> &&
                std::is_nothrow_move_constructible_v<SpgemmHandle<Matrix>>);

 public:
  TypedHandle(const Instance& instance, SpgemmHandle<Matrix> handle)
      : instance_(&instance), handle_(std::move(handle)) {}

  static DeviceMatrix multiply_once(const Instance& instance, const DeviceMatrix& a,
                                    const DeviceMatrix& b) {
    return erased(spgemm(TypedInstance<Space>::exec(instance), typed<Matrix>(a), typed<Matrix>(b)));
  }
  static DeviceMatrix read(const std::string& path, bool transpose) {
    ReadOptions options;
    options.transpose = transpose;
    return erased(read_matrix_market<Matrix>(path, options));
  }

  DeviceMatrix multiply(const DeviceMatrix& a, const DeviceMatrix& b) override {
    return erased(spgemm(exec(), handle_, typed<Matrix>(a), typed<Matrix>(b)));
  }
  DeviceMatrix symbolic(const DeviceMatrix& a, const DeviceMatrix& b) override {
    return erased(spgemm_symbolic(exec(), handle_, typed<Matrix>(a), typed<Matrix>(b)));
  }
  void numeric(const DeviceMatrix& a, const DeviceMatrix& b, const DeviceMatrix& c) override {
    spgemm_numeric(exec(), handle_, typed<Matrix>(a), typed<Matrix>(b), typed<Matrix>(c));
  }

  Backend backend() const override { return handle_.backend(); }
  std::size_t memory_bytes() const override { return handle_.memory_bytes(); }
  std::size_t peak_memory_bytes() const override { return handle_.peak_memory_bytes(); }

  void run_on(const Instance& instance) override { instance_ = &instance; }
  std::unique_ptr<Handle> move_construct() override {
    return std::make_unique<TypedHandle>(*instance_, std::move(handle_));
  }
  void move_assign(Handle& source) override {
    handle_ = std::move(static_cast<TypedHandle&>(source).handle_);
  }

 private:
  const Space& exec() const { return TypedInstance<Space>::exec(*instance_); }

  const Instance* instance_;
  SpgemmHandle<Matrix> handle_;
};

template <class Matrix>
struct SpgemmCalls {
  static void bind(Subject& subject) {
    subject.make_handle = [](const Instance& instance,
                             const SpgemmOptions& options) -> std::unique_ptr<Handle> {
      return std::make_unique<TypedHandle<Matrix>>(instance, SpgemmHandle<Matrix>(options));
    };
    subject.multiply = TypedHandle<Matrix>::multiply_once;
    subject.read = TypedHandle<Matrix>::read;
  }
};

}  // namespace weft::test
