#include "sampling.hpp"

#include <algorithm>
#include <chrono>

namespace bench {
namespace {

constexpr std::size_t usual_repetitions = 5;
/// A quick call is repeated for this long, since its times scatter more.
constexpr double quick_call_s = 0.02;
constexpr std::size_t most_repetitions = 101;

}  // namespace

std::vector<double> take_samples(const std::function<double()>& timed_call,
                                 const Settings& settings, double give_up_ms) {
  using Clock = std::chrono::steady_clock;
  const auto seconds_since = [](Clock::time_point then) {
    return std::chrono::duration<double>(Clock::now() - then).count();
  };
  const auto started = Clock::now();
  const double warm_up = timed_call();
  if (settings.once) return {warm_up};
  const auto warmed = Clock::now();
  std::vector<double> samples;
  const auto is_enough = [&] {
    if (seconds_since(started) > settings.time_cap_s) return true;
    if (std::ranges::min(samples) > give_up_ms) return true;
    if (settings.repetitions > 0) return std::ssize(samples) >= settings.repetitions;
    return samples.size() >=
           (seconds_since(warmed) < quick_call_s ? most_repetitions : usual_repetitions);
  };
  do {
    samples.push_back(timed_call());
  } while (!is_enough());
  return samples;
}

double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return (samples[samples.size() / 2] + samples[(samples.size() - 1) / 2]) / 2;
}

}  // namespace bench
