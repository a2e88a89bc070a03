#include <iostream>
#include <weft/io.hpp>
#include <weft/spgemm.hpp>

int main(int argc, char** argv) {
  Kokkos::ScopeGuard kokkos(argc, argv);
  auto A = weft::read_matrix_market<weft::CsrMatrix<double>>(argc > 1 ? argv[1] : "-");
  auto C = weft::spgemm(Kokkos::DefaultExecutionSpace(), A, A);
  std::cout << "A*A has " << C.num_rows() << " rows and " << C.nnz() << " entries\n";
}
