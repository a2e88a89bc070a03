// Products of distributed Tpetra::CrsMatrix operands. Link Tpetra as well as Weft.
//
// Operands are fill complete, and are not modified. A result is fill complete, its rows are sorted,
// and its row map is its range map. Every call is collective, runs on the default instance of the
// matrices' execution space, and has finished when it returns. A fault on any rank is the same
// weft::Error on all, after which the handle works again.
//
// Each operation has three forms. One call returns the result and keeps nothing. A symbolic call
// returns the pattern with zero values, and leaves a plan in the handle. A numeric call overwrites
// the result's values, given the planned maps and patterns, and sends only values.
#pragma once

#include <weft/interop/tpetra/engine.hpp>

namespace weft::tpetra {

/// Owns the local plans and the communication plan of one operation at a time. The options apply
/// to each local step on each rank.
template <class Matrix = Tpetra::CrsMatrix<>>
class Handle {
 public:
  Handle() : engine_(Options()) {}
  explicit Handle(const Options& options) : engine_(options) {}

  /// For the functions below; not part of the public interface.
  detail::distributed::Engine<Matrix>& engine() { return engine_; }

 private:
  detail::distributed::Engine<Matrix> engine_;
};

/// A matrix that a product is to read as its transpose. It refers to the matrix.
template <class Matrix>
struct Transposed {
  const Matrix* matrix;
  Conjugate conjugate;
};

/// Aᵀ as an operand of multiply, or as rap's R. Nothing is computed here.
template <class... Types>
Transposed<Tpetra::CrsMatrix<Types...>> transposed(const Tpetra::CrsMatrix<Types...>& A) {
  return {&A, Conjugate::no};
}

/// Aᴴ, likewise.
template <class... Types>
Transposed<Tpetra::CrsMatrix<Types...>> conjugate_transposed(const Tpetra::CrsMatrix<Types...>& A) {
  return {&A, Conjugate::yes};
}

}  // namespace weft::tpetra

namespace weft::detail::distributed {

template <class... Types>
Operand<Tpetra::CrsMatrix<Types...>> operand(const char* name,
                                             const Tpetra::CrsMatrix<Types...>& A) {
  return {name, &A};
}

template <class Matrix>
Operand<Matrix> operand(const char* name, const tpetra::Transposed<Matrix>& A) {
  return {name, A.matrix, {true, A.conjugate}};
}

template <class Left, class Right>
auto multiply_job(const Left& A, const Right& B) {
  const auto a = operand("A", A);
  using Matrix = std::remove_cvref_t<decltype(*a.matrix)>;
  return Job<Matrix>{Operation::multiply, {a, operand("B", B)}};
}

template <class Matrix>
Job<Matrix> transpose_job(const Matrix& A, Conjugate conjugate) {
  return {Operation::transpose, {operand("A", tpetra::Transposed<Matrix>{&A, conjugate})}};
}

template <class Matrix>
Job<Matrix> ptap_job(const Matrix& A, const Matrix& P) {
  return {Operation::ptap, {operand("A", A), {"P", &P, {false, Conjugate::yes}}}};
}

template <class Restriction, class Matrix>
Job<Matrix> rap_job(const Restriction& R, const Matrix& A, const Matrix& P) {
  return {Operation::rap, {operand("R", R), operand("A", A), operand("P", P)}};
}

template <class Matrix>
Job<Matrix> smoothing_job(const Matrix& A, const Matrix& P, const Damping<Matrix>& damping) {
  return {Operation::smooth_prolongator, {operand("A", A), operand("P", P)}, damping};
}

template <class Matrix>
Teuchos::RCP<Matrix> compute(const Job<Matrix>& job, const Options& options) {
  return Engine<Matrix>(options).compute(job);
}

}  // namespace weft::detail::distributed

