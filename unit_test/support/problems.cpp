#include <support/problems.hpp>

#include <support/generators.hpp>
#include <support/oracle.hpp>

#include <algorithm>
#include <set>

namespace weft::test {
namespace {

Problem random_structure(Generator& random) {
  const Index m = random.any_scale(600);
  const Index k = random.any_scale(600);
  const Index n = random.any_scale(5000);
  const auto squared = [&](const char* name, const HostMatrix& a) {
    return Problem(name, a, random.with_new_values(a));
  };
  const Index left = random.any_scale(40);
  const Index right = random.any_scale(60);
  HostMatrix a;
  switch (random.between(0, 7)) {
    case 0:
      a = random.uniform(m, k, 0, left);
      return {"uniform", a, random.uniform(k, n, 0, right)};
    case 1:
      a = random.uniform(m + 500, k, 0, 1);
      return {"mostly empty", a, random.uniform(k, n, 0, 2)};
    case 2:
      a = random.power_law(m, k, 10 * left);
      return {"power law", a, random.power_law(k, n, 10 * right)};
    case 3:
      a = random.banded(m, k, left / 2, random.between(30, 100));
      return {"banded", a, random.banded(k, n, right / 2)};
    case 4:
      return squared("blocks", random.blocks(left, 1, random.between(1, 8), 1 + right % 9));
    case 5:
      return squared("equal blocks", random.blocks(left, 1 + m % 6, 1 + m % 6, 1 + right % 9));
    case 6:
      return squared("stencil", random.stencil(1 + m % 9, 1 + k % 8, 1 + n % 6, left % 2 == 0));
    default:
      a = random.uniform(1 + m % 6, k, k / 2, k);
      return {"long rows", a, random.uniform(k, 8 * n, 0, 4 * right)};
  }
}

/// `length` entries whose first and last columns are `span` - 1 apart.
Row spanning_row(Generator& random, Index length, Index span) {
  const Index first = random.between(0, 70);
  Row row = random.row(std::min(length, span), first, span);
  row.front().column = first;
  row.back().column = first + span - 1;
  return row;
}

/// Rows that together hold each column of `whole`, about three times.
std::vector<Row> overlapping_parts(Generator& random, const Row& whole) {
  std::vector<Row> parts(6);
  for (const Entry& entry : whole) {
    const Index chosen = random.between(1, (1 << parts.size()) - 1);
    for (std::size_t p = 0; p < parts.size(); ++p) {
      if ((chosen >> p & 1) != 0) parts[p].push_back({entry.column, random.value()});
    }
  }
  return parts;
}

/// The rows of B that one row of A combines.
std::vector<Row> rows_to_combine(Generator& random, Measure measure, Index size) {
  std::vector<Row> rows;
  switch (measure) {
    case Measure::a_length:
      for (const Entry& entry : random.shuffled(ones(1, size)).row(0)) {
        rows.push_back({{3 * entry.column, random.value()}});
      }
      return rows;
    case Measure::a_length_colliding:
      while (Index(rows.size()) < size) rows.push_back(random.row(1, 0, 5));
      return rows;
    case Measure::b_length:
      return {random.row(size, 0, 2 * size)};
    case Measure::products:
      for (Index parts = 5, left = size; parts > 0; left -= left / parts, --parts) {
        rows.push_back(random.row(left / parts, 0, size));
      }
      return rows;
    case Measure::c_length:
      return overlapping_parts(random, random.row(size, random.between(0, 70), size));
    case Measure::c_length_scattered:
      return overlapping_parts(random, random.row(size, 0, 20'000'000));
    case Measure::span_short_row:
      return overlapping_parts(random, spanning_row(random, 6, size));
    case Measure::span_long_row:
      return overlapping_parts(random, spanning_row(random, 1000, size));
  }
  return rows;
}

}  // namespace

const HostMatrix& Problem::expected(bool complex) const {
  auto& known = products_[complex ? 1 : 0];
  if (!known) known = complex ? product(a, b) : product(real_part(a), real_part(b));
  return *known;
}

Problem random_problem(std::uint64_t seed) {
  Generator random(seed);
  Problem problem = random_structure(random);
  const auto sometimes = [&](const std::string& change) {
    const bool now = random.between(0, 3) == 0;
    if (now) problem.name += ", " + change;
    return now;
  };
  const auto disorder = [&](HostMatrix& operand, const std::string& name) {
    if (sometimes("repeats in " + name)) {
      operand = random.with_repeats(operand, random.any_scale(50));
    }
    if (sometimes(name + " unsorted")) operand = random.shuffled(operand, random.any_scale(100));
  };
  if (sometimes("wide")) {
    problem.b = random.widened(problem.b, problem.b.num_cols + random.any_scale(2'000'000'000));
  }
  disorder(problem.a, "A");
  disorder(problem.b, "B");
  problem.name += ", seed " + std::to_string(seed);
  return problem;
}

Problem mixed_problem() {
  Generator random(1);
  HostMatrix a = zeros(0, 2000);
  HostMatrix b = zeros(0, 30'000);
  while (b.num_rows < a.num_cols) b.append(random.row(random.any_scale(128) - 1, 0, b.num_cols));
  for (int i = 0; i < 300; ++i) {
    a.append(random.row(random.any_scale(i % 10 == 0 ? 2000 : 30) - 1, 0, a.num_cols));
  }
  a.append(random.row(a.num_cols, 0, a.num_cols));
  return {"mixed", a, b};
}

std::vector<Index> threshold_sizes(Index most) {
  std::set<Index> sizes;
  for (Index power = 1; power <= most; power *= 2) {
    for (const Index edge : {power, 3 * power}) {
      if (edge <= most) sizes.insert({std::max<Index>(edge - 1, 1), edge, edge + 1});
    }
  }
  return {sizes.begin(), sizes.end()};
}

Problem threshold_problem(Measure measure, const std::vector<Index>& sizes) {
  Generator random(sizes.back());
  HostMatrix a;
  HostMatrix b;
  for (const Index size : sizes) {
    const std::vector<Row> rows = rows_to_combine(random, measure, size);
    a.append(random.row(Index(rows.size()), b.num_rows, Index(rows.size())));
    for (const Row& row : rows) b.append(row);
  }
  a.num_cols = b.num_rows;
  b.num_cols = *std::max_element(b.entries.begin(), b.entries.end()) + 1;
  return {"measure " + std::to_string(int(measure)) + ", sizes " + std::to_string(sizes.front()) +
              " to " + std::to_string(sizes.back()),
          std::move(a), std::move(b)};
}

}  // namespace weft::test
