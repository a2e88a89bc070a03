// Matrices with their types as run-time values, so that the harness is compiled once for all types.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bench {

enum class ScalarType { real32, real64, complex32, complex64 };

struct Types {
  ScalarType scalar = ScalarType::real64;
  bool wide_offsets = false;
  bool wide_ordinals = false;

  bool operator==(const Types&) const = default;

  bool is_complex() const {
    return scalar == ScalarType::complex32 || scalar == ScalarType::complex64;
  }
  bool is_single() const { return scalar == ScalarType::real32 || scalar == ScalarType::complex32; }
  std::size_t offset_bytes() const { return wide_offsets ? 8 : 4; }
  std::size_t ordinal_bytes() const { return wide_ordinals ? 8 : 4; }
  std::size_t scalar_bytes() const { return std::size_t(is_single() ? 4 : 8) << int(is_complex()); }
};

/// Arrays in the default execution space's memory, which someone else owns.
struct Csr {
  Types types;
  std::int64_t num_rows = 0;
  std::int64_t num_cols = 0;
  std::int64_t nnz = 0;
  void* row_map = nullptr;
  void* entries = nullptr;
  void* values = nullptr;
};

/// For a square, `a` and `b` share their arrays.
struct Operands {
  Csr a;
  Csr b;

  /// The product's types and shape, with no arrays yet.
  Csr product() const { return {a.types, a.num_rows, b.num_cols}; }
};

}  // namespace bench