namespace weft::tpetra {

/// C = A·B. Either operand may be transposed(M) or conjugate_transposed(M).
template <class Left, class Right>
auto multiply(const Left& A, const Right& B, const Options& options = {}) {
  return compute(detail::distributed::multiply_job(A, B), options);
}

template <class Matrix, class Left, class Right>
Teuchos::RCP<Matrix> multiply_symbolic(Handle<Matrix>& handle, const Left& A, const Right& B) {
  return handle.engine().symbolic(detail::distributed::multiply_job(A, B));
}

template <class Matrix, class Left, class Right>
void multiply_numeric(Handle<Matrix>& handle, const Left& A, const Right& B, Matrix& C) {
  handle.engine().numeric(detail::distributed::multiply_job(A, B), C);
}

/// T = Aᵀ, or with Conjugate::yes T = Aᴴ.
template <class Matrix>
Teuchos::RCP<Matrix> transpose(const Matrix& A, Conjugate conjugate = Conjugate::no,
                               const Options& options = {}) {
  return compute(detail::distributed::transpose_job(A, conjugate), options);
}

template <class Matrix>
Teuchos::RCP<Matrix> transpose_symbolic(Handle<Matrix>& handle, const Matrix& A) {
  return handle.engine().symbolic(detail::distributed::transpose_job(A, Conjugate::no));
}

template <class Matrix>
void transpose_numeric(Handle<Matrix>& handle, const Matrix& A, Matrix& T,
                       Conjugate conjugate = Conjugate::no) {
  handle.engine().numeric(detail::distributed::transpose_job(A, conjugate), T);
}

/// C = PᵀAP, or PᴴAP for complex values. A is square.
template <class Matrix>
Teuchos::RCP<Matrix> ptap(const Matrix& A, const Matrix& P, const Options& options = {}) {
  return compute(detail::distributed::ptap_job(A, P), options);
}

template <class Matrix>
Teuchos::RCP<Matrix> ptap_symbolic(Handle<Matrix>& handle, const Matrix& A, const Matrix& P) {
  return handle.engine().symbolic(detail::distributed::ptap_job(A, P));
}

template <class Matrix>
void ptap_numeric(Handle<Matrix>& handle, const Matrix& A, const Matrix& P, Matrix& C) {
  handle.engine().numeric(detail::distributed::ptap_job(A, P), C);
}

/// C = R·(A·P), for any shapes that agree. R may be transposed(M) or conjugate_transposed(M).
template <class Restriction, class Matrix>
Teuchos::RCP<Matrix> rap(const Restriction& R, const Matrix& A, const Matrix& P,
                         const Options& options = {}) {
  return compute(detail::distributed::rap_job(R, A, P), options);
}

template <class Matrix, class Restriction>
Teuchos::RCP<Matrix> rap_symbolic(Handle<Matrix>& handle, const Restriction& R, const Matrix& A,
                                  const Matrix& P) {
  return handle.engine().symbolic(detail::distributed::rap_job(R, A, P));
}

template <class Matrix, class Restriction>
void rap_numeric(Handle<Matrix>& handle, const Restriction& R, const Matrix& A, const Matrix& P,
                 Matrix& C) {
  handle.engine().numeric(detail::distributed::rap_job(R, A, P), C);
}

/// S = (I − ωD⁻¹A)·P, which has the pattern of A·P. A is square; a diagonal entry that is missing
/// or zero is an error that names the row.
template <class Matrix>
Teuchos::RCP<Matrix> smooth_prolongator(const Matrix& A, const Matrix& P,
                                        typename Matrix::scalar_type omega,
                                        const Options& options = {}) {
  return compute(detail::distributed::smoothing_job(A, P, {omega}), options);
}

template <class Matrix>
Teuchos::RCP<Matrix> smooth_prolongator_symbolic(Handle<Matrix>& handle, const Matrix& A,
                                                 const Matrix& P) {
  return handle.engine().symbolic(detail::distributed::smoothing_job(A, P, {}));
}

template <class Matrix>
void smooth_prolongator_numeric(Handle<Matrix>& handle, const Matrix& A, const Matrix& P,
                                typename Matrix::scalar_type omega, Matrix& S) {
  handle.engine().numeric(detail::distributed::smoothing_job(A, P, {omega}), S);
}

}  // namespace weft::tpetra
