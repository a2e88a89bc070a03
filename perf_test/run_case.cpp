#include "run_case.hpp"

#include "inputs/upload.hpp"
#include "measure.hpp"
#include "platform/affinity.hpp"

#include <algorithm>

namespace bench {
namespace {

/// Why a peer sits this case out, or nothing.
std::string reason_to_skip(const Entrant& entrant, const CaseRecord& record,
                           const std::optional<Types>& types) {
  if (!types) return "it is not built for this scalar type";
  if (entrant.is_weft) return "";
  if (record.products == 0) return "the product is empty";
  if (!types->wide_offsets && record.nnz_c > std::numeric_limits<std::int32_t>::max()) {
    return "the result is too large for its 32-bit offsets";
  }
  return "";
}

void fill(CaseRecord& record, const Source& source, const Settings& settings, int threads) {
  HostProblem problem;
  HostProblem sorted;
  PatternSummary pattern{-1, 0};
  {
    [[maybe_unused]] const UnpinnedThreads unpinned;
    sorted = problem = load(source, settings);
    if (std::ranges::any_of(settings.contestants, [](const std::string& name) {
          return find_entrant(name)->needs_sorted_input;
        })) {
      sorted = with_sorted_rows(problem);
    }
    if (settings.check) pattern = reference_pattern(problem);
  }
  const bool is_sorted = sorted.a.real == problem.a.real && sorted.b.real == problem.b.real;
  record.num_rows = problem.a.real->num_rows;
  record.num_cols = problem.b.real->num_cols;
  record.products = count_products(problem);
  record.nnz_c = pattern.nnz;

  const auto common = upload(problem, settings.types);
  const auto checker = settings.check ? std::make_unique<Checker>(*common, pattern) : nullptr;
  for (const std::string& name : settings.contestants) {
    const Entrant& entrant = *find_entrant(name);
    Outcome& outcome = record.outcomes[name];
    const auto types = entrant.types_for(settings.types);
    outcome.skipped = reason_to_skip(entrant, record, types);
    if (!types || !outcome.skipped.empty()) continue;
    const bool sorts = entrant.needs_sorted_input && !is_sorted;
    const auto operands =
        *types == settings.types && !sorts ? common : upload(sorts ? sorted : problem, *types);
    outcome = measure(entrant, *operands, checker.get(), settings, threads);
  }
}

}  // namespace

CaseRecord run_case(const Source& source, const Settings& settings, int threads) {
  CaseRecord record;
  record.name = source.name;
  record.group = source.group;
  try {
    fill(record, source, settings, threads);
  } catch (const NeedsComplex& reason) {
    record.skipped = reason.what();
  } catch (const std::exception& error) {
    record.failures.emplace_back(error.what());
  }
  return record;
}

}  // namespace bench
