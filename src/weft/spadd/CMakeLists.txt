target_sources(weft PRIVATE host/expand.cpp host/match.cpp)
weft_instantiate(weft SpaddEngine HEADER weft/spadd/engine_impl.hpp SPACES ${WEFT_SPACES})
weft_instantiate(weft SumPlan HEADER weft/spadd/plan_impl.hpp SPACES ${WEFT_SPACES} PATTERN_ONLY)
if(WEFT_ENABLE_CUSPARSE)
  target_sources(weft PRIVATE ../vendor/sum.cpp)
  weft_instantiate(weft VendorSum HEADER weft/spadd/vendor/vendor_sum_impl.hpp SPACES Cuda
                   PATTERN_ONLY)
endif()

# Fusing some multiplications with their additions would make the bits depend on the processor.
set_property(SOURCE host/expand.cpp TARGET_DIRECTORY weft APPEND
             PROPERTY COMPILE_OPTIONS -ffp-contract=off)
