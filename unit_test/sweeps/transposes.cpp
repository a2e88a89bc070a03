// transpose, products with transposed operands, and the multigrid products.
#include <sweeps/exercise.hpp>
#include <transpose/subject.hpp>

namespace weft::test {
namespace {

Operation operation_of(const Case& posed) {
  return {
      Family(posed.choices[0]), {Taken(posed.choices[1]), Taken(posed.choices[2])}, {0.5, 0.25}};
}

std::vector<HostMatrix> operands_for(const Operation& operation, Draw& draw) {
  if (operation.family == Family::transpose) return {draw.matrix()};
  if (operation.family == Family::product) {
    const HostMatrix a = draw.matrix();
    const Index inner = operation.reads[0] == Taken::plain ? a.num_cols : a.num_rows;
    const Index outer = draw.extent();
    return {a, operation.reads[1] == Taken::plain ? draw.matrix(inner, outer)
                                                  : draw.matrix(outer, inner)};
  }
  const HostMatrix a = operation.family == Family::rap ? draw.matrix() : draw.square();
  const HostMatrix p = draw.matrix(a.num_cols, (draw.extent() + 3) / 4);
  if (operation.family == Family::ptap) return {a, p};
  if (operation.family == Family::smooth) return {with_diagonal(a), p};
  return {draw.matrix((draw.extent() + 3) / 4, a.num_rows), a, p};
}

Case pose(Family family, Draw& draw) {
  Case posed;
  const auto left = int(draw.between(family == Family::product ? 0 : 1, 2));
  posed.choices = {int(family), left, int(draw.between(left == 0 ? 1 : 0, 2))};
  posed.operands = operands_for(operation_of(posed), draw);
  const bool complex = draw.scalar().imag() != 0;
  posed.expected = Task{"", operation_of(posed), posed.operands}.expected(complex);
  return posed;
}

Solver open(const TransposeSubject& subject, const Transfers& transfers, const Options& options) {
  const std::shared_ptr handles = subject.make_handles(*transfers.instance, options);
  return [handles, &transfers](const Case& posed) {
    return in_each_form(
        transfers, posed,
        [&](const Uploaded& m, bool plan) {
          return handles->call(plan ? Form::symbolic : Form::whole, operation_of(posed), m, {});
        },
        [&](const Uploaded& m, const DeviceMatrix& c) {
          handles->call(Form::numeric, operation_of(posed), m, c);
        });
  };
}

bool enrol_family(const char* name, Family family) {
  return enrol(name, transpose_subjects, std::bind_front(pose, family), open);
}

const std::array enrolled{enrol_family("transpose", Family::transpose),
                          enrol_family("transposed_product", Family::product),
                          enrol_family("ptap", Family::ptap), enrol_family("rap", Family::rap),
                          enrol_family("smooth", Family::smooth)};

}  // namespace
}  // namespace weft::test
