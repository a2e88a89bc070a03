// The precompiled side of the matrix operations and conversions.
#pragma once

#include <weft/core/engine.hpp>
#include <weft/operations/arguments.hpp>

#include <functional>

namespace weft::detail {

/// `operation` is the public call's name. Every call but refill starts by dropping the plan.
template <class Space, class Scalar, class Offset, class Ordinal>
class OperationsEngine : public Engine {
 public:
  using Pattern = RawPattern<Offset, Ordinal>;
  using Csr = RawCsr<Scalar, Offset, Ordinal>;
  using Triplets = RawTriplets<Offset, Ordinal>;
  using Order = std::span<const Ordinal>;
  using Factors = std::span<const Scalar>;

  /// A handle's engine, whose calls leave a plan where they can.
  explicit OperationsEngine(const Options& options) : Engine(options), plans_(true) {}
  /// The engine of a single call.
  OperationsEngine() : Engine(Options()) {}

  bool validate(const Space& exec, const Pattern& a);
  void diagonal(const Space& exec, const Csr& a, ResultStorage& values);
  void scale(const Space& exec, const Csr& a, Factors rows, Factors columns, ResultStorage& b);

  void sort_and_merge(const Space& exec, const Csr& a, ResultStorage& b);
  void permute(const Space& exec, const Csr& a, Order rows, Order columns, ResultStorage& b);
  void band(const Space& exec, const char* operation, const Csr& a, Band band, ResultStorage& b);
  void prune(const Space& exec, const Csr& a, Pruning pruning, ResultStorage& b);
  void from_coo(const Space& exec, const Triplets& a, const Scalar* values, ResultStorage& b);
  /// `a` is the planned call's operand: the triplets, or a pattern and an empty one.
  void refill(const Space& exec, const Triplets& a, const Scalar* values, const Pattern& b,
              Scalar* b_values);

  /// The row indices are the entries of `rows`.
  void to_coo(const Space& exec, const Csr& a, ResultStorage& rows, ResultStorage& b);
  /// To or from CSC. `name` is the operand's.
  void transpose(const Space& exec, const char* operation, const char* name, const Csr& a,
                 ResultStorage& b);
  void to_bsr(const Space& exec, const Csr& a, BlockShape block, ResultStorage& b);
  void from_bsr(const Space& exec, const RawBsr<Scalar, Offset, Ordinal>& a, ResultStorage& b);
  void to_dense(const Space& exec, const Csr& a, const RawDense<Scalar>& dense);
  void from_dense(const Space& exec, const RawDense<const Scalar>& dense, ResultStorage& b);

 private:
  struct State;
  class Call;

  void run(const Space& exec, const char* operation, const std::function<void(Call&)>& body);

  bool plans_ = false;
};

}  // namespace weft::detail
