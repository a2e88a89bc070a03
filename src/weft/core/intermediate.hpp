// A matrix that one step of an operation makes for the next, in the handle's own memory.
#pragma once

#include <weft/core/memory.hpp>
#include <weft/core/result.hpp>

#include <array>
#include <new>

namespace weft::detail {

/// Its arrays count against the budget, and serve again for the next matrix.
template <class Scalar, class Offset, class Ordinal>
class Intermediate final : ResultStorage {
 public:
  /// `name` is what errors call the matrix.
  Intermediate(MemoryLedger& ledger, const char* name)
      : name_(name),
        arenas_{{{ledger, "weft::intermediate_row_map"},
                 {ledger, "weft::intermediate_entries"},
                 {ledger, "weft::intermediate_values"}}} {}

  /// Replaces the matrix with what step(Result&) makes. Values are allocated if the step has not.
  template <class Step>
  void make(Ordinal num_rows, Ordinal num_cols, const Step& step) {
    Result<Offset, Ordinal> result(*this, num_rows, num_cols);
    refused_bytes_ = 0;
    try {
      step(result);
      values_ = result.template allocate_values<Scalar>();
    } catch (const Error& error) {
      if (error.code() == ErrorCode::out_of_memory && refused_bytes_ != 0) {
        arenas_[0].ledger().throw_exhausted(refused_bytes_);
      }
      if (error.code() != ErrorCode::index_overflow) throw;
      throw Error(error.code(), std::string("in ") + name_ + ", " + error.what());
    }
    pattern_ = result.pattern();
  }

  RawCsr<Scalar, Offset, Ordinal> matrix() const { return {pattern_, values_}; }
  Scalar* values() const { return values_; }

 private:
  void* allocate(Array array, std::int64_t length) override {
    constexpr std::array sizes{sizeof(Offset), sizeof(Ordinal), sizeof(Scalar)};
    const std::size_t size = sizes[std::size_t(array)];
    if (std::size_t(length) > std::numeric_limits<std::size_t>::max() / 4 / size) {
      throw std::bad_alloc();
    }
    const std::int64_t bytes = length * std::int64_t(size);
    Arena& arena = arenas_[std::size_t(array)];
    arena.rewind();
    refused_bytes_ = arena.try_reserve(Arena::bytes_for<std::byte>(bytes)) ? 0 : bytes;
    return arena.take<std::byte>(bytes);
  }

  const char* name_;
  std::array<Arena, 3> arenas_;
  std::size_t refused_bytes_ = 0;
  RawPattern<Offset, Ordinal> pattern_;
  Scalar* values_ = nullptr;
};

}  // namespace weft::detail
