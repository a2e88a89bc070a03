// SpGEMM on host threads: joins the planner, the value kernels and an execution space.
// docs/spgemm-host.md describes the whole.
#pragma once

#include <weft/core/host_memory.hpp>
#include <weft/core/pattern_checks.hpp>
#include <weft/core/space_workers.hpp>
#include <weft/spgemm/host/planner.hpp>
#include <weft/spgemm/host/values.hpp>
#include <weft/spgemm/kernels.hpp>

#include <Kokkos_Core.hpp>

namespace weft::detail {

/// An array of C comes before any workspace that merely saves time.
template <class Planner, class Allocate>
auto allocate_before_workspace(Planner& planner, std::int64_t length, const Allocate& attempt) {
  decltype(attempt()) array = nullptr;
  try {
    array = attempt();
  } catch (const Error&) {
    if (!planner.shed()) throw;
    array = attempt();
  }
  return prefer_huge_pages(array, length);
}

/// Surveys and counts a product, each of whose entries will have `value_bytes` of values.
template <class Space, class Offset, class Ordinal>
std::pair<Offset*, Ordinal*> allocate_product_pattern(
    const Space& exec, const host::Workers& workers, HostPlanner<Offset, Ordinal>& planner,
    const RawPattern<Offset, Ordinal>& a, const RawPattern<Offset, Ordinal>& b,
    std::size_t value_bytes, Result<Offset, Ordinal>& c) {
  if (!planner.survey(workers, a, b)) {
    PatternChecks<Space, Offset, Ordinal>::validate(exec, a, "A");
    PatternChecks<Space, Offset, Ordinal>::validate(exec, b, "B");
    throw Error(ErrorCode::malformed_matrix,
                "A or B changed during the call; finish writing them first");
  }
  Offset* row_map = allocate_before_workspace(planner, std::int64_t(a.num_rows) + 1,
                                              [&] { return c.allocate_row_map(); });
  const std::int64_t nnz = planner.count(workers, row_map);
  c.check_fits(nnz);
  planner.make_room(checked_result_bytes(nnz, sizeof(Ordinal) + value_bytes));
  return {row_map,
          allocate_before_workspace(planner, nnz, [&] { return c.allocate_entries(nnz); })};
}

template <class Space, class Scalar, class Offset, class Ordinal>
class HostSpgemm final : public SpgemmKernels<Space, Scalar, Offset, Ordinal> {
  using Pattern = RawPattern<Offset, Ordinal>;
  using Csr = RawCsr<Scalar, Offset, Ordinal>;
  using Values = HostValues<Scalar, Offset, Ordinal>;

 public:
  HostSpgemm(MemoryLedger& ledger, host::Isa isa)
      : isa_(isa), planner_(ledger, isa, Values::takes_masks()) {}

  void multiply(const Space& exec, const Csr& a, const Csr& b,
                Result<Offset, Ordinal>& c) override {
    const SpaceWorkers workers(exec);
    const auto [row_map, entries] =
        allocate_product_pattern(exec, workers, planner_, a.pattern, b.pattern, sizeof(Scalar), c);
    Scalar* values = allocate_before_workspace(
        planner_, c.pattern().nnz, [&] { return c.template allocate_values<Scalar>(); });
    const Values fill{a, b, c.pattern(), values, planner_.maps(), isa_};
    planner_.write(workers, row_map, entries, std::cref(fill));
  }

  void symbolic(const Space& exec, const Pattern& a, const Pattern& b,
                Result<Offset, Ordinal>& c) override {
    const SpaceWorkers workers(exec);
    const auto [row_map, entries] =
        allocate_product_pattern(exec, workers, planner_, a, b, sizeof(Scalar), c);
    // The values may count against the budget, of which the maps take what is left.
    allocate_before_workspace(planner_, c.pattern().nnz,
                              [&] { return c.template allocate_values<Scalar>(); });
    planner_.plan(workers, row_map, entries);
  }

  void numeric(const Space& exec, const Csr& a, const Csr& b, const Pattern& c,
               Scalar* c_values) override {
    const Values fill{a, b, c, c_values, planner_.maps(), isa_};
    planner_.refill(SpaceWorkers(exec), std::cref(fill));
  }

 private:
  host::Isa isa_;
  HostPlanner<Offset, Ordinal> planner_;
};

template <class Space, class Scalar, class Offset, class Ordinal>
std::unique_ptr<SpgemmKernels<Space, Scalar, Offset, Ordinal>>
HostSpgemmFactory<Space, Scalar, Offset, Ordinal>::make(MemoryLedger& ledger) {
  return std::make_unique<HostSpgemm<Space, Scalar, Offset, Ordinal>>(ledger, host::best_isa());
}

}  // namespace weft::detail
