#include "report/json.hpp"

#include "contestants/contestant.hpp"
#include "report/summary.hpp"

#include <weft/io/output_file.hpp>

#include <nlohmann/json.hpp>

namespace bench {
namespace {

using Json = nlohmann::json;

Json describe(const Outcome& outcome) {
  Json json{{"figures", Json::object()}};
  for (const auto& [figure, value] : outcome.figures) json["figures"][to_string(figure)] = value;
  for (const auto& [figure, times] : outcome.samples) json["samples"][to_string(figure)] = times;
  for (const auto& [figure, kernels] : outcome.kernels) {
    for (const KernelTime& kernel : kernels) {
      json["kernels"][to_string(figure)].push_back(
          {{"name", kernel.name}, {"launches", kernel.launches}, {"ms", kernel.ms}});
    }
  }
  if (!outcome.algorithm.empty()) json["algorithm"] = outcome.algorithm;
  if (!outcome.skipped.empty()) json["skipped"] = outcome.skipped;
  return json;
}

/// For each name and figure, what `evaluate` makes of that figure, alone or over the subject's.
Json tabulate(const std::set<std::string>& names, const std::string* subject,
              const std::function<std::optional<Json>(const Quantity&)>& evaluate) {
  Json json = Json::object();
  for (const std::string& name : names) {
    if (subject != nullptr && name == *subject) continue;
    for (const Figure figure : all_figures) {
      Quantity quantity{{name, figure}, std::nullopt};
      if (subject != nullptr) quantity.bottom = {*subject, figure};
      if (const auto value = evaluate(quantity)) json[name][to_string(figure)] = *value;
    }
  }
  return json;
}

}  // namespace

void write_json(const Settings& settings, const Machine& machine,
                const std::vector<CaseRecord>& records) {
  const std::string& subject = settings.contestants.front();
  Json json{{"machine",
             {{"processor", machine.processor},
              {"space", machine.space},
              {"kokkos", machine.kokkos_version},
              {"host_threads", machine.host_threads},
              {"warm_allocator", machine.warm_allocator}}},
            {"settings",
             {{"scalar", settings.scalar},
              {"indices", settings.indices},
              {"size", settings.size},
              {"checked", settings.check},
              {"warmed_up", !settings.once}}},
            {"subject", subject},
            {"cases", Json::array()},
            {"groups", Json::object()}};
  if (settings.memory_budget != Settings().memory_budget) {
    json["settings"]["memory_budget"] = settings.memory_budget;
  }
  for (const auto& name : settings.contestants)
    json["versions"][name] = find_entrant(name)->version;

  std::set<std::string> names{best_name};
  for (const CaseRecord& record : records) {
    Json outcomes = Json::object();
    for (const auto& [name, outcome] : record.outcomes) {
      outcomes[name] = describe(outcome);
      names.insert(name);
    }
    const auto value = [&](const Quantity& quantity) {
      const auto found = quantity.of(record);
      return found ? std::optional(Json(*found)) : std::nullopt;
    };
    json["cases"].push_back({{"name", record.name},
                             {"group", record.group},
                             {"rows", record.num_rows},
                             {"cols", record.num_cols},
                             {"products", record.products},
                             {"nnz_c", record.nnz_c < 0 ? Json() : Json(record.nnz_c)},
                             {"contestants", outcomes},
                             {"ratios", tabulate(names, &subject, value)},
                             {"failures", failures_of(record)}});
  }
  for (const std::string& group : groups_of(records)) {
    const auto spread = [&](const Quantity& quantity) -> std::optional<Json> {
      const Spread found = spread_of(quantity, records, group);
      if (found.count == 0) return std::nullopt;
      return Json{{"cases", found.count},
                  {"geometric_mean", found.geometric_mean},
                  {"lowest", found.lowest},
                  {"highest", found.highest}};
    };
    json["groups"][group] = {{"figures", tabulate(names, nullptr, spread)},
                             {"ratios", tabulate(names, &subject, spread)}};
  }

  weft::detail::OutputFile file(settings.json);
  file.write(json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n');
  file.commit();
}

}  // namespace bench
