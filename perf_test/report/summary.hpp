// Ratios and geometric means: what the table and the JSON both show.
#pragma once

#include "settings.hpp"

#include <optional>

namespace bench {

/// Stands for the lowest figure among the other libraries that ran a case.
inline const std::string best_name = "best";

std::optional<double> figure_of(const CaseRecord& record, const std::string& name, Figure figure);

/// A contestant's figure, alone or over another.
struct Quantity {
  struct Term {
    std::string name;
    Figure figure;
  };
  Term top;
  std::optional<Term> bottom;

  std::optional<double> of(const CaseRecord& record) const;
};

/// A quantity over the cases of a group that have it.
struct Spread {
  int count = 0;
  double geometric_mean = 0;
  double lowest = 0;
  double highest = 0;
};

Spread spread_of(const Quantity& quantity, const std::vector<CaseRecord>& records,
                 const std::string& group);

/// In order of first appearance.
std::vector<std::string> groups_of(const std::vector<CaseRecord>& records);

/// Every failure of the case, each after its contestant's name.
std::vector<std::string> failures_of(const CaseRecord& record);

}  // namespace bench
