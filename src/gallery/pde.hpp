// Galeri's three-dimensional problems, distributed over all ranks, and MueLu's set-up on them.
#pragma once

#include <MueLu_Hierarchy.hpp>
#include <Tpetra_CrsMatrix.hpp>

#include <string>

namespace weft::gallery {

using TpetraMatrix = Tpetra::CrsMatrix<double>;
using Hierarchy = MueLu::Hierarchy<double>;

class Pde {
  template <template <class, class, class, class> class Class>
  using Of = Teuchos::RCP<Class<double, TpetraMatrix::local_ordinal_type,
                                TpetraMatrix::global_ordinal_type, TpetraMatrix::node_type>>;

 public:
  /// `name` is Galeri's: Laplace3D (7 points), Brick3D (27) or Elasticity3D. The cube has `edge`
  /// nodes each way.
  Pde(const std::string& name, int edge);

  /// Sets up with MueLu's own factories or with Weft's.
  Teuchos::RCP<Hierarchy> set_up(Teuchos::ParameterList list, bool with_weft) const;

  /// Sets up again for the matrix's present values, with the reuse that the list asked for.
  void repeat(Hierarchy& hierarchy) const;

  /// The V-cycles that reduce the residual by 10⁸; at most 200.
  int count_cycles(Hierarchy& hierarchy) const;

  Of<Xpetra::Matrix> matrix;
  Of<Xpetra::MultiVector> nullspace;
  Of<Xpetra::MultiVector> coordinates;
};

/// "A", "P" or "R" of a level; null if it has none on this rank.
Teuchos::RCP<TpetraMatrix> matrix_of(Hierarchy& hierarchy, int level, const char* name);

}  // namespace weft::gallery
