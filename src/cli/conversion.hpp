// Copies arrays and generated matrices into the tool's matrix types.
#pragma once

#include <cli/matrix_types.hpp>
#include <gallery/cases.hpp>
#include <weft/core/result.hpp>

namespace weft::cli {

/// A new View with the `length` numbers at `data`, which are in host memory.
template <class View, class Number>
View view_from(const char* label, const Number* data, std::size_t length) {
  const View view(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string(label)), length);
  const auto mirror = Kokkos::create_mirror_view(view);
  std::copy_n(data, length, mirror.data());
  Kokkos::deep_copy(view, mirror);
  return view;
}

template <class Matrix>
Matrix from_gallery(const gallery::Matrix& a) {
  detail::Result<typename Matrix::offset_type, typename Matrix::ordinal_type>::check_fits(a.nnz());
  return {
      a.num_rows, a.num_cols,
      view_from<typename Matrix::row_map_type>("weft::row_map", a.row_map.data(), a.row_map.size()),
      view_from<typename Matrix::entries_type>("weft::entries", a.entries.data(), a.entries.size()),
      view_from<typename Matrix::values_type>("weft::values", a.values.data(), a.values.size())};
}

/// Shares the entries and values of `a`.
template <class Scalar, class Space>
CsrMatrix<Scalar, Space, std::int64_t> with_wide_offsets(const CsrMatrix<Scalar, Space>& a) {
  const auto offsets = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), a.row_map);
  return {a.num_rows(), a.num_cols(),
          view_from<Kokkos::View<std::int64_t*, Space>>("weft::row_map", offsets.data(),
                                                        offsets.size()),
          a.entries, a.values};
}

inline Needs needs_of(const gallery::Problem& problem) {
  Needs needs;
  for (const auto& a : {problem.a, problem.b}) needs.include(a->num_rows, a->num_cols, a->nnz());
  return needs;
}

}  // namespace weft::cli
