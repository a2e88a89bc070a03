// What is measured, and the record of one case.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace bench {

/// `checked` is `reuse` with the default pattern check. The last two are sizes; the rest are times.
enum class Figure { first, cold, symbolic, reuse, checked, workspace, plan };

inline constexpr std::array all_figures{Figure::first, Figure::cold,    Figure::symbolic,
                                        Figure::reuse, Figure::checked, Figure::workspace,
                                        Figure::plan};

inline std::string to_string(Figure figure) {
  constexpr std::array names{"first", "cold", "symbolic", "reuse", "checked", "workspace", "plan"};
  return names.at(std::size_t(figure));
}

inline bool is_size(Figure figure) {
  return figure == Figure::workspace || figure == Figure::plan;
}

/// Milliseconds, or megabytes of 10^6 bytes.
using Figures = std::map<Figure, double>;

struct KernelTime {
  std::string name;
  int launches = 0;
  double ms = 0;
};

/// One contestant's part in one case. A figure whose result failed its check is left out.
struct Outcome {
  Figures figures;
  std::map<Figure, std::vector<double>> samples;
  std::map<Figure, std::vector<KernelTime>> kernels;
  /// The fastest algorithm, for a contestant that has several.
  std::string algorithm;
  /// Why the contestant did not take part, if it did not.
  std::string skipped;
  std::vector<std::string> failures;
};

struct CaseRecord {
  std::string name;
  std::string group;
  std::int64_t num_rows = 0;
  std::int64_t num_cols = 0;
  std::int64_t products = 0;
  /// From the reference; -1 when results are not checked.
  std::int64_t nnz_c = -1;
  std::map<std::string, Outcome> outcomes;
  /// Why the case was not run, if it was not.
  std::string skipped;
  /// Failures that are no contestant's, such as a file that cannot be read.
  std::vector<std::string> failures;
};

}  // namespace bench
