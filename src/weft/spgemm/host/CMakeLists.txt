weft_instantiate(weft HostSpgemmFactory HEADER weft/spgemm/host/host_spgemm.hpp
                 SPACES ${WEFT_HOST_SPACES})
