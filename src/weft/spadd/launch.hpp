// Runs the passes over the tiles: a warp to a tile on a GPU, and a thread to a tile on the host.
#pragma once

#include <weft/core/arrays.hpp>
#include <weft/spadd/gpu/expand.hpp>
#include <weft/spadd/gpu/match.hpp>
#include <weft/spadd/host/kernels.hpp>

#include <functional>

namespace weft::detail::sums {

template <class Space>
inline constexpr bool on_lanes = Team<Space>::width > 1;

template <class Space>
inline constexpr int tile_steps =
    on_lanes<Space> ? Team<Space>::width* steps_per_lane : host_tile_steps;

/// A word for each lane of a warp. The host always writes the word after its last full one.
template <class Space>
inline constexpr int tile_words = tile_steps<Space> / 32 + 1;

template <class Space>
void for_host_tiles(const Space& exec, const char* label, const Tiles& tiles,
                    const std::function<void(std::int64_t)>& body) {
  Kokkos::parallel_for(label, indices(exec, tiles.count),
                       [&body](std::int64_t tile) { body(tile); });
  exec.fence();
}

/// Fills each tile's words and count, and sets row_map[r + 1] to the tile's count at the end of
/// each row r that ends in it; or else reports trouble.
template <class Space, class Offset, class Ordinal>
void match_tiles(const Space& exec, const Operands<Offset, Ordinal>& operands, const Tiles& tiles,
                 Offset* row_map) {
  if constexpr (on_lanes<Space>) {
    using Kernel = MatchTiles<Offset, Ordinal>;
    Team<Space>::launch(
        exec, "weft::spadd_match",
        warp_shape(exec, tiles.count, warps_per_team, Kernel::warp_bytes(Team<Space>::width)),
        Kernel{operands, tiles, row_map});
  } else {
    const host::Isa isa = host::best_isa();
    for_host_tiles(exec, "weft::spadd_match", tiles, [&](std::int64_t tile) {
      if (!match_on_host(isa, operands, tiles, tile, row_map))
        Kokkos::atomic_add(&tiles.trouble(), std::int64_t(1));
    });
  }
}

/// Writes C's columns or values. Given a `row_map`, it makes those offsets count from C's start.
template <class Space, class Source, class Offset = int>
void expand_tiles(const Space& exec, const char* label, const Tiles& tiles, const Source& source,
                  typename Source::Element* c, Offset* row_map = nullptr) {
  if constexpr (on_lanes<Space>) {
    Team<Space>::launch(exec, label, warp_shape(exec, tiles.count, warps_per_team, 0),
                        ExpandTiles<Source, Offset>{tiles, source, c, row_map});
  } else {
    const host::Isa isa = host::best_isa();
    for_host_tiles(exec, label, tiles, [&](std::int64_t tile) {
      expand_on_host(isa, tiles, tile, source, c);
      if (row_map != nullptr) finish_offsets(tiles, tile, row_map, 0, 1);
    });
  }
}

}  // namespace weft::detail::sums
