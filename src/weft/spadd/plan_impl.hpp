// Matches the operands as they are, which also checks them; only if that fails are they sorted.
#pragma once

#include <weft/core/host_memory.hpp>
#include <weft/core/pattern_checks.hpp>
#include <weft/spadd/launch.hpp>
#include <weft/spadd/plan.hpp>

#include <utility>

namespace weft::detail {

template <class Space, class Offset, class Ordinal>
std::optional<std::int64_t> SumPlan<Space, Offset, Ordinal>::match(const Space& exec,
                                                                   const Pattern& a,
                                                                   const Pattern& b) {
  constexpr int tile_steps = sums::tile_steps<Space>;
  tiles_.count = divide_up(std::int64_t(a.nnz) + b.nnz + a.num_rows, tile_steps);
  merged_ = {a, b};
  Kokkos::parallel_for("weft::spadd_find_tiles", indices(exec, tiles_.count + 1),
                       sums::FindTiles<Offset, Ordinal>{merged_, tiles_, tile_steps});
  sums::match_tiles(exec, merged_, tiles_, row_map_);

  std::int64_t* firsts = tiles_.firsts;
  std::array<std::int64_t, 2> totals{};
  if constexpr (sums::on_lanes<Space>) {
    prefix_sums(exec, tiles_.count, firsts, sums::CountOf{firsts});
    totals = read_back(exec, reinterpret_cast<const decltype(totals)*>(firsts + tiles_.count));
  } else {
    for (std::int64_t tile = 0; tile < tiles_.count; ++tile)
      totals[0] += std::exchange(firsts[tile], totals[0]);
    firsts[tiles_.count] = totals[0];
    totals[1] = tiles_.trouble();
  }
  return totals[1] == 0 ? std::optional(totals[0]) : std::nullopt;
}

template <class Space, class Offset, class Ordinal>
auto SumPlan<Space, Offset, Ordinal>::in_order(const Space& exec, std::size_t operand,
                                               const Pattern& pattern) -> Pattern {
  if (match(exec, pattern, {nullptr, nullptr, pattern.num_rows, pattern.num_cols})) return pattern;
  PatternChecks<Space, Offset, Ordinal>::validate(exec, pattern, names_[operand]);
  return sorted_[operand].emplace(Sorted::make(exec, pattern, arena_)).pattern;
}

template <class Space, class Offset, class Ordinal>
void SumPlan<Space, Offset, Ordinal>::build(const Space& exec, const Pattern& a, const Pattern& b,
                                            Result<Offset, Ordinal>& c) {
  if (a.num_rows == 0) {
    // There is no row to search in, so the merge cannot be left to find stray entries.
    PatternChecks<Space, Offset, Ordinal>::validate(exec, a, names_[0]);
    PatternChecks<Space, Offset, Ordinal>::validate(exec, b, names_[1]);
  }
  const std::int64_t count =
      divide_up(std::int64_t(a.nnz) + b.nnz + a.num_rows, sums::tile_steps<Space>);
  const std::int64_t words = count * sums::tile_words<Space>;
  sorted_ = {};
  arena_.rewind();
  arena_.reserve(Arena::bytes_for<sums::TileStart>(count + 1) +
                 Arena::bytes_for<std::int64_t>(count + 2) + Arena::bytes_for<sums::Word>(words));
  tiles_ = {count, sums::tile_words<Space>, arena_.take<sums::TileStart>(count + 1),
            arena_.take<std::int64_t>(count + 2), arena_.take<sums::Word>(words)};
  row_map_ = c.allocate_row_map();
  if (!sums::on_lanes<Space>) prefer_huge_pages(row_map_, a.num_rows);

  std::optional<std::int64_t> nnz = match(exec, a, b);
  if (!nnz) {
    const Pattern left = in_order(exec, 0, a);
    if (a == b) sorted_[1] = sorted_[0];
    nnz = match(exec, left, a == b ? left : in_order(exec, 1, b));
  }
  if (!nnz) throw Error(ErrorCode::malformed_matrix, "an operand changed while it was being read");
  entries_ = c.allocate_entries(*nnz);
  if (!sums::on_lanes<Space>) prefer_huge_pages(entries_, *nnz);
}

template <class Space, class Offset, class Ordinal>
void SumPlan<Space, Offset, Ordinal>::write_pattern(const Space& exec) const {
  if (tiles_.count == 0) return fill_zero(exec, row_map_, 1);
  sums::expand_tiles(exec, "weft::spadd_columns", tiles_,
                     sums::Columns<Ordinal>{merged_.a.entries, merged_.b.entries}, entries_,
                     row_map_);
}

}  // namespace weft::detail
