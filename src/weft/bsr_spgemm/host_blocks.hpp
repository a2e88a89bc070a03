// Block products on host threads. SpGEMM's planner finds the pattern of blocks, and its value
// kernel turns the plan into runs of small dense products. One worker owns a row and adds its
// products in their stored order, so the bits never vary.
#pragma once

#include <weft/bsr_spgemm/host_runs.hpp>
#include <weft/core/bsr_traits.hpp>
#include <weft/spgemm/host/host_spgemm.hpp>
#include <weft/spgemm/host/values_impl.hpp>

namespace weft::detail {
namespace bsr {

/// Stands in for the scalar of HostValues, whose `c_values` then points to one lister.
struct RunLister {
  const RunAdder& add;
  Runs runs;

  RunLister(const RunAdder& adder, std::int64_t first_place) : add(adder) {
    runs.fresh_end = first_place;
  }

  __attribute__((noinline)) void flush(std::int64_t end_place) {
    runs.fresh_begin = std::exchange(runs.fresh_end, end_place);
    add(runs);
    runs.count = runs.products = 0;
  }
};

/// Takes the place of host::scatter_row: it lists a row's products instead of adding them.
template <class Ops, class Offset, class Ordinal, class SlotOf>
void scatter_row(const HostValues<RunLister, Offset, Ordinal>& in, std::int64_t row,
                 bool /*scattered*/, bool /*by_column*/, SlotOf slot_of) {
  Runs& runs = in.c_values->runs;
  const RawPattern<Offset, Ordinal> a = in.a.pattern;
  const std::int64_t first_place = in.c.row_map[row];
  for (std::int64_t k = a.row_map[row], stop = a.row_map[row + 1]; k < stop; ++k) {
    const Offset* picked = in.b.pattern.row_map + a.entries[k];
    for (std::int64_t l = picked[0], end = picked[1]; l < end;) {
      if (runs.products == Runs::capacity) in.c_values->flush(in.c.row_map[row + 1]);
      const std::int64_t length = std::min(end - l, Runs::capacity - runs.products);
      std::int64_t* places = runs.places + runs.products;
      runs.list[runs.count++] = {k, l, length};
      runs.products += length;
      for (std::int64_t i = 0; i < length; ++i)
        places[i] = first_place + std::int64_t(slot_of(l + i));
      l += length;
    }
  }
}

/// A host::RowFiller that hands the rows' products to `add`.
template <class Offset, class Ordinal>
struct ListRuns {
  RawPattern<Offset, Ordinal> a, b, c;
  host::Plan plan;
  RunAdder add;

  void operator()(std::int64_t begin, std::int64_t end, bool scattered,
                  host::WordTable<Ordinal>& table) const {
    RunLister lister(add, c.row_map[begin]);
    const HostValues<RunLister, Offset, Ordinal> rows{{a}, {b}, c, &lister, plan, host::best_isa()};
    rows(begin, end, scattered, table);
    lister.flush(c.row_map[end]);
  }
};

}  // namespace bsr

template <class Space, class Scalar, class Offset, class Ordinal>
class HostBlocks {
  using Pattern = RawPattern<Offset, Ordinal>;
  using Bsr = RawBsr<Scalar, Offset, Ordinal>;

 public:
  explicit HostBlocks(MemoryLedger& ledger) : planner_(ledger, host::best_isa(), false) {}

  void multiply(const Space& exec, const Bsr& a, const Bsr& b, Result<Offset, Ordinal>& c) {
    const SpaceWorkers workers(exec);
    const auto [row_map, entries] = allocate_pattern(exec, workers, a, b, c);
    Scalar* values = allocate_before_workspace(planner_, c.pattern().nnz * area(a, b), [&] {
      return c.template allocate_values<Scalar>();
    });
    with_filler(a, b, c.pattern(), values,
                [&, offsets = row_map, columns = entries](const auto& fill) {
                  planner_.write(workers, offsets, columns, fill);
                });
  }

  void symbolic(const Space& exec, const Bsr& a, const Bsr& b, Result<Offset, Ordinal>& c) {
    const SpaceWorkers workers(exec);
    const auto [row_map, entries] = allocate_pattern(exec, workers, a, b, c);
    planner_.plan(workers, row_map, entries);
  }

  void numeric(const Space& exec, const Bsr& a, const Bsr& b, const Pattern& c, Scalar* c_values) {
    with_filler(a, b, c, c_values,
                [&](const auto& fill) { planner_.refill(SpaceWorkers(exec), fill); });
  }

 private:
  static std::int64_t area(const Bsr& a, const Bsr& b) { return a.block.height * b.block.width; }

  auto allocate_pattern(const Space& exec, const host::Workers& workers, const Bsr& a, const Bsr& b,
                        Result<Offset, Ordinal>& c) {
    return allocate_product_pattern(exec, workers, planner_, a.pattern, b.pattern,
                                    area(a, b) * sizeof(Scalar), c);
  }

  template <class Run>
  void with_filler(const Bsr& a, const Bsr& b, const Pattern& c, Scalar* c_values,
                   const Run& run) const {
    const bsr::AddBlocks<Scalar> add{
        a.values, b.values, c_values, {a.block.height, a.block.width, b.block.width}};
    const bsr::ListRuns<Offset, Ordinal> fill{a.pattern, b.pattern, c, planner_.maps(),
                                              std::cref(add)};
    run(std::cref(fill));
  }

  HostPlanner<Offset, Ordinal> planner_;
};

}  // namespace weft::detail
