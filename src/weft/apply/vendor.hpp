// The vendor's back end. What the library cannot take as it is goes as a copy: indices of two
// widths, arrays off a 16-byte boundary, dense operands with gaps both ways, and conjugated values.
#pragma once

#include <weft/apply/kernels.hpp>
#include <weft/core/arrays.hpp>
#include <weft/spgemm/vendor/batch_steps.hpp>
#include <weft/vendor/application.hpp>

#include <optional>

namespace weft::detail::applying {

template <class To, class From>
struct CopyDense {
  RawDense<To> to;
  RawDense<From> from;
  bool conjugated;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    const auto at = to.piece_at(i, to.num_cols);
    to(at.row, at.place) = conjugate_if(conjugated, To(from(at.row, at.place)));
  }
};

template <class Space, class Scalar, class Offset, class Ordinal>
class Vendor final : public Kernels<Space, Scalar, Offset, Ordinal> {
  using Operand = RawApplied<Scalar, Offset, Ordinal>;
  static constexpr bool complex = !std::is_arithmetic_v<Scalar>;

 public:
  explicit Vendor(MemoryLedger& ledger)
      : indices_(ledger, "weft::vendor_operands"),
        staged_(ledger, "weft::vendor_operands"),
        buffers_(ledger, "weft::vendor_buffers") {}

  ~Vendor() override {
    if (Kokkos::is_initialized()) return;
    if (application_) application_->abandon();
    library_.abandon();
  }

  bool remembers_pattern(const Operand& /*a*/,
                         const DenseUpdate<Scalar>* /*update*/) const override {
    return true;
  }

  bool found_fault(const Space& exec) const override {
    exec.fence();
    return false;
  }

  void multiply(const Space& exec, const Operand& a, const DenseUpdate<Scalar>& update) override {
    const bool conjugated = complex && a.orientation.conjugate == Conjugate::yes;
    const bool vector = update.y.num_cols == 1;
    staged_.rewind();
    const auto values = stage(exec, values_of(a, a.matrix.values), true, true,
                              conjugated && !a.orientation.transposed);
    const auto x = stage(exec, update.x, vector, true);
    const auto y = stage(exec, update.y, vector, update.beta != Scalar());
    run(exec, a, values.data, update.alpha, update.beta,
        {vector ? vendor::Routine::spmv : vendor::Routine::spmm,
         a.orientation.transposed,
         conjugated && a.orientation.transposed,
         {},
         describe(x),
         describe(y)});
    if (y.data != update.y.data) copy(exec, update.y, y);
  }

  void sample(const Space& exec, const Operand& c, const SampledUpdate<Scalar>& update) override {
    staged_.rewind();
    const auto values = stage(exec, values_of(c, update.values), true, update.beta != Scalar());
    const auto u = stage(exec, update.u, false, true);
    const auto v = stage(exec, update.v, false, true);
    run(exec, c, values.data, update.alpha, update.beta,
        {vendor::Routine::sddmm, false, false, {}, describe(u), describe(v)});
    if (values.data != update.values) copy(exec, values_of(c, update.values), values);
  }

 private:
  template <class T>
  static RawDense<T> values_of(const Operand& a, T* values) {
    return {values, a.matrix.pattern.nnz, 1, 1, 1};
  }

  template <class To, class From>
  static void copy(const Space& exec, const RawDense<To>& to, const RawDense<From>& from,
                   bool conjugated = false) {
    Kokkos::parallel_for("weft::vendor_copy", indices(exec, to.num_rows * to.num_cols),
                         CopyDense<To, const From>{to,
                                                   {from.data, from.num_rows, from.num_cols,
                                                    from.row_stride, from.col_stride},
                                                   conjugated});
  }

  template <class T>
  static bool is_row_major(const RawDense<T>& m) {
    return m.col_stride == 1 && m.row_stride >= m.num_cols;
  }

  template <class T>
  static vendor::Dense describe(const RawDense<T>& m) {
    return {vendor::Array::of(m.data), m.num_rows, m.num_cols,
            is_row_major(m) ? m.row_stride : m.col_stride, is_row_major(m)};
  }

  /// `m` itself if the library can take it, or else a copy, which is filled if it will be `read`.
  template <class T>
  RawDense<T> stage(const Space& exec, const RawDense<T>& m, bool vector, bool read,
                    bool conjugated = false) {
    const bool in_lines =
        vector ? m.row_stride == 1
               : is_row_major(m) || (m.row_stride == 1 && m.col_stride >= m.num_rows);
    if (in_lines && !conjugated && vendor::Array::of(m.data).suits_library(sizeof(T))) return m;
    auto* data = staged_.take<Scalar>(m.num_rows * m.num_cols);
    if (read)
      copy(exec, RawDense<Scalar>{data, m.num_rows, m.num_cols, m.num_cols, 1}, m, conjugated);
    return {data, m.num_rows, m.num_cols, m.num_cols, 1};
  }

  template <class Index>
  vendor::Array as_offsets(const Space& exec, const Index* data, std::int64_t length) {
    if (vendor::Array::of(data).suits_library(sizeof(Offset))) return vendor::Array::of(data);
    auto* wide = indices_.take<Offset>(length);
    copy(exec, RawDense<Offset>{wide, length, 1, 1, 1},
         RawDense<const Index>{data, length, 1, 1, 1});
    return vendor::Array::of(wide);
  }

  void run(const Space& exec, const Operand& a, const Scalar* values, const Scalar& alpha,
           const Scalar& beta, vendor::Call call) {
    if (a.matrix.block != BlockShape()) {
      throw Error(ErrorCode::backend_unavailable,
                  "the cusparse back end takes no block matrices; choose native or automatic");
    }
    const auto& pattern = a.matrix.pattern;
    if (matrix_.nnz == 0) {
      matrix_ = {pattern.num_rows,
                 pattern.num_cols,
                 pattern.nnz,
                 as_offsets(exec, pattern.row_map, std::int64_t(pattern.num_rows) + 1),
                 as_offsets(exec, pattern.entries, pattern.nnz),
                 {},
                 complex};
    }
    call.matrix = matrix_;
    call.matrix.values = vendor::Array::of(values);
    void* stream = vendor::stream_of(exec);
    if (!application_ || !application_->serves(call)) {
      exec.fence();
      application_.reset();
      buffers_.rewind();
      application_.emplace(library_, stream, call, &alpha, &beta, buffers_);
    }
    application_->run(library_, stream, call, &alpha, &beta);
  }

  vendor::Library library_;
  Arena indices_;
  Arena staged_;
  Arena buffers_;
  vendor::Csr matrix_;
  std::optional<vendor::Application> application_;
};

template <class Space, class Scalar, class Offset, class Ordinal>
std::unique_ptr<Kernels<Space, Scalar, Offset, Ordinal>>
VendorFactory<Space, Scalar, Offset, Ordinal>::make(MemoryLedger& ledger) {
  return std::make_unique<Vendor<Space, Scalar, Offset, Ordinal>>(ledger);
}

}  // namespace weft::detail::applying
