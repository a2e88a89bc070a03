// Carries a user's matrix type, Weft's or Kokkos Kernels', to the precompiled code and back.
#pragma once

#include <weft/core/csr_matrix.hpp>
#include <weft/core/error.hpp>
#include <weft/core/raw_csr.hpp>
#include <weft/core/view_allocation.hpp>

#include <limits>
#include <type_traits>

namespace weft::detail {

template <class Matrix>
concept WeftMembers = requires(const Matrix& a) {
  a.row_map;
  a.entries;
  a.values;
  a.num_rows();
  a.num_cols();
};

/// A block matrix has the same members with another meaning, and is told apart by blockDim().
template <class Matrix>
concept KokkosKernelsMembers = requires(const Matrix& a) {
  a.graph.row_map;
  a.graph.entries;
  a.values;
  a.numRows();
  a.numCols();
}
&&!requires(const Matrix& a) {
  a.blockDim();
};

template <class Matrix>
concept AnyCsr = WeftMembers<Matrix> || KokkosKernelsMembers<Matrix>;

template <class Matrix>
struct Members {
  static const auto& row_map(const Matrix& a) { return a.row_map; }
  static const auto& entries(const Matrix& a) { return a.entries; }
  static std::int64_t num_rows(const Matrix& a) { return std::int64_t(a.num_rows()); }
  static std::int64_t num_cols(const Matrix& a) { return std::int64_t(a.num_cols()); }
  template <class Ordinal, class RowMap, class Entries, class Values>
  static Matrix make(Ordinal rows, Ordinal cols, RowMap row_map, Entries entries, Values values) {
    return Matrix(rows, cols, row_map, entries, values);
  }
};

template <KokkosKernelsMembers Matrix>
struct Members<Matrix> {
  static const auto& row_map(const Matrix& a) { return a.graph.row_map; }
  static const auto& entries(const Matrix& a) { return a.graph.entries; }
  static std::int64_t num_rows(const Matrix& a) { return std::int64_t(a.numRows()); }
  static std::int64_t num_cols(const Matrix& a) { return std::int64_t(a.numCols()); }
  template <class Ordinal, class RowMap, class Entries, class Values>
  static Matrix make(Ordinal rows, Ordinal cols, RowMap row_map, Entries entries, Values values) {
    return Matrix("weft::result", rows, cols, values.extent(0), values, row_map, entries);
  }
};

/// The signed index of the same width, so that size_t offsets share the 64-bit build.
template <class Index>
using BuiltIndex = std::conditional_t<sizeof(Index) == 8, std::int64_t, std::int32_t>;

template <AnyCsr Matrix>
struct MatrixTraits : Members<Matrix> {
  using RowMap = std::decay_t<decltype(Members<Matrix>::row_map(std::declval<Matrix>()))>;
  using Entries = std::decay_t<decltype(Members<Matrix>::entries(std::declval<Matrix>()))>;
  using Values = std::decay_t<decltype(std::declval<Matrix>().values)>;
  using Space = typename Values::execution_space;
  using Memory = typename Values::memory_space;
  using Scalar = typename Values::non_const_value_type;
  using Offset = BuiltIndex<typename RowMap::value_type>;
  using Ordinal = BuiltIndex<typename Entries::value_type>;
  using Raw = RawCsr<Scalar, Offset, Ordinal>;

  static_assert(sizeof(Ordinal) == sizeof(typename Entries::value_type) &&
                    sizeof(Offset) == sizeof(typename RowMap::value_type) &&
                    sizeof(Offset) >= sizeof(Ordinal),
                "Weft takes (offset, ordinal) widths of (32, 32), (64, 32) and (64, 64) bits");
};

/// The sizes that can be checked without reading a matrix's arrays.
struct Extents {
  std::int64_t num_rows, num_cols, row_map, entries, values;
  std::int64_t max_offset, max_ordinal;
};

/// Throws unless the sizes fit one another and the index types. `name` is the operand's.
void check_extents(const Extents& extents, const char* operation, const char* name);

/// An operation that reads only patterns lets its operands have no values.
enum class Reads { pattern, values };

template <class Space, class Matrix>
typename MatrixTraits<Matrix>::Raw raw(const Matrix& a, const char* operation, const char* name,
                                       Reads reads = Reads::values) {
  using Traits = MatrixTraits<Matrix>;
  using Offset = typename Traits::Offset;
  using Ordinal = typename Traits::Ordinal;
  static_assert(Kokkos::SpaceAccessibility<Space, typename Traits::Memory>::accessible,
                "The execution space cannot reach this matrix's memory");
  static_assert(!std::is_same_v<typename Traits::Values::array_layout, Kokkos::LayoutStride> &&
                    !std::is_same_v<typename Traits::Entries::array_layout, Kokkos::LayoutStride> &&
                    !std::is_same_v<typename Traits::RowMap::array_layout, Kokkos::LayoutStride>,
                "A matrix's Views must be contiguous");
  const auto& row_map = Traits::row_map(a);
  const auto& entries = Traits::entries(a);
  const auto nnz = std::int64_t(entries.extent(0));
  check_extents({Traits::num_rows(a), Traits::num_cols(a), std::int64_t(row_map.extent(0)), nnz,
                 reads == Reads::values ? std::int64_t(a.values.extent(0)) : nnz,
                 std::numeric_limits<Offset>::max(), std::numeric_limits<Ordinal>::max()},
                operation, name);
  return {{row_map.extent(0) == 0 ? nullptr : reinterpret_cast<const Offset*>(row_map.data()),
           reinterpret_cast<const Ordinal*>(entries.data()), Ordinal(Traits::num_rows(a)),
           Ordinal(Traits::num_cols(a)), Offset(nnz)},
          reads == Reads::values ? a.values.data() : nullptr};
}

/// Allocates a result as the Views that Matrix is made of.
template <class Matrix, class Space>
class ViewStorage final : public ResultStorage {
  using Traits = MatrixTraits<Matrix>;
  // CsrMatrix's Views serve as they are. Others may be const or unmanaged.
  template <class View, class T = typename View::non_const_value_type>
  using Owning =
      std::conditional_t<std::is_same_v<View, Kokkos::View<T*, Space>>, View,
                         Kokkos::View<T*, typename View::array_layout, typename View::device_type>>;
  static_assert(!Traits::Values::memory_traits::is_unmanaged,
                "The result has the first operand's type, which must be able to own memory");

 public:
  explicit ViewStorage(const Space& exec) : exec_(exec) {}

  void* allocate(Array array, std::int64_t length) override {
    if (array == Array::row_map) return reallocate(row_map_, exec_, "weft::row_map", length);
    if (array == Array::entries) return reallocate(entries_, exec_, "weft::entries", length);
    return reallocate(values_, exec_, "weft::values", length);
  }

  Matrix matrix(std::int64_t num_rows, std::int64_t num_cols) const {
    using Ordinal = typename Traits::Entries::non_const_value_type;
    return Traits::make(Ordinal(num_rows), Ordinal(num_cols), row_map_, entries_, values_);
  }

 private:
  const Space& exec_;
  Owning<typename Traits::RowMap> row_map_;
  Owning<typename Traits::Entries> entries_;
  Owning<typename Traits::Values> values_;
};

}  // namespace weft::detail
