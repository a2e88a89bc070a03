// The checks on a call, and the choice of when a back end starts afresh.
#pragma once

#include <weft/apply/gpu/native.hpp>
#include <weft/apply/host/native.hpp>
#include <weft/apply/scale.hpp>
#include <weft/core/operation.hpp>
#include <weft/core/pattern_checks.hpp>
#include <weft/core/row_lengths.hpp>
#include <weft/vendor/csr.hpp>

#include <optional>

namespace weft::detail {

template <class Space, class Scalar, class Offset, class Ordinal>
struct ApplyEngine<Space, Scalar, Offset, Ordinal>::State : StateOn<Space> {
  using Kernels = applying::Kernels<Space, Scalar, Offset, Ordinal>;
  using Checks = PatternChecks<Space, Offset, Ordinal>;

  /// What is kept for one orientation.
  struct Prepared {
    RawPattern<Offset, Ordinal> pattern;
    BlockShape block;
    std::optional<Fingerprint> print;
    /// Without the check, other arrays could pass for these by getting their addresses.
    std::shared_ptr<const void> arrays;
    std::unique_ptr<Kernels> kernels;
  };

  explicit State(const Options& options)
      : StateOn<Space>(options),
        checked(options.check_pattern),
        automatic(options.backend == Backend::automatic) {}

  /// Whether the vendor is known to sample a valid pattern faster. With the check on, it would
  /// need a pass to hash the pattern.
  bool suits_vendor([[maybe_unused]] const Space& exec,
                    [[maybe_unused]] const RawPattern<Offset, Ordinal>& c,
                    [[maybe_unused]] const SampledUpdate<Scalar>& update) const {
    namespace tuning = applying::tuning;
    if constexpr (has_vendor<Space> && std::is_same_v<Scalar, double> && sizeof(Offset) == 4) {
      if (checked || this->ledger.has_budget() || c.nnz < tuning::vendor_entries) return false;
      const std::int64_t mean = c.nnz / c.num_rows;
      const auto suits = [](const auto* data) {
        return vendor::Array::of(data).suits_library(sizeof(*data));
      };
      const bool taken = mean < c.num_cols && c.nnz <= vendor::most_narrow_entries &&
                         suits(c.row_map) && suits(c.entries) && suits(update.values) &&
                         applying::has_packed_rows(update.u) &&
                         applying::has_packed_rows(flipped(update.v));
      return taken && mean >= tuning::vendor_row && update.u.num_cols >= tuning::vendor_inner &&
             !has_rows_over(exec, c, tuning::vendor_skew * mean);
    } else {
      return false;
    }
  }

  std::unique_ptr<Kernels> make_kernels([[maybe_unused]] const Space& exec) {
    if (this->backend == Backend::native) {
      if constexpr (runs_on_host<Space>) {
        return std::make_unique<applying::cpu::Native<Space, Scalar, Offset, Ordinal>>(
            exec, this->ledger, !checked);
      } else {
        return std::make_unique<applying::Native<Space, Scalar, Offset, Ordinal>>(this->ledger,
                                                                                  !checked);
      }
    }
    if constexpr (has_vendor<Space>) {
      if (this->backend == Backend::cusparse) {
        return applying::VendorFactory<Space, Scalar, Offset, Ordinal>::make(this->ledger);
      }
    }
    throw_unavailable<Space>(this->backend);
  }

  void start(const Space& exec, Prepared& own, const Operand& a, const char* name,
             const SampledUpdate<Scalar>* sampled) {
    require_default_device(exec);
    exec.fence();
    own = {};
    Checks::validate(exec, a.matrix.pattern, name);
    if (automatic && sampled != nullptr)
      this->backend =
          suits_vendor(exec, a.matrix.pattern, *sampled) ? Backend::cusparse : Backend::native;
    own = {a.matrix.pattern,
           a.matrix.block,
           {},
           checked ? nullptr : a.retain(a.owner),
           make_kernels(exec)};
  }

  /// Calls use(kernels for `a`), unless the operands give no terms, and then scale().
  template <class Use, class Scale>
  void run(const Space& exec, const Operand& a, const char* name, bool has_terms,
           const DenseUpdate<Scalar>* update, const SampledUpdate<Scalar>* sampled, const Use& use,
           const Scale& scale) {
    const auto& pattern = a.matrix.pattern;
    Prepared& own = prepared[a.orientation.transposed ? 1 : 0];
    try {
      const bool known = own.kernels && own.pattern == pattern && own.block == a.matrix.block;
      if (!known) start(exec, own, a, name, sampled);
      if (!has_terms) {
        if (checked && known) Checks::validate(exec, pattern, name);
        // Kernels trust the pattern at their first call, by when it may have changed.
        if (checked && !known) own = {};
        scale();
        if (checked) exec.fence();
        return;
      }
      if (checked && own.kernels->remembers_pattern(a, update)) {
        const Fingerprint print = Checks::fingerprints(exec, {pattern})[0];
        if (known && own.print != print) start(exec, own, a, name, sampled);
        own.print = print;
      }
      use(*own.kernels);
      if (!checked || !own.kernels->found_fault(exec)) return;
      Checks::validate(exec, pattern, name);
      throw Error(ErrorCode::malformed_matrix,
                  name + std::string(" changed during the call; finish writing it first"));
    } catch (...) {
      exec.fence();
      own = {};
      throw;
    }
  }

