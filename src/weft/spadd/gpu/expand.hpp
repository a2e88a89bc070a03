// A warp writes a tile of C, a word of 32 entries at a time. The bits before a lane's own say how
// far it is into each operand, so reads and writes are all of neighbouring elements.
#pragma once

#include <weft/core/collectives.hpp>
#include <weft/spadd/tiles.hpp>
#include <weft/spadd/tuning.hpp>

namespace weft::detail::sums {

template <class Source, class Offset>
struct ExpandTiles {
  using Element = typename Source::Element;
  static constexpr int resident_teams = sizeof(Element) <= 8 ? 5 : 3;

  Tiles tiles;
  Source source;
  Element* c;
  Offset* row_map;  // May be null.

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    static_assert(Team::width == 32 && Team::width % words_in_flight == 0);
    const std::int64_t index = global_warp(team);
    if (index >= tiles.count) return;
    const Word own = tiles.words[index * tiles.words_each + team.lane()];
    const Element* a = source.a + tiles.starts[index].a;
    const Element* b = source.b + tiles.starts[index].b;
    Element* out = c + tiles.firsts[index];
    const int count = int(tiles.firsts[index + 1] - tiles.firsts[index]);
    const std::uint32_t bit = 1U << team.lane();

    int a_before = 0;
    int b_before = 0;
    WEFT_KEEP_ROLLED
    for (int first = 0; first * Team::width < count; first += words_in_flight) {
      Element x[words_in_flight];
      Element y[words_in_flight];
      bool has_x[words_in_flight];
      bool has_y[words_in_flight];
      WEFT_UNROLL
      for (int u = 0; u < words_in_flight; ++u) {
        const Word word = team.shuffle(own, first + u);
        const Word wanted = to_read(source, word);
        has_x[u] = (wanted.in_a & bit) != 0;
        has_y[u] = (wanted.in_b & bit) != 0;
        x[u] = has_x[u] ? a[a_before + count_bits(word.in_a & (bit - 1))] : Element();
        y[u] = has_y[u] ? b[b_before + count_bits(word.in_b & (bit - 1))] : Element();
        a_before += count_bits(word.in_a);
        b_before += count_bits(word.in_b);
      }
      WEFT_UNROLL
      for (int u = 0; u < words_in_flight; ++u) {
        const int k = (first + u) * Team::width + team.lane();
        if (k < count) out[k] = combine(source, has_x[u], x[u], has_y[u], y[u]);
      }
    }
    if (row_map != nullptr) finish_offsets(tiles, index, row_map, team.lane(), Team::width);
  }
};

}  // namespace weft::detail::sums
