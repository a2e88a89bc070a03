#include <weft/core/operation.hpp>

namespace weft::detail {
namespace {

[[noreturn]] void refuse(Backend backend, const std::string& reason) {
  throw Error(ErrorCode::backend_unavailable, std::string("the ") + to_string(backend) +
                                                  " back end " + reason +
                                                  "; choose native or automatic");
}

}  // namespace

void throw_unavailable(Backend backend, [[maybe_unused]] const char* host_space) {
#ifdef WEFT_ENABLE_CUSPARSE
  if (backend == Backend::cusparse && host_space != nullptr) {
    refuse(backend,
           std::string("cannot use host memory (the execution space is ") + host_space + ")");
  }
#endif
  refuse(backend, "is not in this build of Weft");
}

void require_native(Backend backend) {
  if (backend != Backend::native && backend != Backend::automatic) {
    refuse(backend, "does not have this operation");
  }
}

}  // namespace weft::detail
