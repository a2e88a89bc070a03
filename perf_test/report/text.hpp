// The pieces of text that the benchmarks' tables share.
#pragma once

#include "platform/runtime.hpp"
#include "settings.hpp"

namespace bench {

/// Three significant digits where they fit in five characters.
std::string number(double value);

/// A file's name must not pass control codes to a terminal.
std::string printable(std::string text);

/// The kernels' total, then each one's time.
std::string kernel_line(const std::vector<KernelTime>& kernels);

/// The machine, the types and the size.
std::string describe_run(const Machine& machine, const Settings& settings);

}  // namespace bench
