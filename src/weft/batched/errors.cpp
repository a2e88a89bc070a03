#include <weft/batched/faults.hpp>
#include <weft/batched/operands.hpp>
#include <weft/solve/pivots.hpp>

namespace weft::detail::batched {
namespace {

std::int64_t bytes_held(const Operand& m) {
  return m.extents[0] * m.extents[1] * m.extents[2] * m.element;
}

bool has_gaps(const Operand& m) {
  std::int64_t span = m.element;
  for (int d = 0; d < 3; ++d) span += (m.extents[d] - 1) * m.steps[d];
  return span != bytes_held(m);
}

[[noreturn]] void throw_shape(const char* name, const std::string& is, const std::string& needed) {
  throw Error(ErrorCode::invalid_argument, name + (" is " + is) + "; it must be " + needed);
}

}  // namespace

bool same_layout(const Operand& a, const Operand& b) {
  if (bytes_held(a) == 0) return bytes_held(b) == 0;
  for (int d = 0; d < 3; ++d) {
    if (a.extents[d] != b.extents[d] || (a.extents[d] > 1 && a.steps[d] != b.steps[d])) {
      return false;
    }
  }
  return true;
}

void require_apart(const Operand& written, const Operand& other) {
  if (bytes_held(written) == 0 || bytes_held(other) == 0) return;
  const bool meet = written.start < other.start + bytes_held(other) &&
                    other.start < written.start + bytes_held(written);
  if (written.start != other.start && (!meet || has_gaps(written) || has_gaps(other))) return;
  throw Error(ErrorCode::invalid_argument, std::string(written.name) + " overlaps " + other.name +
                                               "; give " + written.name + " a View of its own");
}

void require_apart_or_same(const Operand& written, const Operand& other) {
  if (written.start != other.start || !same_layout(written, other)) require_apart(written, other);
}

void require_shape(const Operand& operand, std::int64_t rows, std::int64_t cols) {
  if (operand.extents[0] == rows && operand.extents[1] == cols) return;
  throw_shape(operand.name, shape_text(operand.extents[0], operand.extents[1]),
              shape_text(rows, cols));
}

void require_shape(const Operand& operand, std::int64_t count, std::int64_t rows,
                   std::int64_t cols) {
  const auto& has = operand.extents;
  if (has[0] == rows && has[1] == cols && has[2] == count) return;
  throw_shape(operand.name, with_commas(has[2]) + " x " + shape_text(has[0], has[1]),
              with_commas(count) + " x " + shape_text(rows, cols));
}

void throw_if_system_failed(FaultKey key, const char* operation) {
  if (key == no_fault) return;
  const Fault fault = FaultSink::read(key);
  const std::string place = "system " + with_commas(fault.item) + ", row " + with_commas(fault.row);
  const std::string finding =
      fault.cause == Cause::zero_pivot
          ? "zero pivot in " + place +
                "; the matrix is singular, or with Pivoting::none it may need pivoting"
          : "the solution is not finite in " + place +
                "; look for a NaN or an infinity in that system, or scale it";
  throw PivotError(fault.row, operation + (": " + finding));
}

void throw_if_block_failed(FaultKey key) {
  if (key == no_fault) return;
  const Fault fault = FaultSink::read(key);
  const std::string block = "block " + with_commas(fault.item);
  if (fault.cause == Cause::not_finite) {
    throw Error(ErrorCode::invalid_argument,
                block + " holds a NaN or an infinity; every element must be finite");
  }
  if (fault.cause == Cause::overflow) {
    throw Error(ErrorCode::invalid_argument,
                "the result for " + block + " is too large for the scalar type; scale the block");
  }
  throw Error(ErrorCode::backend_failure, "the rotations did not converge for " + block);
}

}  // namespace weft::detail::batched
