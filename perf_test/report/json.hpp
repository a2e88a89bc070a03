#pragma once

#include "platform/runtime.hpp"
#include "settings.hpp"

namespace bench {

/// Writes the run so far to `settings.json`. Throws if it cannot.
void write_json(const Settings& settings, const Machine& machine,
                const std::vector<CaseRecord>& records);

}  // namespace bench
