// One thread computes a whole row, in one order, so the bits do not depend on the threads.
#pragma once

#include <weft/core/host_primitives.hpp>
#include <weft/solve/host/kernels.hpp>

#include <mutex>

namespace weft::detail::solving {

/// Gathers what the workers find, which is seldom anything.
class SharedFindings {
 public:
  void add(const Findings& part) {
    if (part.fault == no_fault && part.boosted == 0) return;
    const std::scoped_lock lock(mutex_);
    all_ = {std::min(all_.fault, part.fault), all_.boosted + part.boosted};
  }
  const Findings& all() const { return all_; }

 private:
  std::mutex mutex_;
  Findings all_;
};

/// Solves for `width` columns. A row waits for the one before it, so the term nearest the diagonal
/// comes last, and the pivot is inverted while that is on its way.
template <bool upper, bool gathered, int width, class Scalar, class Offset, class Ordinal>
Fault substitute_rows(const Half<Offset, Ordinal> half, const Offset* sources,
                      const Substitution<Scalar> step, Ordinal begin, Ordinal end) {
  constexpr std::int64_t forward = upper ? -1 : 1;
  const Offset* row_map = half.pattern.row_map;
  const Ordinal* entries = half.pattern.entries;
  const auto value = [&](std::int64_t k) {
    return conjugated_if(step.conjugated, step.values[gathered ? sources[k] : k]);
  };
  const auto fetch_ahead = [&](std::int64_t k) __attribute__((always_inline)) {
    if constexpr (!gathered) {
      host::prefetch(step.values, (k + forward * tuning::entries_ahead) * sizeof(Scalar));
      host::prefetch(entries, (k + forward * tuning::entries_ahead) * sizeof(Ordinal));
    }
  };
  Fault fault = no_fault;
  std::int64_t row = upper ? half.pattern.num_rows - 1 - begin : begin;
  for (Ordinal turn = begin; turn < end; ++turn, row += forward) {
    const std::int64_t split = row_map[row] + half.below[row];
    std::int64_t k = upper ? row_map[row + 1] - 1 : row_map[row];
    const bool lacks_pivot = upper && step.unit && (k < split || entries[split] != row);
    const std::int64_t stop = lacks_pivot ? split - 1 : split;

    fetch_ahead(split);
    Scalar sums[width];
    for (int c = 0; c < width; ++c) sums[c] = step.alpha * step.b(row, c);
    for (; (stop - k) * forward > 2; k += 2 * forward) {
      fetch_ahead(k);
      const Scalar first = value(k);
      const Scalar second = value(k + forward);
      for (int c = 0; c < width; ++c) {
        sums[c] -= first * step.x(entries[k], c) + second * step.x(entries[k + forward], c);
      }
    }
    for (int last = 0; last < 2 && k != stop; ++last, k += forward) {
      const Scalar factor = value(k);
      for (int c = 0; c < width; ++c) sums[c] -= factor * step.x(entries[k], c);
    }
    if (!step.unit) {
      const Scalar pivot = value(split);
      const Scalar inverse = Scalar(1) / pivot;
      if (is_finite(inverse)) [[likely]] {
        for (Scalar& sum : sums) sum *= inverse;
      } else if (pivot == Scalar()) {
        fault = std::min(fault, fault_in(row, zero_pivot));
      } else {
        for (Scalar& sum : sums) sum = sum / pivot;
      }
    }
    for (int c = 0; c < width; ++c) step.x(row, c) = sums[c];
  }
  return fault;
}

template <int width, class Scalar, class Offset, class Ordinal>
auto substitution_kernel(bool upper, bool gathered) {
  if (upper) {
    return gathered ? substitute_rows<true, true, width, Scalar, Offset, Ordinal>
                    : substitute_rows<true, false, width, Scalar, Offset, Ordinal>;
  }
  return gathered ? substitute_rows<false, true, width, Scalar, Offset, Ordinal>
                  : substitute_rows<false, false, width, Scalar, Offset, Ordinal>;
}

template <class Scalar, class Offset, class Ordinal>
Fault HostKernels<Scalar, Offset, Ordinal>::substitute(const host::Workers& workers,
                                                       const Schedule& schedule,
                                                       const Half<Offset, Ordinal>& half,
                                                       const Offset* sources,
                                                       const Substitution<Scalar>& step) {
  constexpr int panel = tuning::host_panel;
  const bool gathered = sources != nullptr;
  const auto single = substitution_kernel<1, Scalar, Offset, Ordinal>(half.upper, gathered);
  const auto wide = substitution_kernel<panel, Scalar, Offset, Ordinal>(half.upper, gathered);
  SharedFindings findings;
  schedule.run(workers, "weft::sptrsv::substitute", [&](int, Ordinal begin, Ordinal end) {
    Substitution<Scalar> part = step;
    for (std::int64_t column = 0; column < step.x.num_cols;) {
      const bool whole = step.x.num_cols - column >= panel;
      part.b.data = &step.b(0, column);
      part.x.data = &step.x(0, column);
      findings.add(Findings{(whole ? wide : single)(half, sources, part, begin, end)});
      column += whole ? panel : 1;
    }
  });
  return findings.all().fault;
}

/// Calls visit(column, entry) for the entries from `begin` to `end` of an earlier row: for all of
/// them, or if they are far more, for those in the `count` ascending `columns`.
template <class Offset, class Ordinal, class Visit>
inline void visit_earlier_row(const Ordinal* entries, Offset begin, Offset end,
                              const Ordinal* columns, Offset count, const Visit& visit) {
  if ((end - begin) / tuning::search_ratio <= count) [[likely]] {
    for (Offset k = begin; k < end; ++k) visit(entries[k], k);
    return;
  }
  for (Offset j = 0; j < count; ++j) {
    begin += count_below(entries + begin, end - begin, columns[j]);
    if (begin < end && entries[begin] == columns[j]) visit(columns[j], begin);
  }
}

/// The row is spread over `dense`, where fill lands in places that are never read.
template <class Scalar, class Offset, class Ordinal>
inline void eliminate_lu_row(const Elimination<Scalar, Offset, Ordinal>& step, Ordinal row,
                             Scalar* dense, Findings& findings) {
  const Offset* row_map = step.half.pattern.row_map;
  const Ordinal* entries = step.half.pattern.entries;
  const Offset begin = row_map[row];
  const Offset end = row_map[row + 1];
  const Offset split = begin + step.half.below[row];
  const Scalar* given = step.given + step.given_rows[row];
  Scalar* values = step.values;
  for (Offset k = begin; k < end; ++k) dense[entries[k]] = given[k - begin];
  bool finite = true;
  for (Offset k = begin; k < split; ++k) {
    const Ordinal earlier = entries[k];
    const Offset pivot = row_map[earlier] + step.half.below[earlier];
    const Scalar factor = dense[earlier] / values[pivot];
    values[k] = factor;
    finite &= is_finite(factor);
    visit_earlier_row(entries, pivot + 1, row_map[earlier + 1], entries + k + 1, end - k - 1,
                      [&](Ordinal column, Offset at) { dense[column] -= factor * values[at]; });
  }
  values[split] = step.settle(dense[row], row, findings);
  for (Offset k = split + 1; k < end; ++k) {
    values[k] = dense[entries[k]];
    finite &= is_finite(values[k]);
  }
  if (!finite) findings.fault = std::min(findings.fault, fault_in(row, not_finite));
}

/// `dense` holds the row so far, among zeros. What is not finite ends up in the pivot.
template <class Scalar, class Offset, class Ordinal>
inline void eliminate_cholesky_row(const Elimination<Scalar, Offset, Ordinal>& step, Ordinal row,
                                   Scalar* dense, Findings& findings) {
  const Offset* row_map = step.half.pattern.row_map;
  const Ordinal* entries = step.half.pattern.entries;
  const Offset begin = row_map[row];
  const Offset split = begin + step.half.below[row];
  const Scalar* given = step.given + step.given_rows[row];
  Scalar* values = step.values;
  Scalar remainder = given[split - begin];
  for (Offset k = begin; k < split; ++k) {
    const Ordinal earlier = entries[k];
    const Offset pivot = row_map[earlier] + step.half.below[earlier];
    Scalar sum = given[k - begin];
    visit_earlier_row(
        entries, row_map[earlier], pivot, entries + begin, k - begin,
        [&](Ordinal column, Offset at) { sum -= dense[column] * conjugated_if(true, values[at]); });
    const Scalar factor = sum / values[pivot];
    values[k] = dense[earlier] = factor;
    remainder -= factor * conjugated_if(true, factor);
  }
  values[split] = step.settle(remainder, row, findings);
  for (Offset k = begin; k < split; ++k) dense[entries[k]] = Scalar();
}

template <class Scalar, class Offset, class Ordinal>
Findings HostKernels<Scalar, Offset, Ordinal>::eliminate(
    const host::Workers& workers, const Schedule& schedule,
    const Elimination<Scalar, Offset, Ordinal>& step, Scalar* dense) {
  SharedFindings findings;
  schedule.run(workers, "weft::factor::eliminate", [&](int worker, Ordinal begin, Ordinal end) {
    const Elimination<Scalar, Offset, Ordinal> own = step;
    Scalar* spread = dense + std::int64_t(worker) * own.half.pattern.num_rows;
    Findings found;
    if (own.cholesky) {
      for (Ordinal row = begin; row < end; ++row) eliminate_cholesky_row(own, row, spread, found);
    } else {
      for (Ordinal row = begin; row < end; ++row) eliminate_lu_row(own, row, spread, found);
    }
    findings.add(found);
  });
  return findings.all();
}

}  // namespace weft::detail::solving
