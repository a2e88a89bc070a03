// The only test code that is compiled for each matrix type: it wraps arrays in Views and calls
// Weft.
#pragma once

#include <spgemm/typed_instance.hpp>
#include <weft/config.hpp>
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
    return erased(spgemm(TypedInstance<Space>::exec(instance), typed(a), typed(b)));
  }
  static DeviceMatrix read(const std::string& path, bool transpose) {
    ReadOptions options;
    options.transpose = transpose;
    return erased(read_matrix_market<Matrix>(path, options));
  }

  DeviceMatrix multiply(const DeviceMatrix& a, const DeviceMatrix& b) override {
    return erased(spgemm(exec(), handle_, typed(a), typed(b)));
  }
  DeviceMatrix symbolic(const DeviceMatrix& a, const DeviceMatrix& b) override {
    return erased(spgemm_symbolic(exec(), handle_, typed(a), typed(b)));
  }
  void numeric(const DeviceMatrix& a, const DeviceMatrix& b, const DeviceMatrix& c) override {
    spgemm_numeric(exec(), handle_, typed(a), typed(b), typed(c));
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

  template <class View>
  static View view_of(const Array& array) {
    return View(static_cast<typename View::value_type*>(array.data), std::size_t(array.length));
  }

  static Matrix typed(const DeviceMatrix& a) {
    using Ordinal = typename Traits::Entries::non_const_value_type;
    if (a.num_rows == 0 && a.num_cols == 0 && a.row_map.length == 0) return {};
    return Traits::make(
        Ordinal(a.num_rows), Ordinal(a.num_cols), view_of<typename Traits::RowMap>(a.row_map),
        view_of<typename Traits::Entries>(a.entries), view_of<typename Traits::Values>(a.values));
  }

  static DeviceMatrix erased(const Matrix& c) {
    const auto owner = std::make_shared<Matrix>(c);
    const auto array_of = [&](const auto& view) {
      return Array{owner, const_cast<void*>(static_cast<const void*>(view.data())),
                   Index(view.extent(0))};
    };
    return {Traits::num_rows(c), Traits::num_cols(c), array_of(Traits::row_map(c)),
            array_of(Traits::entries(c)), array_of(c.values)};
  }

  const Instance* instance_;
  SpgemmHandle<Matrix> handle_;
};

template <class Scalar>
void describe_scalar(Subject& subject) {
  subject.complex = !std::is_arithmetic_v<Scalar>;
  subject.scalar_size = sizeof(Scalar);
  const bool single = sizeof(Scalar) == (subject.complex ? 2 : 1) * sizeof(float);
  subject.name += std::string(subject.complex ? "_complex" : "") + (single ? "_float" : "_double");
  subject.epsilon =
      single ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
  subject.encode = [](const std::vector<Value>& values) {
    const std::vector<Scalar> scalars = values_as<Scalar>(values);
    const auto* first = reinterpret_cast<const std::byte*>(scalars.data());
    return Bytes(first, first + scalars.size() * sizeof(Scalar));
  };
  subject.decode = [](const Bytes& bytes) {
    return values_from(reinterpret_cast<const Scalar*>(bytes.data()),
                       Index(bytes.size() / sizeof(Scalar)));
  };
}

/// Adds Matrix once for each back end that takes it, under a name such as
/// Cuda_native_complex_float_64_32 followed by `suffix`.
template <class Matrix>
void add_subjects(std::vector<Subject>& subjects, const std::string& suffix = "") {
  using Traits = detail::MatrixTraits<Matrix>;
  using Space = typename Traits::Space;
  Subject subject;
  subject.on_device = !Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;
  subject.checks_lengths = detail::KokkosKernelsMembers<Matrix>;
  describe_scalar<typename Traits::Scalar>(subject);
  subject.offset_size = sizeof(typename Traits::Offset);
  subject.ordinal_size = sizeof(typename Traits::Ordinal);
  subject.make_instance = TypedInstance<Space>::make;
  subject.make_handle = [](const Instance& instance,
                           const SpgemmOptions& options) -> std::unique_ptr<Handle> {
    return std::make_unique<TypedHandle<Matrix>>(instance, SpgemmHandle<Matrix>(options));
  };
  subject.multiply = TypedHandle<Matrix>::multiply_once;
  subject.read = TypedHandle<Matrix>::read;

  const std::string types = subject.name + "_" + std::to_string(8 * subject.offset_size) + "_" +
                            std::to_string(8 * subject.ordinal_size) + suffix;
  const auto add = [&](Backend backend) {
    subject.backend = backend;
    subject.name = Space::name() + std::string("_") + to_string(backend) + types;
    subjects.push_back(subject);
  };
  add(Backend::native);
#ifdef WEFT_ENABLE_CUSPARSE
  if (subject.on_device) add(Backend::cusparse);
#endif
}

}  // namespace weft::test
