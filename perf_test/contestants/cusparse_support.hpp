// What every direct caller of cuSPARSE needs: checked calls, owned memory and descriptors.
#pragma once

#include "csr.hpp"

#include <cuda_runtime_api.h>
#include <cusparse.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace bench::cuda {

inline void check(cusparseStatus_t status, const char* call) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  cudaGetLastError();
  throw std::runtime_error(std::string(call) + ": " + cusparseGetErrorName(status));
}

inline void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw std::runtime_error(std::string(call) + ": " + cudaGetErrorName(status));
}

template <auto destroy>
struct Destroy {
  template <class T>
  void operator()(T* object) const {
    destroy(object);
  }
};

template <class Pointer, auto destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Pointer>, Destroy<destroy>>;

using Buffer = Owned<void*, cudaFree>;
using Descriptor = Owned<cusparseSpMatDescr_t, cusparseDestroySpMat>;

/// Never null, because cuSPARSE takes a null buffer as a question about its size.
inline Buffer allocate(std::size_t bytes) {
  void* data = nullptr;
  check(cudaMalloc(&data, std::max<std::size_t>(bytes, 1)), "cudaMalloc");
  return Buffer(data);
}

/// Slow to create, and it knows nothing of any matrix, so one serves the whole run.
inline cusparseHandle_t library() {
  static cusparseHandle_t handle = [] {
    cusparseHandle_t made = nullptr;
    check(cusparseCreate(&made), "cusparseCreate");
    return made;
  }();
  return handle;
}

inline cudaDataType value_type(Types types) {
  if (types.is_complex()) return types.is_single() ? CUDA_C_32F : CUDA_C_64F;
  return types.is_single() ? CUDA_R_32F : CUDA_R_64F;
}

inline Descriptor describe(const Csr& m) {
  const auto index = m.types.wide_offsets ? CUSPARSE_INDEX_64I : CUSPARSE_INDEX_32I;
  cusparseSpMatDescr_t made = nullptr;
  check(cusparseCreateCsr(&made, m.num_rows, m.num_cols, m.nnz, m.row_map, m.entries, m.values,
                          index, index, CUSPARSE_INDEX_BASE_ZERO, value_type(m.types)),
        "cusparseCreateCsr");
  return Descriptor(made);
}

}  // namespace bench::cuda
