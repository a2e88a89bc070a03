#include "inputs/published.hpp"
#include "report/json.hpp"
#include "report/table.hpp"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <support/scratch.hpp>

namespace bench {
namespace {

class BenchReport : public testing::Test {
 protected:
  BenchReport() {
    settings.contestants = {"weft"};
    settings.figures = {Figure::first};
    settings.published = "given";
    add("one", 0.0123, 0.0246);
    add("\"two\"\x1b", 123, 984);
    records[0].outcomes[published_cusparse_name].figures[Figure::first] = 0.0615;
    records[1].outcomes["weft"].failures = {"reuse: refused"};
  }

  void add(const std::string& name, double weft_ms, double field_ms) {
    CaseRecord& record = records.emplace_back();
    record.name = name;
    record.group = "large";
    record.outcomes["weft"].figures[Figure::first] = weft_ms;
    record.outcomes[field_name].figures[Figure::first] = field_ms;
  }

  Settings settings;
  std::vector<CaseRecord> records;
};

TEST_F(BenchReport, TheTableShowsRatiosFailuresAndGeometricMeans) {
  std::ostringstream text;
  const Table table(settings, text);
  for (const CaseRecord& record : records) table.print_case(record);
  table.print_groups(records);
  EXPECT_EQ(text.str(),
            "one            |.0123  5.00  2.00\n"
            "\"two\"?         |  123     -  8.00\n"
            "  FAILED weft: reuse: refused\n"
            "= large (2)    | 1.23 5.00*  4.00\n"
            "  worst ratio  |       5.00  2.00\n"
            "* The geometric mean of only the cases that have the figure.\n");
}

TEST_F(BenchReport, TheJsonHoldsTheSame) {
  const weft::test::Scratch folder;
  settings.json = folder.path("run.json");
  write_json(settings, {}, records);
  auto json = nlohmann::json::parse(weft::test::contents(settings.json));
  EXPECT_EQ(json["cases"][1]["name"], records[1].name);
  EXPECT_EQ(json["cases"][1]["ratios"]["field"]["first"], 8);
  EXPECT_EQ(json["cases"][1]["failures"][0], "weft: reuse: refused");
  EXPECT_DOUBLE_EQ(json["groups"]["large"]["ratios"]["field"]["first"]["geometric_mean"], 4);

  settings.json = folder.path("missing/run.json");
  EXPECT_THROW(write_json(settings, {}, records), std::runtime_error);
}

}  // namespace
}  // namespace bench
