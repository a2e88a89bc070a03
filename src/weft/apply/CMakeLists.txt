target_sources(weft PRIVATE dense.cpp)
weft_instantiate(weft applying::Plan HEADER weft/apply/gpu/plan_impl.hpp SPACES ${WEFT_DEVICE_SPACES}
                 PATTERN_ONLY)
add_subdirectory(host)
weft_instantiate(weft ApplyEngine HEADER weft/apply/engine_impl.hpp SPACES ${WEFT_SPACES})
if(WEFT_ENABLE_CUSPARSE)
  weft_instantiate(weft applying::VendorFactory HEADER weft/apply/vendor.hpp SPACES Cuda)
endif()
