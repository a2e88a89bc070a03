#include "fixture.hpp"

#include <numeric>

namespace weft::test {

DeviceMatrix OperationsTest::run(const Request& request,
                                 const std::shared_ptr<void>& handle) const {
  return subject().run(*instance, handle.get(), request);
}

void OperationsTest::refill(const std::shared_ptr<void>& handle, const Request& request,
                            const DeviceMatrix& b) const {
  subject().refill(*instance, handle.get(), request, b);
}

testing::AssertionResult OperationsTest::gives(const Request& request,
                                               const HostMatrix& expected) const {
  if (auto same = matches(result(request), expected); !same) return same;
  const auto handle = subject().make_handle({});
  const DeviceMatrix b = run(request, handle);
  if (auto same = matches(download(b), expected); !same) return same << " with a handle";
  Request doubled = request;
  std::vector<Value> values = values_of(request.a.values);
  for (Value& value : values) value *= 2;
  doubled.a.values = scalars(values);
  fill_with_nan(b.values);
  refill(handle, doubled, b);
  return matches(download(b), scaled(expected, 2)) << " after a refill";
}

Array OperationsTest::ordinals(const std::vector<Index>& indices) const {
  return upload({0, 0, {}, indices, {}}).entries;
}

Array OperationsTest::scalars(const std::vector<Value>& values) const {
  return upload({0, 0, {}, {}, values}).values;
}

std::vector<Value> OperationsTest::values_of(const Array& values) const {
  return subject().decode(bits_of(values));
}

DeviceMatrix OperationsTest::upload_coo(Index num_rows, Index num_cols,
                                        const Triplets& triplets) const {
  std::vector<Index> rows;
  HostMatrix rest{num_rows, num_cols, {}, {}, {}};
  for (const Triplet& t : triplets) {
    rows.push_back(t.row);
    rest.entries.push_back(t.column);
    rest.values.push_back(t.value);
  }
  DeviceMatrix coo = upload(rest);
  coo.row_map = ordinals(rows);
  return coo;
}

std::vector<HostMatrix> OperationsTest::samples() {
  const Index width = subject().representative ? 4800 : 300;
  std::vector<Row> gaps(300);
  gaps[20] = random.row(subject().representative ? 4500 : 100, 0, width);
  gaps[21] = random.row(3, 0, 30);
  gaps[250] = random.row(40, 230, 60);
  std::vector<HostMatrix> all{zeros(0, 0), zeros(0, 6), zeros(6, 0), zeros(6, 12)};
  for (const HostMatrix& a : {ones(6, 12), random.uniform(120, 66, 0, 9),
                              random.power_law(60, 240, 200), from_rows(width, gaps)}) {
    all.push_back(as_stored(a));
    all.push_back(as_stored(random.shuffled(random.with_repeats(a, 10))));
  }
  all.push_back(as_stored(random.with_repeats(random.banded(48, 48, 2), 5)));
  all.push_back(as_stored(reversed(random.stencil(6, 3, 2, true))));
  return all;
}

std::vector<Index> OperationsTest::random_order(Index length) {
  std::vector<Index> order(length);
  std::iota(order.begin(), order.end(), 0);
  for (Index i = 1; i < length; ++i) std::swap(order[i], order[random.between(0, i)]);
  return order;
}

}  // namespace weft::test
