#include <weft/core/backend.hpp>

namespace weft {

const char* to_string(Backend backend) noexcept {
  switch (backend) {
    case Backend::automatic:
      return "automatic";
    case Backend::native:
      return "native";
    case Backend::cusparse:
      return "cusparse";
    case Backend::hipsparse:
      return "hipsparse";
  }
  return "unknown";
}

}  // namespace weft
