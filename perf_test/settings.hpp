// What the command line asks for.
#pragma once

#include "csr.hpp"
#include "figures.hpp"

#include <limits>
#include <set>

namespace bench {

struct Settings {
  /// Names of cases and groups, and paths of files and folders.
  std::vector<std::string> cases{"large", "small"};
  std::string matrices;
  double size = 1;
  std::string scalar = "double";
  std::string indices = "32_32";
  Types types;

  std::vector<std::string> contestants;
  std::set<Figure> figures;
  std::size_t memory_budget = std::numeric_limits<std::size_t>::max();

  /// 0 leaves the number to the harness.
  int repetitions = 0;
  double time_cap_s = 2;
  bool once = false;
  bool check = true;
  bool kernels = false;

  std::string published;
  std::string json;
};

}  // namespace bench
