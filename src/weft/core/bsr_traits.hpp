// Carries a BsrMatrix to the precompiled code and back.
#pragma once

#include <weft/core/bsr_matrix.hpp>
#include <weft/core/matrix_traits.hpp>

namespace weft::detail {

/// `pattern` counts blocks, and `values` has a block's worth for each of its entries.
template <class Scalar, class Offset, class Ordinal>
struct RawBsr {
  RawPattern<Offset, Ordinal> pattern;
  const Scalar* values = nullptr;
  BlockShape block;
};

/// Throws unless the block has at least one row and column, and fewer than 2^31 elements.
void check_block_shape(BlockShape block, const char* operation);

/// Throws unless `values` is the number of elements in `blocks` blocks of a valid shape.
void check_block_values(BlockShape block, std::int64_t blocks, std::int64_t values,
                        const char* operation, const char* name);

template <class Space, class Scalar, class Device, class Offset, class Ordinal>
RawBsr<Scalar, BuiltIndex<Offset>, BuiltIndex<Ordinal>> raw_bsr(
    const BsrMatrix<Scalar, Device, Offset, Ordinal>& a, const char* operation, const char* name,
    Reads reads = Reads::values) {
  const CsrMatrix<Scalar, Device, Offset, Ordinal> blocks(a.num_block_rows(), a.num_block_cols(),
                                                          a.row_map, a.entries, {});
  const auto pattern = raw<Space>(blocks, operation, name, Reads::pattern).pattern;
  check_block_shape(a.block_shape(), operation);
  if (reads == Reads::pattern) return {pattern, nullptr, a.block_shape()};
  check_block_values(a.block_shape(), a.num_blocks(), std::int64_t(a.values.extent(0)), operation,
                     name);
  return {pattern, a.values.data(), a.block_shape()};
}

/// Allocates a result as a BsrMatrix's Views. Every length counts blocks, that of the values too.
template <class Bsr, class Space>
class BsrStorage final : public ResultStorage {
 public:
  BsrStorage(const Space& exec, BlockShape block) : views_(exec), block_(block) {}

  void* allocate(Array array, std::int64_t length) override {
    const std::int64_t area = array == Array::values ? block_.height * block_.width : 1;
    return views_.allocate(array, checked_length(length, area));
  }

  Bsr matrix(std::int64_t num_block_rows, std::int64_t num_block_cols) const {
    const auto m = views_.matrix(num_block_rows, num_block_cols);
    return Bsr(m.num_rows(), m.num_cols(), block_, m.row_map, m.entries, m.values);
  }

 private:
  static std::int64_t checked_length(std::int64_t length, std::int64_t area) {
    constexpr auto most =
        std::numeric_limits<std::int64_t>::max() / std::int64_t(sizeof(typename Bsr::scalar_type));
    if (length > most / area) throw std::bad_alloc();
    return length * area;
  }

  ViewStorage<typename Bsr::csr_type, Space> views_;
  BlockShape block_;
};

}  // namespace weft::detail
