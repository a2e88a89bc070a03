#include <transpose/task.hpp>

#include <support/generators.hpp>
#include <support/oracle.hpp>

#include <algorithm>

namespace weft::test {
namespace {

HostMatrix as_read(const HostMatrix& a, Taken read) {
  if (read == Taken::plain) return a;
  HostMatrix t = transposed(a);
  for (Value& value : t.values) value = read == Taken::conjugated ? std::conj(value) : value;
  return t;
}

/// Sorts and merges.
HostMatrix canonical(const HostMatrix& a) {
  return product(a, identity(a.num_cols));
}

/// Each row has the entries of both.
HostMatrix joined(const HostMatrix& a, const HostMatrix& b) {
  HostMatrix result = zeros(0, a.num_cols);
  for (Index i = 0; i < a.num_rows; ++i) {
    Row row = a.row(i);
    for (const Entry& entry : b.row(i)) row.push_back(entry);
    result.append(row);
  }
  return result;
}

HostMatrix jacobi_matrix(const HostMatrix& a, Value omega) {
  const HostMatrix merged = canonical(a);
  HostMatrix result = zeros(0, a.num_cols);
  for (Index i = 0; i < a.num_rows; ++i) {
    Row row = merged.row(i);
    const Value diagonal = std::ranges::find(row, i, &Entry::column)->value;
    for (Entry& entry : row) entry.value = -omega * entry.value / diagonal;
    row.push_back({i, 1.0});
    result.append(row);
  }
  return result;
}

}  // namespace

HostMatrix Task::expected(bool complex) const {
  std::vector<HostMatrix> m = operands;
  for (HostMatrix& operand : m) operand = complex ? operand : real_part(operand);
  const auto [left, right] = operation.reads;
  switch (operation.family) {
    case Family::transpose:
      return canonical(as_read(m[0], left));
    case Family::product:
      return product(as_read(m[0], left), as_read(m[1], right));
    case Family::ptap:
      return product(product(as_read(m[1], Taken::conjugated), m[0]), m[1]);
    case Family::rap:
      return product(product(m[0], m[1]), m[2]);
    default:
      return product(jacobi_matrix(m[0], complex ? operation.omega : operation.omega.real()), m[1]);
  }
}

std::string Task::letter(std::size_t operand) const {
  constexpr std::array letters{"A", "AB", "AP", "RAP", "AP"};
  return {letters.at(std::size_t(operation.family))[operand]};
}

HostMatrix with_diagonal(const HostMatrix& a) {
  HostMatrix result = zeros(0, a.num_cols);
  for (Index i = 0; i < a.num_rows; ++i) {
    Row row = a.row(i);
    const auto repeats = Index(std::erase_if(row, [&](const Entry& e) { return e.column == i; }));
    const Value diagonal = i % 2 == 0 ? 4.0 : -2.0;
    const auto place = std::ranges::find_if(row, [&](const Entry& e) { return e.column > i; });
    row.insert(place, {i, repeats > 1 ? diagonal - 1.0 : diagonal});
    if (repeats > 1) row.push_back({i, 1.0});
    result.append(row);
  }
  return result;
}

std::vector<Task> every_operation(std::uint64_t seed, Index size, bool disorder) {
  Generator random(seed);
  const Index coarse = size / 3 + 2;
  const auto make = [&](Index rows, Index cols) {
    const HostMatrix m = seed % 2 == 0 ? random.uniform(rows, cols, 1, std::min<Index>(cols, 5))
                                       : random.power_law(rows, cols, std::min<Index>(cols, 12));
    return disorder ? random.shuffled(random.with_repeats(m, 10)) : m;
  };
  const HostMatrix a = make(size, size);
  const HostMatrix p = make(size, coarse);
  using enum Taken;
  return {{"A^T", {}, {p}},
          {"A^H", {Family::transpose, {conjugated}}, {p}},
          {"A^T B", {Family::product, {transposed, plain}}, {p, a}},
          {"A B^H", {Family::product, {plain, conjugated}}, {p, make(size + 1, coarse)}},
          {"A^H B^T", {Family::product, {conjugated, transposed}}, {p, make(coarse + 1, size)}},
          {"ptap", {Family::ptap}, {a, p}},
          {"rap", {Family::rap}, {make(coarse + 2, size + 3), make(size + 3, size), p}},
          {"smooth", {Family::smooth, {}, {0.5, 0.25}}, {with_diagonal(a), p}}};
}

const std::vector<Task>& transpositions() {
  static const std::vector<Task> all = [] {
    Generator random(5);
    std::vector<Task> tasks;
    const auto add = [&](const std::string& name, HostMatrix a) {
      tasks.push_back({name, {Family::transpose, {Taken::conjugated}}, {std::move(a)}});
    };
    const auto stacked = [](HostMatrix top, const HostMatrix& bottom) {
      for (Index i = 0; i < bottom.num_rows; ++i) top.append(bottom.row(i));
      return top;
    };
    const HostMatrix mesh = random.stencil(12, 12, 12, true);
    add("mesh", mesh);
    const HostMatrix graph = random.power_law(1500, 1500, 300);
    const HostMatrix both_ways =
        random.with_new_values(canonical(joined(graph, transposed(graph))));
    add("undirected graph", both_ways);
    add("undirected graph, with repeats", random.with_repeats(both_ways, 1));
    add("undirected graph among empty rows",
        canonical(joined(stacked(from_rows(9000, {{{8999, 1.0}}}), zeros(8999, 9000)),
                         stacked(zeros(8999, 9000), from_rows(9000, {{{0, 2.0}}})))));
    // Too little amiss for a sample to notice.
    add("all but symmetric",
        canonical(joined(mesh, stacked(zeros(1727, 1728), from_rows(1728, {{{900, 1.0}}})))));
    add("unsorted mesh", random.shuffled(mesh));
    add("repeats", random.shuffled(random.with_repeats(random.banded(900, 700, 4), 5)));
    add("one sorted repeat", stacked(mesh, from_rows(mesh.num_cols, {{{7, 1.0}, {7, 2.0}}})));
    add("scattered", random.uniform(3000, 2500, 0, 9));
    add("wide", random.widened(random.uniform(500, 3000, 8, 12), 100'000));
    add("one long row", stacked(zeros(3, 40'000), random.uniform(1, 40'000, 35'000, 35'000)));
    add("empty rows between", stacked(stacked(ones(1, 5), zeros(9000, 5)), ones(2, 5)));
    add("crowded columns", stacked(random.banded(3000, 3000, 1), random.banded(400, 3000, 6)));
    add("long columns", random.uniform(6000, 5, 2, 4));
    HostMatrix arrow = zeros(0, 5000);
    for (Index i = 1; i < 5000; ++i) arrow.append({{0, random.value()}, {i, random.value()}});
    add("one full column", arrow);
    add("one full column, with repeats", random.with_repeats(arrow, 3));
    for (const Index size : {1, 31, 32, 33, 511, 512, 513, 1023, 1024, 1025, 2047, 2048, 2049}) {
      add("row of " + std::to_string(size), random.uniform(1, size, size, size));
      add("column of " + std::to_string(size), random.uniform(size, 1, 1, 1));
    }
    return tasks;
  }();
  return all;
}

}  // namespace weft::test
