#include <support/subject_test.hpp>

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

std::ostream& operator<<(std::ostream& stream, const MatrixType& subject) {
  return stream << subject.name;
}

DeviceMatrix Transfers::upload(const HostMatrix& a) const {
  const auto allocate = [&](std::size_t length, std::size_t size) {
    if (length == 0) return Array();
    const std::shared_ptr<void> owner = instance->allocate(length * size);
    return Array{owner, owner.get(), Index(length)};
  };
  DeviceMatrix result{a.num_rows, a.num_cols, allocate(a.row_map.size(), type_.offset_size),
                      allocate(a.entries.size(), type_.ordinal_size),
                      allocate(a.values.size(), type_.scalar_size)};
  overwrite(result, a);
  return result;
}

void Transfers::overwrite(const DeviceMatrix& target, const HostMatrix& a) const {
  instance->write(target.row_map.data, encode(a.row_map, type_.offset_size));
  instance->write(target.entries.data, encode(a.entries, type_.ordinal_size));
  instance->write(target.values.data, type_.encode(a.values));
}

void Transfers::fill_with_nan(const Array& values) const {
  instance->write(values.data, Bytes(values.length * type_.scalar_size, std::byte{0xFF}));
}

std::vector<Index> Transfers::read_indices(const Array& array, std::size_t size, Index first,
                                           Index last) const {
  const Bytes bytes = read_elements(*instance, array, size, first, last);
  return size == 4 ? decode_as<std::int32_t>(bytes) : decode_as<std::int64_t>(bytes);
}

HostMatrix Transfers::download(const DeviceMatrix& a) const {
  return {a.num_rows, a.num_cols, read_indices(a.row_map, type_.offset_size, 0, a.row_map.length),
          read_indices(a.entries, type_.ordinal_size, 0, a.entries.length),
          type_.decode(bits_of(a.values))};
}

HostMatrix Transfers::download(const DeviceMatrix& a, Index first, Index last) const {
  std::vector<Index> row_map = read_indices(a.row_map, type_.offset_size, first, last + 1);
  const Index begin = std::clamp<Index>(row_map.front(), 0, a.entries.length);
  const Index end = std::clamp<Index>(row_map.back(), begin, a.entries.length);
  for (Index& offset : row_map) offset -= begin;
  return {last - first, a.num_cols, row_map,
          read_indices(a.entries, type_.ordinal_size, begin, end),
          type_.decode(read_elements(*instance, a.values, type_.scalar_size, begin, end))};
}

Bytes Transfers::bits_of(const Array& values) const {
  return read_elements(*instance, values, type_.scalar_size, 0, values.length);
}

HostMatrix Transfers::as_stored(HostMatrix a) const {
  a.values = type_.decode(type_.encode(a.values));
  return a;
}

}  // namespace weft::test
