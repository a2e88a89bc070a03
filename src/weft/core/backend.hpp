// The choice between Weft's own kernels and a vendor library.
#pragma once

namespace weft {

enum class Backend { automatic, native, cusparse, hipsparse };

/// The enumerator's name, such as "native".
const char* to_string(Backend backend) noexcept;

}  // namespace weft
