// The products that set up algebraic multigrid: the coarse matrices PᴴAP and RAP, and the smoothed
// prolongator (I − ωD⁻¹A)·P, where D is A's diagonal.
//
// Each comes in the forms that spgemm has, with the same guarantees. One call returns the result,
// complete, in its first operand's type. A symbolic call reads no values; it returns the pattern
// with zero values, and leaves a plan in the handle. A numeric call overwrites the result's values,
// given the planned patterns; it allocates nothing, and the values are ready once `exec` has been
// fenced.
#pragma once

#include <weft/core/handle.hpp>
#include <weft/galerkin/engine.hpp>

namespace weft {

/// Owns the workspace and the plan of one of these operations at a time. One thread uses a handle
/// at a time.
template <detail::AnyCsr Matrix, class Space = detail::SpaceOf<Matrix>>
class GalerkinHandle
    : public detail::Handle<detail::EngineFor<detail::GalerkinEngine, Matrix, Space>, Space> {
 public:
  GalerkinHandle() = default;
  explicit GalerkinHandle(const Options& options) : GalerkinHandle::Handle(options) {}
};

namespace detail {

/// Carries one call's operands to the engine. Only rap has an R.
template <class Matrix, class Space>
class GalerkinCall {
  using Family = EngineFor<GalerkinEngine, Matrix, Space>;

 public:
  enum Form { whole, symbolic, numeric };

  template <class Fine, class Prolongator, class... Restriction>
  GalerkinCall(Galerkin operation, Form form, ScalarOf<Matrix> omega, const Fine& A,
               const Prolongator& P, const Restriction&... R)
      : form_(form), names_(names_of(operation)) {
    job_ = {operation, read(A, "A"), read(P, "P"), {read(R, "R")...}, omega};
  }

  template <class Result>
  Result make(const Space& exec, Family& engine) const {
    ViewStorage<Result, Space> c(exec);
    form_ == whole ? engine.compute(exec, job_, c) : engine.symbolic(exec, job_, c);
    return c.matrix(job_.num_rows(), job_.p.pattern.num_cols);
  }

  template <class Result>
  void refill(const Space& exec, Family& engine, const Result& C, const char* name) const {
    engine.numeric(exec, job_, read(C, name), C.values.data());
  }

 private:
  template <class Operand>
  typename Family::Csr read(const Operand& operand, const char* name) const {
    if (form_ == symbolic) return raw<Space>(operand, names_.symbolic, name, Reads::pattern);
    return raw<Space>(operand, form_ == whole ? names_.whole : names_.numeric, name);
  }

