// Solves a 27-point problem on a cube with MueLu, set up by its own factories and then by Weft's.
// Usage: mpiexec -n RANKS weft_muelu_example [--edge=NODES]
#include <weft/interop/muelu.hpp>

#include <Galeri_XpetraMaps.hpp>
#include <Galeri_XpetraProblemFactory.hpp>
#include <Teuchos_CommandLineProcessor.hpp>
#include <Teuchos_Time.hpp>
#include <Tpetra_Core.hpp>

#include <cstdio>

using Local = MueLu::DefaultLocalOrdinal;
using Global = MueLu::DefaultGlobalOrdinal;
using Node = MueLu::DefaultNode;
using Map = Xpetra::Map<Local, Global, Node>;
using Matrix = Xpetra::Matrix<double, Local, Global, Node>;

Teuchos::RCP<Matrix> make_problem(int edge) {
  Teuchos::ParameterList grid;
  grid.set("nx", Global(edge)).set("ny", Global(edge)).set("nz", Global(edge));
  const Teuchos::RCP<const Map> map = Galeri::Xpetra::CreateMap<Local, Global, Node>(
      Xpetra::UseTpetra, "Cartesian3D", Tpetra::getDefaultComm(), grid);
  return Galeri::Xpetra::Brick3DProblem<double, Local, Global, Map,
                                        Xpetra::CrsMatrixWrap<double, Local, Global, Node>,
                                        Xpetra::MultiVector<double, Local, Global, Node>>(grid, map)
      .BuildMatrix();
}

/// Returns the number of V-cycles.
int solve(const Teuchos::RCP<Matrix>& A, bool with_weft) {
  MueLu::FactoryManager<double> factories;
  if (with_weft) {
    factories.SetFactory("P", Teuchos::rcp(new weft::muelu::SaPFactory<double>));
    factories.SetFactory("R", Teuchos::rcp(new weft::muelu::TransPFactory<double>));
    factories.SetFactory("A", Teuchos::rcp(new weft::muelu::RAPFactory<double>));
  }
  A->SetMaxEigenvalueEstimate(-1);  // Both set-ups make their own estimate.
  MueLu::Hierarchy<double> hierarchy(A);
  hierarchy.SetMaxCoarseSize(100);
  const auto comm = A->getRowMap()->getComm();
  comm->barrier();
  const double start = Teuchos::Time::wallTime();
  hierarchy.Setup(factories);
  comm->barrier();
  const double seconds = Teuchos::Time::wallTime() - start;

  const auto b = Xpetra::VectorFactory<double, Local, Global, Node>::Build(A->getRangeMap());
  const auto x = Xpetra::VectorFactory<double, Local, Global, Node>::Build(A->getDomainMap());
  b->putScalar(1);
  int cycles = 0;
  double residual = 1;
  for (; residual > 1e-8 && cycles < 100; ++cycles) {
    hierarchy.Iterate(*b, *x, 1);
    residual =
        MueLu::Utilities<double, Local, Global, Node>::ResidualNorm(*A, *x, *b)[0] / b->norm2();
  }
  if (comm->getRank() == 0) {
    std::printf("%-12s set-up %.3f s, %d levels, %d cycles, residual %.2e\n",
                with_weft ? "with Weft" : "without Weft", seconds, hierarchy.GetNumLevels(), cycles,
                residual);
  }
  return cycles;
}

int main(int argc, char** argv) {
  const Tpetra::ScopeGuard tpetra(&argc, &argv);
  int edge = 64;
  Teuchos::CommandLineProcessor options(false);
  options.setOption("edge", &edge, "Nodes along each edge of the cube");
  if (options.parse(argc, argv) != options.PARSE_SUCCESSFUL) return 2;
  MueLu::VerboseObject::SetDefaultVerbLevel(MueLu::None);
  const auto A = make_problem(edge);
  const int cycles = solve(A, false);
  return solve(A, true) == cycles ? 0 : 1;
}
