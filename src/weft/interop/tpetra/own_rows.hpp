// What a product needs in order to read the rank's own rows of B where they are. It multiplies by
// them alone, and then adds the terms of A's ghost columns to the few rows that have any.
#pragma once

#include <weft/interop/tpetra/local.hpp>

namespace weft::detail::distributed {

/// A matrix with empty rows after its own. It holds only the longer offsets.
template <class Matrix>
class Padding {
 public:
  /// `b` has rows, and need not be valid.
  void plan(const Local<Matrix>& b, std::size_t num_rows) {
    row_map_ = allocate<Array<Matrix, Offset<Matrix>>>("weft::tpetra::padded_rows", num_rows + 1);
    Offset<Matrix>* to = row_map_.data();
    const Offset<Matrix>* from = b.graph.row_map.data();
    const std::int64_t last = b.numRows();
    Kokkos::parallel_for(
        "weft::tpetra::pad_rows", indices(Space<Matrix>(), std::int64_t(num_rows) + 1),
        KOKKOS_LAMBDA(std::int64_t i) { to[i] = from[i < last ? i : last]; });
  }

  Local<Matrix> operator()(const Local<Matrix>& b) const {
    return make_local<Matrix>(row_map_.size() - 1, b.numCols(), row_map_, b.graph.entries,
                              b.values);
  }

 private:
  Array<Matrix, Offset<Matrix>> row_map_;
};

template <class Matrix>
struct GhostEntry {
  Ordinal<Matrix> row, column;
  std::size_t position;
};

/// The entries of the valid matrix `a` in columns from `first` on, in their stored order.
template <class Matrix>
auto list_ghost_entries(const Local<Matrix>& a, Ordinal<Matrix> first) {
  using Index = Ordinal<Matrix>;
  const Space<Matrix> exec;
  const Offset<Matrix>* row_map = a.graph.row_map.data();
  const Index* columns = a.graph.entries.data();
  const auto starts =
      allocate<Array<Matrix, std::size_t>>("weft::tpetra::ghost_entries", a.numRows() + 1);
  std::size_t* start = starts.data();
  prefix_sums(
      exec, a.numRows(), start, KOKKOS_LAMBDA(std::int64_t row) {
        std::size_t count = 0;
        for (auto k = row_map[row]; k < row_map[row + 1]; ++k) count += columns[k] >= first ? 1 : 0;
        return count;
      });
  const auto list = allocate<Array<Matrix, GhostEntry<Matrix>>>(
      "weft::tpetra::ghost_entries", read_back(exec, start + a.numRows()));
  GhostEntry<Matrix>* entries = list.data();
  Kokkos::parallel_for(
      "weft::tpetra::ghost_entries", indices(exec, a.numRows()), KOKKOS_LAMBDA(std::int64_t row) {
        for (std::size_t k = row_map[row], next = start[row]; next < start[row + 1]; ++k) {
          if (columns[k] >= first) entries[next++] = {Index(row), columns[k], k};
        }
      });
  return to_host(list);
}

}  // namespace weft::detail::distributed
