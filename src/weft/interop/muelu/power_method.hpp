// MueLu's estimate of the largest eigenvalue of D⁻¹A, with Weft's SpMV. The iterates are not
// normalised, so that one pass after each product scales it and takes both sums.
#pragma once

#include <weft/core/operation.hpp>
#include <weft/interop/tpetra/local.hpp>
#include <weft/interop/tpetra/team.hpp>
#include <weft/spmv.hpp>

#include <Tpetra_Vector.hpp>

namespace weft::detail::distributed {

template <class Matrix>
class PowerMethod {
  using Value = Scalar<Matrix>;
  using Traits = Kokkos::ArithTraits<Value>;
  using Real = typename Traits::mag_type;

 public:
  using Vector = Tpetra::Vector<typename Matrix::scalar_type, Ordinal<Matrix>,
                                typename Matrix::global_ordinal_type, typename Matrix::node_type>;

  /// A's row, range and domain maps are the same. `inverse_diagonal` is on the device.
  PowerMethod(const Matrix& A, const Value* inverse_diagonal)
      : a_(A), inverse_diagonal_(inverse_diagonal), team_(A.getComm()) {}

  /// Overwrites `start`. Like MueLu's, it tests the residual at every hundredth step. Collective.
  typename Matrix::scalar_type run(Vector& start, int steps, Real tolerance) {
    const auto importer = a_.getCrsGraph()->getImporter();
    Vector other(a_.getDomainMap(), false);
    std::optional<Vector> with_ghosts;
    if (!importer.is_null()) with_ghosts.emplace(a_.getColMap(), false);
    Vector* x = &start;
    Vector* y = &other;
    Real norm = x->norm2();
    typename Matrix::scalar_type eigenvalue{};
    for (int step = 0; step < steps; ++step, std::swap(x, y)) {
      if (with_ghosts) with_ghosts->doImport(*x, *importer, Tpetra::INSERT);
      std::array<typename Matrix::scalar_type, 2> own{}, sums{};
      team_.attempt([&] { own = advance(with_ghosts ? *with_ghosts : *x, *x, 1 / norm, *y); });
      Teuchos::reduceAll(*a_.getComm(), Teuchos::REDUCE_SUM, 2, own.data(), sums.data());
      eigenvalue = sums[0] / norm;
      if (step % 100 == 0) {
        x->update(Real(1), *y, -eigenvalue / norm);
        if (x->norm2() < tolerance * std::abs(eigenvalue)) break;
      }
      norm = std::sqrt(std::real(sums[1]));
    }
    team_.agree();
    return eigenvalue;
  }

  /// Sets y = scale·D⁻¹A·x, and returns this rank's parts of xᴴy and yᴴy. Public, as nvcc asks of a
  /// function that holds a kernel.
  std::array<typename Matrix::scalar_type, 2> advance(const Vector& with_ghosts, const Vector& x,
                                                      Real scale, Vector& y) {
    const Space<Matrix> exec;
    const auto column = [](const auto& view) { return Kokkos::subview(view, Kokkos::ALL, 0); };
    const auto from = column(x.getLocalViewDevice(Tpetra::Access::ReadOnly));
    const auto to = column(y.getLocalViewDevice(Tpetra::Access::OverwriteAll));
    spmv(exec, handle_, Value(scale), local_part(a_),
         column(with_ghosts.getLocalViewDevice(Tpetra::Access::ReadOnly)), Value(), to);
    const Value* inverse = inverse_diagonal_;
    Value dot{};
    Real square{};
    const auto size = std::int64_t(to.size());
    // Kokkos keeps a pair of sums in memory, so a host thread adds a stretch in registers first.
    constexpr std::int64_t stretch = runs_on_host<Space<Matrix>> ? 256 : 1;
    Kokkos::parallel_reduce(
        "weft::muelu::power_step", indices(exec, (size + stretch - 1) / stretch),
        KOKKOS_LAMBDA(std::int64_t number, Value & dots, Real & squares) {
          Value own_dot{};
          Real own_square{};
          const std::int64_t end = (number + 1) * stretch < size ? (number + 1) * stretch : size;
          for (std::int64_t i = number * stretch; i < end; ++i) {
            const Value element = to(i) * inverse[i];
            to(i) = element;
            own_dot += Traits::conj(from(i)) * element;
            own_square += Traits::real(Traits::conj(element) * element);
          }
          dots += own_dot;
          squares += own_square;
        },
        dot, square);
    return {dot, square};
  }

 private:
  const Matrix& a_;
  const Value* inverse_diagonal_;
  Team team_;
  SpmvHandle<Local<Matrix>> handle_{Options{.check_pattern = false}};
};

}  // namespace weft::detail::distributed
