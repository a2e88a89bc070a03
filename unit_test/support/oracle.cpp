#include <support/oracle.hpp>

#include <algorithm>
#include <set>

namespace weft::test {

HostMatrix product(const HostMatrix& a, const HostMatrix& b) {
  HostMatrix c = zeros(0, b.num_cols);
  Row terms;
  Row sums;
  for (Index i = 0; i < a.num_rows; ++i) {
    terms.clear();
    for (Index k = a.row_map[i]; k < a.row_map[i + 1]; ++k) {
      for (Index l = b.row_map[a.entries[k]]; l < b.row_map[a.entries[k] + 1]; ++l) {
        terms.push_back({b.entries[l], a.values[k] * b.values[l]});
      }
    }
    std::stable_sort(terms.begin(), terms.end(),
                     [](const Entry& x, const Entry& y) { return x.column < y.column; });
    sums.clear();
    for (const Entry& term : terms) {
      if (sums.empty() || sums.back().column != term.column) sums.push_back({term.column, 0.0});
      sums.back().value += term.value;
    }
    c.append(sums);
  }
  return c;
}

HostMatrix masked(const HostMatrix& a, const HostMatrix& mask, bool complement) {
  HostMatrix c = zeros(0, a.num_cols);
  for (Index i = 0; i < a.num_rows; ++i) {
    const std::set<Index> places(mask.entries.begin() + mask.row_map[i],
                                 mask.entries.begin() + mask.row_map[i + 1]);
    Row row = a.row(i);
    std::erase_if(row, [&](const Entry& x) { return places.contains(x.column) == complement; });
    c.append(row);
  }
  return c;
}

std::vector<double> rounding_bounds(HostMatrix a, HostMatrix b, double epsilon) {
  const auto product_of = [&](auto map) {
    for (Value& value : a.values) value = map(value);
    for (Value& value : b.values) value = map(value);
    return product(a, b).values;
  };
  const auto magnitudes = product_of([](Value value) { return std::abs(value); });
  const auto term_counts = product_of([](Value) { return 1.0; });
  // A term is rounded a few times on its way in, and once more for each addition.
  std::vector<double> bounds(magnitudes.size());
  for (std::size_t k = 0; k < bounds.size(); ++k) {
    bounds[k] = 2 * epsilon * (term_counts[k].real() + 4) * magnitudes[k].real();
  }
  return bounds;
}

}  // namespace weft::test
