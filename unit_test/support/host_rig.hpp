// What it takes to run host kernels without an execution space, on any number of threads.
#pragma once

#include <support/host_matrix.hpp>
#include <weft/core/raw_csr.hpp>
#include <weft/core/workers.hpp>

#include <algorithm>
#include <thread>
#include <vector>

namespace weft::test {

class PlainThreads final : public detail::host::Workers {
 public:
  explicit PlainThreads(int count) : count_(count) {}
  int concurrency() const override { return count_; }

  mutable int most_workers = 0;

 private:
  void launch(const char*, int count, const std::function<void(int)>& body) const override {
    most_workers = std::max(most_workers, count);
    std::vector<std::jthread> threads;
    for (int worker = 1; worker < count; ++worker) threads.emplace_back(std::cref(body), worker);
    body(0);
  }

  int count_;
};

template <class Scalar, class Offset, class Ordinal>
struct Stored {
  explicit Stored(const HostMatrix& m)
      : row_map(m.row_map.begin(), m.row_map.end()),
        entries(m.entries.begin(), m.entries.end()),
        values(values_as<Scalar>(m.values)),
        raw{{row_map.data(), entries.data(), Ordinal(m.num_rows), Ordinal(m.num_cols),
             Offset(m.nnz())},
            values.data()} {}

  std::vector<Offset> row_map;
  std::vector<Ordinal> entries;
  std::vector<Scalar> values;
  detail::RawCsr<Scalar, Offset, Ordinal> raw;
};

}  // namespace weft::test
