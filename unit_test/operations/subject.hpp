// The operations and conversions of one matrix type, with the types erased.
#pragma once

#include <support/matrix_type.hpp>

namespace weft::test {

enum class Op {
  validate,
  sort,
  permute,
  lower,
  upper,
  prune,
  from_coo,
  diagonal,
  scale,
  to_coo,
  to_csc,
  from_csc,
  to_bsr,
  from_bsr,
  to_dense,
  from_dense,
};

/// One call. Every format travels as a DeviceMatrix: COO with its rows for a row_map, CSC as its
/// transpose, BSR with its shape in blocks, and a dense array or a diagonal as values alone.
struct Request {
  Op op = Op::validate;
  DeviceMatrix a = {};
  /// Orders or factors. For to_dense, `rows` is the array.
  Array rows = {};
  Array columns = {};
  Index diagonal = 0;
  double threshold = 0;
  double percent = 0;
  bool keep_diagonal = false;
  int height = 1;
  int width = 1;
  Index row_stride = 0;
  Index col_stride = 0;
  /// How many more rows to_dense's array has than `a`.
  Index extra_rows = 0;
};

struct OperationsSubject : MatrixType {
  /// `handle` may be null. validate gives one row for true and none for false.
  DeviceMatrix (*run)(const Instance&, void* handle, const Request&) = nullptr;
  void (*refill)(const Instance&, void* handle, const Request&, const DeviceMatrix& b) = nullptr;
  std::shared_ptr<void> (*make_handle)(const Options&) = nullptr;
};

/// The shipped types, a type with Kokkos Kernels' members, and without a device the GPU's
/// algorithms on simulated warps.
const std::vector<OperationsSubject>& operations_subjects();

}  // namespace weft::test
