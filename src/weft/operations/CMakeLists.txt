target_sources(weft PRIVATE arguments.cpp)
weft_instantiate(weft operations::Patterns HEADER weft/operations/patterns_impl.hpp
                 SPACES ${WEFT_SPACES} PATTERN_ONLY)
weft_instantiate(weft OperationsEngine HEADER weft/operations/engine_impl.hpp SPACES ${WEFT_SPACES})
