target_sources(weft PRIVATE host_runs.cpp)
weft_instantiate(weft BsrSpgemmEngine HEADER weft/bsr_spgemm/engine_impl.hpp SPACES ${WEFT_SPACES})
