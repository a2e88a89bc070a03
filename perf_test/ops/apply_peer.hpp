// The vendor library of this build, if it has one, applying a matrix after its own preparation.
#pragma once

#include "csr.hpp"

#if defined(WEFT_BENCH_CUSPARSE)
#include "contestants/cusparse_support.hpp"
#elif defined(WEFT_BENCH_MKL)
#include "contestants/mkl_support.hpp"
#endif

#include <functional>
#include <vector>

namespace bench::ops {

struct DenseArray {
  double* data;
  std::int64_t num_rows, num_cols;
  bool row_major;

  std::int64_t leading() const { return row_major ? num_cols : num_rows; }
};

/// A prepared call for each of the peer's algorithms that takes the problem.
using PeerCalls = std::vector<std::function<void()>>;

#if defined(WEFT_BENCH_CUSPARSE)

inline constexpr const char* apply_peer = "cusparse";

/// `steps(function, last argument)` makes one of the routine's three calls.
template <class Steps, class Size, class Preprocess, class Compute>
void add_prepared(PeerCalls& calls, const Steps& steps, Size size, Preprocess preprocess,
                  Compute compute) {
  std::size_t bytes = 0;
  if (steps(size, &bytes) != CUSPARSE_STATUS_SUCCESS) return;
  const std::shared_ptr<void> buffer = cuda::allocate(bytes);
  if (steps(preprocess, buffer.get()) != CUSPARSE_STATUS_SUCCESS) return;
  calls.emplace_back([=] { cuda::check(steps(compute, buffer.get()), "the prepared call"); });
}

inline std::shared_ptr<cusparseDnMatDescr> describe(const DenseArray& m) {
  cusparseDnMatDescr_t made = nullptr;
  cuda::check(cusparseCreateDnMat(&made, m.num_rows, m.num_cols, m.leading(), m.data, CUDA_R_64F,
                                  m.row_major ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL),
              "CreateDnMat");
  return {made, cusparseDestroyDnMat};
}

inline constexpr double one = 1;
inline constexpr double zero = 0;
inline constexpr auto as_stored = CUSPARSE_OPERATION_NON_TRANSPOSE;

inline PeerCalls peer_products(const Csr& a, bool transposed, const DenseArray& x,
                               const DenseArray& y, int /*threads*/) {
  const auto op = transposed ? CUSPARSE_OPERATION_TRANSPOSE : as_stored;
  const auto vector = [](const DenseArray& v) {
    cusparseDnVecDescr_t made = nullptr;
    cuda::check(cusparseCreateDnVec(&made, v.num_rows, v.data, CUDA_R_64F), "CreateDnVec");
    return std::shared_ptr<cusparseDnVecDescr>(made, cusparseDestroyDnVec);
  };
  PeerCalls calls;
  for (const auto algorithm : {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2}) {
    if (y.num_cols != 1) break;
    const auto steps = [op, algorithm, m = std::shared_ptr(cuda::describe(a)), from = vector(x),
                        to = vector(y)](auto function, auto last) {
      return function(cuda::library(), op, &one, m.get(), from.get(), &zero, to.get(), CUDA_R_64F,
                      algorithm, last);
    };
    add_prepared(calls, steps, cusparseSpMV_bufferSize, cusparseSpMV_preprocess, cusparseSpMV);
  }
  for (const auto algorithm :
       {CUSPARSE_SPMM_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3}) {
    if (y.num_cols == 1) break;
    const auto steps = [op, algorithm, m = std::shared_ptr(cuda::describe(a)), from = describe(x),
                        to = describe(y)](auto function, auto last) {
      return function(cuda::library(), op, as_stored, &one, m.get(), from.get(), &zero, to.get(),
                      CUDA_R_64F, algorithm, last);
    };
    add_prepared(calls, steps, cusparseSpMM_bufferSize, cusparseSpMM_preprocess, cusparseSpMM);
  }
  return calls;
}

inline PeerCalls peer_samples(const DenseArray& u, const DenseArray& v, const Csr& c) {
  const auto steps = [m = std::shared_ptr(cuda::describe(c)), left = describe(u),
                      right = describe(v)](auto function, auto last) {
    return function(cuda::library(), as_stored, as_stored, &one, left.get(), right.get(), &zero,
                    m.get(), CUDA_R_64F, CUSPARSE_SDDMM_ALG_DEFAULT, last);
  };
  PeerCalls calls;
  add_prepared(calls, steps, cusparseSDDMM_bufferSize, cusparseSDDMM_preprocess, cusparseSDDMM);
  return calls;
}

#else

inline constexpr const char* apply_peer = "mkl";

inline PeerCalls peer_products([[maybe_unused]] const Csr& a, [[maybe_unused]] bool transposed,
                               [[maybe_unused]] const DenseArray& x,
                               [[maybe_unused]] const DenseArray& y, [[maybe_unused]] int threads) {
#ifdef WEFT_BENCH_MKL
  constexpr int expected_calls = 100'000;
  constexpr matrix_descr general{SPARSE_MATRIX_TYPE_GENERAL, SPARSE_FILL_MODE_FULL,
                                 SPARSE_DIAG_NON_UNIT};
  const auto op = transposed ? SPARSE_OPERATION_TRANSPOSE : SPARSE_OPERATION_NON_TRANSPOSE;
  const auto layout = x.row_major ? SPARSE_LAYOUT_ROW_MAJOR : SPARSE_LAYOUT_COLUMN_MAJOR;
  const auto columns = MKL_INT(y.num_cols);
  mkl::use_threads(threads);
  const std::shared_ptr m = mkl::describe(a);
  mkl::check(columns == 1
                 ? mkl_sparse_set_mv_hint(m.get(), op, general, expected_calls)
                 : mkl_sparse_set_mm_hint(m.get(), op, general, layout, columns, expected_calls),
             "the hint");
  mkl::check(mkl_sparse_optimize(m.get()), "mkl_sparse_optimize");
  return {[=] {
    mkl::check(columns == 1
                   ? mkl_sparse_d_mv(op, 1, m.get(), general, x.data, 0, y.data)
                   : mkl_sparse_d_mm(op, 1, m.get(), general, layout, x.data, columns,
                                     MKL_INT(x.leading()), 0, y.data, MKL_INT(y.leading())),
               "the product");
  }};
#else
  return {};
#endif
}

inline PeerCalls peer_samples(const DenseArray& /*u*/, const DenseArray& /*v*/, const Csr& /*c*/) {
  return {};
}

#endif

}  // namespace bench::ops
