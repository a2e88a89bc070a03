// The typed side of matrix_type.hpp: conversions to and from real matrices, and the list of the
// enabled spaces and types. A family includes it in one source file, which only forwards calls.
#pragma once

#include <support/typed_instance.hpp>
#include <weft/config.hpp>
#include <weft/core/handle.hpp>

namespace weft::test {

template <class Matrix>
const auto& exec_of(const Instance& instance) {
  return TypedInstance<detail::SpaceOf<Matrix>>::exec(instance);
}

template <class View>
View view_of(const Array& array) {
  return View(static_cast<typename View::value_type*>(array.data), std::size_t(array.length));
}

/// Shares the arrays of `a`, without owning them.
template <class Matrix>
Matrix typed(const DeviceMatrix& a) {
  using Traits = detail::MatrixTraits<Matrix>;
  using Ordinal = typename Traits::Entries::non_const_value_type;
  if (a.num_rows == 0 && a.num_cols == 0 && a.row_map.length == 0) return {};
  return Traits::make(
      Ordinal(a.num_rows), Ordinal(a.num_cols), view_of<typename Traits::RowMap>(a.row_map),
      view_of<typename Traits::Entries>(a.entries), view_of<typename Traits::Values>(a.values));
}

template <class Matrix>
DeviceMatrix erased(const Matrix& c) {
  using Traits = detail::MatrixTraits<Matrix>;
  const auto owner = std::make_shared<Matrix>(c);
  const auto array_of = [&](const auto& view) {
    return Array{owner, const_cast<void*>(static_cast<const void*>(view.data())),
                 Index(view.extent(0))};
  };
  return {Traits::num_rows(c), Traits::num_cols(c), array_of(Traits::row_map(c)),
          array_of(Traits::entries(c)), array_of(c.values)};
}

template <class Scalar>
void describe_scalar(MatrixType& subject) {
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

/// Whether a family has a vendor back end too.
enum class Backends { native, all };

/// Adds Matrix once for each back end that takes it, under a name such as
/// Cuda_native_complex_float_64_32 followed by `suffix`. Calls<Matrix>::bind(subject) sets the
/// family's own members.
template <template <class> class Calls, class Matrix, class Subject>
void add_subjects(std::vector<Subject>& subjects, [[maybe_unused]] Backends backends,
                  const std::string& suffix = "") {
  using Traits = detail::MatrixTraits<Matrix>;
  using Space = typename Traits::Space;
  Subject subject;
  subject.on_device = !Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;
  subject.checks_lengths = detail::KokkosKernelsMembers<Matrix>;
  describe_scalar<typename Traits::Scalar>(subject);
  subject.offset_size = sizeof(typename Traits::Offset);
  subject.ordinal_size = sizeof(typename Traits::Ordinal);
  subject.make_instance = TypedInstance<Space>::make;
  subject.representative = suffix.empty();
  for (const Subject& other : subjects) {
    if (other.make_instance == subject.make_instance) subject.representative = false;
  }
  Calls<Matrix>::bind(subject);

  const std::string types = subject.name + "_" + std::to_string(8 * subject.offset_size) + "_" +
                            std::to_string(8 * subject.ordinal_size) + suffix;
  const auto add = [&](Backend backend) {
    subject.backend = backend;
    subject.name = Space::name() + std::string("_") + to_string(backend) + types;
    subjects.push_back(subject);
  };
  add(Backend::native);
#ifdef WEFT_ENABLE_CUSPARSE
  if (subject.on_device && backends == Backends::all) add(Backend::cusparse);
#endif
}

template <template <class> class Calls, class Space, class Scalar, class Subject>
void add_widths(std::vector<Subject>& subjects, Backends backends) {
#ifdef WEFT_HAS_32_32
  add_subjects<Calls, CsrMatrix<Scalar, Space>>(subjects, backends);
#endif
#ifdef WEFT_HAS_64_32
  add_subjects<Calls, CsrMatrix<Scalar, Space, std::int64_t>>(subjects, backends);
#endif
#ifdef WEFT_HAS_64_64
  add_subjects<Calls, CsrMatrix<Scalar, Space, std::int64_t, std::int64_t>>(subjects, backends);
#endif
}

template <template <class> class Calls, class Space, class Subject>
void add_space(std::vector<Subject>& subjects, Backends backends) {
#ifdef WEFT_HAS_DOUBLE
  add_widths<Calls, Space, double>(subjects, backends);
#endif
#ifdef WEFT_HAS_FLOAT
  add_widths<Calls, Space, float>(subjects, backends);
#endif
#ifdef WEFT_HAS_COMPLEX_DOUBLE
  add_widths<Calls, Space, Kokkos::complex<double>>(subjects, backends);
#endif
#ifdef WEFT_HAS_COMPLEX_FLOAT
  add_widths<Calls, Space, Kokkos::complex<float>>(subjects, backends);
#endif
}

/// Every shipped type on every execution space of this build.
template <class Subject, template <class> class Calls>
std::vector<Subject> shipped_subjects(Backends backends) {
  std::vector<Subject> subjects;
#ifdef KOKKOS_ENABLE_SERIAL
  add_space<Calls, Kokkos::Serial>(subjects, backends);
#endif
#ifdef KOKKOS_ENABLE_OPENMP
  add_space<Calls, Kokkos::OpenMP>(subjects, backends);
#endif
#ifdef KOKKOS_ENABLE_THREADS
  add_space<Calls, Kokkos::Threads>(subjects, backends);
#endif
#ifdef KOKKOS_ENABLE_CUDA
  add_space<Calls, Kokkos::Cuda>(subjects, backends);
#endif
  return subjects;
}

}  // namespace weft::test
