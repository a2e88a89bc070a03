// The vendor library of this build, if it has one: its transposition, and products in one call.
#pragma once

#include "contestants/contestant.hpp"

#if defined(WEFT_BENCH_CUSPARSE)
#include "contestants/cusparse_support.hpp"
#define WEFT_BENCH_TRANSPOSE_PEER "cusparse"
#elif defined(WEFT_BENCH_MKL)
#include "contestants/mkl_support.hpp"
#define WEFT_BENCH_TRANSPOSE_PEER "mkl"
#endif

#include <vector>

namespace bench::ops {

#if defined(WEFT_BENCH_CUSPARSE)

/// Results are valid while it lives. Their rows are sorted.
class TransposePeer {
 public:
  explicit TransposePeer(int /*threads*/) {}

  Csr transpose(const Csr& a) {
    const auto take = [&](std::size_t bytes) {
      return arrays_.emplace_back(cuda::allocate(bytes)).get();
    };
    const Csr t{a.types,
                a.num_cols,
                a.num_rows,
                a.nnz,
                take((a.num_cols + 1) * sizeof(int)),
                take(a.nnz * sizeof(int)),
                take(a.nnz * sizeof(double))};
    const auto call = [&](auto function, auto last) {
      cuda::check(
          function(cuda::library(), int(a.num_rows), int(a.num_cols), int(a.nnz), a.values,
                   static_cast<int*>(a.row_map), static_cast<int*>(a.entries), t.values,
                   static_cast<int*>(t.row_map), static_cast<int*>(t.entries), CUDA_R_64F,
                   CUSPARSE_ACTION_NUMERIC, CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_CSR2CSC_ALG1, last),
          "Csr2cscEx2");
    };
    std::size_t bytes = 0;
    call(cusparseCsr2cscEx2_bufferSize, &bytes);
    call(cusparseCsr2cscEx2, take(bytes));
    return t;
  }

  Csr multiply(const Csr& a, const Csr& b, bool /*sorted*/) {
    const auto& product = products_.emplace_back(
        find_entrant("cusparse")->make({a, b}, {~std::size_t(0), false, 1, "ALG1"}));
    product->multiply();
    return product->result();
  }

 private:
  std::vector<cuda::Buffer> arrays_;
  std::vector<std::unique_ptr<Contestant>> products_;
};

#elif defined(WEFT_BENCH_MKL)

/// Results are valid while it lives. A product's rows are sorted only on request.
class TransposePeer {
 public:
  explicit TransposePeer(int threads) { mkl::use_threads(threads); }

  Csr transpose(const Csr& a) {
    sparse_matrix_t made = nullptr;
    mkl::check(mkl_sparse_convert_csr(mkl::describe(a).get(), SPARSE_OPERATION_TRANSPOSE, &made),
               "mkl_sparse_convert_csr");
    return mkl::arrays_of(results_.emplace_back(made));
  }

  Csr multiply(const Csr& a, const Csr& b, bool sorted) {
    sparse_matrix_t made = nullptr;
    mkl::check(mkl_sparse_spmm(SPARSE_OPERATION_NON_TRANSPOSE, mkl::describe(a).get(),
                               mkl::describe(b).get(), &made),
               "mkl_sparse_spmm");
    results_.emplace_back(made);
    if (sorted) mkl::check(mkl_sparse_order(made), "mkl_sparse_order");
    return mkl::arrays_of(results_.back());
  }

 private:
  std::vector<mkl::Handle> results_;
};

#endif

}  // namespace bench::ops
