// Remembers which patterns a plan was made for, and refuses others.
#pragma once

#include <weft/core/pattern_checks.hpp>

#include <algorithm>
#include <initializer_list>

namespace weft::detail {

/// Shapes and counts are always compared; the arrays' contents only with Options::check_pattern.
class PlanGuard {
 public:
  /// `names` has a letter for each pattern, as in "ABC". `planner` is the call that makes a plan.
  PlanGuard(const char* names, const char* planner, bool check_pattern)
      : names_(names), planner_(planner), hashed_(check_pattern) {}

  void forget() { planned_ = false; }

  /// Call it last, once the plan is whole.
  template <class Space, class Offset, class Ordinal>
  void record(const Space& exec, std::initializer_list<RawPattern<Offset, Ordinal>> patterns) {
    prints_ = identify(exec, patterns);
    planned_ = true;
  }

  /// Throws unless there is a plan, and for these patterns.
  template <class Space, class Offset, class Ordinal>
  void check(const Space& exec, std::initializer_list<RawPattern<Offset, Ordinal>> patterns) const {
    require_plan();
    compare(identify(exec, patterns));
  }

  void require_plan() const;

 private:
  static constexpr std::size_t per_launch = 3;
  using Prints = std::array<Fingerprint, 2 * per_launch>;

  template <class Space, class Offset, class Ordinal>
  Prints identify(const Space& exec,
                  std::initializer_list<RawPattern<Offset, Ordinal>> patterns) const {
    Prints prints;
    std::size_t count = 0;
    for (const auto& p : patterns) prints.at(count++) = {p.num_rows, p.num_cols, p.nnz, 0};
    for (std::size_t first = 0; hashed_ && first < count; first += per_launch) {
      std::array<RawPattern<Offset, Ordinal>, per_launch> batch{};
      std::copy_n(patterns.begin() + first, std::min(per_launch, count - first), batch.begin());
      const auto found = PatternChecks<Space, Offset, Ordinal>::fingerprints(exec, batch);
      std::copy(found.begin(), found.end(), prints.begin() + first);
    }
    return prints;
  }

  void compare(const Prints& given) const;

  const char* names_;
  const char* planner_;
  bool hashed_;
  bool planned_ = false;
  Prints prints_;
};

}  // namespace weft::detail
