#include <KokkosKernels_Handle.hpp>
#include <KokkosSparse_spadd.hpp>
#include <KokkosSparse_spgemm.hpp>

namespace handles = KokkosKernels::Experimental;
namespace sparse = KokkosSparse;
#if KOKKOS_VERSION >= 40600
namespace views = KokkosSparse;
#else
namespace views = KokkosSparse::Experimental;
#endif

#include <kokkos_kernels/sequences.hpp>

weft::test::Sequences weft::test::their_sequences() {
  return sequences<KernelHandle>();
}
