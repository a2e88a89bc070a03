// The precompiled side of GalerkinHandle.
#pragma once

#include <weft/core/engine.hpp>
#include <weft/core/raw_csr.hpp>

namespace weft::detail {

enum class Galerkin { ptap, rap, smooth_prolongator };

/// The names of an operation's three calls, and the letters of its operands and result.
struct GalerkinNames {
  const char* whole;
  const char* symbolic;
  const char* numeric;
  const char* matrices;
};

constexpr GalerkinNames names_of(Galerkin operation) {
  if (operation == Galerkin::ptap) {
    return {"weft::ptap", "weft::ptap_symbolic", "weft::ptap_numeric", "APC"};
  }
  if (operation == Galerkin::rap) {
    return {"weft::rap", "weft::rap_symbolic", "weft::rap_numeric", "APCR"};
  }
  return {"weft::smooth_prolongator", "weft::smooth_prolongator_symbolic",
          "weft::smooth_prolongator_numeric", "APS"};
}

template <class Space, class Scalar, class Offset, class Ordinal>
class GalerkinEngine : public Engine {
 public:
  using Csr = RawCsr<Scalar, Offset, Ordinal>;
  using Engine::Engine;

  struct Job {
    Galerkin operation;
    Csr a;
    Csr p;
    /// For rap.
    Csr r;
    /// For smooth_prolongator.
    Scalar omega;

    /// The result's. It has as many columns as P.
    Ordinal num_rows() const {
      if (operation == Galerkin::rap) return r.pattern.num_rows;
      return operation == Galerkin::ptap ? p.pattern.num_cols : a.pattern.num_rows;
    }
  };

  void compute(const Space& exec, const Job& job, ResultStorage& storage);
  void symbolic(const Space& exec, const Job& job, ResultStorage& storage);
  void numeric(const Space& exec, const Job& job, const Csr& c, Scalar* c_values);

 private:
  struct State;
};

}  // namespace weft::detail
