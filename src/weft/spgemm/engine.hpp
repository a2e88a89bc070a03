// The precompiled side of SpgemmHandle.
#pragma once

#include <weft/core/raw_csr.hpp>
#include <weft/spgemm/options.hpp>

#include <memory>

namespace weft::detail {

/// Keeps the contracts that do not depend on the back end, and passes the work to one.
template <class Space, class Scalar, class Offset, class Ordinal>
class SpgemmEngine {
 public:
  using Csr = RawCsr<Scalar, Offset, Ordinal>;

  explicit SpgemmEngine(const SpgemmOptions& options);
  SpgemmEngine(SpgemmEngine&& other) noexcept;
  SpgemmEngine& operator=(SpgemmEngine&& other) noexcept;
  ~SpgemmEngine();

  void multiply(const Space& exec, const Csr& a, const Csr& b, ResultStorage& storage);
  void symbolic(const Space& exec, const Csr& a, const Csr& b, ResultStorage& storage);
  void numeric(const Space& exec, const Csr& a, const Csr& b, const Csr& c, Scalar* c_values);

  Backend backend() const;
  std::size_t memory_bytes() const;
  std::size_t peak_memory_bytes() const;

 private:
  struct State;

  State& begin_product(const Space& exec, const Csr& a, const Csr& b);

  SpgemmOptions options_;
  std::unique_ptr<State> state_;  // Made on first use, so a handle may precede Kokkos::initialize.
};

}  // namespace weft::detail
