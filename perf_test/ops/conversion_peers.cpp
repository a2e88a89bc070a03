#include "ops/conversion_peers.hpp"

#include "contestants/cusparse_support.hpp"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace bench::ops::peer {
namespace {

using cuda::allocate;
using cuda::check;
using cuda::library;

constexpr cusparseIndexBase_t base = CUSPARSE_INDEX_BASE_ZERO;
constexpr cusparseDirection_t row_by_row = CUSPARSE_DIRECTION_ROW;

int* ints(void* data) {
  return static_cast<int*>(data);
}

double* doubles(void* data) {
  return static_cast<double*>(data);
}

template <class T>
T* add_array(Owned& owner, std::int64_t length) {
  return static_cast<T*>(owner.arrays.emplace_back(allocate(length * sizeof(T))).get());
}

template <class T>
T* add_copy(Owned& owner, const void* from, std::int64_t length) {
  T* to = add_array<T>(owner, length);
  check(cudaMemcpyAsync(to, from, length * sizeof(T), cudaMemcpyDeviceToDevice), "cudaMemcpyAsync");
  return to;
}

/// The legacy routines' description of a general matrix with indices from 0.
cusparseMatDescr_t general() {
  static cusparseMatDescr_t description = [] {
    cusparseMatDescr_t made = nullptr;
    check(cusparseCreateMatDescr(&made), "cusparseCreateMatDescr");
    return made;
  }();
  return description;
}

void gather_values(Owned& b, void* from, int* order) {
  b.values = add_array<double>(b, b.nnz);
  cusparseSpVecDescr_t to = nullptr;
  cusparseDnVecDescr_t all = nullptr;
  check(
      cusparseCreateSpVec(&to, b.nnz, b.nnz, order, b.values, CUSPARSE_INDEX_32I, base, CUDA_R_64F),
      "cusparseCreateSpVec");
  const cuda::Owned<cusparseSpVecDescr_t, cusparseDestroySpVec> to_owner(to);
  check(cusparseCreateDnVec(&all, b.nnz, from, CUDA_R_64F), "cusparseCreateDnVec");
  const cuda::Owned<cusparseDnVecDescr_t, cusparseDestroyDnVec> all_owner(all);
  check(cusparseGather(library(), all, to), "cusparseGather");
}

void compress_rows(Owned& b, void* rows) {
  b.row_map = add_array<int>(b, b.num_rows + 1);
  check(cusparseXcoo2csr(library(), ints(rows), int(b.nnz), int(b.num_rows), ints(b.row_map), base),
        "cusparseXcoo2csr");
}

Owned with_copied_entries(const Csr& a) {
  Owned b{a, {}};
  b.entries = add_copy<int>(b, a.entries, a.nnz);
  b.values = add_copy<double>(b, a.values, a.nnz);
  return b;
}

auto describe_dense(const Csr& a, double* dense, bool by_columns) {
  cusparseDnMatDescr_t made = nullptr;
  check(
      cusparseCreateDnMat(&made, a.num_rows, a.num_cols, by_columns ? a.num_rows : a.num_cols,
                          dense, CUDA_R_64F, by_columns ? CUSPARSE_ORDER_COL : CUSPARSE_ORDER_ROW),
      "cusparseCreateDnMat");
  return cuda::Owned<cusparseDnMatDescr_t, cusparseDestroyDnMat>(made);
}

}  // namespace

Owned sort_rows(const Csr& a, int* order) {
  Owned b{a, {}};
  const int m = int(a.num_rows), n = int(a.num_cols), nnz = int(a.nnz);
  std::size_t bytes = 0;
  check(cusparseXcsrsort_bufferSizeExt(library(), m, n, nnz, ints(a.row_map), ints(a.entries),
                                       &bytes),
        "cusparseXcsrsort_bufferSizeExt");
  check(cusparseXcsrsort(library(), m, n, nnz, general(), ints(a.row_map), ints(a.entries), order,
                         add_array<char>(b, std::int64_t(bytes))),
        "cusparseXcsrsort");
  gather_values(b, a.values, order);
  return b;
}

Owned from_unordered_coo(const Csr& a, int* order) {
  Owned b{a, {}};
  const int m = int(a.num_rows), n = int(a.num_cols), nnz = int(a.nnz);
  std::size_t bytes = 0;
  check(cusparseXcoosort_bufferSizeExt(library(), m, n, nnz, ints(a.row_map), ints(a.entries),
                                       &bytes),
        "cusparseXcoosort_bufferSizeExt");
  check(cusparseXcoosortByRow(library(), m, n, nnz, ints(a.row_map), ints(a.entries), order,
                              add_array<char>(b, std::int64_t(bytes))),
        "cusparseXcoosortByRow");
  compress_rows(b, a.row_map);
  gather_values(b, a.values, order);
  return b;
}

