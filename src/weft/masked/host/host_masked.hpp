// The masked product on host threads: the planner lists terms, and one loop adds them.
#pragma once

#include <weft/core/host_memory.hpp>
#include <weft/core/result.hpp>
#include <weft/core/space_workers.hpp>
#include <weft/masked/host/planner.hpp>

namespace weft::detail {
namespace masked {

/// A host::TermAdder.
template <class Scalar, class Offset>
struct AddTerms {
  const Scalar* a;
  const Scalar* b;
  Scalar* sums;

  void operator()(const host::Terms<Offset> terms) const {
    const AddTerms own = *this;
    std::fill(sums + terms.fresh_begin, sums + terms.fresh_end, Scalar());
    for (std::int64_t i = 0; i < terms.count; ++i) {
      own.sums[terms.c[i]] += own.a[terms.a[i]] * own.b[terms.b[i]];
    }
  }
};

}  // namespace masked

template <class Space, class Scalar, class Offset, class Ordinal>
class HostMasked {
  using Problem = MaskedProblem<Offset, Ordinal>;
  using Csr = RawCsr<Scalar, Offset, Ordinal>;
  using Add = masked::AddTerms<Scalar, Offset>;

 public:
  explicit HostMasked(MemoryLedger& ledger, host::Isa isa = host::best_isa())
      : planner_(ledger, isa) {}

  void multiply(const Space& exec, const Problem& problem, const Scalar* a_values,
                const Scalar* b_values, Result<Offset, Ordinal>& c) {
    const SpaceWorkers workers(exec);
    if (!planner_.survey(workers, problem)) problem.reject(exec);
    auto* sums = static_cast<Scalar*>(planner_.take_sums(sizeof(Scalar)));
    const Add add_early{a_values, b_values, sums};
    host::TermAdder<Offset> add;
    if (sums != nullptr) add = std::cref(add_early);
    const auto [row_map, entries] = allocate_pattern(workers, add, c);
    Scalar* values = prefer_huge_pages(c.template allocate_values<Scalar>(), c.pattern().nnz);
    if (sums != nullptr) {
      const auto move = [=](const Offset* places, std::int64_t count, std::int64_t first) {
        for (std::int64_t i = 0; i < count; ++i) values[first + i] = sums[places[i]];
      };
      return planner_.write(workers, row_map, entries, std::cref(move));
    }
    planner_.write(workers, row_map, entries, nullptr);
    numeric(exec, {problem.a, a_values}, {problem.b, b_values}, c.pattern(), values);
  }

  void symbolic(const Space& exec, const Problem& problem, Result<Offset, Ordinal>& c) {
    const SpaceWorkers workers(exec);
    if (!planner_.survey(workers, problem)) problem.reject(exec);
    const auto [row_map, entries] = allocate_pattern(workers, nullptr, c);
    planner_.write(workers, row_map, entries, nullptr);
    planner_.plan(workers, c.pattern());
  }

  void numeric(const Space& exec, const Csr& a, const Csr& b, const RawPattern<Offset, Ordinal>& c,
               Scalar* c_values) {
    const Add add{a.values, b.values, c_values};
    planner_.fill(SpaceWorkers(exec), a.pattern, b.pattern, c, std::cref(add));
  }

 private:
  std::pair<Offset*, Ordinal*> allocate_pattern(const host::Workers& workers,
                                                const host::TermAdder<Offset>& add,
                                                Result<Offset, Ordinal>& c) {
    Offset* row_map = c.allocate_row_map();
    const std::int64_t nnz = planner_.count(workers, row_map, add);
    c.check_fits(nnz);
    checked_result_bytes(nnz, sizeof(Ordinal) + sizeof(Scalar));
    return {row_map, prefer_huge_pages(c.allocate_entries(nnz), nnz)};
  }

  masked::HostPlanner<Offset, Ordinal> planner_;
};

}  // namespace weft::detail
