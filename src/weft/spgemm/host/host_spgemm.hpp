// SpGEMM on host threads, one row at a time through a dense accumulator.
#pragma once

#include <weft/core/pattern_checks.hpp>
#include <weft/spgemm/kernels.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <vector>

namespace weft::detail {

template <class Space, class Scalar, class Offset, class Ordinal>
class HostSpgemm final : public SpgemmKernels<Space, Scalar, Offset, Ordinal> {
  using Pattern = RawPattern<Offset, Ordinal>;
  using Csr = RawCsr<Scalar, Offset, Ordinal>;

 public:
  void multiply(const Space& exec, const Csr& a, const Csr& b,
                Result<Offset, Ordinal>& c) override {
    symbolic(exec, a.pattern, b.pattern, c);
    numeric(exec, a, b, c.pattern(), c.template allocate_values<Scalar>());
  }

  void symbolic(const Space& exec, const Pattern& a, const Pattern& b,
                Result<Offset, Ordinal>& c) override {
    PatternChecks<Space, Offset, Ordinal>::validate(exec, a, "A");
    PatternChecks<Space, Offset, Ordinal>::validate(exec, b, "B");
    std::vector<Ordinal> row;
    const auto gather = [&](Ordinal i) {
      row.clear();
      for (Offset k = a.row_map[i]; k < a.row_map[i + 1]; ++k) {
        row.insert(row.end(), b.entries + b.row_map[a.entries[k]],
                   b.entries + b.row_map[a.entries[k] + 1]);
      }
      if (!std::is_sorted(row.begin(), row.end())) std::sort(row.begin(), row.end());
      row.erase(std::unique(row.begin(), row.end()), row.end());
      return std::int64_t(row.size());
    };
    std::int64_t nnz = 0;
    for (Ordinal i = 0; i < a.num_rows; ++i) nnz += gather(i);
    Ordinal* entries = c.allocate_entries(nnz);
    Offset* row_map = c.allocate_row_map();
    row_map[0] = 0;
    for (Ordinal i = 0; i < a.num_rows; ++i) {
      row_map[i + 1] = row_map[i] + Offset(gather(i));
      std::copy(row.begin(), row.end(), entries + row_map[i]);
    }
  }

  void numeric(const Space&, const Csr& a, const Csr& b, const Pattern& c,
               Scalar* c_values) override {
    std::fill_n(c_values, c.nnz, Scalar());
    for (Ordinal i = 0; i < c.num_rows; ++i) {
      for (Offset k = a.pattern.row_map[i]; k < a.pattern.row_map[i + 1]; ++k) {
        const Ordinal j = a.pattern.entries[k];
        for (Offset l = b.pattern.row_map[j]; l < b.pattern.row_map[j + 1]; ++l) {
          const Ordinal* slot = std::lower_bound(
              c.entries + c.row_map[i], c.entries + c.row_map[i + 1], b.pattern.entries[l]);
          c_values[slot - c.entries] += a.values[k] * b.values[l];
        }
      }
    }
  }
};

template <class Space, class Scalar, class Offset, class Ordinal>
std::unique_ptr<SpgemmKernels<Space, Scalar, Offset, Ordinal>>
HostSpgemmFactory<Space, Scalar, Offset, Ordinal>::make(MemoryLedger&) {
  return std::make_unique<HostSpgemm<Space, Scalar, Offset, Ordinal>>();
}

}  // namespace weft::detail