Owned from_ordered_coo(const Csr& a) {
  Owned b = with_copied_entries(a);
  compress_rows(b, a.row_map);
  return b;
}

Owned to_coo(const Csr& a) {
  Owned b = with_copied_entries(a);
  b.row_map = add_array<int>(b, a.nnz);
  check(cusparseXcsr2coo(library(), ints(a.row_map), int(a.nnz), int(a.num_rows), ints(b.row_map),
                         base),
        "cusparseXcsr2coo");
  return b;
}

Owned to_bsr(const Csr& a, int block) {
  Owned b{{a.types, a.num_rows / block, a.num_cols / block}, {}};
  const int m = int(a.num_rows), n = int(a.num_cols);
  int bytes = 0;
  check(cusparseDcsr2gebsr_bufferSize(library(), row_by_row, m, n, general(), doubles(a.values),
                                      ints(a.row_map), ints(a.entries), block, block, &bytes),
        "cusparseDcsr2gebsr_bufferSize");
  char* buffer = add_array<char>(b, bytes);
  b.row_map = add_array<int>(b, b.num_rows + 1);
  int blocks = 0;
  check(cusparseXcsr2gebsrNnz(library(), row_by_row, m, n, general(), ints(a.row_map),
                              ints(a.entries), general(), ints(b.row_map), block, block, &blocks,
                              buffer),
        "cusparseXcsr2gebsrNnz");
  b.nnz = blocks;
  b.entries = add_array<int>(b, b.nnz);
  b.values = add_array<double>(b, b.nnz * block * block);
  check(cusparseDcsr2gebsr(library(), row_by_row, m, n, general(), doubles(a.values),
                           ints(a.row_map), ints(a.entries), general(), doubles(b.values),
                           ints(b.row_map), ints(b.entries), block, block, buffer),
        "cusparseDcsr2gebsr");
  return b;
}

Owned from_bsr(const Csr& a, int block) {
  Owned b{{a.types, a.num_rows * block, a.num_cols * block, a.nnz * block * block}, {}};
  b.row_map = add_array<int>(b, b.num_rows + 1);
  b.entries = add_array<int>(b, b.nnz);
  b.values = add_array<double>(b, b.nnz);
  check(cusparseDbsr2csr(library(), row_by_row, int(a.num_rows), int(a.num_cols), general(),
                         doubles(a.values), ints(a.row_map), ints(a.entries), block, general(),
                         doubles(b.values), ints(b.row_map), ints(b.entries)),
        "cusparseDbsr2csr");
  return b;
}

void to_dense(const Csr& a, double* dense, bool by_columns) {
  constexpr auto algorithm = CUSPARSE_SPARSETODENSE_ALG_DEFAULT;
  const auto from = cuda::describe(a);
  const auto to = describe_dense(a, dense, by_columns);
  std::size_t bytes = 0;
  check(cusparseSparseToDense_bufferSize(library(), from.get(), to.get(), algorithm, &bytes),
        "cusparseSparseToDense_bufferSize");
  check(cusparseSparseToDense(library(), from.get(), to.get(), algorithm, allocate(bytes).get()),
        "cusparseSparseToDense");
}

Owned from_dense(const Csr& shape, double* dense, bool by_columns) {
  constexpr auto algorithm = CUSPARSE_DENSETOSPARSE_ALG_DEFAULT;
  Owned b{{shape.types, shape.num_rows, shape.num_cols}, {}};
  b.row_map = add_array<int>(b, b.num_rows + 1);
  const auto from = describe_dense(shape, dense, by_columns);
  const auto to = cuda::describe(b);
  std::size_t bytes = 0;
  check(cusparseDenseToSparse_bufferSize(library(), from.get(), to.get(), algorithm, &bytes),
        "cusparseDenseToSparse_bufferSize");
  char* buffer = add_array<char>(b, std::int64_t(bytes));
  check(cusparseDenseToSparse_analysis(library(), from.get(), to.get(), algorithm, buffer),
        "cusparseDenseToSparse_analysis");
  check(cusparseSpMatGetSize(to.get(), &b.num_rows, &b.num_cols, &b.nnz), "cusparseSpMatGetSize");
  b.entries = add_array<int>(b, b.nnz);
  b.values = add_array<double>(b, b.nnz);
  check(cusparseCsrSetPointers(to.get(), b.row_map, b.entries, b.values), "cusparseCsrSetPointers");
  check(cusparseDenseToSparse_convert(library(), from.get(), to.get(), algorithm, buffer),
        "cusparseDenseToSparse_convert");
  return b;
}

}  // namespace bench::ops::peer
