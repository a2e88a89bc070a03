#include <spgemm/typed_subject.hpp>
#include <support/crs_matrix.hpp>

namespace weft::test {

struct BsrMatrix : CrsMatrix<int> {
  int blockDim() const;
};
static_assert(detail::AnyCsr<CrsMatrix<int>> && !detail::AnyCsr<BsrMatrix>,
              "A block matrix must not pass as CSR");

std::vector<Subject> kokkos_kernels_subjects() {
  std::vector<Subject> subjects;
#if defined(WEFT_HAS_DOUBLE) && defined(WEFT_HAS_32_32)
  add_subjects<SpgemmCalls, CrsMatrix<int>>(subjects, Backends::all, "_CrsMatrix");
#endif
#if defined(WEFT_HAS_DOUBLE) && defined(WEFT_HAS_64_32)
  add_subjects<SpgemmCalls, CrsMatrix<std::size_t>>(subjects, Backends::all, "_CrsMatrix_size_t");
#endif
  return subjects;
}

}  // namespace weft::test
