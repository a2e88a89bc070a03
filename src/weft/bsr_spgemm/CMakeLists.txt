weft_instantiate(weft BsrSpgemmEngine HEADER weft/bsr_spgemm/engine_impl.hpp SPACES ${WEFT_SPACES})
