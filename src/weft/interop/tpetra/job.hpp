// One call's operation and arguments.
#pragma once

#include <weft/interop/tpetra/local.hpp>
#include <weft/transpose/orientation.hpp>

#include <array>
#include <string>

namespace weft::detail::distributed {

enum class Operation { multiply, transpose, ptap, rap, smooth_prolongator };

template <class Matrix>
struct Operand {
  const char* name;
  const Matrix* matrix;
  Orientation orientation{};
};

template <class Matrix>
struct Damping {
  Scalar<Matrix> omega{};
  /// Takes the place of D⁻¹ if it is given: a value for each local row, on the device.
  const Scalar<Matrix>* inverse_diagonal = nullptr;
};

template <class Matrix>
struct Job {
  Operation operation;
  std::vector<Operand<Matrix>> operands;
  Damping<Matrix> damping{};

  /// Its name in messages and for Kokkos Tools.
  std::string name(const char* suffix) const {
    static constexpr std::array names{"multiply", "transpose", "ptap", "rap", "smooth_prolongator"};
    return std::string("weft::tpetra::") + names.at(std::size_t(operation)) + suffix;
  }

  const char* result_name() const {
    if (operation == Operation::transpose) return "T";
    return operation == Operation::smooth_prolongator ? "S" : "C";
  }
};

}  // namespace weft::detail::distributed
