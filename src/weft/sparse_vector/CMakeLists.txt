# A vector has one index type, so the mixed widths are left out.
list(REMOVE_ITEM Weft_INDICES 64_32)
weft_instantiate(weft VectorEngine HEADER weft/sparse_vector/engine_impl.hpp SPACES ${WEFT_SPACES})
