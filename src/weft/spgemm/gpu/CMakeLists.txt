weft_instantiate(weft gpu::Planner HEADER weft/spgemm/gpu/planner_impl.hpp
                 SPACES ${WEFT_DEVICE_SPACES} PATTERN_ONLY)
weft_instantiate(weft GpuSpgemmFactory HEADER weft/spgemm/gpu/gpu_spgemm.hpp
                 SPACES ${WEFT_DEVICE_SPACES})
