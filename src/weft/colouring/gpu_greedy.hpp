// Greedy colouring in one launch: each vertex takes the least colour that its earlier neighbours
// have left free.
//
// The order is by a key, and then by vertex. A key puts high degrees first, which saves colours,
// and is otherwise a hash, which keeps the chains of waiting vertices short. Warps take the order
// by ticket, as solve/gpu/signals.hpp describes. Until a vertex has its colour its place holds its
// key, so one load tells whether a neighbour has to be waited for.
#pragma once

#include <weft/colouring/graph.hpp>
#include <weft/core/radix_sort.hpp>
#include <weft/solve/gpu/signals.hpp>

namespace weft::detail::colouring {

namespace tuning {
/// With the 4 classes of degree, a key is one digit of the radix sort.
inline constexpr int hash_bits = 6;
/// A vertex with this many neighbours has a warp to itself. One lane's bitmap holds the colours
/// that a lighter one can need. The heavier classes each begin at 4 times the degree.
inline constexpr int heavy_degree = 64;
/// The neighbours that a lane reads at once.
inline constexpr int reads = 8;
}  // namespace tuning

template <class Offset, class Ordinal>
struct Greedy {
  static constexpr int resident_teams = 4;
  static constexpr int light_class = 3;
  /// Each lane brings this many words to its group's bitmap of the colours in use.
  static constexpr int lane_words = 2;

  Graph<Offset, Ordinal> graph;
  const Ordinal* order;
  /// The complement of the key, until it is the colour.
  Ordinal* colours;
  int* ticket;
  std::int64_t heavy;
  int light_lanes;

  KOKKOS_INLINE_FUNCTION static Ordinal key_of(Ordinal v, std::int64_t degree) {
    int rank = light_class;
    for (std::int64_t least = tuning::heavy_degree; rank > 0 && degree >= least; least *= 4) --rank;
    return rank << tuning::hash_bits | int(scramble(v + 1) >> (64 - tuning::hash_bits));
  }

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    using Mask = typename Team::Mask;
    const std::int64_t task = solving::warp_ticket(team, ticket);
    const int lanes = task < heavy ? Team::width : light_lanes;
    const int member = team.lane() & (lanes - 1);
    const Mask group = Mask(~Mask(0)) >> (8 * sizeof(Mask) - lanes) << (team.lane() - member);
    const std::int64_t place =
        task < heavy ? task : heavy + ((task - heavy) * Team::width + team.lane()) / lanes;
    bool open = place < graph.rows.num_rows;
    const Ordinal v = open ? order[place] : 0;
    const auto neighbours = graph.of(v);
    const Ordinal key = key_of(v, neighbours.count);
    auto* own_words =
        scratch_at<std::uint32_t>(team, solving::ticket_bytes) + thread_of(team) * lane_words;
    std::uint32_t* bitmap = own_words - member * lane_words;
    const int window = lanes * lane_words * 32;

    Ordinal base = 0;  // The bitmap's first colour.
    std::int64_t next = member;
    int reads = tuning::reads;
    for (int w = 0; w < lane_words; ++w) own_words[w] = 0;
    while (any_lane(team, open)) {
      team.sync();
      const int count =
          open ? int(lesser<std::int64_t>(neighbours.count - next, reads * lanes)) : 0;
      Ordinal others[tuning::reads];
      Ordinal states[tuning::reads];
      WEFT_UNROLL
      for (int i = 0; i < tuning::reads; ++i) {
        others[i] = i * lanes < count ? neighbours[next + i * lanes] : v;
      }
      WEFT_UNROLL
      for (int i = 0; i < tuning::reads; ++i) {
        states[i] = others[i] != v ? solving::peek(colours + others[i]) : ~key;
      }
      bool blocked = false;
      WEFT_UNROLL
      for (int i = 0; i < tuning::reads; ++i) {
        const Ordinal state = states[i];
        blocked |= state < 0 && (~state < key || (~state == key && others[i] < v));
        if (!blocked && i * lanes < count) next += lanes;
        if (state >= base && state - base < window) {
          team.scratch_or(bitmap + (state - base) / 32, 1U << (state - base) % 32);
        }
      }
      reads = blocked ? 1 : tuning::reads;

      const bool decides = (team.ballot(next < neighbours.count) & group) == 0 && open;
      if (!any_lane(team, decides)) continue;
      team.sync();
      int least = window;
      for (int w = lane_words - 1; w >= 0; --w) {
        const std::uint32_t free = ~own_words[w];
        if (free != 0) least = (member * lane_words + w) * 32 + highest_bit(free & (0 - free));
      }
      least = group_reduce(team, lanes, least, Least());
      if (!decides) continue;
      open = least == window;
      if (!open && member == 0) solving::post(colours + v, Ordinal(base + least));
      base += window;
      next = member;
      for (int w = 0; w < lane_words; ++w) own_words[w] = 0;
    }
  }
};

template <class Space, class Offset, class Ordinal>
void colour_on_gpu(const Space& space, const Graph<Offset, Ordinal> graph, Ordinal* colours,
                   Arena& arena) {
  using Kernel = Greedy<Offset, Ordinal>;
  constexpr int width = Team<Space>::width;
  constexpr int warps = Team<Space>::max_warps;
  const typename Space::execution_space& exec = space;
  const std::int64_t n = graph.rows.num_rows;
  arena.reserve(Arena::bytes_for<Ordinal>(n) + Arena::bytes_for<int>(1));
  auto* keys = arena.take<Ordinal>(n);
  int* ticket = arena.take<int>(1);
  std::int64_t heavy = 0;
  Kokkos::parallel_reduce(
      "weft::colour::keys", indices(exec, n),
      KOKKOS_LAMBDA(std::int64_t v, std::int64_t & count) {
        const Ordinal key = Kernel::key_of(Ordinal(v), graph.of(Ordinal(v)).count);
        keys[v] = key;
        colours[v] = ~key;
        if (key >> tuning::hash_bits != Kernel::light_class) ++count;
        if (v == 0) *ticket = 0;
      },
      heavy);
  const Ordinal last_key = ((Kernel::light_class + 1) << tuning::hash_bits) - 1;
  const auto sorted = sorted_with_positions<Ordinal>(exec, keys, n, last_key, arena);
  const int lanes = std::min(lanes_per_row<Space>(graph.rows, tuning::reads),
                             tuning::heavy_degree / tuning::reads);
  const std::int64_t tasks = heavy + divide_up((n - heavy) * lanes, width);
  Team<Space>::launch(space, "weft::colour::greedy",
                      {divide_up(tasks, warps), warps,
                       solving::ticket_bytes + warps * width * Kernel::lane_words * 4},
                      Kernel{graph, sorted.values, colours, ticket, heavy, lanes});
}

}  // namespace weft::detail::colouring
