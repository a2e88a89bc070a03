weft_instantiate(weft GalerkinEngine HEADER weft/galerkin/engine_impl.hpp SPACES ${WEFT_SPACES})
