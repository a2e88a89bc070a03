// The public SpGEMM interface with its types erased. A test body is compiled once, without Kokkos,
// and runs on each subject: one execution space, matrix type and back end.
#pragma once

#include <support/host_matrix.hpp>
#include <weft/spgemm/options.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

namespace weft::test {

using Bytes = std::vector<std::byte>;

/// Elements in the subject's memory space.
struct Array {
  std::shared_ptr<void> owner;
  void* data = nullptr;
  Index length = 0;
};

struct DeviceMatrix {
  Index num_rows = 0;
  Index num_cols = 0;
  Array row_map;
  Array entries;
  Array values;
};

/// An execution space instance and its memory.
class Instance {
 public:
  virtual ~Instance() = default;

  virtual std::shared_ptr<void> allocate(std::size_t bytes) const = 0;
  /// Both wait for this instance, and for no other.
  virtual void write(void* to, const Bytes& from) const = 0;
  virtual Bytes read(const void* from, std::size_t bytes) const = 0;
  /// Starts a kernel that dawdles and then copies.
  virtual void copy_slowly(void* to, const void* from, std::size_t bytes) const = 0;
  /// Records the work of `calls` in a graph without running it, and returns what launches the
  /// graph. Only a device can.
  virtual std::function<void()> capture(const std::function<void()>& calls) const = 0;
  /// Zero where it is not known.
  virtual std::size_t free_bytes() const = 0;
  /// How Kokkos Tools names this instance.
  virtual std::uint32_t id() const = 0;
};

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

struct Subject {
  std::string name;
  Backend backend = Backend::native;
  bool on_device = false;
  /// Whether it is the first of its execution space and back end.
  bool representative = false;
  /// Whether the matrix type's own constructor refuses sizes that do not agree.
  bool checks_lengths = false;

  bool complex = false;
  std::size_t scalar_size = 0;
  std::size_t offset_size = 0;
  std::size_t ordinal_size = 0;
  double epsilon = 0;
  Bytes (*encode)(const std::vector<Value>& values) = nullptr;
  std::vector<Value> (*decode)(const Bytes& bytes) = nullptr;

  /// The default instance, or a new one where the execution space has several.
  std::unique_ptr<Instance> (*make_instance)(bool is_default) = nullptr;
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
