#include "report/table.hpp"

#include "contestants/contestant.hpp"
#include "inputs/published.hpp"
#include "report/text.hpp"

#include <algorithm>
#include <iomanip>

namespace bench {
namespace {

constexpr int label_width = 15;
constexpr int cell_width = 5;

std::string heading(Figure figure) {
  constexpr std::array headings{"first", "cold", "symb", "reuse", "check", "work", "plan"};
  return headings.at(std::size_t(figure));
}

struct Rival {
  std::string name;
  std::string label;
};

/// Those whose figure is shown over the first contestant's. All are for a first product and for
/// reuse, and only the best for the rest, to keep lines short.
std::vector<Rival> rivals(const Settings& settings, Figure figure) {
  const bool shows_all = figure == Figure::first || figure == Figure::reuse;
  std::vector<Rival> shown;
  std::vector<Rival> peers;
  for (const std::string& name : settings.contestants) {
    const Entrant& entrant = *find_entrant(name);
    if (name == settings.contestants.front()) continue;
    if (figure == Figure::reuse && entrant.reuse == Reuse::none) continue;
    if (is_size(figure) && !entrant.tells_memory) continue;
    if (shows_all) shown.push_back({name, entrant.label});
    if (!entrant.is_weft) peers.push_back({name, entrant.label});
  }
  if (peers.size() > 1 && figure != Figure::reuse) shown.push_back({best_name, best_name});
  if (peers.size() == 1 && !shows_all) shown = peers;
  if (!settings.published.empty() && figure != Figure::cold) {
    if (std::ranges::count(settings.contestants, "cusparse") == 0) {
      shown.push_back({published_cusparse_name, "p-cus"});
    }
    if (figure == Figure::first) shown.push_back({field_name, field_name});
  }
  return shown;
}

}  // namespace

Table::Table(const Settings& settings, std::ostream& out) : settings_(settings), out_(out) {
  const std::string& subject = settings.contestants.front();
  for (const Figure figure : settings.figures) {
    const Quantity::Term own{subject, figure};
    columns_.push_back({heading(figure), {own, std::nullopt}});
    if (figure == Figure::symbolic || figure == Figure::checked) {
      const Figure base = figure == Figure::symbolic ? Figure::first : Figure::reuse;
      if (!settings.figures.contains(base)) continue;
      columns_.push_back({base == Figure::first ? "/1st" : "/reu", {own, {{subject, base}}}, true});
      continue;
    }
    for (const Rival& rival : rivals(settings, figure)) {
      columns_.push_back({rival.label, {{rival.name, figure}, own}});
    }
  }
}

void Table::print_line(const std::string& label,
                       const std::function<std::string(const Column&)>& cell) const {
  out_ << std::left << std::setw(label_width) << printable(label) << std::right;
  for (const Column& column : columns_) {
    out_ << (column.quantity.bottom ? ' ' : '|') << std::setw(cell_width) << cell(column);
  }
  out_ << '\n';
}

void Table::print_head(const Machine& machine) const {
  out_ << describe_run(machine, settings_);
  for (const std::string& name : settings_.contestants) {
    out_ << "; " << name << ' ' << find_entrant(name)->version;
  }
  out_ << "\nAfter each bar: " << settings_.contestants.front()
       << "'s ms (work, plan: MB), then others' figures over it.\n";
  if (!machine.warm_allocator) out_ << "This Kokkos's allocations bypass the warm allocator.\n";
  if (!settings_.check) out_ << "Results are not checked.\n";
  if (settings_.once) out_ << "Each time is one call, with no warm-up.\n";
  print_line("case", [](const Column& column) { return column.heading; });
  out_.flush();
}

void Table::print_case(const CaseRecord& record) const {
  print_line(record.name, [&](const Column& column) {
    const auto value = column.quantity.of(record);
    return value ? number(*value) : "-";
  });
  for (const auto& [name, outcome] : record.outcomes) {
    if (!outcome.skipped.empty()) out_ << "  " << name << " skipped: " << outcome.skipped << '\n';
    if (name != settings_.contestants.front()) continue;
    for (const auto& [figure, kernels] : outcome.kernels) {
      out_ << "  " << heading(figure) << ' ' << kernel_line(kernels) << '\n';
    }
  }
  for (const std::string& failure : failures_of(record))
    out_ << "  FAILED " << printable(failure) << '\n';
  out_.flush();
}

void Table::print_skipped(const CaseRecord& record) const {
  out_ << printable(record.name) << " skipped: " << record.skipped << '\n';
}

void Table::print_groups(const std::vector<CaseRecord>& records) const {
  bool any_partial = false;
  for (const std::string& group : groups_of(records)) {
    const auto cases = std::ranges::count(records, group, &CaseRecord::group);
    if (cases < 2) continue;
    print_line("= " + group + " (" + std::to_string(cases) + ")", [&](const Column& column) {
      const Spread spread = spread_of(column.quantity, records, group);
      if (spread.count == 0) return std::string("-");
      any_partial |= spread.count < cases;
      return number(spread.geometric_mean) + (spread.count < cases ? "*" : "");
    });
    print_line("  worst ratio", [&](const Column& column) {
      const Spread spread = spread_of(column.quantity, records, group);
      if (!column.quantity.bottom || spread.count == 0) return std::string();
      return number(column.is_overhead ? spread.highest : spread.lowest);
    });
  }
  if (any_partial) out_ << "* The geometric mean of only the cases that have the figure.\n";
  out_.flush();
}

}  // namespace bench
