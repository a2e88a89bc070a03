// All that the fill kernels need to know of a product's patterns, and the launches that use it.
#pragma once

#include <weft/spgemm/gpu/dense_rows.hpp>
#include <weft/spgemm/gpu/fill_blocks.hpp>
#include <weft/spgemm/gpu/fill_expanded.hpp>
#include <weft/spgemm/gpu/fill_groups.hpp>
#include <weft/spgemm/gpu/fill_packed.hpp>

#include <optional>
#include <vector>

namespace weft::detail::gpu {

/// Every pointer is into the planner's arena.
template <class Space, class Offset, class Ordinal>
struct Plan {
  /// A lean plan holds nothing but `b_sorted`.
  bool lean = false;
  bool b_sorted = false;

  /// If B is unsorted, the kernels work on this copy.
  std::optional<SortedRows<Space, Offset, Ordinal>> sorted_b;
  void* sorted_b_values = nullptr;

  /// Both are null unless the product is taken in blocks.
  const std::uint8_t* b_likeness = nullptr;
  std::uint8_t* bundle_rows = nullptr;
  const std::uint8_t* map = nullptr;
  const std::int64_t* map_offsets = nullptr;
  /// Both are empty in a plan that is to be reused.
  DenseRows dense;
  PackedPieces<Offset, Ordinal> packed;
  std::vector<TeamLaunch> team_launches;
  const TeamTask<Offset>* team_tasks = nullptr;
  StripList<Offset> strips;
  std::vector<GroupLaunch<Ordinal>> group_launches;
  ExpandedRows<Offset, Ordinal> expanded;

  Operands<Offset, Ordinal> operands(const RawPattern<Offset, Ordinal>& a,
                                     const RawPattern<Offset, Ordinal>& b) const {
    return {a, sorted_b ? sorted_b->pattern : b, b_likeness};
  }

  /// `job` comes with the operands and C; the plan adds the map.
  template <class Job>
  void fill(const Space& exec, Job job) const {
    job.map = map;
    job.map_offsets = map_offsets;
    if constexpr (Job::writes_values && Job::writes_columns) {
      fill_dense_rows(exec, job, dense);
      fill_packed(exec, job, packed);
    }
    for (const auto& launch : team_launches) fill_in_teams(exec, job, launch, team_tasks, strips);
    for (const auto& launch : group_launches) {
      if (b_likeness != nullptr) {
        fill_in_blocks(exec, job, launch, bundle_rows);
      } else {
        fill_in_groups(exec, job, launch);
      }
    }
    fill_expanded(exec, job, expanded);
  }
};

}  // namespace weft::detail::gpu
