// The kernels that move values between CSR and a dense array of any strides. A GPU has its own for
// most steps.
#pragma once

#include <weft/operations/patterns.hpp>
#include <weft/operations/tuning.hpp>

namespace weft::detail::operations {

template <class Space, class Scalar>
void clear_dense(const Space& exec, const RawDense<Scalar>& dense) {
  const bool by_columns = dense.by_columns();
  const std::int64_t line = by_columns ? dense.num_rows : dense.num_cols;
  const std::int64_t step = by_columns ? dense.row_stride : dense.col_stride;
  const std::int64_t pitch = by_columns ? dense.col_stride : dense.row_stride;
  const std::int64_t count = dense.num_rows * dense.num_cols;
  if (step == 1 && pitch == line) return fill_zero(exec, dense.data, count);
  Kokkos::parallel_for(
      "weft::to_dense::clear", indices(exec, count),
      KOKKOS_LAMBDA(std::int64_t i) { dense.data[i / line * pitch + i % line * step] = Scalar(); });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void scatter_dense(const Space& exec, const Walk<Offset, Ordinal>& walk, const Scalar* values,
                   const RawDense<Scalar>& dense) {
  const Ordinal* entries = walk.rows.pattern.entries;
  for_each_position(
      exec, "weft::to_dense::scatter", walk,
      KOKKOS_LAMBDA(Ordinal row, Offset k) { dense(row, entries[k]) = values[k]; });
}

/// Each row of a dense array has whole words of marks. A thread takes one word.
template <class Scalar>
struct DenseWords {
  RawDense<const Scalar> dense;
  std::int64_t per_row;

  explicit DenseWords(const RawDense<const Scalar>& array)
      : dense(array), per_row(divide_up(array.num_cols, Marks::word_bits)) {}

  KOKKOS_INLINE_FUNCTION std::int64_t count() const { return dense.num_rows * per_row; }
};

/// Sets the words of the elements that are not zero. Neighbouring threads read neighbouring memory.
template <class Space, class Scalar>
void mark_dense(const Space& exec, const DenseWords<Scalar>& words, std::uint32_t* marks) {
  Kokkos::parallel_for(
      "weft::from_dense::mark", indices(exec, words.count()), KOKKOS_LAMBDA(std::int64_t i) {
        const auto& dense = words.dense;
        const auto [row, word] = dense.piece_at(i, words.per_row);
        const std::int64_t first = word * Marks::word_bits;
        const int last = int(lesser(dense.num_cols - first, Marks::word_bits)) - 1;
        const Scalar* elements = &dense(row, first);
        std::uint32_t bits = 0;
        WEFT_UNROLL
        for (int bit = 0; bit < Marks::word_bits; ++bit) {
          bits |= std::uint32_t(elements[lesser(bit, last) * dense.col_stride] != Scalar()) << bit;
        }
        marks[row * words.per_row + word] = bits & ((std::uint32_t(2) << last) - 1);
      });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void gather_dense(const Space& exec, const DenseWords<Scalar>& words, const Marks& marks,
                  Offset* row_map, Ordinal* entries, Scalar* values) {
  Kokkos::parallel_for(
      "weft::from_dense::gather", indices(exec, greater(words.count(), words.dense.num_rows + 1)),
      KOKKOS_LAMBDA(std::int64_t i) {
        if (i <= words.dense.num_rows) row_map[i] = Offset(marks.ranks[i * words.per_row]);
        if (i >= marks.length || marks.words[i] == 0) return;
        const std::int64_t row = i / words.per_row;
        const std::int64_t first = i % words.per_row * Marks::word_bits;
        marks.visit_word(i, [&](int bit, std::int64_t rank) {
          entries[rank] = Ordinal(first + bit);
          values[rank] = words.dense(row, first + bit);
        });
      });
}

}  // namespace weft::detail::operations
