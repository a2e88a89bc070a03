target_sources(weft PRIVATE errors.cpp)

# These engines count in 64 bits whatever the matrices do, so one width serves every build.
set(Weft_INDICES 64_64)
weft_instantiate(weft BandedEngine HEADER weft/banded/engine_impl.hpp SPACES ${WEFT_SPACES})
weft_instantiate(weft SvdEngine HEADER weft/svd/engine_impl.hpp SPACES ${WEFT_SPACES})
