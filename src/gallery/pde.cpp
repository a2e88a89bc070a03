#include <gallery/pde.hpp>

#include <weft/interop/muelu.hpp>

#include <Galeri_XpetraMaps.hpp>
#include <Galeri_XpetraProblemFactory.hpp>
#include <Galeri_XpetraUtils.hpp>
#include <Tpetra_Core.hpp>

namespace weft::gallery {
namespace {

using Local = TpetraMatrix::local_ordinal_type;
using Global = TpetraMatrix::global_ordinal_type;
using Node = TpetraMatrix::node_type;
using Map = Xpetra::Map<Local, Global, Node>;
using Matrix = Xpetra::Matrix<double, Local, Global, Node>;
using Vectors = Xpetra::MultiVector<double, Local, Global, Node>;
using VectorFactory = Xpetra::MultiVectorFactory<double, Local, Global, Node>;
using Interpreter = Teuchos::RCP<MueLu::HierarchyManager<double>>;

}  // namespace

Pde::Pde(const std::string& name, int edge) {
  const auto comm = Tpetra::getDefaultComm();
  Teuchos::ParameterList grid;
  for (const char* axis : {"nx", "ny", "nz"}) grid.set(axis, Global(edge));
  grid.set("mx", Global(1)).set("my", Global(1)).set("mz", Global(comm->getSize()));
  const Teuchos::RCP<const Map> nodes =
      Galeri::Xpetra::CreateMap<Local, Global, Node>(Xpetra::UseTpetra, "Cartesian3D", comm, grid);
  const int unknowns = name == "Elasticity3D" ? 3 : 1;
  Teuchos::RCP<const Map> map = nodes;
  if (unknowns > 1) map = Xpetra::MapFactory<Local, Global, Node>::Build(nodes, unknowns);
  const auto problem =
      Galeri::Xpetra::BuildProblem<double, Local, Global, Map,
                                   Xpetra::CrsMatrixWrap<double, Local, Global, Node>, Vectors>(
          name, map, grid);
  matrix = problem->BuildMatrix();
  matrix->SetFixedBlockSize(unknowns);
  nullspace = problem->BuildNullspace();
  coordinates =
      Galeri::Xpetra::Utils::CreateCartesianCoordinates<double, Local, Global, Map, Vectors>(
          "3D", nodes, grid);
}

Teuchos::RCP<Hierarchy> Pde::set_up(Teuchos::ParameterList list, bool with_weft) const {
  matrix->SetMaxEigenvalueEstimate(-1);
  if (!list.isSublist("Hierarchy")) {
    list.set("verbosity", "none").set("number of equations", int(matrix->GetFixedBlockSize()));
  }
  const Interpreter interpreter =
      with_weft ? Interpreter(new muelu::ParameterListInterpreter<double>(list))
                : Interpreter(new MueLu::ParameterListInterpreter<double>(list));
  const auto hierarchy = interpreter->CreateHierarchy();
  hierarchy->GetLevel(0)->Set("A", matrix);
  hierarchy->GetLevel(0)->Set("Nullspace", nullspace);
  hierarchy->GetLevel(0)->Set("Coordinates", coordinates);
  interpreter->SetupHierarchy(*hierarchy);
  return hierarchy;
}

void Pde::repeat(Hierarchy& hierarchy) const {
  matrix->SetMaxEigenvalueEstimate(-1);
  hierarchy.SetupRe();
}

int Pde::count_cycles(Hierarchy& hierarchy) const {
  const auto b = VectorFactory::Build(matrix->getRangeMap(), 1);
  const auto x = VectorFactory::Build(matrix->getDomainMap(), 1);
  b->putScalar(1);
  const auto residual = [&] {
    return MueLu::Utilities<double, Local, Global, Node>::ResidualNorm(*matrix, *x, *b)[0];
  };
  const double goal = 1e-8 * residual();
  int cycles = 0;
  for (; cycles < 200 && !(residual() <= goal); ++cycles) hierarchy.Iterate(*b, *x, 1);
  return cycles;
}

Teuchos::RCP<TpetraMatrix> matrix_of(Hierarchy& hierarchy, int level, const char* name) {
  if (!hierarchy.GetLevel(level)->IsAvailable(name)) return Teuchos::null;
  // A rank that repartitioning has left out holds a null operator, which is no matrix.
  using Operator = Teuchos::RCP<Xpetra::Operator<double, Local, Global, Node>>;
  const auto A = Teuchos::rcp_dynamic_cast<Matrix>(hierarchy.GetLevel(level)->Get<Operator>(name));
  if (A.is_null()) return Teuchos::null;
  return Xpetra::Helpers<double, Local, Global, Node>::Op2NonConstTpetraCrs(A);
}

}  // namespace weft::gallery
