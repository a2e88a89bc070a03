// MueLu's three factories that multiply or transpose, with Weft doing that work. Each derives from
// MueLu's factory of the same name, takes its parameters, and leaves to it the matrices that are no
// Tpetra::CrsMatrix.
#pragma once

#include <weft/interop/muelu/bridge.hpp>
#include <weft/interop/muelu/power_method.hpp>

#include <MueLu_FactoryManagerBase.hpp>
#include <MueLu_Monitor.hpp>
#include <MueLu_RAPFactory.hpp>
#include <MueLu_SaPFactory.hpp>
#include <MueLu_TransPFactory.hpp>
#include <MueLu_Utilities.hpp>
#include <Xpetra_MatrixUtils.hpp>
#include <Xpetra_TpetraVector.hpp>

#include <cmath>

namespace weft::muelu {

/// Smooths the tentative prolongator.
template <class Scalar = MueLu::DefaultScalar, class Local = MueLu::DefaultLocalOrdinal,
          class Global = MueLu::DefaultGlobalOrdinal, class Node = MueLu::DefaultNode>
class SaPFactory : public MueLu::SaPFactory<Scalar, Local, Global, Node> {
  using Base = MueLu::SaPFactory<Scalar, Local, Global, Node>;
  using Bridge = detail::distributed::Bridge<Scalar, Local, Global, Node>;
  using Matrix = typename Bridge::Wrapped;
  using Vector = Teuchos::RCP<Xpetra::Vector<Scalar, Local, Global, Node>>;
  using Utilities = MueLu::Utilities<Scalar, Local, Global, Node>;
  using Traits = Teuchos::ScalarTraits<Scalar>;

 public:
  void BuildP(MueLu::Level& fine, MueLu::Level& coarse) const override {
    auto source = this->GetFactory("P");
    if (source.is_null()) source = coarse.GetFactoryManager()->GetFactory("Ptent");
    const auto A = this->template Get<Matrix>(fine, "A");
    const auto tentative = coarse.Get<Matrix>("P", source.get());
    // MueLu refuses constraints on a prolongator that came from a QR step.
    const bool refused = flag("sa: enforce constraints") && flag("tentative: calculate qr");
    if (!Bridge::takes(A) || !Bridge::takes(tentative) || number("sa: damping factor") == 0 ||
        refused) {
      return Base::BuildP(fine, coarse);
    }
    try {
      build(A, tentative, coarse);
    } catch (const Error& error) {
      // MueLu allows rows without a diagonal entry.
      if (error.code() != ErrorCode::invalid_argument) throw;
      this->GetOStream(MueLu::Warnings0) << error.what() << ". MueLu smooths instead.\n";
      Base::BuildP(fine, coarse);
    }
  }

 private:
  bool flag(const char* name) const { return this->GetParameterList().template get<bool>(name); }
  double number(const char* name) const {
    return this->GetParameterList().template get<double>(name);
  }

  void build(Matrix A, const Matrix& tentative, MueLu::Level& coarse) const {
    const MueLu::FactoryMonitor monitor(*this, "Prolongator smoothing (Weft)", coarse);
    const bool restricts = this->restrictionMode_;
    if (restricts) A = Bridge::transpose(A, "At", coarse);
    Matrix P = Bridge::wrap(smooth(A, tentative, coarse), "P", coarse);
    P->CreateView("stridedMaps", A, false, tentative, false);
    if (flag("sa: enforce constraints")) constrain(A, P);
    if (tentative->IsView("stridedMaps")) P->CreateView("stridedMaps", tentative);
    this->Set(coarse, restricts ? "R" : "P", restricts ? Bridge::transpose(P, "R", coarse) : P);
  }

