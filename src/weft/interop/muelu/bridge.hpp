// Carries MueLu's matrices to the distributed operations and back, and keeps plans on a Level.
#pragma once

#include <weft/interop/tpetra.hpp>

#include <MueLu_Level.hpp>
#include <Xpetra_CrsMatrixWrap.hpp>
#include <Xpetra_MatrixMatrix.hpp>
#include <Xpetra_TpetraCrsMatrix.hpp>

namespace weft::detail::distributed {

template <class... Types>
struct Bridge {
  using Native = Tpetra::CrsMatrix<Types...>;
  using Wrapped = Teuchos::RCP<Xpetra::Matrix<Types...>>;

  /// False of Epetra's and of block matrices, and of the null that ends a hierarchy.
  static bool takes(const Wrapped& A) { return Xpetra::Helpers<Types...>::isTpetraCrs(A); }

  static const Native& unwrap(const Wrapped& A) {
    return *Xpetra::Helpers<Types...>::Op2TpetraCrs(A);
  }

  /// The result is named for its level, as MueLu names its own.
  static Wrapped wrap(const Teuchos::RCP<Native>& A, const char* name, const MueLu::Level& level) {
    const Teuchos::RCP<Xpetra::CrsMatrix<Types...>> crs =
        Teuchos::rcp(new Xpetra::TpetraCrsMatrix<Types...>(A));
    const Wrapped wrapped = Teuchos::rcp(new Xpetra::CrsMatrixWrap<Types...>(crs));
    wrapped->setObjectLabel(name + ("_" + std::to_string(level.GetLevelID())));
    return wrapped;
  }

  /// Like MueLu's own, it does not conjugate.
  static Wrapped transpose(const Wrapped& A, const char* name, const MueLu::Level& level) {
    const Wrapped T = wrap(tpetra::transpose(unwrap(A)), name, level);
    if (A->IsView("stridedMaps")) T->CreateView("stridedMaps", A, true);
    return T;
  }

  /// If the level keeps the factory's data of that name, as MueLu's kinds of reuse ask it to, the
  /// plan and the result stay there for the next set-up to refill.
  static Teuchos::RCP<Native> run(const Job<Native>& job, MueLu::Level& level,
                                  const MueLu::FactoryBase* factory, const char* name) {
    if (level.GetKeepFlag(name, factory) == 0) return compute(job, Options());
    using List = Teuchos::RCP<Teuchos::ParameterList>;
    const char* const key = "weft plan";
    if (level.IsAvailable(name, factory) && level.Get<List>(name, factory)->isParameter(key)) {
      const auto kept = level.Get<List>(name, factory)->template get<Teuchos::RCP<Kept>>(key);
      try {
        kept->handle.engine().numeric(job, *kept->result);
        return kept->result;
      } catch (const Error& error) {
        if (error.code() != ErrorCode::pattern_changed) throw;
      }
    }
    const auto kept = Teuchos::rcp(new Kept);
    kept->result = kept->handle.engine().symbolic(job);
    kept->handle.engine().numeric(job, *kept->result);
    const List list = Teuchos::parameterList();
    list->set(key, kept);
    level.Set(name, list, factory);
    return kept->result;
  }

 private:
  struct Kept {
    tpetra::Handle<Native> handle;
    Teuchos::RCP<Native> result;
  };
};

}  // namespace weft::detail::distributed
