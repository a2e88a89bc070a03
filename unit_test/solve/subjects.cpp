#include <solve/typed_solvers.hpp>

namespace weft::test {
namespace {

template <class Matrix>
using TypedSolvers = SolversOn<Matrix, detail::SpaceOf<Matrix>>;

}  // namespace

const std::vector<SolveSubject>& solve_subjects() {
  static const std::vector<SolveSubject> all = [] {
    auto subjects = shipped_subjects<SolveSubject, TypedSolvers>(Backends::all);
#ifdef WEFT_TEST_SIMULATED
    add_simulated(subjects);
#endif
    return subjects;
  }();
  return all;
}

}  // namespace weft::test
