// An order of tasks that keeps a wide band's dense rows in the cache.
//
// Row i of a mesh in three dimensions shares dense rows with rows a whole *plane* away, which are
// gone by then if a plane's do not fit. So the tasks of each plane are cut into strips, and a strip
// is taken through all planes before the next. Any order gives the same result.
#pragma once

#include <weft/apply/gpu/tasks.hpp>
#include <weft/core/arrays.hpp>
#include <weft/core/memory.hpp>

namespace weft::detail::applying {

/// In tasks. Without planes the order stays as it is.
struct Strips {
  std::int64_t planes = 0, plane = 0, strip = 0;

  KOKKOS_INLINE_FUNCTION std::int64_t place(std::int64_t task) const {
    if (task >= planes * plane) return task;
    const std::int64_t within = task % plane;
    const std::int64_t start = within / strip * strip;
    return start * planes + task / plane * lesser(strip, plane - start) + (within - start);
  }
};

struct RowSpans {
  std::int64_t of[tuning::band_samples];
};

/// For `tasks` that have about as many rows each. A plane is half the span of a usual row.
template <class Space, class Offset, class Ordinal>
Strips find_strips(const Space& exec, const Rows<Offset, Ordinal> a, int strip_rows,
                   std::int64_t tasks, Arena& arena) {
  if (strip_rows == 0) return {};
  auto* sampled = arena.take<RowSpans>(1);
  Kokkos::parallel_for(
      "weft::apply::sample_spans", indices(exec, tuning::band_samples),
      KOKKOS_LAMBDA(std::int64_t s) {
        // The second term keeps the samples from falling in step with a grid.
        const std::int64_t rows = a.pattern.num_rows;
        const std::int64_t row = (rows / tuning::band_samples * s + 101 * s * s) % rows;
        const Offset begin = a.pattern.row_map[row];
        const Offset end = a.pattern.row_map[row + 1];
        sampled->of[s] = begin == end ? 0 : a.pattern.entries[end - 1] - a.pattern.entries[begin];
      });
  RowSpans spans = read_back(exec, sampled);
  std::ranges::sort(spans.of);
  constexpr int quarter = tuning::band_samples / 4;
  const std::int64_t span = spans.of[tuning::band_samples / 2];
  if (spans.of[3 * quarter] - spans.of[quarter] > span / tuning::band_tolerance) return {};
  const double tasks_per_row = double(tasks) / double(a.element_rows());
  const auto plane = std::int64_t(double(span) / 2 * a.block.width * tasks_per_row);
  const auto strip = std::int64_t(strip_rows * tasks_per_row);
  if (strip == 0 || plane < 2 * strip || tasks / plane < tuning::least_planes) return {};
  return {tasks / plane, plane, strip};
}

}  // namespace weft::detail::applying
