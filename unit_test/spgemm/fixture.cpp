#include <spgemm/fixture.hpp>

#include <support/oracle.hpp>

#include <algorithm>

namespace weft::test {
namespace {

template <class Narrow>
Bytes encode_as(const std::vector<Index>& indices) {
  const std::vector<Narrow> narrow(indices.begin(), indices.end());
  const auto* first = reinterpret_cast<const std::byte*>(narrow.data());
  return {first, first + narrow.size() * sizeof(Narrow)};
}

Bytes encode(const std::vector<Index>& indices, std::size_t size) {
  return size == 4 ? encode_as<std::int32_t>(indices) : encode_as<std::int64_t>(indices);
}

template <class Narrow>
std::vector<Index> decode_as(const Bytes& bytes) {
  const auto* first = reinterpret_cast<const Narrow*>(bytes.data());
  return {first, first + bytes.size() / sizeof(Narrow)};
}

Bytes read_elements(const Instance& instance, const Array& array, std::size_t size, Index first,
                    Index last) {
  return instance.read(static_cast<const std::byte*>(array.data) + first * size,
                       (last - first) * size);
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Subject& subject) {
  return stream << subject.name;
}

const std::vector<Subject>& all_subjects() {
  static const std::vector<Subject> subjects = [] {
    std::vector<Subject> all = weft_subjects();
    for (const Subject& subject : kokkos_kernels_subjects()) all.push_back(subject);
    return all;
  }();
  return subjects;
}

std::vector<Subject> representative_subjects() {
  std::vector<Subject> subjects = all_subjects();
  std::erase_if(subjects, [](const Subject& subject) { return !subject.representative; });
  return subjects;
}

HostMatrix small_p() {
  return from_dense({{1, 2}, {0, 3}});
}

HostMatrix small_q() {
  return from_dense({{4, 0}, {5, 6}});
}

HostMatrix small_pq() {
  return from_dense({{14, 12}, {15, 18}});
}

const Problem& mixed() {
  static const Problem problem = mixed_problem();
  return problem;
}

std::unique_ptr<Handle> SpgemmTest::make_handle(SpgemmOptions options) const {
  options.backend = subject().backend;
  return subject().make_handle(*instance, options);
}

DeviceMatrix SpgemmTest::upload(const HostMatrix& a) const {
  const auto allocate = [&](std::size_t length, std::size_t size) {
    if (length == 0) return Array();
    const std::shared_ptr<void> owner = instance->allocate(length * size);
    return Array{owner, owner.get(), Index(length)};
  };
  DeviceMatrix result{a.num_rows, a.num_cols, allocate(a.row_map.size(), subject().offset_size),
                      allocate(a.entries.size(), subject().ordinal_size),
                      allocate(a.values.size(), subject().scalar_size)};
  overwrite(result, a);
  return result;
}

void SpgemmTest::overwrite(const DeviceMatrix& target, const HostMatrix& a) const {
  instance->write(target.row_map.data, encode(a.row_map, subject().offset_size));
  instance->write(target.entries.data, encode(a.entries, subject().ordinal_size));
  instance->write(target.values.data, subject().encode(a.values));
}

void SpgemmTest::fill_with_nan(const Array& values) const {
  instance->write(values.data, Bytes(values.length * subject().scalar_size, std::byte{0xFF}));
}

std::vector<Index> SpgemmTest::read_indices(const Array& array, std::size_t size, Index first,
                                            Index last) const {
  const Bytes bytes = read_elements(*instance, array, size, first, last);
  return size == 4 ? decode_as<std::int32_t>(bytes) : decode_as<std::int64_t>(bytes);
}

HostMatrix SpgemmTest::download(const DeviceMatrix& a) const {
  return {a.num_rows, a.num_cols,
          read_indices(a.row_map, subject().offset_size, 0, a.row_map.length),
          read_indices(a.entries, subject().ordinal_size, 0, a.entries.length),
          subject().decode(bits_of(a.values))};
}

HostMatrix SpgemmTest::download(const DeviceMatrix& a, Index first, Index last) const {
  std::vector<Index> row_map = read_indices(a.row_map, subject().offset_size, first, last + 1);
  const Index begin = std::clamp<Index>(row_map.front(), 0, a.entries.length);
  const Index end = std::clamp<Index>(row_map.back(), begin, a.entries.length);
  for (Index& offset : row_map) offset -= begin;
  return {last - first, a.num_cols, row_map,
          read_indices(a.entries, subject().ordinal_size, begin, end),
          subject().decode(read_elements(*instance, a.values, subject().scalar_size, begin, end))};
}

Bytes SpgemmTest::bits_of(const Array& values) const {
  return read_elements(*instance, values, subject().scalar_size, 0, values.length);
}

HostMatrix SpgemmTest::as_stored(HostMatrix a) const {
  a.values = subject().decode(subject().encode(a.values));
  return a;
}

testing::AssertionResult SpgemmTest::multiplies(Handle& handle, const DeviceMatrix& a,
                                                const DeviceMatrix& b, const HostMatrix& expected,
                                                const std::vector<double>& bounds) const {
  if (auto result = matches(download(handle.multiply(a, b)), expected, bounds); !result) {
    return result << " (spgemm)";
  }
  const DeviceMatrix c = handle.symbolic(a, b);
  fill_with_nan(c.values);
  handle.numeric(a, b, c);
  return matches(download(c), expected, bounds) << " (spgemm_symbolic and spgemm_numeric)";
}

testing::AssertionResult SpgemmTest::multiplies(Handle& handle, const HostMatrix& a,
                                                const HostMatrix& b,
                                                const HostMatrix& expected) const {
  return multiplies(handle, upload(a), upload(b), expected);
}

testing::AssertionResult SpgemmTest::solves(Handle& handle, const Problem& problem) const {
  return multiplies(handle, problem.a, problem.b, problem.expected(subject().complex))
         << " on " << problem.name;
}

testing::AssertionResult SpgemmTest::approximates(Handle& handle, const HostMatrix& a,
                                                  const HostMatrix& b) const {
  const HostMatrix left = as_stored(a);
  const HostMatrix right = as_stored(b);
  return multiplies(handle, upload(left), upload(right), product(left, right),
                    rounding_bounds(left, right, subject().epsilon));
}

testing::AssertionResult SpgemmTest::works(Handle& handle) const {
  return multiplies(handle, small_p(), small_q(), small_pq());
}

}  // namespace weft::test
