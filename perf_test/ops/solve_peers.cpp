// The deprecated routines are the ones to compare with.
#define DISABLE_CUSPARSE_DEPRECATED

#include "ops/solve_peers.hpp"

#if defined(WEFT_BENCH_CUSPARSE)
#include "contestants/cusparse_support.hpp"
#else
#ifdef WEFT_BENCH_MKL
#include "contestants/mkl_support.hpp"

#include <mkl_rci.h>
#endif
#if defined(WEFT_BENCH_KOKKOS_KERNELS) && !defined(WEFT_BENCH_DEVICE_CACHE)
#include <Kokkos_Macros.hpp>
// Later versions have moved these calls and dropped some of their algorithms.
// Clang refuses the headers of Kokkos Kernels 3.4.
#if KOKKOS_VERSION < 40000 && !defined(__clang__)
#define WEFT_BENCH_HOST_KERNELS
#include "ops/solve_kokkos_kernels.hpp"
#endif
#endif
#endif

#include <array>

namespace bench::ops {

#if defined(WEFT_BENCH_CUSPARSE)

namespace {

constexpr double one = 1;
constexpr auto as_stored = CUSPARSE_OPERATION_NON_TRANSPOSE;

template <class Object, class Destroy, class... Parameters, class... Arguments>
std::shared_ptr<Object> create(cusparseStatus_t (*make)(Object**, Parameters...), Destroy destroy,
                               Arguments... arguments) {
  Object* made = nullptr;
  cuda::check(make(&made, arguments...), "creating a descriptor");
  return {made, destroy};
}

/// The descriptor and the buffer of an analysis.
template <class Info>
struct Analysis {
  std::shared_ptr<Info> info;
  cuda::Buffer buffer;
};

/// `steps(function, info, last argument if any)` makes one of the routine's three calls.
template <class Info, class Steps, class Size, class Analyse, class Solve>
SolvePeer generic_solve(cusparseStatus_t (*make)(Info**), cusparseStatus_t (*destroy)(Info*),
                        Steps steps, Size size, Analyse analyse, Solve solve) {
  const auto own = std::make_shared<Analysis<Info>>();
  return {"cusparse", [=] { *own = {}; },
          [=] {
            own->info = create(make, destroy);
            std::size_t bytes = 0;
            cuda::check(steps(size, own->info.get(), &bytes), "bufferSize");
            own->buffer = cuda::allocate(bytes);
            cuda::check(steps(analyse, own->info.get(), own->buffer.get()), "analysis");
          },
          [=] { cuda::check(steps(solve, own->info.get()), "solve"); }};
}

template <class Info, class Size, class Analyse, class Factor>
SolvePeer legacy_factor(const Csr& a, double* values, cusparseSolvePolicy_t policy,
                        cusparseStatus_t (*make)(Info**), cusparseStatus_t (*destroy)(Info*),
                        Size size, Analyse analyse, Factor factor) {
  const auto own = std::make_shared<Analysis<Info>>();
  const auto steps = [=, general = create(cusparseCreateMatDescr, cusparseDestroyMatDescr)](
                         auto function, auto... last) {
    cuda::check(function(cuda::library(), int(a.num_rows), int(a.nnz), general.get(), values,
                         static_cast<int*>(a.row_map), static_cast<int*>(a.entries),
                         own->info.get(), last...),
                "the factorisation");
  };
  return {"cusparse",
          [=] {
            cuda::check(cudaMemcpy(values, a.values, a.nnz * sizeof(double), cudaMemcpyDefault),
                        "cudaMemcpy");
          },
          [=] {
            *own = {create(make, destroy), nullptr};
            int bytes = 0;
            steps(size, &bytes);
            own->buffer = cuda::allocate(bytes);
            steps(analyse, policy, own->buffer.get());
          },
          [=] { steps(factor, policy, own->buffer.get()); }};
}

}  // namespace

std::vector<SolvePeer> sptrsv_peers(const Csr& t, bool upper, double* b, double* x, int columns,
                                    int /*threads*/) {
  const std::shared_ptr m = cuda::describe(t);
  auto fill = upper ? CUSPARSE_FILL_MODE_UPPER : CUSPARSE_FILL_MODE_LOWER;
  cuda::check(cusparseSpMatSetAttribute(m.get(), CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof(fill)),
              "SpMatSetAttribute");
  if (columns == 1) {
    const auto vector = [&](double* data) {
      return create(cusparseCreateDnVec, cusparseDestroyDnVec, t.num_rows, data, CUDA_R_64F);
    };
    const auto steps = [m, from = vector(b), to = vector(x)](auto function, auto... last) {
      return function(cuda::library(), as_stored, &one, m.get(), from.get(), to.get(), CUDA_R_64F,
                      CUSPARSE_SPSV_ALG_DEFAULT, last...);
    };
    return {generic_solve(cusparseSpSV_createDescr, cusparseSpSV_destroyDescr, steps,
                          cusparseSpSV_bufferSize, cusparseSpSV_analysis, cusparseSpSV_solve)};
  }
  const auto matrix = [&](double* data) {
    return create(cusparseCreateDnMat, cusparseDestroyDnMat, t.num_rows, columns, columns, data,
                  CUDA_R_64F, CUSPARSE_ORDER_ROW);
  };
  const auto steps = [m, from = matrix(b), to = matrix(x)](auto function, auto... last) {
    return function(cuda::library(), as_stored, as_stored, &one, m.get(), from.get(), to.get(),
                    CUDA_R_64F, CUSPARSE_SPSM_ALG_DEFAULT, last...);
  };
  return {generic_solve(cusparseSpSM_createDescr, cusparseSpSM_destroyDescr, steps,
                        cusparseSpSM_bufferSize, cusparseSpSM_analysis, cusparseSpSM_solve)};
}

std::vector<SolvePeer> factor_peers(const Csr& a, bool cholesky, double* values, int /*threads*/) {
  std::vector<SolvePeer> peers;
  for (const auto policy : {CUSPARSE_SOLVE_POLICY_USE_LEVEL, CUSPARSE_SOLVE_POLICY_NO_LEVEL}) {
    peers.push_back(cholesky
                        ? legacy_factor(a, values, policy, cusparseCreateCsric02Info,
                                        cusparseDestroyCsric02Info, cusparseDcsric02_bufferSize,
                                        cusparseDcsric02_analysis, cusparseDcsric02)
                        : legacy_factor(a, values, policy, cusparseCreateCsrilu02Info,
                                        cusparseDestroyCsrilu02Info, cusparseDcsrilu02_bufferSize,
                                        cusparseDcsrilu02_analysis, cusparseDcsrilu02));
  }
  return peers;
}

std::vector<SolvePeer> colouring_peers(const Csr& a, int* colours, int* order) {
  const auto run = [=, general = create(cusparseCreateMatDescr, cusparseDestroyMatDescr),
                    info = create(cusparseCreateColorInfo, cusparseDestroyColorInfo)] {
    int count = 0;
    cuda::check(
        cusparseDcsrcolor(cuda::library(), int(a.num_rows), int(a.nnz), general.get(),
                          static_cast<double*>(a.values), static_cast<int*>(a.row_map),
                          static_cast<int*>(a.entries), &one, &count, colours, order, info.get()),
        "csrcolor");
  };
  return {{"cusparse", {}, {}, run}};
}

#else

std::vector<SolvePeer> sptrsv_peers([[maybe_unused]] const Csr& t, [[maybe_unused]] bool upper,
                                    [[maybe_unused]] double* b, [[maybe_unused]] double* x,
                                    [[maybe_unused]] int columns, [[maybe_unused]] int threads) {
  std::vector<SolvePeer> peers;
#ifdef WEFT_BENCH_MKL
  constexpr int expected_calls = 100'000;
  constexpr auto as_stored = SPARSE_OPERATION_NON_TRANSPOSE;
  constexpr auto by_rows = SPARSE_LAYOUT_ROW_MAJOR;
  const matrix_descr triangle{SPARSE_MATRIX_TYPE_TRIANGULAR,
                              upper ? SPARSE_FILL_MODE_UPPER : SPARSE_FILL_MODE_LOWER,
                              SPARSE_DIAG_NON_UNIT};
  mkl::use_threads(threads);
  const auto m = std::make_shared<mkl::Handle>();
  const auto analyse = [=] {
    *m = mkl::describe(t);
    mkl::check(columns == 1 ? mkl_sparse_set_sv_hint(m->get(), as_stored, triangle, expected_calls)
                            : mkl_sparse_set_sm_hint(m->get(), as_stored, triangle, by_rows,
                                                     columns, expected_calls),
               "the hint");
    mkl::check(mkl_sparse_optimize(m->get()), "mkl_sparse_optimize");
  };
  const auto run = [=] {
    mkl::check(columns == 1 ? mkl_sparse_d_trsv(as_stored, 1, m->get(), triangle, b, x)
                            : mkl_sparse_d_trsm(as_stored, 1, m->get(), triangle, by_rows, b,
                                                columns, columns, x, columns),
               "the solve");
  };
  peers.push_back({"mkl", [=] { m->reset(); }, analyse, run});
#endif
#ifdef WEFT_BENCH_HOST_KERNELS
  if (columns == 1) peers.push_back(kokkos_kernels_sptrsv(t, upper, b, x));
#endif
  return peers;
}

std::vector<SolvePeer> factor_peers([[maybe_unused]] const Csr& a, bool cholesky,
                                    [[maybe_unused]] double* values, [[maybe_unused]] int threads) {
  std::vector<SolvePeer> peers;
  if (cholesky) return peers;
#ifdef WEFT_BENCH_MKL
  const auto from_one = [](const void* indices, std::int64_t length) {
    const auto* first = static_cast<const int*>(indices);
    std::vector<MKL_INT> shifted(first, first + length);
    for (MKL_INT& index : shifted) ++index;
    return shifted;
  };
  mkl::use_threads(threads);
  const auto run = [=, row_map = from_one(a.row_map, a.num_rows + 1),
                    entries = from_one(a.entries, a.nnz)] {
    const auto n = MKL_INT(a.num_rows);
    const std::array<MKL_INT, 128> integers{};
    const std::array<double, 128> reals{};
    MKL_INT status = 0;
    dcsrilu0(&n, static_cast<double*>(a.values), row_map.data(), entries.data(), values,
             integers.data(), reals.data(), &status);
    if (status != 0) throw std::runtime_error("dcsrilu0 returned " + std::to_string(status));
  };
  peers.push_back({"mkl", {}, {}, run});
#endif
#ifdef WEFT_BENCH_HOST_KERNELS
  if (const auto peer = kokkos_kernels_ilu0(a, values)) peers.push_back(*peer);
#endif
  return peers;
}

std::vector<SolvePeer> colouring_peers(const Csr& /*a*/, int* /*colours*/, int* /*order*/) {
  return {};
}

#endif

}  // namespace bench::ops
