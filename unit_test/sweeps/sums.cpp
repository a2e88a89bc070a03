// spadd and spgemm_add.
#include <spadd/problems.hpp>
#include <spadd/subject.hpp>
#include <support/oracle.hpp>
#include <sweeps/exercise.hpp>

namespace weft::test {
namespace {

/// The last operand is the addend.
Case pose(bool with_factor, Draw& draw) {
  Case posed;
  HostMatrix first = posed.operands.emplace_back(draw.matrix());
  if (with_factor) {
    first = product(first, posed.operands.emplace_back(draw.matrix(first.num_cols, draw.extent())));
  }
  posed.operands.push_back(draw.between(0, 4) == 0 ? draw.filled(first)
                                                   : draw.matrix(first.num_rows, first.num_cols));
  posed.alpha = draw.between(0, 9) == 0 ? 0 : draw.scalar();
  posed.beta = draw.between(0, 9) == 0 ? 0 : draw.scalar();
  posed.expected = sum(posed.alpha, first, posed.beta, posed.operands.back());
  return posed;
}

SumOperands terms(const Uploaded& m) {
  return {m[0], m.size() == 3 ? std::optional(m[1]) : std::nullopt, m.back()};
}

Solver open(const SumSubject& subject, const Transfers& transfers, const Options& options) {
  const std::shared_ptr handle = subject.make_handle(*transfers.instance, options);
  return [handle, &transfers](const Case& posed) {
    return in_each_form(
        transfers, posed,
        [&](const Uploaded& m, bool plan) {
          return plan ? handle->symbolic(terms(m)) : handle->add(posed.alpha, posed.beta, terms(m));
        },
        [&](const Uploaded& m, const DeviceMatrix& c) {
          handle->numeric(posed.alpha, posed.beta, terms(m), c);
        });
  };
}

const std::array enrolled{enrol("spadd", sum_subjects, std::bind_front(pose, false), open),
                          enrol("spgemm_add", sum_subjects, std::bind_front(pose, true), open)};

}  // namespace
}  // namespace weft::test
