weft_instantiate(weft transposition::HostScatter HEADER weft/transpose/host_scatter_impl.hpp
                 PATTERN_ONLY)
weft_instantiate(weft Transposer HEADER weft/transpose/transposer_impl.hpp
                 SPACES ${WEFT_SPACES} PATTERN_ONLY)
weft_instantiate(weft TransposeEngine HEADER weft/transpose/engine_impl.hpp SPACES ${WEFT_SPACES})
if(WEFT_ENABLE_CUSPARSE)
  weft_instantiate(weft VendorTransposeFactory HEADER weft/transpose/vendor_transpose.hpp
                   SPACES Cuda PATTERN_ONLY)
endif()
