// spadd and spgemm_add with their types erased, as one operation: α times the product of one or two
// factors, plus β times an addend.
#pragma once

#include <support/matrix_type.hpp>

#include <optional>

namespace weft::test {

struct SumOperands {
  DeviceMatrix a;
  /// With it the calls are spgemm_add's.
  std::optional<DeviceMatrix> factor;
  DeviceMatrix addend;
};

/// A handle of each kind, on one instance.
class SumHandle {
 public:
  virtual ~SumHandle() = default;

  virtual DeviceMatrix add(Value alpha, Value beta, const SumOperands& operands) = 0;
  virtual DeviceMatrix add_without_handle(Value alpha, Value beta, const SumOperands& operands) = 0;
  virtual DeviceMatrix symbolic(const SumOperands& operands) = 0;
  virtual void numeric(Value alpha, Value beta, const SumOperands& operands,
                       const DeviceMatrix& c) = 0;

  virtual Backend backend() const = 0;
  virtual std::size_t peak_memory_bytes() const = 0;
  virtual std::unique_ptr<SumHandle> move_construct() = 0;
};

struct SumSubject : MatrixType {
  std::unique_ptr<SumHandle> (*make_handle)(const Instance&, const Options&) = nullptr;
};

const std::vector<SumSubject>& sum_subjects();

}  // namespace weft::test
