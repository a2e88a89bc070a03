// The launches that lead from two patterns to a plan with a slot map.
//
// The host waits twice: for the survey, which sizes the map, and for the slot counts, which size C.
#pragma once

#include <weft/core/pattern_checks.hpp>
#include <weft/core/result.hpp>
#include <weft/core/row_lengths.hpp>
#include <weft/spgemm/gpu/group_launches.hpp>
#include <weft/spgemm/gpu/lean.hpp>
#include <weft/spgemm/gpu/map_crew.hpp>
#include <weft/spgemm/gpu/map_merge.hpp>
#include <weft/spgemm/gpu/map_team.hpp>
#include <weft/spgemm/gpu/planner.hpp>
#include <weft/spgemm/gpu/team_launches.hpp>
#include <weft/spgemm/gpu/team_lister.hpp>

namespace weft::detail::gpu {

/// What the kernels count for the host and for one another.
struct Counters {
  Findings findings;
  std::int64_t map_bytes = 0;
  std::int64_t nnz = 0;
  TeamTotals team_totals;
  Classes map_classes;
  Classes fill_classes;
  PieceCursors piece_cursors;
};

template <class Space, class Offset, class Ordinal>
class MapBuilder {
  using Pattern = RawPattern<Offset, Ordinal>;
  using Sizes = typename Planner<Space, Offset, Ordinal>::Sizes;
  using Lanes = Team<Space>;

  static constexpr int half_team = std::max(Lanes::max_warps / 2, 1);

 public:
  MapBuilder(const Space& exec, Sizes sizes, Arena& arena, Plan<Space, Offset, Ordinal>& plan)
      : exec_(exec), sizes_(sizes), arena_(arena), plan_(plan) {
    const int room =
        Lanes::scratch_limit(exec) - rival_bytes(tuning::team_warps) -
        strip_table_bytes<Offset>(std::min(Lanes::max_warps, tuning::team_warps) * Lanes::width,
                                  sizes.scalar_bytes);
    piece_slots_ = room / sizes.slot_bytes / landmark_spacing * landmark_spacing;
    if (piece_slots_ < most_group_slots) refuse();
  }

  /// Throws ErrorCode::out_of_memory if the product needs a lean plan.
  std::int64_t build(const Pattern& a, const Pattern& b, Result<Offset, Ordinal>* c) {
    if (c == nullptr) job_.counts = arena_.take<Offset>(a.num_rows + std::int64_t(1));
    const Arena::Mark start = arena_.mark();
    start_survey(a, b);
    if (c != nullptr) job_.counts = c->allocate_row_map();  // While the device is busy.
    finish_survey(a, b);
    plan_.b_sorted = totals_.findings.descents == 0;
    if (!plan_.b_sorted) {
      arena_.rewind(start);
      plan_.sorted_b = SortedRows<Space, Offset, Ordinal>::make(exec_, b, arena_);
      plan_.sorted_b_values =
          arena_.take<std::byte>(std::int64_t(plan_.sorted_b->pattern.nnz) * sizes_.scalar_bytes);
      start_survey(a, plan_.sorted_b->pattern);
      finish_survey(a, plan_.sorted_b->pattern);
    }
    job_.operands = plan_.operands(a, b);
    if (sizes_.single_use && has_dense_rows()) return mark_rows();
    map_rows();
    count_slots();
    plan_launches();
    return totals_.nnz;
  }

 private:
  [[noreturn]] static void refuse() {
    throw Error(ErrorCode::out_of_memory, "the product is too large for a slot map");
  }

  void start_survey(const Pattern& a, const Pattern& b) {
    const std::int64_t rows = a.num_rows;
    const int a_lanes = lanes_per_row<Space>(a, tuning::entries_per_lane);
    const int b_lanes = lanes_per_row<Space>(b, tuning::entries_per_lane);
    const std::int64_t most_long_rows = a.nnz / (a_lanes * tuning::long_row_steps);
    per_row_ = striding_shape(exec_, rows, Tally<Lanes>::scratch_bytes);
    arena_.reserve(Arena::bytes_for<Counters>(1) + Arena::bytes_for<std::int64_t>(per_row_.teams) +
                   Arena::bytes_for<std::uint8_t>(b.num_rows) +
                   Arena::bytes_for<std::int64_t>(rows) + Arena::bytes_for<int>(rows) +
                   2 * Arena::bytes_for<std::uint8_t>(rows) + Arena::bytes_for<Ordinal>(rows));
    counters_ = arena_.take<Counters>(1);
    block_sums_ = arena_.take<std::int64_t>(per_row_.teams);
    auto* b_likeness = arena_.take<std::uint8_t>(b.num_rows);
    plan_.b_likeness = b_likeness;
    measures_ = {arena_.take<std::int64_t>(rows), arena_.take<int>(rows),
                 arena_.take<std::uint8_t>(rows)};
    row_classes_ = arena_.take<std::uint8_t>(rows);
    list_ = arena_.take<Ordinal>(rows);
    Findings* findings = &counters_->findings;

    fill_zero(exec_, reinterpret_cast<std::int64_t*>(counters_), sizeof(Counters) / 8);
    const auto inspected =
        std::max({rows, std::int64_t(b.num_rows) * b_lanes, b.nnz / std::int64_t(8)});
    Lanes::launch(exec_, "weft::spgemm::inspect",
                  striding_shape(exec_, inspected, collective_bytes),
                  Inspect<Offset, Ordinal>{a, b, a_lanes, b_lanes, b_likeness, list_, findings});
    LaunchShape shape = striding_shape(exec_, rows * a_lanes, collective_bytes);
    const auto long_row_teams = int(std::min(most_long_rows, divide_up(shape.teams, 2)));
    shape.teams += long_row_teams;
    Lanes::launch(exec_, "weft::spgemm::measure", shape,
                  Measure<Offset, Ordinal>{a, b, a_lanes, long_row_teams, b_likeness, list_,
                                           measures_, findings});
    Lanes::launch(exec_, "weft::spgemm::classify_map", per_row_,
                  ClassifyForMap<Offset, Ordinal>{
                      a, b.num_cols, half_team * Lanes::width * most_keys_per_lane,
                      most_crew_products<Offset>(exec_, b.num_cols), measures_, row_classes_,
                      findings, &counters_->map_classes, &counters_->map_bytes});
  }

