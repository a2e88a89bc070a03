// From the names, groups and paths on the command line to the list of cases.
#pragma once

#include "inputs/host_problem.hpp"
#include "inputs/published.hpp"
#include "settings.hpp"

namespace bench {

struct Source {
  std::string name;
  std::string group;
  /// Empty for a generated case.
  std::string path;
};

/// In the order asked for, each once. A file is in the group "files", unless `published` lists its
/// name. Throws if a word names nothing.
std::vector<Source> select_cases(const Settings& settings, const Published& published);

HostProblem load(const Source& source, const Settings& settings);

}  // namespace bench
