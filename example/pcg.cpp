// Solves A·x = A·1 for the real symmetric positive definite matrix in a Matrix Market file, from a
// zero start, by conjugate gradients with IC(0) as the preconditioner.
#include <weft/ic0.hpp>
#include <weft/io.hpp>
#include <weft/operations.hpp>
#include <weft/spmv.hpp>
#include <weft/sptrsv.hpp>

#include <cmath>
#include <iostream>
#include <utility>

using Space = Kokkos::DefaultExecutionSpace;
using Matrix = weft::CsrMatrix<double, Space>;
using Vector = Kokkos::View<double*, Space>;
using Range = Kokkos::RangePolicy<Space>;

constexpr double tolerance = 1e-8;

double dot(const Space& exec, const Vector& x, const Vector& y) {
  double total = 0;
  Kokkos::parallel_reduce(
      "dot", Range(exec, 0, x.size()), KOKKOS_LAMBDA(int i, double& sum) { sum += x(i) * y(i); },
      total);
  return total;
}

/// y = α·x + β·y.
void update(const Space& exec, double alpha, const Vector& x, double beta, const Vector& y) {
  Kokkos::parallel_for(
      "update", Range(exec, 0, x.size()),
      KOKKOS_LAMBDA(int i) { y(i) = alpha * x(i) + beta * y(i); });
}

/// Brings A's largest value near 1, so that squares stay in range. A power of four changes no digit
/// of the factor or of x.
void normalise(const Space& exec, const Matrix& A) {
  const Vector values = A.values;
  double largest = 0;
  Kokkos::parallel_reduce(
      "largest", Range(exec, 0, values.size()),
      KOKKOS_LAMBDA(int k, double& most) { most = fmax(most, fabs(values(k))); },
      Kokkos::Max<double>(largest));
  int exponent = 0;
  if (largest > 0 && std::isfinite(largest)) std::frexp(largest, &exponent);
  const double half = std::ldexp(1.0, -exponent / 2);
  Kokkos::parallel_for(
      "normalise", Range(exec, 0, values.size()),
      KOKKOS_LAMBDA(int k) { values(k) = values(k) * half * half; });
}

/// IC(0) can break down on a positive definite matrix. Factorising it with a larger diagonal cures
/// that, and still gives a preconditioner for A.
Matrix preconditioner(const Space& exec, const Matrix& A) {
  const Matrix lower = weft::lower_triangle(exec, A);
  const Vector values = lower.values;
  weft::Ic0Handle<Matrix> handle;
  Matrix L = weft::ic0_symbolic(exec, handle, lower);
  constexpr int attempts = 20;
  double shift = 0;
  for (int attempt = 1;; ++attempt) {
    try {
      weft::ic0_numeric(exec, handle, lower, L);
      if (shift > 0) std::cout << "IC(0) needed the diagonal times " << 1 + shift << '\n';
      return L;
    } catch (const weft::PivotError&) {
      if (attempt == attempts) throw;
    }
    const double growth = (1 + std::max(2 * shift, 1e-3)) / (1 + shift);
    shift = std::max(2 * shift, 1e-3);
    Kokkos::parallel_for(
        "shift", Range(exec, 0, A.num_rows()),
        KOKKOS_LAMBDA(int i) { values(lower.row_map(i + 1) - 1) *= growth; });
  }
}

/// Returns whether the true residual reached the tolerance.
bool solve(const Space& exec, const Matrix& A) {
  normalise(exec, A);
  const Matrix L = preconditioner(exec, A);
  const int n = A.num_rows();
  const Vector b("b", n), x("x", n), r("r", n), z("z", n), p("p", n), q("q", n);
  // The patterns stay as they are, so the handles need not check them at every call.
  weft::SpmvHandle<Matrix> product({.check_pattern = false});
  weft::SptrsvHandle<Matrix> solver({.check_pattern = false});
  Kokkos::deep_copy(exec, q, 1);
  weft::spmv(exec, product, 1, A, q, 0, b);
  const double b_norm = std::sqrt(dot(exec, b, b));
  const auto relative_residual = [&] {
    return b_norm > 0 ? std::sqrt(dot(exec, r, r)) / b_norm : b_norm;
  };
  const auto true_residual = [&] {
    Kokkos::deep_copy(exec, r, b);
    weft::spmv(exec, product, -1, A, x, 1, r);
    return relative_residual();
  };

  int iterations = 0;
  double rho = 0;
  for (double residual = true_residual(); residual > tolerance && iterations < 1000 + 2.0 * n;) {
    weft::sptrsv(exec, solver, weft::Triangle::lower, weft::Diagonal::stored, L, r, z);
    weft::sptrsv(exec, solver, weft::Triangle::lower, weft::Diagonal::stored, weft::transposed(L),
                 z, z);
    const double previous = std::exchange(rho, dot(exec, r, z));
    update(exec, 1, z, iterations == 0 ? 0 : rho / previous, p);
    weft::spmv(exec, product, 1, A, p, 0, q);
    const double curvature = dot(exec, p, q);
    if (!(curvature > 0)) break;
    update(exec, rho / curvature, p, 1, x);
    update(exec, -rho / curvature, q, 1, r);
    ++iterations;
    // The updated residual drifts from the true one, which has the last word.
    residual = relative_residual();
    if (residual <= tolerance) residual = true_residual();
  }
  const double residual = true_residual();
  const bool converged = residual <= tolerance;
  if (!converged) std::cerr << "no convergence; A must be symmetric and positive definite\n";
  std::cout << "iterations " << iterations << ", residual " << residual << '\n';
  return converged;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (argc != 2) {
    std::cerr << "usage: pcg A.mtx, for a real symmetric positive definite matrix\n";
    return 2;
  }
  try {
    const auto A = weft::read_matrix_market<Matrix>(argv[1]);
    std::cout << A.num_rows() << " rows, " << A.nnz() << " entries\n";
    return solve(Space(), A) ? 0 : 1;
  } catch (const weft::PivotError& error) {
    std::cerr << "IC(0) fails in row " << error.row()
              << ", counting from 0; A must be positive definite\n";
    return 1;
  } catch (const weft::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
