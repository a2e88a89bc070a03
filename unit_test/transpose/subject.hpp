// The calls of transpose.hpp and galerkin.hpp, and those of spgemm.hpp with transposed operands,
// with their types erased.
#pragma once

#include <support/matrix_type.hpp>
#include <transpose/task.hpp>

namespace weft::test {

using Operands = std::vector<DeviceMatrix>;

/// `handleless` is the one call that takes no handle.
enum class Form { handleless, whole, symbolic, numeric };

/// One handle of each kind.
class Handles {
 public:
  virtual ~Handles() = default;

  /// A numeric call fills `result` and returns it.
  virtual DeviceMatrix call(Form form, const Operation& operation, const Operands& operands,
                            const DeviceMatrix& result) = 0;
  virtual Backend backend(Family family) const = 0;
  virtual std::size_t peak_memory_bytes(Family family) const = 0;
  /// Moves each handle out and back in.
  virtual void move() = 0;
};

struct TransposeSubject : MatrixType {
  std::unique_ptr<Handles> (*make_handles)(const Instance&, const Options&) = nullptr;
};

const std::vector<TransposeSubject>& transpose_subjects();

}  // namespace weft::test
