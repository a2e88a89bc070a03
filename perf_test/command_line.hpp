#pragma once

#include "settings.hpp"

#include <optional>

namespace bench {

/// Fills in `settings`. Returns an exit status if there is nothing to run: after --help or --list,
/// or a mistake, all of which it prints.
std::optional<int> parse_command_line(int argc, char** argv, Settings& settings);

}  // namespace bench