  Form form_;
  GalerkinNames names_;
  typename Family::Job job_;
};

}  // namespace detail

/// C = PᵀAP, or PᴴAP for complex values. A is square.
template <class Matrix, class Space, detail::AnyCsr Fine, detail::AnyCsr Prolongator>
Fine ptap(const std::type_identity_t<Space>& exec, GalerkinHandle<Matrix, Space>& handle,
          const Fine& A, const Prolongator& P) {
  using Call = detail::GalerkinCall<Matrix, Space>;
  return Call(detail::Galerkin::ptap, Call::whole, {}, A, P)
      .template make<Fine>(exec, handle.engine());
}

template <class Space, detail::AnyCsr Fine, detail::AnyCsr Prolongator>
Fine ptap(const Space& exec, const Fine& A, const Prolongator& P) {
  GalerkinHandle<Fine, Space> handle;
  return ptap(exec, handle, A, P);
}

/// The plan holds P's transpose, A·P, and the plans of both products.
template <class Matrix, class Space, detail::AnyCsr Fine, detail::AnyCsr Prolongator>
Fine ptap_symbolic(const std::type_identity_t<Space>& exec, GalerkinHandle<Matrix, Space>& handle,
                   const Fine& A, const Prolongator& P) {
  using Call = detail::GalerkinCall<Matrix, Space>;
  return Call(detail::Galerkin::ptap, Call::symbolic, {}, A, P)
      .template make<Fine>(exec, handle.engine());
}

template <class Matrix, class Space, detail::AnyCsr Fine, detail::AnyCsr Prolongator,
          detail::AnyCsr Coarse>
void ptap_numeric(const std::type_identity_t<Space>& exec, GalerkinHandle<Matrix, Space>& handle,
                  const Fine& A, const Prolongator& P, const Coarse& C) {
  using Call = detail::GalerkinCall<Matrix, Space>;
  Call(detail::Galerkin::ptap, Call::numeric, {}, A, P).refill(exec, handle.engine(), C, "C");
}

/// C = R·(A·P), for any shapes that agree.
template <class Matrix, class Space, detail::AnyCsr Restriction, detail::AnyCsr Fine,
          detail::AnyCsr Prolongator>
Restriction rap(const std::type_identity_t<Space>& exec, GalerkinHandle<Matrix, Space>& handle,
                const Restriction& R, const Fine& A, const Prolongator& P) {
  using Call = detail::GalerkinCall<Matrix, Space>;
  return Call(detail::Galerkin::rap, Call::whole, {}, A, P, R)
      .template make<Restriction>(exec, handle.engine());
}

template <class Space, detail::AnyCsr Restriction, detail::AnyCsr Fine, detail::AnyCsr Prolongator>
Restriction rap(const Space& exec, const Restriction& R, const Fine& A, const Prolongator& P) {
  GalerkinHandle<Restriction, Space> handle;
  return rap(exec, handle, R, A, P);
}

template <class Matrix, class Space, detail::AnyCsr Restriction, detail::AnyCsr Fine,
          detail::AnyCsr Prolongator>
Restriction rap_symbolic(const std::type_identity_t<Space>& exec,
                         GalerkinHandle<Matrix, Space>& handle, const Restriction& R, const Fine& A,
                         const Prolongator& P) {
  using Call = detail::GalerkinCall<Matrix, Space>;
  return Call(detail::Galerkin::rap, Call::symbolic, {}, A, P, R)
      .template make<Restriction>(exec, handle.engine());
}

template <class Matrix, class Space, detail::AnyCsr Restriction, detail::AnyCsr Fine,
          detail::AnyCsr Prolongator, detail::AnyCsr Coarse>
void rap_numeric(const std::type_identity_t<Space>& exec, GalerkinHandle<Matrix, Space>& handle,
                 const Restriction& R, const Fine& A, const Prolongator& P, const Coarse& C) {
  using Call = detail::GalerkinCall<Matrix, Space>;
  Call(detail::Galerkin::rap, Call::numeric, {}, A, P, R).refill(exec, handle.engine(), C, "C");
}

/// S = (I − ωD⁻¹A)·P, which has the pattern of A·P. A is square; a diagonal entry that is missing
/// or zero is an error that names the row.
template <class Matrix, class Space, detail::AnyCsr Fine, detail::AnyCsr Prolongator>
Fine smooth_prolongator(const std::type_identity_t<Space>& exec,
                        GalerkinHandle<Matrix, Space>& handle, const Fine& A, const Prolongator& P,
                        detail::ScalarOf<Matrix> omega) {
  using Call = detail::GalerkinCall<Matrix, Space>;
  return Call(detail::Galerkin::smooth_prolongator, Call::whole, omega, A, P)
      .template make<Fine>(exec, handle.engine());
}

template <class Space, detail::AnyCsr Fine, detail::AnyCsr Prolongator>
Fine smooth_prolongator(const Space& exec, const Fine& A, const Prolongator& P,
                        detail::ScalarOf<Fine> omega) {
  GalerkinHandle<Fine, Space> handle;
  return smooth_prolongator(exec, handle, A, P, omega);
}

template <class Matrix, class Space, detail::AnyCsr Fine, detail::AnyCsr Prolongator>
Fine smooth_prolongator_symbolic(const std::type_identity_t<Space>& exec,
                                 GalerkinHandle<Matrix, Space>& handle, const Fine& A,
                                 const Prolongator& P) {
  using Call = detail::GalerkinCall<Matrix, Space>;
  return Call(detail::Galerkin::smooth_prolongator, Call::symbolic, {}, A, P)
      .template make<Fine>(exec, handle.engine());
}

/// Without Options::check_pattern the call does not wait for the device, so it cannot report a zero
/// on the diagonal; that row of S then holds values that are not finite.
template <class Matrix, class Space, detail::AnyCsr Fine, detail::AnyCsr Prolongator,
          detail::AnyCsr Smoothed>
void smooth_prolongator_numeric(const std::type_identity_t<Space>& exec,
                                GalerkinHandle<Matrix, Space>& handle, const Fine& A,
                                const Prolongator& P, detail::ScalarOf<Matrix> omega,
                                const Smoothed& S) {
  using Call = detail::GalerkinCall<Matrix, Space>;
  Call(detail::Galerkin::smooth_prolongator, Call::numeric, omega, A, P)
      .refill(exec, handle.engine(), S, "S");
}

}  // namespace weft
