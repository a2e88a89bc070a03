// Allocates an operation's result, after checking that it fits its offset type.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/raw_csr.hpp>

#include <limits>

namespace weft::detail {

/// The typed side of a ResultStorage. It remembers what it has allocated.
template <class Offset, class Ordinal>
class Result {
 public:
  Result(ResultStorage& storage, Ordinal num_rows, Ordinal num_cols) : storage_(storage) {
    pattern_.num_rows = num_rows;
    pattern_.num_cols = num_cols;
  }

  static void check_fits(std::int64_t nnz) {
    if (nnz <= std::numeric_limits<Offset>::max()) return;
    throw Error(ErrorCode::index_overflow,
                "the result has " + with_commas(nnz) + " entries, but its offset type holds only " +
                    with_commas(std::numeric_limits<Offset>::max()) + "; use 64-bit offsets");
  }

  Offset* allocate_row_map() {
    auto* row_map =
        allocate<Offset>(Array::row_map, std::int64_t(pattern_.num_rows) + 1, "offsets");
    pattern_.row_map = row_map;
    return row_map;
  }

  Ordinal* allocate_entries(std::int64_t nnz) {
    check_fits(nnz);
    auto* entries = allocate<Ordinal>(Array::entries, nnz, "entries");
    values_ = nullptr;
    pattern_.entries = entries;
    pattern_.nnz = Offset(nnz);
    return entries;
  }

  /// One value for each entry allocated. A second call returns the same array.
  template <class Scalar>
  Scalar* allocate_values() {
    if (values_ == nullptr) values_ = allocate<Scalar>(Array::values, pattern_.nnz, "entries");
    return static_cast<Scalar*>(values_);
  }

  const RawPattern<Offset, Ordinal>& pattern() const { return pattern_; }

  using Array = ResultStorage::Array;

  /// For an array that is no part of a CSR matrix.
  template <class T>
  T* allocate(Array array, std::int64_t length, const char* noun) {
    try {
      return static_cast<T*>(storage_.allocate(array, length));
    } catch (const std::exception&) {
      throw Error(ErrorCode::out_of_memory,
                  "the result has " + with_commas(length) + " " + noun +
                      ", which do not fit in memory; free memory or compute fewer rows at a time");
    }
  }

 private:
  ResultStorage& storage_;
  RawPattern<Offset, Ordinal> pattern_;
  void* values_ = nullptr;
};

}  // namespace weft::detail
