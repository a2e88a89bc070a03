// Colours the graph, and sorts its vertices by colour.
#pragma once

#include <weft/colouring/engine.hpp>
#include <weft/colouring/gpu_greedy.hpp>
#include <weft/core/result.hpp>
#include <weft/solve/canonical.hpp>

namespace weft::detail {
namespace colouring {

/// Greedy in the matrix's own order, which on a grid finds the fewest colours that there can be.
template <class Offset, class Ordinal>
void colour_on_host(const Graph<Offset, Ordinal>& graph, Ordinal* colours, Arena& arena) {
  // For each colour so far, the last vertex that a neighbour took it from.
  auto* denied_to = arena.take<Ordinal>(graph.rows.num_rows);
  Ordinal used = 0;
  for (Ordinal v = 0; v < graph.rows.num_rows; ++v) {
    const auto neighbours = graph.of(v);
    for (std::int64_t j = 0; j < neighbours.count; ++j) {
      if (neighbours[j] < v) denied_to[colours[neighbours[j]]] = v;
    }
    Ordinal colour = 0;
    while (colour < used && denied_to[colour] == v) ++colour;
    if (colour == used) denied_to[used++] = v;
    colours[v] = colour;
  }
}

template <class Space, class Ordinal>
void sort_by_colour(const Space& exec, const Ordinal* colours, Ordinal n,
                    Result<Ordinal, Ordinal>& result, Arena& arena) {
  using Array = ResultStorage::Array;
  Ordinal last = 0;
  Kokkos::parallel_reduce(
      "weft::colour::count", indices(exec, n),
      KOKKOS_LAMBDA(std::int64_t v, Ordinal & most) { most = greater(most, colours[v]); },
      Kokkos::Max<Ordinal>(last));
  const std::int64_t count = n > 0 ? last + 1 : 0;
  auto* order = result.template allocate<Ordinal>(Array::entries, n, "rows");
  auto* offsets = result.template allocate<Ordinal>(Array::row_map, count + 1, "offsets");
  if (n == 0) return fill_zero(exec, offsets, 1);
  const auto sorted = sorted_with_positions<Ordinal>(exec, colours, n, last, arena);
  Kokkos::parallel_for(
      "weft::colour::order", indices(exec, n), KOKKOS_LAMBDA(std::int64_t p) {
        order[p] = sorted.values[p];
        if (p == 0 || sorted.keys[p - 1] != sorted.keys[p]) offsets[sorted.keys[p]] = Ordinal(p);
        if (p == 0) offsets[count] = n;
      });
}

}  // namespace colouring

template <class Space, class Offset, class Ordinal>
struct ColouringEngine<Space, Offset, Ordinal>::State : StateOn<typename Space::execution_space> {
  explicit State(const Options& options)
      : State::StateOn(options), work(this->ledger, "weft::colour::workspace") {}

  Arena work;
};

template <class Space, class Offset, class Ordinal>
void ColouringEngine<Space, Offset, Ordinal>::colour(const Space& exec,
                                                     const RawPattern<Offset, Ordinal>& a,
                                                     ResultStorage& storage) {
  using Exec = typename Space::execution_space;
  run_fenced(exec, "weft::colour", [&] {
    require_native(options().backend);
    solving::require_square(a.num_rows, a.num_cols);
    solving::Canonical<Exec, Offset, Ordinal>::survey(exec, a);
    Arena& work = fresh_state<State>().work;
    work.rewind();
    Result<Ordinal, Ordinal> result(storage, a.num_rows, a.num_cols);
    auto* colours =
        result.template allocate<Ordinal>(ResultStorage::Array::values, a.num_rows, "colours");
    if (a.nnz == 0) {
      fill_zero(exec, colours, a.num_rows);
    } else if constexpr (Team<Space>::width > 1) {
      colouring::colour_on_gpu(exec, colouring::graph_of<Exec>(exec, a, work), colours, work);
    } else {
      colouring::colour_on_host(colouring::graph_of<Exec>(exec, a, work), colours, work);
    }
    colouring::sort_by_colour<Exec>(exec, colours, a.num_rows, result, work);
  });
}

}  // namespace weft::detail
