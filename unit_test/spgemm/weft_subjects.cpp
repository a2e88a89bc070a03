#include <spgemm/typed_subject.hpp>

namespace weft::test {

std::vector<Subject> weft_subjects() {
  return shipped_subjects<Subject, SpgemmCalls>(Backends::all);
}

void finalize_kokkos() {
  Kokkos::finalize();
}

}  // namespace weft::test
