// Runs a back end's kernels, which the library would use only on a device, on the host.
#pragma once

#include <support/compare.hpp>
#include <transpose/task.hpp>
#include <weft/core/intermediate.hpp>
#include <weft/core/memory_source.hpp>
#include <weft/transpose/transposer.hpp>

namespace weft::test {

using Host = Kokkos::DefaultHostExecutionSpace;

/// Whether Kernels transposes the task's operand, in one call and by a plan. With `shift`, its
/// arrays start that many elements past an aligned address.
template <class Kernels, class Scalar, class Offset, class Ordinal>
testing::AssertionResult transposes(const Task& task, int shift = 0) {
  const auto shifted = [&]<class T>(std::vector<T> array) {
    array.insert(array.begin(), shift, T());
    return array;
  };
  const HostMatrix& a = task.operands[0];
  const auto row_map = shifted(std::vector<Offset>(a.row_map.begin(), a.row_map.end()));
  const auto entries = shifted(std::vector<Ordinal>(a.entries.begin(), a.entries.end()));
  const auto values = shifted(values_as<Scalar>(a.values));
  const detail::RawPattern<Offset, Ordinal> pattern{row_map.data() + shift, entries.data() + shift,
                                                    Ordinal(a.num_rows), Ordinal(a.num_cols),
                                                    Offset(a.nnz())};
  const detail::AnyValues cargo(values.data() + shift, Conjugate::yes);

  detail::MemoryLedger ledger(detail::memory_source<Kokkos::HostSpace>(), ~std::size_t(0));
  for (const bool planned : {false, true}) {
    detail::Transposer<Host, Offset, Ordinal> transposer(std::make_unique<Kernels>(), ledger, "A");
    detail::Intermediate<Scalar, Offset, Ordinal> t(ledger, "T");
    t.make(pattern.num_cols, pattern.num_rows, [&](detail::Result<Offset, Ordinal>& result) {
      if (!planned) return transposer.transpose(Host(), pattern, cargo, result);
      transposer.symbolic(Host(), pattern, result);
      transposer.numeric(Host(), cargo, result.template allocate_values<Scalar>());
    });
    const auto made = t.matrix().pattern;
    auto result = matches({made.num_rows,
                           made.num_cols,
                           {made.row_map, made.row_map + made.num_rows + 1},
                           {made.entries, made.entries + made.nnz},
                           values_from(t.values(), made.nnz)},
                          task.expected(cargo.complex));
    if (!result) return result << (planned ? " by plan, " : " in one call, ") << task.name;
  }
  return testing::AssertionSuccess();
}

}  // namespace weft::test
