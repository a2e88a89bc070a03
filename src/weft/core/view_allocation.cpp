#include <weft/core/view_allocation.hpp>

namespace weft::detail {

WEFT_EACH_REALLOCATE(template)

}  // namespace weft::detail
