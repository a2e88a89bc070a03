// What the environment tells the tests.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <string>

namespace weft::test {

/// The variable's value, or nothing.
inline std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// `usual`, scaled by WEFT_TEST_PERCENT: low under a slow sanitizer, high for a long search.
inline int rounds(int usual) {
  const std::string percent = environment("WEFT_TEST_PERCENT");
  return percent.empty() ? usual : std::max(2, int(usual * std::stod(percent) / 100));
}

}  // namespace weft::test
