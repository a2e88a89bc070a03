// The undirected graph of a square pattern.
#pragma once

#include <weft/core/arithmetic.hpp>
#include <weft/core/arrays.hpp>
#include <weft/core/operation.hpp>
#include <weft/transpose/transposer.hpp>

namespace weft::detail::colouring {

/// A vertex's neighbours are its row of the pattern and then its row of the transpose, which is
/// left out if the pattern is symmetric. They may repeat, and may include the vertex.
template <class Offset, class Ordinal>
struct Graph {
  RawPattern<Offset, Ordinal> rows;
  const Offset* mirror_map = nullptr;
  const Ordinal* mirror_entries = nullptr;

  struct Neighbours {
    const Ordinal* own = nullptr;
    const Ordinal* mirrored = nullptr;
    std::int64_t own_count = 0;
    std::int64_t count = 0;

    KOKKOS_FORCEINLINE_FUNCTION Ordinal operator[](std::int64_t j) const {
      return j < own_count ? own[j] : mirrored[j - own_count];
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION Neighbours of(Ordinal v) const {
    const std::int64_t own = rows.row_map[v + 1] - rows.row_map[v];
    if (mirror_map == nullptr) return {rows.entries + rows.row_map[v], nullptr, own, own};
    return {rows.entries + rows.row_map[v], mirror_entries + mirror_map[v], own,
            own + (mirror_map[v + 1] - mirror_map[v])};
  }
};

KOKKOS_FORCEINLINE_FUNCTION std::uint64_t scramble(std::uint64_t z) {
  z = (z ^ (z >> 31)) * 0x9E3779B97F4A7C15U;
  z = (z ^ (z >> 29)) * 0xBF58476D1CE4E5B9U;
  return z ^ (z >> 32);
}

/// Each entry adds a 64-bit hash of its two ends, which its mirror image takes away again.
template <class Space, class Offset, class Ordinal>
bool is_symmetric(const Space& exec, const RawPattern<Offset, Ordinal> p) {
  constexpr std::int64_t piece = runs_on_host<Space> ? 4096 : 8;
  std::uint64_t balance = 0;
  Kokkos::parallel_reduce(
      "weft::colour::symmetry", indices(exec, divide_up<std::int64_t>(p.nnz, piece)),
      KOKKOS_LAMBDA(std::int64_t index, std::uint64_t & sum) {
        const std::int64_t end = lesser<std::int64_t>((index + 1) * piece, p.nnz);
        Ordinal row = range_holding(p.row_map + 1, p.num_rows, Offset(index * piece));
        for (std::int64_t k = index * piece; k < end; ++k) {
          while (p.row_map[row + 1] <= k) ++row;
          const Ordinal column = p.entries[k];
          const std::uint64_t hash =
              scramble(scramble(std::uint64_t(greater(row, column))) + lesser(row, column));
          sum += column < row ? hash : column > row ? 0 - hash : 0;
        }
      },
      balance);
  return balance == 0;
}

/// The pattern is valid, and has entries. The arrays come from `arena`.
template <class Space, class Offset, class Ordinal>
Graph<Offset, Ordinal> graph_of(const Space& exec, const RawPattern<Offset, Ordinal>& p,
                                Arena& arena) {
  if (is_symmetric(exec, p)) return {p};
  auto* row_map = arena.take<Offset>(std::int64_t(p.num_rows) + 1);
  auto* entries = arena.take<Ordinal>(p.nnz);
  const Arena::Mark mark = arena.mark();
  Transposer<Space, Offset, Ordinal>(Backend::native, arena.ledger(), "A")
      .list(exec, p, row_map, entries, arena.take<Offset>(p.nnz));
  arena.rewind(mark);
  return {p, row_map, entries};
}

}  // namespace weft::detail::colouring
