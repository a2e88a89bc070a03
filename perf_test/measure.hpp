// The timing rules: one warm-up, then the median, with every result checked outside the clock.
#pragma once

#include "check/checker.hpp"
#include "contestants/contestant.hpp"
#include "settings.hpp"

namespace bench {

/// The figures that `settings` asks for and the entrant has. What the entrant throws or gets wrong
/// goes into the outcome's failures. With a null `checker`, nothing is checked.
Outcome measure(const Entrant& entrant, const Operands& operands, const Checker* checker,
                const Settings& settings, int threads);

}  // namespace bench
