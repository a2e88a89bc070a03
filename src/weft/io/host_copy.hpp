// A device matrix's arrays in host memory, where text is parsed and formatted.
#pragma once

#include <weft/core/result.hpp>
#include <weft/io/executor.hpp>

#include <array>
#include <memory>

namespace weft::detail {

template <class Scalar, class Offset, class Ordinal>
class HostCopy final : public ResultStorage {
 public:
  using Csr = RawCsr<Scalar, Offset, Ordinal>;

  void* allocate(Array array, std::int64_t length) override {
    Held& held = arrays_[std::size_t(array)];
    held.data.reset();
    held.data.reset(new std::byte[bytes(array, length)]);
    held.length = length;
    return held.data.get();
  }

  /// Copies what has been allocated here into `storage`.
  void upload(const Executor& executor, ResultStorage& storage) const {
    const Held& row_map = arrays_[std::size_t(Array::row_map)];
    Result<Offset, Ordinal> result(storage, Ordinal(row_map.length - 1), 0);
    const auto copy = [&](void* to, Array array) {
      const Held& held = arrays_[std::size_t(array)];
      executor.copy_to_device(to, held.data.get(), bytes(array, held.length));
    };
    copy(result.allocate_row_map(), Array::row_map);
    copy(result.allocate_entries(arrays_[std::size_t(Array::entries)].length), Array::entries);
    copy(result.template allocate_values<Scalar>(), Array::values);
  }

  /// `a` must have an entry. The copy lasts as long as this object.
  Csr download(const Executor& executor, Csr a) {
    const auto copy = [&]<class T>(const T*& data, Array array, std::int64_t length) {
      void* const to = allocate(array, length);
      executor.copy_to_host(to, data, bytes(array, length));
      data = static_cast<const T*>(to);
    };
    copy(a.pattern.row_map, Array::row_map, std::int64_t(a.pattern.num_rows) + 1);
    copy(a.pattern.entries, Array::entries, a.pattern.nnz);
    copy(a.values, Array::values, a.pattern.nnz);
    return a;
  }

 private:
  struct Held {
    std::unique_ptr<std::byte[]> data;
    std::int64_t length = 0;
  };

  static std::size_t bytes(Array array, std::int64_t length) {
    constexpr std::array<std::size_t, 3> widths = {sizeof(Offset), sizeof(Ordinal), sizeof(Scalar)};
    return widths[std::size_t(array)] * std::size_t(length);
  }

  std::array<Held, 3> arrays_;
};

}  // namespace weft::detail
