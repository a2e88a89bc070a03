#include <support/generators.hpp>

#include <algorithm>
#include <bit>
#include <set>

namespace weft::test {

// The standard distributions differ between libraries, and a seed must mean one matrix.
Index Generator::between(Index least, Index most) {
  return least + Index(bits_() % (std::uint64_t(most - least) + 1));
}

Index Generator::any_scale(Index most) {
  const Index scale = Index(1) << between(0, Index(std::bit_width(std::uint64_t(most))) - 1);
  return between(scale, std::min(most, 2 * scale - 1));
}

Value Generator::value() {
  const auto part = [&] {
    const Index number = between(-4, 3);
    return double(number < 0 ? number : number + 1);
  };
  return {part(), part()};
}

Row Generator::row(Index length, Index first, Index span) {
  // Sorted draws that may repeat become distinct when each moves up by its rank.
  std::vector<Index> draws(length);
  for (Index& draw : draws) draw = between(0, span - length);
  std::sort(draws.begin(), draws.end());
  Row result;
  for (Index k = 0; k < length; ++k) result.push_back({first + draws[k] + k, value()});
  return result;
}

HostMatrix Generator::uniform(Index num_rows, Index num_cols, Index shortest, Index longest) {
  HostMatrix a = zeros(0, num_cols);
  while (a.num_rows < num_rows) {
    a.append(row(std::min(between(shortest, longest), num_cols), 0, num_cols));
  }
  return a;
}

HostMatrix Generator::power_law(Index num_rows, Index num_cols, Index longest) {
  HostMatrix a = zeros(0, num_cols);
  while (a.num_rows < num_rows) {
    // The hubs come first, among the rows as among the columns.
    const Index length = chance(10) ? 0 : between(1, 3) + longest / between(1, a.num_rows + 1);
    std::set<Index> columns;
    for (Index k = 0; k < length; ++k) columns.insert(any_scale(num_cols) - 1);
    Row entries;
    for (const Index column : columns) entries.push_back({column, value()});
    a.append(entries);
  }
  return a;
}

HostMatrix Generator::banded(Index num_rows, Index num_cols, Index half_width, Index percent) {
  HostMatrix a = zeros(0, num_cols);
  for (Index i = 0; i < num_rows; ++i) {
    const Index middle = i * num_cols / num_rows;
    Row entries;
    for (Index j = middle - half_width; j <= middle + half_width; ++j) {
      if (j >= 0 && j < num_cols && chance(percent)) entries.push_back({j, value()});
    }
    a.append(entries);
  }
  return a;
}

HostMatrix Generator::blocks(Index block_rows, Index smallest, Index largest, Index neighbours) {
  std::vector<Index> starts{0};
  for (Index i = 0; i < block_rows; ++i) {
    starts.push_back(starts.back() + between(smallest, largest));
  }
  HostMatrix a = zeros(0, starts.back());
  for (Index i = 0; i < block_rows; ++i) {
    const Index span = std::min(block_rows, 3 * neighbours);
    const Index first = std::clamp<Index>(i - span / 2, 0, block_rows - span);
    Row entries;
    for (const Entry& block : row(std::min(span, between(1, neighbours)), first, span)) {
      for (Index j = starts[block.column]; j < starts[block.column + 1]; ++j) {
        entries.push_back({j, 0.0});
      }
    }
    while (a.num_rows < starts[i + 1]) a.append(entries);
  }
  return with_new_values(a);
}

HostMatrix Generator::stencil(Index nx, Index ny, Index nz, bool corners) {
  const auto inside = [](Index place, Index size) { return place >= 0 && place < size; };
  HostMatrix a = zeros(0, nx * ny * nz);
  for (Index i = 0; i < a.num_cols; ++i) {
    Row entries;
    for (Index step = 0; step < 27; ++step) {
      const Index dx = step % 3 - 1;
      const Index dy = step / 3 % 3 - 1;
      const Index dz = step / 9 - 1;
      if ((corners || dx * dx + dy * dy + dz * dz <= 1) && inside(i % nx + dx, nx) &&
          inside(i / nx % ny + dy, ny) && inside(i / nx / ny + dz, nz)) {
        entries.push_back({i + dx + nx * (dy + ny * dz), value()});
      }
    }
    a.append(entries);
  }
  return a;
}

HostMatrix Generator::widened(HostMatrix a, Index num_cols) {
  const Row places = row(a.num_cols, 0, num_cols);
  for (Index& column : a.entries) column = places[column].column;
  a.num_cols = num_cols;
  return a;
}

HostMatrix Generator::shuffled(const HostMatrix& a, Index percent) {
  HostMatrix result = zeros(0, a.num_cols);
  for (Index i = 0; i < a.num_rows; ++i) {
    Row entries = a.row(i);
    for (Index k = chance(percent) ? Index(entries.size()) - 1 : 0; k > 0; --k) {
      std::swap(entries[k], entries[between(0, k)]);
    }
    result.append(entries);
  }
  return result;
}

HostMatrix Generator::with_repeats(const HostMatrix& a, Index percent) {
  HostMatrix result = zeros(0, a.num_cols);
  for (Index i = 0; i < a.num_rows; ++i) {
    Row entries;
    for (const Entry& entry : a.row(i)) {
      entries.push_back(entry);
      for (Index more = chance(percent) ? between(1, 3) : 0; more > 0; --more) {
        entries.push_back({entry.column, value()});
      }
    }
    result.append(entries);
  }
  return result;
}

HostMatrix Generator::with_new_values(HostMatrix a) {
  for (Value& number : a.values) number = value();
  return a;
}

HostMatrix Generator::with_fractions(HostMatrix a) {
  const auto part = [&] {
    constexpr Index most = Index(1) << 52;
    const auto digits = double(between(-most, most));
    return std::ldexp(digits, int(between(-58, -46)));
  };
  for (Value& number : a.values) number = {part(), part()};
  return a;
}

}  // namespace weft::test
