// How often a call is repeated, and which of its times counts.
#pragma once

#include "settings.hpp"

#include <cmath>
#include <functional>

namespace bench {

/// A warm-up and at least one sample of `timed_call`, which returns its milliseconds. It stops once
/// every sample is above `give_up_ms`.
std::vector<double> take_samples(const std::function<double()>& timed_call,
                                 const Settings& settings, double give_up_ms = INFINITY);

double median(std::vector<double> samples);

}  // namespace bench
