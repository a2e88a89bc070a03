// MueLu's hierarchies with Weft's factories against those with its own.
#include <support/recorder.hpp>
#include <trilinos/distribution.hpp>

#include <Xpetra_CrsMatrixWrap.hpp>
#include <Xpetra_TpetraCrsMatrix.hpp>

#include <algorithm>

namespace weft::test {
namespace {

using List = Teuchos::ParameterList;
using Global = Matrix::global_ordinal_type;
using Node = Matrix::node_type;
using gallery::Hierarchy;
using gallery::Pde;

/// Three levels or more, even on a small grid.
List small() {
  return List().set("coarse: max size", 12);
}

long count_calls(const Recorder& recorder, const std::string& operation) {
  return std::count_if(recorder.regions.begin(), recorder.regions.end(), [&](const auto& event) {
    return event.label == "weft::tpetra::" + operation;
  });
}

void expect_same_operator(const Matrix& ours, const Matrix& theirs) {
  Tpetra::Vector<double> x(theirs.getDomainMap()), y(theirs.getRangeMap());
  x.randomize();
  theirs.apply(x, y);
  const double scale = y.norm2();
  ours.apply(x, y, Teuchos::NO_TRANS, 1, -1);
  EXPECT_LE(y.norm2(), 1e-10 * scale);
}

void expect_same_hierarchy(const Pde& pde, Hierarchy& ours, Hierarchy& theirs) {
  EXPECT_EQ(ours.GetNumLevels(), theirs.GetNumLevels());
  EXPECT_GT(ours.GetGlobalNumLevels(), 1);
  for (int level = 1; level < std::min(ours.GetNumLevels(), theirs.GetNumLevels()); ++level) {
    for (const char* name : {"P", "R", "A"}) {
      SCOPED_TRACE(name + std::to_string(level));
      const Distributed expected = gallery::matrix_of(theirs, level, name);
      if (!expected.is_null())
        expect_same_operator(*gallery::matrix_of(ours, level, name), *expected);
    }
  }
  const int cycles = pde.count_cycles(ours);
  EXPECT_EQ(cycles, pde.count_cycles(theirs));
  EXPECT_LT(cycles, 200);
}

/// Weft does at least the `operations` named.
void expect_same_set_up(const Pde& pde, const List& list,
                        const std::vector<std::string>& operations = {"smooth_prolongator",
                                                                      "transpose", "rap"}) {
  SCOPED_TRACE(testing::Message() << list);
  const auto theirs = pde.set_up(list, false);
  const Recorder recorder;
  const auto ours = pde.set_up(list, true);
  for (const auto& operation : operations)
    EXPECT_GT(count_calls(recorder, operation), 0) << operation;
  expect_same_hierarchy(pde, *ours, *theirs);
}

TEST(MueLu, HierarchiesAndCyclesAreTheSameWithWeft) {
  expect_same_set_up(Pde("Laplace3D", 13), small());
  expect_same_set_up(Pde("Brick3D", 13), small());
  expect_same_set_up(Pde("Elasticity3D", 8), List().set("coarse: max size", 400));
}

TEST(MueLu, TheFactoriesFollowItsParameters) {
  const Pde pde("Laplace3D", 10);
  expect_same_set_up(pde, small().set("transpose: use implicit", true),
                     {"smooth_prolongator", "rap"});
  expect_same_set_up(pde, small().set("multigrid algorithm", "unsmoothed"), {"transpose", "rap"});
  expect_same_set_up(pde, small().set("sa: damping factor", 0.0), {"transpose", "rap"});
  expect_same_set_up(pde, small().set("sa: max eigenvalue", 2.0).set("use kokkos refactor", true));
  expect_same_set_up(pde, small().set("sa: use rowsumabs diagonal scaling", true));
  expect_same_set_up(
      pde, small().set("sa: enforce constraints", true).set("tentative: calculate qr", false));
  expect_same_set_up(pde, small().set("problem: symmetric", false));
  expect_same_set_up(pde, small().set("aggregation: drop tol", 0.02));
  expect_same_set_up(pde, small()
                              .set("rap: fix zero diagonals", true)
                              .set("rap: relative diagonal floor", Teuchos::Array<double>(1, 0.9)));
}

TEST(MueLu, TheEigenvalueEstimateIsItsOwnAfterAnyNumberOfSteps) {
  const Pde pde("Laplace3D", 5);
  // The residual is tested at every hundredth step.
  for (const int steps : {1, 2, 10, 110}) {
    const List list = small().set("sa: eigenvalue estimate num iterations", steps);
    pde.set_up(list, false);
    const double theirs = pde.matrix->GetMaxEigenvalueEstimate();
    const Recorder recorder;
    pde.set_up(list, true);
    EXPECT_NEAR(pde.matrix->GetMaxEigenvalueEstimate(), theirs, 1e-12) << steps;
    EXPECT_TRUE(std::ranges::any_of(recorder.regions,
                                    [](const auto& event) { return event.label == "weft::spmv"; }));
  }
}

TEST(MueLu, CoordinatesAndRepartitioningStillWork) {
  const Pde pde("Laplace3D", 12);
  expect_same_set_up(pde, small()
                              .set("aggregation: drop scheme", "distance laplacian")
                              .set("aggregation: drop tol", 0.01));
  expect_same_set_up(pde, small()
                              .set("repartition: enable", true)
                              .set("repartition: start level", 1)
                              .set("repartition: min rows per proc", 100));
}

TEST(MueLu, AFactoryListGetsWeftWhereItNamesTheThreeAndWhereItLeavesThemOut) {
  List list;
  List& factories = list.sublist("Factories");
  factories.sublist("smoothed").set("factory", "SaPFactory").set("sa: damping factor", 1.0);
  factories.sublist("coarse").set("factory", "RAPFactory").set("P", "smoothed");
  List& hierarchy = list.sublist("Hierarchy").set("coarse: max size", 12).set("verbosity", "None");
  hierarchy.sublist("All").set("P", "smoothed").set("A", "coarse");
  expect_same_set_up(Pde("Laplace3D", 10), list);
}

TEST(MueLu, ItSmoothsByItselfWhereADiagonalEntryIsMissing) {
  Pde pde("Laplace3D", 6);
  const Distributed A = gallery::matrix_of(*pde.set_up(small(), false), 0, "A");
  HostMatrix a = gather(*A);
  a.entries[0] = 2;
  pde.matrix = Teuchos::rcp(new Xpetra::CrsMatrixWrap<double, int, Global, Node>(
      Teuchos::rcp_implicit_cast<Xpetra::CrsMatrix<double, int, Global, Node>>(
          Teuchos::rcp(new Xpetra::TpetraCrsMatrix<double, int, Global, Node>(
              distribute(a, A->getRangeMap(), A->getDomainMap()))))));
  const List list = small().set("max levels", 2).set("smoother: pre or post", "none");
  const auto ours = pde.set_up(list, true), theirs = pde.set_up(list, false);
  expect_same_operator(*gallery::matrix_of(*ours, 1, "A"), *gallery::matrix_of(*theirs, 1, "A"));
}

TEST(MueLu, ReuseRefillsWeftsPlans) {
  for (const std::string reuse : {"tP", "RP"}) {
    const Pde pde("Laplace3D", 10);
    const List list = small().set("reuse: type", reuse);
    const auto theirs = pde.set_up(list, false), ours = pde.set_up(list, true);
    pde.matrix->resumeFill();
    pde.matrix->scale(3);
    pde.matrix->fillComplete();
    pde.repeat(*theirs);
    const Recorder recorder;
    pde.repeat(*ours);
    const long coarse_levels = ours->GetNumLevels() - 1;
    EXPECT_EQ(count_calls(recorder, "rap_numeric"), coarse_levels);
    EXPECT_EQ(count_calls(recorder, "smooth_prolongator_numeric"),
              reuse == "tP" ? coarse_levels : 0);
    EXPECT_EQ(count_calls(recorder, "rap_symbolic") + count_calls(recorder, "rap"), 0);
    expect_same_hierarchy(pde, *ours, *theirs);
  }
}

TEST(MueLu, ReusePlansAgainForANewPattern) {
  const Pde seven("Laplace3D", 8), wide("Brick3D", 8);
  const auto hierarchy = seven.set_up(small().set("reuse: type", "RP").set("max levels", 2), true);
  hierarchy->GetLevel(0)->Set("A", wide.matrix);
  wide.repeat(*hierarchy);
  const auto on = [&](int level, const char* name) {
    return gallery::matrix_of(*hierarchy, level, name);
  };
  Tpetra::Vector<double> x(on(1, "A")->getDomainMap()), y(x.getMap());
  Tpetra::Vector<double> px(on(0, "A")->getDomainMap()), apx(px.getMap());
  x.randomize();
  on(1, "P")->apply(x, px);
  on(0, "A")->apply(px, apx);
  on(1, "R")->apply(apx, y);
  const double scale = y.norm2();
  on(1, "A")->apply(x, y, Teuchos::NO_TRANS, 1, -1);
  EXPECT_LE(y.norm2(), 1e-12 * scale);
}

}  // namespace
}  // namespace weft::test
