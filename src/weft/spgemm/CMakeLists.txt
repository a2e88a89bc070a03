weft_instantiate(weft SpgemmEngine HEADER weft/spgemm/engine_impl.hpp SPACES ${WEFT_SPACES})
add_subdirectory(host)
add_subdirectory(gpu)
add_subdirectory(vendor)
