// The precompiled side of SpaddHandle and SpgemmAddHandle.
#pragma once

#include <weft/core/engine.hpp>
#include <weft/core/raw_csr.hpp>

namespace weft::detail {

/// One engine serves either the first three calls or the last three, for all its life.
template <class Space, class Scalar, class Offset, class Ordinal>
class SpaddEngine : public Engine {
 public:
  using Pattern = RawPattern<Offset, Ordinal>;
  using Csr = RawCsr<Scalar, Offset, Ordinal>;
  using Engine::Engine;

  void add(const Space& exec, const Scalar& alpha, const Csr& a, const Scalar& beta, const Csr& b,
           ResultStorage& storage);
  void symbolic(const Space& exec, const Pattern& a, const Pattern& b, ResultStorage& storage);
  void numeric(const Space& exec, const Scalar& alpha, const Csr& a, const Scalar& beta,
               const Csr& b, const Pattern& c, Scalar* c_values);

  void add_product(const Space& exec, const Scalar& alpha, const Csr& a, const Csr& b,
                   const Scalar& beta, const Csr& d, ResultStorage& storage);
  void product_symbolic(const Space& exec, const Pattern& a, const Pattern& b, const Pattern& d,
                        ResultStorage& storage);
  void product_numeric(const Space& exec, const Scalar& alpha, const Csr& a, const Csr& b,
                       const Scalar& beta, const Csr& d, const Pattern& c, Scalar* c_values);

 private:
  struct SumState;
  struct ProductState;
};

}  // namespace weft::detail
