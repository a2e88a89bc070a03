// What every direct caller of MKL needs: checked calls, owned matrices and their arrays.
#pragma once

#include "csr.hpp"

#include <mkl_service.h>
#include <mkl_spblas.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace bench::mkl {

inline void check(sparse_status_t status, const char* call) {
  if (status == SPARSE_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string(call) + " returned status " + std::to_string(status));
}

struct Destroy {
  void operator()(sparse_matrix_t matrix) const { mkl_sparse_destroy(matrix); }
};
using Handle = std::unique_ptr<sparse_matrix, Destroy>;

inline void use_threads(int threads) {
  mkl_set_dynamic(0);
  mkl_set_num_threads(threads);
}

template <class Scalar = double, auto create_csr = mkl_sparse_d_create_csr>
Handle describe(const Csr& m) {
  auto* const row_map = static_cast<MKL_INT*>(m.row_map);
  sparse_matrix_t made = nullptr;
  check(create_csr(&made, SPARSE_INDEX_BASE_ZERO, MKL_INT(m.num_rows), MKL_INT(m.num_cols), row_map,
                   row_map + 1, static_cast<MKL_INT*>(m.entries), static_cast<Scalar*>(m.values)),
        "mkl_sparse_create_csr");
  return Handle(made);
}

/// They are valid while the matrix lives.
template <class Scalar = double, auto export_csr = mkl_sparse_d_export_csr>
Csr arrays_of(const Handle& matrix, Types types = {}) {
  sparse_index_base_t base{};
  MKL_INT rows = 0;
  MKL_INT cols = 0;
  MKL_INT* starts = nullptr;
  MKL_INT* ends = nullptr;
  MKL_INT* entries = nullptr;
  Scalar* values = nullptr;
  check(export_csr(matrix.get(), &base, &rows, &cols, &starts, &ends, &entries, &values),
        "mkl_sparse_export_csr");
  if (ends != starts + 1) throw std::runtime_error("MKL's result is not three-array CSR");
  return {types, rows, cols, starts[rows], starts, entries, values};
}

}  // namespace bench::mkl
