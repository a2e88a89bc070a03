weft_instantiate(weft ColouringEngine HEADER weft/colouring/engine_impl.hpp
                 SPACES ${WEFT_SPACES} PATTERN_ONLY)
