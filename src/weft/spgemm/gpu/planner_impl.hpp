// Builds a slot map where memory allows, and falls back on the lean kernels where it does not.
#pragma once

#include <weft/spgemm/gpu/lean.hpp>
#include <weft/spgemm/gpu/map_builder.hpp>

namespace weft::detail::gpu {

template <class Space, class Offset, class Ordinal>
bool has_sorted_rows(const Space& exec, const RawPattern<Offset, Ordinal> pattern) {
  std::int64_t descents = 0;
  Kokkos::parallel_reduce(
      "weft::spgemm::count_descents", indices(exec, pattern.num_rows),
      KOKKOS_LAMBDA(std::int64_t row, std::int64_t & sum) {
        for (Offset k = pattern.row_map[row]; k < pattern.row_map[row + 1] - 1; ++k) {
          sum += pattern.entries[k + 1] <= pattern.entries[k] ? 1 : 0;
        }
      },
      descents);
  return descents == 0;
}

template <class Space, class Offset, class Ordinal>
std::int64_t Planner<Space, Offset, Ordinal>::build(const Space& exec, const Pattern& a,
                                                    const Pattern& b, Sizes sizes,
                                                    Result<Offset, Ordinal>* c) {
  // Entries without rows are malformed, which the checks below report.
  const bool has_rows = a.num_rows > 0 && b.num_rows > 0;
  // The rows that use a map are summed in scratch, which has no room for a large custom scalar.
  const bool mapped = has_rows && sizes.scalar_bytes <= 16;
  if (!mapped) make_lean(exec);
  // Blocks that were sized for an earlier product may be in the way of the first try.
  const int tries = arena_.ledger().held() == 0 ? 1 : 2;
  for (int attempt = 0; mapped && attempt < tries; ++attempt) {
    plan_ = {};
    arena_.rewind();
    try {
      return MapBuilder<Space, Offset, Ordinal>(exec, sizes, arena_, plan_).build(a, b, c);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::out_of_memory) throw;
    }
    make_lean(exec);
  }

  PatternChecks<typename Space::execution_space, Offset, Ordinal>::validate(exec, a, "A");
  PatternChecks<typename Space::execution_space, Offset, Ordinal>::validate(exec, b, "B");
  plan_.b_sorted = has_sorted_rows(exec, b);
  if (c == nullptr) return 0;
  return count_lean(exec, plan_.operands(a, b), plan_.b_sorted, c->allocate_row_map());
}

template <class Space, class Offset, class Ordinal>
void Planner<Space, Offset, Ordinal>::make_lean(const Space& exec) {
  exec.fence();
  arena_.clear();
  const bool b_sorted = plan_.b_sorted;
  plan_ = {};
  plan_.lean = true;
  plan_.b_sorted = b_sorted;
}

template <class Space, class Offset, class Ordinal>
void Planner<Space, Offset, Ordinal>::write_columns(const Space& exec, const Pattern& a,
                                                    const Pattern& b, const Offset* c_row_map,
                                                    Ordinal* c_entries) const {
  if (plan_.lean) {
    rank_lean(exec, RankLean<Offset, Ordinal>{
                        plan_.operands(a, b), plan_.b_sorted, {}, nullptr, c_row_map, c_entries});
  } else {
    plan_.fill(exec, FillJob<int, Offset, Ordinal, false, true>{.operands = plan_.operands(a, b),
                                                                .c_row_map = c_row_map,
                                                                .c_entries = c_entries});
  }
}

}  // namespace weft::detail::gpu
