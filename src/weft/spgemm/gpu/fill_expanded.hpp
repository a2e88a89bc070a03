// Fills expanded rows: each entry of C sums its own list of products.
//
// A thread sums a short list and a warp a long one. The whole blocks of a very long list are summed
// beforehand, each by a warp. Blocks count from their list's start, so the order of the adds
// depends on nothing but the list.
#pragma once

#include <weft/spgemm/gpu/expanded_rows.hpp>

namespace weft::detail::gpu {

template <class Job>
struct FillExpanded {
  using Scalar = typename Job::Scalar;
  using Offset = typename Job::offset_type;
  using Ordinal = typename Job::ordinal_type;
  static constexpr int resident_teams = 4;
  static constexpr int block = tuning::sum_block;

  Job job;
  ExpandedRows<Offset, Ordinal> expanded;
  bool summing_blocks;

  KOKKOS_FORCEINLINE_FUNCTION Scalar sum(std::int64_t begin, std::int64_t end, int stride) const {
    Scalar total{};
    for (std::int64_t p = begin; p < end; p += stride) {
      const auto factors = expanded.factors[p];
      total += rounded_product(job.a_values[factors.a], job.b_values[factors.b]);
    }
    return total;
  }

  /// Whole blocks do not overlap, so no two start in the same stretch of `block` products.
  template <class Team>
  KOKKOS_INLINE_FUNCTION void sum_block(const Team& team, std::int64_t stretch) const {
    const std::int64_t last = stretch * block + block - 1;
    if (last >= expanded.products) return;
    const Offset entry =
        range_holding(expanded.first_product + 1, expanded.pattern.nnz, Offset(last));
    const std::int64_t begin = last - (last - expanded.first_product[entry]) % block;
    if (begin + block > expanded.first_product[entry + 1]) return;
    const Scalar total =
        warp_reduce(team, sum(begin + team.lane(), begin + block, Team::width), Sum());
    if (team.lane() == 0) static_cast<Scalar*>(expanded.block_sums)[stretch] = total;
  }

  template <class Team>
  KOKKOS_INLINE_FUNCTION Scalar sum_long_list(const Team& team, Offset begin, Offset end) const {
    const Offset blocks = (end - begin) / block;
    Scalar total = sum(std::int64_t(begin) + blocks * block + team.lane(), end, Team::width);
    for (Offset b = team.lane(); b < blocks; b += Team::width) {
      total += static_cast<const Scalar*>(expanded.block_sums)[begin / block + b];
    }
    return warp_reduce(team, total, Sum());
  }

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    if constexpr (Job::writes_values) {
      if (summing_blocks) return sum_block(team, global_warp(team));
    }
    const auto& pattern = expanded.pattern;
    const std::int64_t entry = global_warp(team) * Team::width + team.lane();
    const bool exists = entry < pattern.nnz;
    Scalar total{};
    if constexpr (Job::writes_values) {
      const Offset begin = exists ? expanded.products_before(entry) : 0;
      const Offset end = exists ? expanded.products_before(entry + 1) : 0;
      const bool is_long = end - begin > tuning::serial_sum;
      if (!is_long) total = sum(begin, end, 1);
      for_each_key(team, is_long, team.lane(), [&](int owner, auto /*holders*/) {
        const Scalar list =
            sum_long_list(team, team.shuffle(begin, owner), team.shuffle(end, owner));
        if (team.lane() == owner) total = list;
      });
    }
    if (!exists) return;
    const Ordinal r = range_holding(pattern.row_map + 1, pattern.num_rows, Offset(entry));
    job.write(&total, pattern.entries + entry,
              job.c_row_map[expanded.rows[r]] + (Offset(entry) - pattern.row_map[r]), 0, 1, 1);
  }
};

template <class Space, class Job>
void fill_expanded(
    const Space& exec, const Job& job,
    const ExpandedRows<typename Job::offset_type, typename Job::ordinal_type>& expanded) {
  if (expanded.products == 0) return;
  constexpr int warps = Team<Space>::max_warps;
  if (Job::writes_values && expanded.first_product != nullptr) {
    Team<Space>::launch(exec, "weft::spgemm::sum_blocks",
                        warp_shape(exec, expanded.products / tuning::sum_block, warps, 0),
                        FillExpanded<Job>{job, expanded, true});
  }
  const auto tasks = divide_up<std::int64_t>(expanded.pattern.nnz, Team<Space>::width);
  Team<Space>::launch(exec, "weft::spgemm::fill_expanded", warp_shape(exec, tasks, warps, 0),
                      FillExpanded<Job>{job, expanded, false});
}

}  // namespace weft::detail::gpu
