// A cache of freed blocks beneath cudaMalloc and cudaFree, put there by the linker's --wrap. It
// sees the calls of this program and its static libraries, but not those of shared ones.
#pragma once

#include <cstddef>

namespace bench {

void enable_device_cache(bool enabled);
void empty_device_cache();
std::size_t device_cache_bytes();

}  // namespace bench
