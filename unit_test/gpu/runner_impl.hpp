// Drives the GPU back end on any host space, without the engine, which would choose the host's own.
#pragma once

#include "runner.hpp"

#include <weft/core/sorted_rows_impl.hpp>
#include <weft/spgemm/gpu/gpu_spgemm.hpp>
#include <weft/spgemm/gpu/planner_impl.hpp>

#include <cstdlib>

namespace weft::test {

/// Starts every array as junk, as on a device.
inline constexpr int junk = 0x5A;

struct VectorStorage final : detail::ResultStorage {
  void* allocate(Array array, std::int64_t length) override {
    if (array == Array::values) return (values = std::vector<double>(length, junk)).data();
    return ((array == Array::row_map ? row_map : entries) = std::vector<int>(length, junk)).data();
  }

  std::vector<int> row_map, entries;
  std::vector<double> values;
};

struct Operand {
  explicit Operand(const HostMatrix& a)
      : row_map(a.row_map.begin(), a.row_map.end()),
        entries(a.entries.begin(), a.entries.end()),
        values(values_as<double>(a.values)),
        raw{{row_map.data(), entries.data(), int(a.num_rows), int(a.num_cols), int(a.nnz())},
            values.data()} {}

  std::vector<int> row_map, entries;
  std::vector<double> values;
  detail::RawCsr<double, int, int> raw;
};

template <class Space>
HostMatrix multiply_on(const HostMatrix& left, const HostMatrix& right, Request request) {
  detail::MemoryLedger ledger(
      {[](const char*, std::size_t bytes) { return std::memset(new char[bytes], junk, bytes); },
       [](const char*, void* data, std::size_t) { delete[] static_cast<char*>(data); }},
      request.budget);
  detail::GpuSpgemm<Space, double, int, int> kernels(ledger);
  const Space exec{};
  const Operand a(left);
  const Operand b(right);
  VectorStorage storage;
  detail::Result<int, int> c(storage, a.raw.pattern.num_rows, b.raw.pattern.num_cols);
  if (request.planned) {
    kernels.symbolic(exec, a.raw.pattern, b.raw.pattern, c);
    kernels.numeric(exec, a.raw, b.raw, c.pattern(), c.allocate_values<double>());
  } else {
    kernels.multiply(exec, a.raw, b.raw, c);
  }
  return {left.num_rows,
          right.num_cols,
          {storage.row_map.begin(), storage.row_map.end()},
          {storage.entries.begin(), storage.entries.end()},
          values_from(storage.values.data(), Index(storage.values.size()))};
}

}  // namespace weft::test
