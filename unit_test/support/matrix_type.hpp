// A matrix type with its C++ types erased. A test body is compiled once, without Kokkos, and runs
// on each subject: a MatrixType extended with pointers to one family's calls.
#pragma once

#include <support/host_matrix.hpp>
#include <weft/core/options.hpp>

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

/// One execution space, matrix type and back end.
struct MatrixType {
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
};

}  // namespace weft::test