  bool checked;
  bool automatic;
  Prepared prepared[2];
};

namespace applying {

template <class Scalar>
std::string shape_of(const RawDense<Scalar>& m) {
  return shape_text(m.num_rows, m.num_cols);
}

template <class Scalar>
RawDense<const Scalar> as_column(const Scalar* values, std::int64_t length) {
  return {values, length, 1, 1, 1};
}

}  // namespace applying

template <class Space, class Scalar, class Offset, class Ordinal>
void ApplyEngine<Space, Scalar, Offset, Ordinal>::apply(const Space& exec, Application application,
                                                        Operand a, DenseUpdate<Scalar> update) {
  const bool vector = application == Application::vector;
  run_unfenced(vector ? "weft::spmv" : "weft::spmm", [&] {
    const auto& [pattern, values, block] = a.matrix;
    std::int64_t rows = std::int64_t(pattern.num_rows) * block.height;
    std::int64_t cols = std::int64_t(pattern.num_cols) * block.width;
    if (a.orientation.transposed) std::swap(rows, cols);
    const DenseUpdate<Scalar> given = update;
    const auto refuse_shapes = [&, shape = std::pair(rows, cols)] {
      const std::string start =
          (a.orientation.transposed == (application == Application::dense_on_left)
               ? "A is "
               : "A's transpose is ") +
          shape_text(shape.first, shape.second);
      throw Error(ErrorCode::invalid_argument,
                  vector
                      ? start + ", x has " + with_commas(given.x.num_rows) + " elements and y " +
                            with_commas(given.y.num_rows) + "; they need " +
                            with_commas(shape.second) + " and " + with_commas(shape.first)
                      : start + ", X is " + applying::shape_of(given.x) + " and Y is " +
                            applying::shape_of(given.y) + "; Y needs the shape of their product");
    };
    if (application == Application::dense_on_left) {  // Yᵀ = op(A)ᵀ·Xᵀ.
      a.orientation.transposed = !a.orientation.transposed;
      std::swap(rows, cols);
      update.x = flipped(update.x);
      update.y = flipped(update.y);
    }
    if (update.x.num_rows != cols || update.y.num_rows != rows ||
        update.x.num_cols != update.y.num_cols)
      refuse_shapes();
    const char* y_name = vector ? "y" : "Y";
    check_apart(update.y, y_name, update.x, vector ? "x" : "X");
    check_apart(update.y, y_name,
                applying::as_column(values, std::int64_t(pattern.nnz) * block.height * block.width),
                "A's values");

    const bool has_terms = pattern.nnz > 0 && update.y.num_cols > 0 && update.alpha != Scalar();
    state<State>().run(
        exec, a, "A", has_terms, &update, nullptr,
        [&](auto& kernels) { kernels.multiply(exec, a, update); },
        [&] { scale_dense(exec, update.beta, update.y); });
  });
}

template <class Space, class Scalar, class Offset, class Ordinal>
void ApplyEngine<Space, Scalar, Offset, Ordinal>::sample(const Space& exec, const Operand& c,
                                                         const SampledUpdate<Scalar>& update) {
  run_unfenced("weft::sddmm", [&] {
    const auto& pattern = c.matrix.pattern;
    if (update.u.num_rows != pattern.num_rows || update.v.num_cols != pattern.num_cols ||
        update.u.num_cols != update.v.num_rows) {
      throw Error(ErrorCode::invalid_argument, "U is " + applying::shape_of(update.u) + ", V is " +
                                                   applying::shape_of(update.v) + " and C is " +
                                                   shape_text(pattern.num_rows, pattern.num_cols) +
                                                   "; C needs the shape of their product");
    }
    const RawDense<Scalar> values{update.values, pattern.nnz, 1, 1, 1};
    check_apart(values, "C", update.u, "U");
    check_apart(values, "C", update.v, "V");
    const bool has_terms = pattern.nnz > 0 && update.u.num_cols > 0 && update.alpha != Scalar();
    state<State>().run(
        exec, c, "C", has_terms, nullptr, &update,
        [&](auto& kernels) { kernels.sample(exec, c, update); },
        [&] { scale_dense(exec, update.beta, values); });
  });
}

}  // namespace weft::detail
