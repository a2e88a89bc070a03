target_sources(weft PRIVATE backend.cpp error.cpp host_memory.cpp matrix_traits.cpp memory.cpp
                            operation.cpp plan_guard.cpp view_allocation.cpp)
weft_instantiate(weft PatternChecks HEADER weft/core/pattern_checks_impl.hpp
                 SPACES ${WEFT_SPACES} PATTERN_ONLY)
weft_instantiate(weft SortedRows HEADER weft/core/sorted_rows_impl.hpp
                 SPACES ${WEFT_SPACES} PATTERN_ONLY)
target_sources(weft PRIVATE bsr_traits.cpp)
