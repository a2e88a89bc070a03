#pragma once

#include "inputs/selection.hpp"

namespace bench {

/// Loads the case and measures each contestant on it. Whatever goes wrong is in the record.
CaseRecord run_case(const Source& source, const Settings& settings, int threads);

}  // namespace bench
