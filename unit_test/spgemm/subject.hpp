// The public SpGEMM interface with its types erased. A test body is compiled once, without Kokkos,
// and runs on each subject: one execution space, matrix type and back end.
#pragma once

#include <support/matrix_type.hpp>

namespace weft::test {

/// A SpgemmHandle and the functions that take it.
class Handle {
 public:
  virtual ~Handle() = default;

  virtual DeviceMatrix multiply(const DeviceMatrix& a, const DeviceMatrix& b) = 0;
  virtual DeviceMatrix symbolic(const DeviceMatrix& a, const DeviceMatrix& b) = 0;
  virtual void numeric(const DeviceMatrix& a, const DeviceMatrix& b, const DeviceMatrix& c) = 0;

  virtual Backend backend() const = 0;
  virtual std::size_t memory_bytes() const = 0;
  virtual std::size_t peak_memory_bytes() const = 0;

  /// Later calls pass this instance.
  virtual void run_on(const Instance& instance) = 0;
  virtual std::unique_ptr<Handle> move_construct() = 0;
  virtual void move_assign(Handle& source) = 0;
};

struct Subject : MatrixType {
  std::unique_ptr<Handle> (*make_handle)(const Instance&, const SpgemmOptions&) = nullptr;
  /// The form that takes no handle.
  DeviceMatrix (*multiply)(const Instance&, const DeviceMatrix&, const DeviceMatrix&) = nullptr;
  DeviceMatrix (*read)(const std::string& path, bool transpose) = nullptr;
};

/// Every shipped type on every execution space and back end of this build.
std::vector<Subject> weft_subjects();
/// KokkosSparse::CrsMatrix, or a type with its members when Kokkos Kernels is not found.
std::vector<Subject> kokkos_kernels_subjects();

void finalize_kokkos();

}  // namespace weft::test