  void finish_survey(const Pattern& a, const Pattern& b) {
    totals_ = read_back(exec_, counters_);

    // Measure checks A's columns, and does not run on an unsorted B.
    if (totals_.findings.faults != 0) {
      PatternChecks<typename Space::execution_space, Offset, Ordinal>::validate(exec_, a, "A");
      PatternChecks<typename Space::execution_space, Offset, Ordinal>::validate(exec_, b, "B");
    }
    if (!totals_.findings.uses_runs(b.num_rows)) plan_.b_likeness = nullptr;
    plan_.bundle_rows = plan_.b_likeness != nullptr ? measures_.likeness : nullptr;
  }

  /// Whether the rows are better summed by column. Only teams take long to map theirs.
  bool has_dense_rows() const {
    const auto& [a, b, b_likeness] = job_.operands;
    const auto& classes = totals_.map_classes.totals;
    const std::int64_t products = totals_.findings.products;
    ClassTotals heavy = classes[by_team];
    heavy += classes[by_team_first];
    return b_likeness == nullptr && classes[by_expansion].rows == 0 && heavy.work > products / 2 &&
           b.num_cols <= tuning::dense_row_bytes / greater(sizes_.scalar_bytes, 8) &&
           products / a.num_rows >= tuning::dense_products * b.num_cols &&
           products / a.nnz >= tuning::least_dense_segment &&
           products / heavy.largest_size >= exec_.concurrency() / tuning::threads_per_dense_row &&
           !has_rows_over(exec_, b, tuning::most_dense_segment);
  }

  std::int64_t mark_rows() {
    const Ordinal rows = job_.operands.a.num_rows;
    const int words = divide_up(int(job_.operands.b.num_cols), DenseRows::word_bits);
    plan_.dense = {arena_.take<std::uint32_t>(std::int64_t(rows) * words), words};
    mark_dense_rows(exec_, MarkDenseRows<Offset, Ordinal>{job_.operands, plan_.dense, job_.counts});
    return counts_to_offsets(exec_, rows, job_.counts);
  }

  /// Whether the kernel of class `kernel` can also take class `c`, in less time than a launch.
  bool can_join(int kernel, int c) const {
    const ClassTotals& totals = totals_.map_classes.totals[c];
    if (kernel == by_expansion || kernel == by_merge) return false;
    if (c == by_team) return true;

    if (kernel < by_team && c == by_merge &&
        totals.largest_size > keys_per_lane(by_warp) * Lanes::width)
      return false;
    const int threads = Lanes::width * (kernel < by_half_crew ? 1 : Lanes::max_warps);
    return totals.rows * threads <=
           tuning::map_waves_per_launch * std::int64_t(exec_.concurrency());
  }

  void map_rows() {
    const Classes& classes = totals_.map_classes;
    if (classes.totals[by_expansion].work >= largest<int>) refuse();
    list_rows(exec_, row_classes_, job_.operands.a.num_rows, &counters_->map_classes, list_);
    // Idle lanes read the slot after their row's last.
    plan_.map = job_.map = arena_.take<std::uint8_t>(totals_.map_bytes + 2);
    plan_.map_offsets = job_.map_offsets = measures_.mapped;
    for (int c = by_expansion; c >= by_merge; --c) {
      ClassTotals totals = classes.totals[c];
      if (totals.rows == 0) continue;
      // A few merging threads would take longer than as many warps.
      const int kernel = c == by_merge && can_join(by_warp, c) ? int(by_warp) : c;
      job_.rows = list_ + classes.start(c);
      while (c > by_merge && can_join(kernel, c - 1)) totals += classes.totals[--c];

      job_.row_count = totals.rows;
      launch_map(kernel, totals);
    }
  }

