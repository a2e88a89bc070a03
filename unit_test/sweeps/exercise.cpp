#include <sweeps/exercise.hpp>

#include <algorithm>
#include <cmath>

namespace weft::test {

Draw::Draw(const Transfers& transfers, std::uint64_t seed, Index size)
    : Generator(seed), transfers_(transfers), size_(size), special_(between(0, 4) == 0) {}

Index Draw::extent() {
  if (between(0, 39) == 0) return 0;
  return between(0, 1) == 0 ? any_scale(size_) : between(1, size_);
}

Value Draw::scalar() {
  return transfers_.as_stored(with_new_values(ones(1, 1))).values[0];
}

HostMatrix Draw::matrix(Index num_rows, Index num_cols) {
  if (num_rows == 0 || num_cols == 0) return zeros(num_rows, num_cols);
  const Index length = any_scale(24);
  switch (between(0, 5)) {
    case 0:
      return disordered(uniform(num_rows, num_cols, 0, length));
    case 1:
      return disordered(uniform(num_rows, num_cols, length, length));
    case 2:
      return disordered(uniform(num_rows, num_cols, 0, 1));
    case 3:
      return disordered(power_law(num_rows, num_cols, 10 * length));
    case 4:
      return disordered(banded(num_rows, num_cols, length / 2, between(0, 1) == 0 ? 100 : 60));
    default:
      HostMatrix a = zeros(0, num_cols);
      const Index long_row = between(0, num_rows - 1);
      while (a.num_rows < num_rows) {
        a.append(row(between(0, a.num_rows == long_row ? num_cols : std::min<Index>(num_cols, 2)),
                     0, num_cols));
      }
      return disordered(a);
  }
}

HostMatrix Draw::square() {
  const Index size = extent();
  const Index kind = between(0, 2);
  if (kind == 0 || size == 0) return matrix(size, size);
  if (kind == 1) {
    const Index nx = any_scale(size);
    const Index ny = any_scale(size / nx);
    return disordered(stencil(nx, ny, size / nx / ny, between(0, 1) == 0));
  }
  const Index largest = between(1, 6);
  const Index smallest = between(0, 1) == 0 ? 1 : largest;
  return disordered(blocks(1 + size / largest, smallest, largest, between(1, 5)));
}

HostMatrix Draw::matrix() {
  if (between(0, 2) == 0) return square();
  const Index num_rows = extent();
  return matrix(num_rows, extent());
}

HostMatrix Draw::dense(Index num_rows, Index num_cols) {
  return filled(ones(num_rows, num_cols));
}

HostMatrix Draw::filled(HostMatrix a, Index each) {
  a.values.resize(a.nnz() * each);
  a = with_new_values(a);
  for (Index count = special_ && a.nnz() > 0 ? between(0, 3) : 0; count > 0; --count) {
    const double special = std::array{NAN, INFINITY, -INFINITY}.at(between(0, 2));
    a.values[between(0, a.nnz() * each - 1)] = special;
  }
  return transfers_.as_stored(a);
}

HostMatrix Draw::disordered(HostMatrix a) {
  if (between(0, 3) == 0) a = with_repeats(a, any_scale(30));
  if (between(0, 3) == 0) a = shuffled(a, any_scale(100));
  return filled(a);
}

std::vector<std::function<void(std::vector<Exercise>&)>>& exercise_lists() {
  static std::vector<std::function<void(std::vector<Exercise>&)>> lists;
  return lists;
}

testing::AssertionResult agrees(HostMatrix actual, HostMatrix expected) {
  for (HostMatrix* m : {&actual, &expected}) {
    for (Value& value : m->values) {
      if (!std::isfinite(value.real()) || !std::isfinite(value.imag())) value = INFINITY;
    }
  }
  if (actual == expected) return testing::AssertionSuccess();
  if (is_sorted_csr(expected)) return matches(actual, expected);
  const auto [found, right] = std::ranges::mismatch(actual.values, expected.values);
  if (found == actual.values.end() || right == expected.values.end()) {
    return testing::AssertionFailure() << "the shapes or patterns differ";
  }
  return testing::AssertionFailure()
         << "value " << found - actual.values.begin() << " is " << *found << ", not " << *right;
}

testing::AssertionResult in_each_form(
    const Transfers& transfers, const Case& posed,
    const std::function<DeviceMatrix(const Uploaded&, bool plan)>& start,
    const std::function<void(const Uploaded&, const DeviceMatrix&)>& refill) {
  Uploaded first;
  Uploaded second;
  for (const HostMatrix& operand : posed.operands) {
    first.push_back(transfers.upload(operand));
    second.push_back(transfers.upload(operand));
  }
  auto result = agrees(transfers.download(start(first, false)), posed.expected);
  if (!result) return result << ", in one call";
  const DeviceMatrix c = start(first, true);
  transfers.fill_with_nan(c.values);
  refill(second, c);
  result = agrees(transfers.download(c), posed.expected);
  if (!result) return result << ", by plan";
  for (std::size_t i = 0; i < first.size(); ++i) {
    result = agrees(transfers.download(first[i]), posed.operands[i]);
    if (!result) return result << ", in operand " << i << " afterwards";
  }
  return result;
}

}  // namespace weft::test
