#include <spadd/problems.hpp>

#include <array>
#include <map>

namespace weft::test {
namespace {

/// One row with columns first, first + stride, and so on.
HostMatrix comb(Generator& generator, Index num_cols, Index length, Index first, Index stride) {
  Row row;
  for (Index k = 0; k < length; ++k) row.push_back({first + k * stride, generator.value()});
  return from_rows(num_cols, {row});
}

}  // namespace

HostMatrix sum(Value alpha, const HostMatrix& a, Value beta, const HostMatrix& b) {
  HostMatrix c = zeros(0, a.num_cols);
  for (Index i = 0; i < a.num_rows; ++i) {
    std::map<Index, Value> sums;
    for (const Entry& entry : a.row(i))
      sums[entry.column] += alpha == 0. ? 0. : alpha * entry.value;
    for (const Entry& entry : b.row(i)) sums[entry.column] += beta == 0. ? 0. : beta * entry.value;
    Row row;
    for (const auto& [column, value] : sums) row.push_back({column, value});
    c.append(row);
  }
  return c;
}

std::vector<Addends> straddling_addends(Index tile) {
  Generator g(1);
  std::vector<Addends> all;
  const Index wide = 8 * tile;
  for (const Index length :
       {tile / 2 - 1, tile / 2, tile / 2 + 1, tile - 1, tile, tile + 1, 2 * tile + 1}) {
    const std::string suffix = " of " + std::to_string(length);
    const HostMatrix evens = comb(g, wide, length, 2, 2);
    all.push_back({"equal rows" + suffix, evens, g.with_new_values(evens)});
    all.push_back({"rows equal after one step" + suffix, evens, comb(g, wide, length + 1, 0, 2)});
    all.push_back({"interleaved rows" + suffix, evens, comb(g, wide, length, 1, 2)});
    all.push_back({"consecutive rows" + suffix, comb(g, wide, length, length, 1),
                   comb(g, wide, length, 0, 1)});
    all.push_back({"a row alone" + suffix, zeros(1, wide), evens});
    HostMatrix late = zeros(length, 9);
    late.append(g.row(5, 0, 9));
    all.push_back({"empty rows" + suffix, late, g.with_new_values(late)});
  }
  HostMatrix left = zeros(0, 48);
  HostMatrix right = left;
  for (Index pair = 0; pair < 35 * 35; ++pair) {
    left.append(g.row(pair / 35, 0, 48));
    right.append(g.row(pair % 35, 0, 48));
  }
  all.push_back({"every pair of short lengths", left, right});
  const Index widest = std::numeric_limits<std::int32_t>::max();
  all.push_back({"the greatest columns", comb(g, widest, 40, widest - 40, 1),
                 comb(g, widest, 3, 0, widest / 2)});
  return all;
}

Addends random_addends(Generator& g, Index size) {
  const Index rows = g.any_scale(size / 2);
  const Index cols = g.any_scale(size);
  const Index longest = std::min(g.any_scale(size / rows), cols);
  const auto operand = [&] {
    HostMatrix m =
        g.between(0, 1) == 0 ? g.uniform(rows, cols, 0, longest) : g.power_law(rows, cols, longest);
    if (g.between(0, 5) == 0) m = g.with_repeats(m, g.any_scale(50));
    return g.between(0, 5) == 0 ? g.shuffled(m, g.any_scale(100)) : m;
  };
  const HostMatrix a = operand();
  return {"random", a, g.between(0, 5) == 0 ? g.with_new_values(a) : operand()};
}

HostMatrix damaged(Generator& g, HostMatrix a) {
  constexpr Index most = std::numeric_limits<std::int32_t>::max();
  if (g.between(0, 1) == 0) {
    const std::array<Index, 4> columns{-1, -most - 1, a.num_cols, most};
    a.entries[g.between(0, a.nnz() - 1)] = columns[g.between(0, 3)];
  } else {
    const Index i = g.between(0, a.num_rows);
    const std::array<Index, 5> offsets{-1, -most - 1, most,
                                       i < a.num_rows ? a.row_map[i + 1] + 1 : a.nnz() - 1,
                                       i > 0 ? a.row_map[i - 1] - 1 : 1};
    a.row_map[i] = offsets[g.between(0, 4)];
  }
  return a;
}

HostMatrix disturbed(Generator& g, HostMatrix a) {
  const Index i = g.between(0, a.num_rows - 1);
  if (a.row_map[i + 1] - a.row_map[i] < 2) return a;
  const Index k = g.between(a.row_map[i], a.row_map[i + 1] - 2);
  std::swap(a.entries[k], a.entries[k + 1]);
  if (g.between(0, 1) == 0) a.entries[k] = a.entries[k + 1];
  return a;
}

}  // namespace weft::test
