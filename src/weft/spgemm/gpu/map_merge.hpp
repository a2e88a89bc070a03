// Maps tiny rows, one to a thread, by merging their few sorted segments.
//
// Each step takes the smallest column among the segments' heads, and gives the next slot to every
// product that has it. The slots gather in scratch, so that they reach the map in whole words.
#pragma once

#include <weft/spgemm/gpu/operands.hpp>

namespace weft::detail::gpu {

template <class Offset, class Ordinal>
struct MapByMerge {
  static constexpr int resident_teams = sizeof(Offset) == 4 ? 5 : 4;
  static constexpr int segments = tuning::merge_segments;
  static constexpr Ordinal spent = largest<Ordinal>;

  MapJob<Offset, Ordinal> job;
  int thread_words;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const std::int64_t task = global_warp(team) * Team::width + team.lane();
    if (task >= job.row_count) return;
    const auto& operands = job.operands;
    const Ordinal row = job.rows[task];
    const Offset a_begin = operands.a.row_map[row];
    const int length = int(operands.a.row_map[row + 1] - a_begin);
    auto* row_words = reinterpret_cast<std::uint64_t*>(job.map + job.map_offsets[row]);

    // Product p of the row, if it lies in segment s, is entry origin[s] + p of B.
    Offset origin[segments];
    int next[segments];
    int end[segments];
    Ordinal head[segments];
    int products = 0;
    WEFT_UNROLL
    for (int s = 0; s < segments; ++s) {
      const auto segment = s < length ? operands.segment(a_begin + s, a_begin) : Segment<Offset>();
      origin[s] = segment.begin - products;
      next[s] = products;
      products += int(segment.mapped());
      end[s] = products;
    }
    const auto load_head = [&](int s) {
      head[s] = next[s] < end[s] ? operands.b.entries[origin[s] + next[s]] : spent;
    };
    WEFT_UNROLL
    for (int s = 0; s < segments; ++s) load_head(s);

    auto* words = scratch_at<std::uint64_t>(team, 0) + thread_of(team) * thread_words;
    auto* slots = reinterpret_cast<std::uint8_t*>(words);
    int count = 0;
    for (;; ++count) {
      Ordinal column = head[0];
      WEFT_UNROLL
      for (int s = 1; s < segments; ++s) column = lesser(column, head[s]);
      if (column == spent) break;
      WEFT_UNROLL
      for (int s = 0; s < segments; ++s) {
        if (head[s] != column) continue;
        slots[next[s]++] = std::uint8_t(count);
        load_head(s);
      }
    }
    for (int word = 0; word * 8 < products; ++word) row_words[word] = words[word];
    job.counts[row] = count;
  }
};

template <class Space, class Offset, class Ordinal>
void map_by_merge(const Space& exec, const MapJob<Offset, Ordinal>& job, int most_products) {
  constexpr int width = Team<Space>::width;
  const int words = divide_up(most_products, 8) | 1;  // Odd, to spread the threads over the banks.
  Team<Space>::launch(exec, "weft::spgemm::map_merge",
                      warp_shape(exec, divide_up(job.row_count, width), 4, width * words * 8),
                      MapByMerge<Offset, Ordinal>{job, words});
}

}  // namespace weft::detail::gpu
