// Makes the parts of a plan as calls come to need them.
#pragma once

#include <weft/apply/gpu/cut.hpp>
#include <weft/apply/gpu/plan.hpp>
#include <weft/apply/gpu/recorder.hpp>
#include <weft/apply/transposed_copy.hpp>
#include <weft/core/pattern_checks.hpp>

namespace weft::detail::applying {

template <class Space, class Offset, class Ordinal>
Plan<Space, Offset, Ordinal>::Plan(const Space& exec, const RawPattern<Offset, Ordinal>& a,
                                   BlockShape block, bool transposed, bool fixed,
                                   MemoryLedger& ledger)
    : arena_(ledger, "weft::apply::plan"),
      rows_{a, nullptr, block},
      may_change_(!fixed && !transposed),
      fault_(arena_.take<int>(1)) {
  if (transposed) {
    const auto copy = transposed_copy(exec, a, arena_);
    rows_ = {copy.pattern, copy.sources, {block.width, block.height}};
  }
  fill_zero(exec, fault_, 1);
}

template <class Space, class Offset, class Ordinal>
const Tasks& Plan<Space, Offset, Ordinal>::tasks(const Space& exec, CutRule rule) {
  if (const auto found = tasks_.find(rule); found != tasks_.end()) return found->second;
  if (may_change_ && !tasks_.empty()) {  // The engine checked it before the first call only.
    PatternChecks<typename Space::execution_space, Offset, Ordinal>::validate(exec, rows_.pattern,
                                                                              "the sparse matrix");
  }
  return tasks_.emplace(rule, cut_tasks(exec, rows_, rule, arena_)).first->second;
}

template <class Space, class Offset, class Ordinal>
const Records& Plan<Space, Offset, Ordinal>::records(const Space& exec, const Tasks& staged) {
  if (records_) return *records_;
  // They take no share of a budget, which a later call may need.
  const bool wanted = !may_change_ && !arena_.ledger().has_budget();
  return records_.emplace(wanted ? record_tasks(exec, rows_, staged, arena_) : Records());
}

}  // namespace weft::detail::applying