  void launch_map(int kernel, const ClassTotals& totals) {
    const auto most = int(totals.largest_size);
    switch (kernel) {
      case by_merge:
        return map_by_merge(exec_, job_, most);
      case by_warp:
        return map_by_warp<keys_per_lane(by_warp)>(exec_, job_, most);
      case by_warp + 1:
        return map_by_warp<keys_per_lane(by_warp + 1)>(exec_, job_, most);
      case by_warp + 2:
        return map_by_warp<keys_per_lane(by_warp + 2)>(exec_, job_, most);
      case by_warp + 3:
        return map_by_warp<keys_per_lane(by_warp + 3)>(exec_, job_, most);
      case by_half_crew:
        return map_by_crew(exec_, job_, half_team, most);
      case by_crew:
        return map_by_crew(exec_, job_, Lanes::max_warps, most);
      case by_team:
      case by_team_first:
        return map_by_team(exec_, job_, Lanes::max_warps, totals);
      default:
        plan_.expanded = expand_rows(exec_, job_, totals, sizes_.scalar_bytes, arena_);
    }
  }

  void count_slots() {
    const auto steps = [&](std::int64_t products_per_step, std::int64_t least) {
      return int(
          std::clamp<std::int64_t>(totals_.findings.products / products_per_step, least, 1 << 20));
    };
    // Every cut splits the segments, so short ones get the largest pieces that fit.
    const bool short_segments =
        totals_.findings.products / job_.operands.a.nnz < tuning::long_segment;
    limits_ = {Lanes::width,
               short_segments ? piece_slots_ : std::min(piece_slots_, tuning::piece_slots),
               steps(tuning::products_per_group_step, tuning::least_group_steps),
               steps(tuning::products_per_team_step, tuning::least_team_steps)};
    const Pattern& a = job_.operands.a;
    Lanes::launch(
        exec_, "weft::spgemm::classify_fill", per_row_,
        ClassifyForFill<Offset>{a.row_map, a.num_rows, measures_.products, limits_, row_classes_,
                                plan_.bundle_rows, job_.counts, block_sums_, &counters_->nnz,
                                &counters_->team_totals, &counters_->fill_classes});
    totals_ = read_back(exec_, counters_);
    Result<Offset, Ordinal>::check_fits(totals_.nnz);
    Lanes::launch(exec_, "weft::spgemm::offsets", per_row_,
                  CountsToOffsets<Offset>{job_.counts, a.num_rows, block_sums_});
  }

  void plan_launches() {
    const Classes& classes = totals_.fill_classes;
    const std::int64_t rows = job_.operands.a.num_rows;
    const bool blocks = plan_.b_likeness != nullptr;
    job_.rows = list_;
    const TeamLister<Space, Offset, Ordinal> lister{exec_,
                                                    arena_,
                                                    job_,
                                                    measures_.products,
                                                    limits_,
                                                    classes,
                                                    totals_.team_totals,
                                                    &counters_->piece_cursors};
    const bool packs = sizes_.single_use && lister.suits_packing();
    const auto [team_launches, highest] =
        choose_teams(classes, packs ? in_team : in_first_pieces,
                     {Lanes::width, Lanes::max_warps, exec_.concurrency(), blocks});
    plan_.team_launches = team_launches;
    const bool scattered = totals_.findings.far_entries * 2 > job_.operands.a.nnz;
    auto& launches = plan_.group_launches;
    launches = group_launches<Ordinal>(
        classes, highest, list_,
        {Lanes::width, exec_.concurrency(), sizes_.slot_bytes, blocks, scattered});
    // One launch that has nearly all rows goes through them in order, without a list.
    const bool unlisted =
        !blocks && launches.size() == 1 && launches[0].row_count >= rows - rows / 4;
    if (unlisted) {
      launches[0].rows = nullptr;
      launches[0].row_classes = launches[0].row_count == rows ? nullptr : row_classes_;
      launches[0].row_count = Ordinal(rows);
    }
    if (!unlisted || classes.start(highest) != 0) {
      list_rows(exec_, row_classes_, rows, &counters_->fill_classes, list_);
    }
    if (packs) plan_.packed = lister.pack();
    if (!team_launches.empty()) lister.list_tasks(highest, plan_);
  }

  const Space& exec_;
  Sizes sizes_;
  Arena& arena_;
  Plan<Space, Offset, Ordinal>& plan_;
  int piece_slots_;
  FillLimits limits_{};
  LaunchShape per_row_;
  MapJob<Offset, Ordinal> job_;
  RowMeasures measures_{};
  std::uint8_t* row_classes_ = nullptr;
  Ordinal* list_ = nullptr;  // Long rows of A, then rows by map class, then rows by fill class.
  std::int64_t* block_sums_ = nullptr;
  Counters* counters_ = nullptr;
  Counters totals_;  // The host's latest copy.
};

}  // namespace weft::detail::gpu
