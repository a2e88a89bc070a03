// Published measurements of other codes, to compare a run with.
#pragma once

#include "figures.hpp"

namespace bench {

struct PublishedCase {
  std::int64_t products = 0;
  std::int64_t nnz_c = 0;
  /// The best first product of any code.
  double field_ms = 0;
  Figures cusparse;

  std::string group() const { return field_ms >= 1 ? "large" : "small"; }
};

using Published = std::map<std::string, PublishedCase>;

/// The names under which published figures join a case's outcomes.
inline const std::string field_name = "field";
inline const std::string published_cusparse_name = "published-cusparse";

/// Reads a tab-separated file whose first line names the columns. Throws, naming the line, if it
/// cannot.
Published read_published(const std::string& path);

/// Adds the published figures to the record, or a failure if they are for another product. The
/// field's time is scaled by cuSPARSE's time in this run, where it ran, over its published time.
void add_published(const PublishedCase& published, CaseRecord& record);

}  // namespace bench
