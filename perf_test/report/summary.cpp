#include "report/summary.hpp"

#include "contestants/contestant.hpp"

#include <algorithm>
#include <cmath>

namespace bench {

std::optional<double> figure_of(const CaseRecord& record, const std::string& name, Figure figure) {
  std::optional<double> lowest;
  for (const auto& [contestant, outcome] : record.outcomes) {
    const Entrant* const entrant = find_entrant(contestant);
    const bool counts =
        name == best_name ? entrant != nullptr && !entrant->is_weft : name == contestant;
    const auto found = outcome.figures.find(figure);
    if (counts && found != outcome.figures.end()) {
      lowest = std::min(found->second, lowest.value_or(INFINITY));
    }
  }
  return lowest;
}

std::optional<double> Quantity::of(const CaseRecord& record) const {
  const auto value = figure_of(record, top.name, top.figure);
  if (!bottom) return value;
  const auto divisor = figure_of(record, bottom->name, bottom->figure);
  if (!value || !divisor || *divisor == 0) return std::nullopt;
  return *value / *divisor;
}

Spread spread_of(const Quantity& quantity, const std::vector<CaseRecord>& records,
                 const std::string& group) {
  Spread spread{0, 0, INFINITY, 0};
  double logs = 0;
  for (const CaseRecord& record : records) {
    const double value = record.group == group ? quantity.of(record).value_or(0) : 0;
    if (value <= 0) continue;
    ++spread.count;
    logs += std::log(value);
    spread.lowest = std::min(spread.lowest, value);
    spread.highest = std::max(spread.highest, value);
  }
  if (spread.count > 0) spread.geometric_mean = std::exp(logs / spread.count);
  return spread;
}

std::vector<std::string> groups_of(const std::vector<CaseRecord>& records) {
  std::vector<std::string> groups;
  for (const CaseRecord& record : records) {
    if (std::ranges::count(groups, record.group) == 0) groups.push_back(record.group);
  }
  return groups;
}

std::vector<std::string> failures_of(const CaseRecord& record) {
  std::vector<std::string> failures = record.failures;
  for (const auto& [name, outcome] : record.outcomes) {
    for (const std::string& failure : outcome.failures) {
      failures.emplace_back(name).append(": ").append(failure);
    }
  }
  return failures;
}

}  // namespace bench
