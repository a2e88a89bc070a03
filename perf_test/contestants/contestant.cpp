#include "contestants/contestant.hpp"

namespace bench {

const std::vector<Entrant>& entrants() {
  static const std::vector<Entrant> all = [] {
    std::vector<Entrant> found = weft_entrants();
#ifdef WEFT_BENCH_CUSPARSE
    found.push_back(cusparse_entrant());
#endif
#ifdef WEFT_BENCH_MKL
    found.push_back(mkl_entrant());
#endif
#ifdef WEFT_BENCH_GRAPHBLAS
    found.push_back(graphblas_entrant());
#endif
#ifdef WEFT_BENCH_KOKKOS_KERNELS
    found.push_back(kokkos_kernels_entrant());
#endif
    return found;
  }();
  return all;
}

const Entrant* find_entrant(const std::string& name) {
  for (const Entrant& entrant : entrants()) {
    if (entrant.name == name) return &entrant;
  }
  return nullptr;
}

}  // namespace bench
