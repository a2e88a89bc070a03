#include <weft/core/plan_guard.hpp>

#include <weft/core/error.hpp>

namespace weft::detail {

void PlanGuard::require_plan() const {
  if (planned_) return;
  throw Error(ErrorCode::invalid_argument,
              std::string("the handle holds no plan; call ") + planner_ + " with it first");
}

void PlanGuard::compare(const Prints& given) const {
  const auto describe = [](const Fingerprint& print) {
    return shape_text(print.num_rows, print.num_cols) + " with " + with_commas(print.nnz) +
           " entries";
  };
  for (std::size_t p = 0; p < given.size(); ++p) {
    if (given[p] == prints_[p]) continue;
    const std::string now = describe(given[p]);
    const std::string then = describe(prints_[p]);
    throw Error(ErrorCode::pattern_changed,
                names_[p] + (" is " + now) +
                    (now == then ? ", but they are not in the planned places"
                                 : ", but the plan is for " + then) +
                    "; call " + planner_ + " again");
  }
}

}  // namespace weft::detail
