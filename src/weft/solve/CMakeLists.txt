target_sources(weft PRIVATE pivots.cpp)
weft_instantiate(weft solving::Canonical HEADER weft/solve/canonical_impl.hpp
                 SPACES ${WEFT_SPACES} PATTERN_ONLY)
weft_instantiate(weft solving::HostSchedule HEADER weft/solve/host/schedule_impl.hpp PATTERN_ONLY)
weft_instantiate(weft solving::HostKernels HEADER weft/solve/host/kernels_impl.hpp)
weft_instantiate(weft solving::GpuSchedule HEADER weft/solve/gpu/schedule_impl.hpp
                 SPACES ${WEFT_DEVICE_SPACES} PATTERN_ONLY)
weft_instantiate(weft SptrsvEngine HEADER weft/solve/sptrsv_engine_impl.hpp SPACES ${WEFT_SPACES})
weft_instantiate(weft FactorEngine HEADER weft/solve/factor_engine_impl.hpp SPACES ${WEFT_SPACES})
if(WEFT_ENABLE_CUSPARSE)
  weft_instantiate(weft solving::VendorSolverFactory HEADER weft/solve/vendor_solver.hpp SPACES Cuda)
endif()
