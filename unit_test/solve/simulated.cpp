// The whole engines on simulated warps, for one type: complex if the build has it.
#include <solve/typed_solvers.hpp>
#include <support/simulated.hpp>
#include <weft/colouring/engine_impl.hpp>
#include <weft/solve/factor_engine_impl.hpp>
#include <weft/solve/gpu/schedule_impl.hpp>
#include <weft/solve/sptrsv_engine_impl.hpp>

namespace weft::test {
namespace {

#if defined(WEFT_HAS_COMPLEX_FLOAT)
using Scalar = Kokkos::complex<float>;
#elif defined(WEFT_HAS_COMPLEX_DOUBLE)
using Scalar = Kokkos::complex<double>;
#elif defined(WEFT_HAS_DOUBLE)
using Scalar = double;
#else
using Scalar = float;
#endif

#if defined(WEFT_HAS_64_32)
using Indices = std::pair<std::int64_t, int>;
#elif defined(WEFT_HAS_32_32)
using Indices = std::pair<int, int>;
#else
using Indices = std::pair<std::int64_t, std::int64_t>;
#endif

template <class Matrix>
using SimulatedSolvers = SolversOn<Matrix, Simulated>;

}  // namespace

void add_simulated(std::vector<SolveSubject>& subjects) {
  using Matrix = CsrMatrix<Scalar, Kokkos::DefaultHostExecutionSpace, Indices::first_type,
                           Indices::second_type>;
  add_subjects<SimulatedSolvers, Matrix>(subjects, Backends::native, "_simulated");
  subjects.back().representative = true;
}

}  // namespace weft::test
