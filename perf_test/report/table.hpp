// The table on standard output: a line for each case as it ends, then each group's means.
#pragma once

#include "platform/runtime.hpp"
#include "report/summary.hpp"

#include <ostream>

namespace bench {

/// Each figure is that of the first contestant, followed by other contestants' figures over it.
class Table {
 public:
  Table(const Settings& settings, std::ostream& out);

  void print_head(const Machine& machine) const;
  void print_case(const CaseRecord& record) const;
  void print_skipped(const CaseRecord& record) const;
  void print_groups(const std::vector<CaseRecord>& records) const;

 private:
  struct Column {
    std::string heading;
    Quantity quantity;
    /// For a ratio: whether it is the first contestant's own overhead, so that lower is better.
    bool is_overhead = false;
  };

  void print_line(const std::string& label,
                  const std::function<std::string(const Column&)>& cell) const;

  const Settings& settings_;
  std::ostream& out_;
  std::vector<Column> columns_;
};

}  // namespace bench