  auto smooth(const Matrix& A, const Matrix& tentative, MueLu::Level& coarse) const {
    const Vector inverse = inverse_diagonal(A);
    const Scalar omega = Scalar(number("sa: damping factor")) / largest_eigenvalue(A, inverse);
    if (!std::isfinite(Traits::magnitude(omega))) {
      throw MueLu::Exceptions::RuntimeError(
          "weft::muelu::SaPFactory: the damping factor over A's largest eigenvalue is not finite");
    }
    const auto values = inverse->getDeviceLocalView(Xpetra::Access::ReadOnly);
    const auto job = detail::distributed::smoothing_job(
        Bridge::unwrap(A), Bridge::unwrap(tentative), {omega, values.data()});
    // What the level keeps is the prolongator's.
    if (this->restrictionMode_) return compute(job, Options());
    return Bridge::run(job, coarse, this, "AP reuse data");
  }

  Vector inverse_diagonal(const Matrix& A) const {
    if (!flag("sa: use rowsumabs diagonal scaling")) return Utilities::GetMatrixDiagonalInverse(*A);
    const double given = number("sa: rowsumabs diagonal replacement tolerance");
    return Utilities::GetLumpedMatrixDiagonal(
        *A, true, given == -1 ? 100 * Traits::eps() : given,
        Scalar(number("sa: rowsumabs diagonal replacement value")),
        flag("sa: rowsumabs replace single entry row with zero"),
        flag("sa: rowsumabs use automatic diagonal tolerance"));
  }

  /// Of D⁻¹A. MueLu writes −1 for a value that is not known, and smoothers read what A remembers.
  Scalar largest_eigenvalue(const Matrix& A, const Vector& inverse) const {
    if (const double given = number("sa: max eigenvalue"); given != -1) {
      A->SetMaxEigenvalueEstimate(Scalar(given));
    } else if (A->GetMaxEigenvalueEstimate() == -Traits::one() ||
               flag("sa: calculate eigenvalue estimate")) {
      const int steps =
          this->GetParameterList().template get<int>("sa: eigenvalue estimate num iterations");
      A->SetMaxEigenvalueEstimate(power_method(A, inverse, steps));
    }
    return A->GetMaxEigenvalueEstimate();
  }

  /// With MueLu's tolerance and starting vector, so that the estimate is the same.
  static Scalar power_method(const Matrix& A, const Vector& inverse, int steps) {
    constexpr double tolerance = 1e-4;
    constexpr unsigned seed = 123;
    const auto& native = Bridge::unwrap(A);
    if (!native.getCrsGraph()->getExporter().is_null() ||
        !native.getRangeMap()->isSameAs(*native.getDomainMap())) {
      return Utilities::PowerMethod(*A, inverse, steps, tolerance);
    }
    const Vector start =
        Xpetra::VectorFactory<Scalar, Local, Global, Node>::Build(A->getRangeMap(), false);
    start->setSeed(seed);
    start->randomize(true);
    const auto values = inverse->getDeviceLocalView(Xpetra::Access::ReadOnly);
    return detail::distributed::PowerMethod(native, values.data())
        .run(*Xpetra::toTpetra(*start), steps, tolerance);
  }

  void constrain(const Matrix& A, Matrix& P) const {
    if (flag("use kokkos refactor")) return this->SatisfyPConstraints(A, P);
    if (A->GetFixedBlockSize() > 1) return this->SatisfyPConstraintsNonKokkos(A, P);
    this->optimalSatisfyPConstraintsForScalarPDEsNonKokkos(P);
  }
};

/// Makes the restriction Pᵀ.
template <class Scalar = MueLu::DefaultScalar, class Local = MueLu::DefaultLocalOrdinal,
          class Global = MueLu::DefaultGlobalOrdinal, class Node = MueLu::DefaultNode>
class TransPFactory : public MueLu::TransPFactory<Scalar, Local, Global, Node> {
  using Base = MueLu::TransPFactory<Scalar, Local, Global, Node>;
  using Bridge = detail::distributed::Bridge<Scalar, Local, Global, Node>;

