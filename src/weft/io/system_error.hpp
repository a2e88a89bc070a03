#pragma once

#include <weft/core/error.hpp>

#include <cerrno>
#include <system_error>

namespace weft::detail {

/// Throws, for example, "cannot open a.mtx: No such file or directory".
[[noreturn]] inline void throw_system_error(const char* action, const std::string& name,
                                            int number = errno) {
  throw Error(ErrorCode::io_failure, std::string("cannot ") + action + " " + name + ": " +
                                         std::generic_category().message(number));
}

}  // namespace weft::detail
