// An operand as a product reads it: the matrix itself, or a transposed copy in the handle.
#pragma once

#include <weft/core/intermediate.hpp>
#include <weft/transpose/transposer.hpp>

#include <optional>

namespace weft::detail {

template <class Space, class Scalar, class Offset, class Ordinal>
class OrientedOperand {
 public:
  using Pattern = RawPattern<Offset, Ordinal>;
  using Csr = RawCsr<Scalar, Offset, Ordinal>;

  OrientedOperand(Backend backend, MemoryLedger& ledger, const char* name)
      : backend_(backend), ledger_(ledger), name_(name) {}

  /// For a product in one call.
  Csr form(const Space& exec, const Csr& a, Orientation orientation) {
    if (!prepare(orientation)) return a;
    copy_->make(a.pattern.num_cols, a.pattern.num_rows, [&](Result<Offset, Ordinal>& t) {
      transposer_->transpose(exec, a.pattern, {a.values, orientation.conjugate}, t);
    });
    return copy_->matrix();
  }

  Pattern plan(const Space& exec, const Pattern& a, Orientation orientation) {
    if (!prepare(orientation)) return a;
    copy_->make(a.num_cols, a.num_rows,
                [&](Result<Offset, Ordinal>& t) { transposer_->symbolic(exec, a, t); });
    return copy_->matrix().pattern;
  }

  /// Throws unless the plan is for this orientation. Conjugation is no part of a plan.
  void check_planned(Orientation orientation, const char* planner) const {
    if (orientation.transposed == copy_.has_value()) return;
    throw Error(ErrorCode::pattern_changed,
                name_ +
                    std::string(copy_ ? " is not transposed, but was in the plan; call "
                                      : " is transposed, but was not in the plan; call ") +
                    planner + " again");
  }

  Csr refill(const Space& exec, const Csr& a, Orientation orientation) const {
    if (!copy_) return a;
    transposer_->numeric(exec, {a.values, orientation.conjugate}, copy_->values());
    return copy_->matrix();
  }

  void release() {
    copy_.reset();
    transposer_.reset();
  }

 private:
  /// Whether a copy is needed.
  bool prepare(Orientation orientation) {
    if (!orientation.transposed) {
      release();
    } else if (!is_transposable<Scalar>) {
      throw Error(ErrorCode::invalid_argument,
                  name_ + std::string(" can be read as transposed only with the shipped scalar "
                                      "types and their own arithmetic; pass its transpose"));
    } else if (!copy_) {
      transposer_.emplace(backend_, ledger_, name_);
      copy_.emplace(ledger_, name_);
    }
    return orientation.transposed;
  }

  Backend backend_;
  MemoryLedger& ledger_;
  const char* name_;
  std::optional<Transposer<Space, Offset, Ordinal>> transposer_;
  std::optional<Intermediate<Scalar, Offset, Ordinal>> copy_;
};

}  // namespace weft::detail
