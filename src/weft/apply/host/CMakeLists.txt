target_sources(weft PRIVATE bundle_kernels.cpp)
weft_instantiate(weft applying::cpu::Bundler HEADER weft/apply/host/bundler_impl.hpp PATTERN_ONLY)
weft_instantiate(weft applying::cpu::RowKernels HEADER weft/apply/host/rows_impl.hpp)

# A compiler that fused some multiplications with their additions would make the bits depend on the
# kernel that takes a row, and so on the threads.
list(TRANSFORM Weft_INDICES REPLACE ".+" "${PROJECT_BINARY_DIR}/instances/applying__cpu__RowKernels_any_\\0.cpp"
     OUTPUT_VARIABLE row_kernels)
set_property(SOURCE bundle_kernels.cpp ${row_kernels} TARGET_DIRECTORY weft APPEND
             PROPERTY COMPILE_OPTIONS -ffp-contract=off)
