#pragma once

namespace weft {

/// Which entries of a product a mask lets through.
enum class Keep {
  mask,        ///< Those at places that the mask stores.
  complement,  ///< All others.
};

}  // namespace weft
