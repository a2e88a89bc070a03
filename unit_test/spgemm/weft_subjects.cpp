#include <spgemm/typed_subject.hpp>

namespace weft::test {
namespace {

template <class Space, class Scalar>
void add_widths(std::vector<Subject>& subjects) {
#ifdef WEFT_HAS_32_32
  add_subjects<CsrMatrix<Scalar, Space>>(subjects);
#endif
#ifdef WEFT_HAS_64_32
  add_subjects<CsrMatrix<Scalar, Space, std::int64_t>>(subjects);
#endif
#ifdef WEFT_HAS_64_64
  add_subjects<CsrMatrix<Scalar, Space, std::int64_t, std::int64_t>>(subjects);
#endif
}

template <class Space>
void add_space(std::vector<Subject>& subjects) {
  const std::size_t first = subjects.size();
#ifdef WEFT_HAS_DOUBLE
  add_widths<Space, double>(subjects);
#endif
#ifdef WEFT_HAS_FLOAT
  add_widths<Space, float>(subjects);
#endif
#ifdef WEFT_HAS_COMPLEX_DOUBLE
  add_widths<Space, Kokkos::complex<double>>(subjects);
#endif
#ifdef WEFT_HAS_COMPLEX_FLOAT
  add_widths<Space, Kokkos::complex<float>>(subjects);
#endif
  for (std::size_t s = first; s < subjects.size(); ++s) {
    subjects[s].representative = subjects[s].multiply == subjects[first].multiply;
  }
}

}  // namespace

std::vector<Subject> weft_subjects() {
  std::vector<Subject> subjects;
#ifdef KOKKOS_ENABLE_SERIAL
  add_space<Kokkos::Serial>(subjects);
#endif
#ifdef KOKKOS_ENABLE_OPENMP
  add_space<Kokkos::OpenMP>(subjects);
#endif
#ifdef KOKKOS_ENABLE_THREADS
  add_space<Kokkos::Threads>(subjects);
#endif
#ifdef KOKKOS_ENABLE_CUDA
  add_space<Kokkos::Cuda>(subjects);
#endif
  return subjects;
}

void finalize_kokkos() {
  Kokkos::finalize();
}

}  // namespace weft::test
