// The calls of spmv.hpp, spmm.hpp, sddmm.hpp and sparse_vector.hpp, with their types erased.
#pragma once

#include <support/matrix_type.hpp>

#include <optional>

namespace weft::test {

enum class Read { plain, conjugated, transposed, conjugate_transposed };

/// Elements of `array`, the first of them at `first`. A vector has one column.
struct DeviceDense {
  Array array;
  Index first = 0;
  Index num_rows = 0, num_cols = 0, row_stride = 0, col_stride = 0;
};

/// With a block shape, `matrix` counts blocks and has all their values.
struct Sparse {
  DeviceMatrix matrix;
  Read read = Read::plain;
  std::optional<std::pair<int, int>> block;
};

enum class Product { spmv, spmm, dense_on_left };
enum class VectorCall { axpby, dot, plain_dot, gather, scatter, rotate, gemv };

/// One handle of each kind, or without options none.
class Applier {
 public:
  virtual ~Applier() = default;

  virtual void multiply(Product product, Value alpha, const Sparse& a, const DeviceDense& x,
                        Value beta, const DeviceDense& y) = 0;
  virtual void sample(Value alpha, const DeviceDense& u, const DeviceDense& v, Value beta,
                      const DeviceMatrix& c) = 0;
  /// `x` is one row. Returns a dot product.
  virtual Value on_vector(VectorCall call, Value alpha, const DeviceMatrix& x, Value beta,
                          const DeviceDense& y, const DeviceDense& m) = 0;
  virtual Backend backend() const = 0;
  virtual Backend sampling_backend() const = 0;
  virtual std::size_t peak_memory_bytes() const = 0;
};

struct ApplySubject : MatrixType {
  std::unique_ptr<Applier> (*make_applier)(const Instance&,
                                           const std::optional<Options>&) = nullptr;
};

const std::vector<ApplySubject>& apply_subjects();

}  // namespace weft::test
