weft_instantiate(weft masked::HostPlanner HEADER weft/masked/host/planner_impl.hpp PATTERN_ONLY)
weft_instantiate(weft masked::GpuPlanner HEADER weft/masked/gpu/planner_impl.hpp
                 SPACES ${WEFT_DEVICE_SPACES} PATTERN_ONLY)
weft_instantiate(weft MaskedEngine HEADER weft/masked/engine_impl.hpp SPACES ${WEFT_SPACES})
