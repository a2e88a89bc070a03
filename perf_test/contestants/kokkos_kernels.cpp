// Kokkos Kernels' default SpGEMM. It is slow to compile, so it runs only in double precision with
// 32-bit indices.
#include "contestants/contestant.hpp"
#include "weft_types.hpp"

#include <KokkosKernels_Handle.hpp>
#include <KokkosSparse_spgemm.hpp>

namespace bench {
namespace {

// From version 4 the numeric step sorts its result.
#if defined(KOKKOSKERNELS_VERSION) && KOKKOSKERNELS_VERSION >= 40000
#define WEFT_BENCH_NUMERIC_SORTS
constexpr int version = KOKKOSKERNELS_VERSION;
#else
constexpr int version = KOKKOS_VERSION;
#endif

#if KOKKOS_VERSION >= 40600
namespace kernels = KokkosSparse;
#else
namespace kernels = KokkosSparse::Experimental;
#endif

using Space = Kokkos::DefaultExecutionSpace;
using Memory = Space::memory_space;
using Handle =
    KokkosKernels::Experimental::KokkosKernelsHandle<int, int, double, Space, Memory, Memory>;
template <class T>
using Array = Kokkos::View<T*, Kokkos::LayoutLeft, Kokkos::Device<Space, Memory>>;

struct Matrix {
  Array<int> row_map;
  Array<int> entries;
  Array<double> values;
};

Matrix wrap(const Csr& m) {
  return {borrow<Array<int>>(m.row_map, m.num_rows + 1), borrow<Array<int>>(m.entries, m.nnz),
          borrow<Array<double>>(m.values, m.nnz)};
}

class KokkosKernelsSpgemm final : public Contestant {
 public:
  KokkosKernelsSpgemm(const Operands& operands, const ContestantOptions& /*options*/)
      : operands_(operands), a_(wrap(operands.a)), b_(wrap(operands.b)) {}

  void multiply() override {
    handle_ = std::make_unique<Handle>();
    handle_->create_spgemm_handle();
    c_.row_map = allocate<int>(rows() + 1);
    kernels::spgemm_symbolic(handle_.get(), rows(), inner(), cols(), a_.row_map, a_.entries, false,
                             b_.row_map, b_.entries, false, c_.row_map);
    const std::int64_t nnz = handle_->get_spgemm_handle()->get_c_nnz();
    c_.entries = allocate<int>(nnz);
    c_.values = allocate<double>(nnz);
    numeric();
  }

  /// C has no columns until the first numeric step.
  void symbolic() override { multiply(); }

  void numeric() override {
    kernels::spgemm_numeric(handle_.get(), rows(), inner(), cols(), a_.row_map, a_.entries,
                            a_.values, false, b_.row_map, b_.entries, b_.values, false, c_.row_map,
                            c_.entries, c_.values);
#ifndef WEFT_BENCH_NUMERIC_SORTS
    KokkosKernels::Impl::sort_crs_matrix<Space>(c_.row_map, c_.entries, c_.values);
#endif
  }

  Csr result() override {
    return {operands_.a.types,
            rows(),
            cols(),
            std::int64_t(c_.entries.size()),
            c_.row_map.data(),
            c_.entries.data(),
            c_.values.data()};
  }

  void discard() override {
    handle_.reset();
    c_ = {};
  }

 private:
  template <class T>
  static Array<T> allocate(std::int64_t length) {
    return Array<T>(Kokkos::view_alloc(Kokkos::WithoutInitializing, "bench::result"), length);
  }

  int rows() const {
    return int(operands_.a.num_rows);
  }
  int inner() const {
    return int(operands_.a.num_cols);
  }
  int cols() const {
    return int(operands_.b.num_cols);
  }

  Operands operands_;
  Matrix a_, b_, c_;
  std::unique_ptr<Handle> handle_;
};

}  // namespace

Entrant kokkos_kernels_entrant() {
  Entrant entrant;
  entrant.name = "kokkos-kernels";
  entrant.label = "kk";
  entrant.version = std::to_string(version / 10000) + "." + std::to_string(version / 100 % 100);
  entrant.types_for = [](Types types) {
    return types.scalar == ScalarType::real64 ? std::optional(Types{}) : std::nullopt;
  };
  entrant.make = make_contestant<KokkosKernelsSpgemm>;
  return entrant;
}

}  // namespace bench