 public:
  void Build(MueLu::Level& fine, MueLu::Level& coarse) const override {
    const auto P = this->template Get<typename Bridge::Wrapped>(coarse, "P");
    if (!Bridge::takes(P)) return Base::Build(fine, coarse);
    const MueLu::FactoryMonitor monitor(*this, "Transpose P (Weft)", coarse);
    this->Set(coarse, "R", Bridge::transpose(P, "R", coarse));
  }
};

/// Makes the coarse operator R·A·P.
template <class Scalar = MueLu::DefaultScalar, class Local = MueLu::DefaultLocalOrdinal,
          class Global = MueLu::DefaultGlobalOrdinal, class Node = MueLu::DefaultNode>
class RAPFactory : public MueLu::RAPFactory<Scalar, Local, Global, Node> {
  using Base = MueLu::RAPFactory<Scalar, Local, Global, Node>;
  using Bridge = detail::distributed::Bridge<Scalar, Local, Global, Node>;
  using Matrix = typename Bridge::Wrapped;

 public:
  /// MueLu's is not virtual and its list is private. Factories that are added through a pointer to
  /// the base leave the product to MueLu.
  void AddTransferFactory(const Teuchos::RCP<const MueLu::FactoryBase>& factory) {
    Base::AddTransferFactory(factory);
    transfers_.push_back(factory);
  }

  void Build(MueLu::Level& fine, MueLu::Level& coarse) const override {
    const auto A = this->template Get<Matrix>(fine, "A");
    const auto P = this->template Get<Matrix>(coarse, "P");
    if (!Bridge::takes(A) || !Bridge::takes(P) ||
        transfers_.size() != this->NumTransferFactories()) {
      return Base::Build(fine, coarse);
    }
    const bool implicit = flag("transpose: use implicit");
    const Matrix R = implicit ? P : this->template Get<Matrix>(coarse, "R");
    if (!Bridge::takes(R)) return Base::Build(fine, coarse);
    {
      const MueLu::FactoryMonitor monitor(*this, "Computing Ac (Weft)", coarse);
      auto job =
          detail::distributed::rap_job(Bridge::unwrap(R), Bridge::unwrap(A), Bridge::unwrap(P));
      job.operands[0].orientation.transposed = implicit;
      Matrix product = Bridge::wrap(Bridge::run(job, coarse, this, "RAP reuse data"), "A", coarse);
      product->CreateView("stridedMaps", R, implicit, P, false);
      mend_diagonal(product);
      this->Set(coarse, "A", product);
    }
    for (const auto& factory : transfers_) {
      factory->CallBuild(coarse);
      coarse.Release(*factory);
    }
  }

 private:
  bool flag(const char* name) const { return this->GetParameterList().template get<bool>(name); }

  void mend_diagonal(Matrix& A) const {
    using Utilities = Xpetra::MatrixUtils<Scalar, Local, Global, Node>;
    using Magnitude = typename Teuchos::ScalarTraits<Scalar>::magnitudeType;
    const Teuchos::ParameterList& list = this->GetParameterList();
    const auto floors = list.get<Teuchos::Array<double>>("rap: relative diagonal floor");
    if (!floors.empty()) {
      Utilities::RelativeDiagonalBoost(A, floors(), this->GetOStream(MueLu::Statistics2));
    }
    const bool repair = flag("RepairMainDiagonal") || flag("rap: fix zero diagonals");
    if (!repair && !flag("CheckMainDiagonal")) return;
    const char* const threshold = "rap: fix zero diagonals threshold";
    Utilities::CheckRepairMainDiagonal(
        A, repair, this->GetOStream(MueLu::Warnings1),
        list.isType<double>(threshold) ? Magnitude(list.get<double>(threshold))
                                       : list.get<Magnitude>(threshold),
        Scalar(list.get<double>("rap: fix zero diagonals replacement")));
  }

  std::vector<Teuchos::RCP<const MueLu::FactoryBase>> transfers_;
};

}  // namespace weft::muelu
