// The host's solves and factorisations, compiled once for all host spaces.
#pragma once

#include <weft/solve/host/schedule.hpp>
#include <weft/solve/steps.hpp>

namespace weft::detail::solving {

template <class Scalar, class Offset, class Ordinal>
struct HostKernels {
  using Schedule = HostSchedule<Offset, Ordinal>;

  /// Entry k has the value sources[k], or without `sources` the value k. Unless the diagonal is a
  /// unit one, every row stores it.
  static Fault substitute(const host::Workers& workers, const Schedule& schedule,
                          const Half<Offset, Ordinal>& half, const Offset* sources,
                          const Substitution<Scalar>& step);

  /// `dense` has a row of the matrix for each of the schedule's workers. It starts as zeros, and
  /// serves one kind of factorisation.
  static Findings eliminate(const host::Workers& workers, const Schedule& schedule,
                            const Elimination<Scalar, Offset, Ordinal>& step, Scalar* dense);
};

}  // namespace weft::detail::solving
