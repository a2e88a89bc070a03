// Matrices as the precompiled code sees them: bare pointers with signed 32- or 64-bit indices.
#pragma once

#include <cstdint>

namespace weft::detail {

/// `row_map` has num_rows + 1 offsets, except that it may be null when nnz is 0. What the arrays
/// hold is not yet checked.
template <class Offset, class Ordinal>
struct RawPattern {
  const Offset* row_map = nullptr;
  const Ordinal* entries = nullptr;
  Ordinal num_rows = 0;
  Ordinal num_cols = 0;
  Offset nnz = 0;

  /// True for the same arrays, not merely equal ones.
  bool operator==(const RawPattern&) const = default;
};

template <class Scalar, class Offset, class Ordinal>
struct RawCsr {
  RawPattern<Offset, Ordinal> pattern;
  const Scalar* values = nullptr;
};

/// Where an operation puts a new matrix: uninitialised arrays in the caller's own View types.
/// Asking for an array again replaces it.
class ResultStorage {
 public:
  enum class Array { row_map, entries, values };
  virtual void* allocate(Array array, std::int64_t length) = 0;

 protected:
  ~ResultStorage() = default;
};

}  // namespace weft::detail
