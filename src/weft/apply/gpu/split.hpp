// Chooses how the direct kernel splits a warp, and the tasks that suit that.
#pragma once

#include <weft/apply/gpu/tasks.hpp>

namespace weft::detail::applying {

/// How a warp's lanes are split, in powers of two.
struct Split {
  /// Lanes that take different dense columns.
  int column_bits;
  /// A task has up to this many times the rows that its warp takes at once.
  int pass_bits;
  CutRule rule;
};

/// `row_bytes` is the size of a dense row.
template <class Space, class Offset, class Ordinal>
Split choose_split(const Space& exec, const Rows<Offset, Ordinal>& a, int column_bits,
                   int row_bytes) {
  const auto& pattern = a.pattern;
  const bool short_rows = pattern.nnz / pattern.num_rows <= tuning::short_row / a.block.width;
  int pass_bits = !short_rows ? 0 : column_bits < tuning::most_column_bits ? 1 : 2;
  int rows = Team<Space>::width >> column_bits << pass_bits;

  const std::int64_t per_thread =
      (std::int64_t(pattern.nnz) * a.block.height << column_bits) / exec.concurrency();
  const auto steps = int(
      std::clamp<std::int64_t>(per_thread / tuning::rows_per_thread, tuning::least_steps,
                               column_bits < 2 ? tuning::most_narrow_steps : tuning::most_steps));
  const int entries = std::max(rows << bits_for(steps), tuning::least_task_entries);

  const double bytes = double(pattern.num_cols) * a.block.width / a.element_rows() * row_bytes;
  for (; rows > 1 && rows * bytes > tuning::task_bytes; rows /= 2)
    pass_bits = std::max(pass_bits - 1, 0);

  // Only a large square matrix can have a band that is too wide.
  const int strip_rows = tuning::strip_bytes >> bits_for(row_bytes);
  const bool may_be_wide = pattern.num_rows == pattern.num_cols &&
                           a.block.height == a.block.width &&
                           a.element_rows() / tuning::least_planes / 2 > strip_rows;
  return {column_bits, pass_bits, {entries, rows, true, may_be_wide ? strip_rows : 0}};
}

}  // namespace weft::detail::applying
