#include <apply/subject.hpp>
#include <support/crs_matrix.hpp>
#include <support/typed_matrix.hpp>
#include <weft/sddmm.hpp>
#include <weft/sparse_vector.hpp>
#include <weft/spmm.hpp>
#include <weft/spmv.hpp>

namespace weft::test {
namespace {

template <class Matrix>
class TypedApplier final : public Applier {
  using Traits = detail::MatrixTraits<Matrix>;
  using Space = typename Traits::Space;
  using Scalar = typename Traits::Scalar;
  using Ordinal = typename Traits::Ordinal;
  using Bsr = BsrMatrix<Scalar, Space, typename Traits::Offset, Ordinal>;
  using Vector = SparseVector<Scalar, Space, Ordinal>;
  static constexpr bool has_one_width = sizeof(typename Traits::Offset) == sizeof(Ordinal);

 public:
  TypedApplier(const Instance& instance, const std::optional<Options>& options)
      : exec_(exec_of<Matrix>(instance)),
        keeps_(options.has_value()),
        options_(options.value_or(Options())),
        spmv_(options_),
        spmm_(options_),
        sddmm_(options_) {}

  static void bind(ApplySubject& subject) {
    subject.make_applier = [](const Instance& instance, const std::optional<Options>& options) {
      return std::unique_ptr<Applier>(new TypedApplier(instance, options));
    };
  }

  void multiply(Product product, Value alpha, const Sparse& a, const DeviceDense& x, Value beta,
                const DeviceDense& y) override {
    const auto use = [&](const auto& op) {
      const Scalar s = scalar(alpha);
      const Scalar t = scalar(beta);
      if (product == Product::spmv) {
        return keeps_ ? spmv(exec_, spmv_, s, op, column(x), t, column(y))
                      : spmv(exec_, s, op, column(x), t, column(y));
      }
      if (product == Product::spmm) {
        return keeps_ ? spmm(exec_, spmm_, s, op, dense(x), t, dense(y))
                      : spmm(exec_, s, op, dense(x), t, dense(y));
      }
      return keeps_ ? spmm(exec_, spmm_, s, dense(x), op, t, dense(y))
                    : spmm(exec_, s, dense(x), op, t, dense(y));
    };
    // Every way of reading comes down to one type, so the calls are compiled once for each format.
    const auto read = [&](const auto& m) {
      if (a.read == Read::plain) return detail::oriented(m);
      if (a.read == Read::conjugated) return weft::conjugated(m);
      return detail::oriented(a.read == Read::transposed ? weft::transposed(m)
                                                         : weft::conjugate_transposed(m));
    };
    if (!a.block) return use(read(typed<Matrix>(a.matrix)));
    const auto m = typed<typename Bsr::csr_type>(a.matrix);
    use(read(Bsr(m.num_rows(), m.num_cols(), {a.block->first, a.block->second}, m.row_map,
                 m.entries, m.values)));
  }

  void sample(Value alpha, const DeviceDense& u, const DeviceDense& v, Value beta,
              const DeviceMatrix& c) override {
    if (keeps_)
      return sddmm(exec_, sddmm_, scalar(alpha), dense(u), dense(v), scalar(beta),
                   typed<Matrix>(c));
    sddmm(exec_, scalar(alpha), dense(u), dense(v), scalar(beta), typed<Matrix>(c));
  }

  Value on_vector([[maybe_unused]] VectorCall call, [[maybe_unused]] Value alpha,
                  [[maybe_unused]] const DeviceMatrix& x, [[maybe_unused]] Value beta,
                  [[maybe_unused]] const DeviceDense& y,
                  [[maybe_unused]] const DeviceDense& m) override {
    Scalar result{};
    if constexpr (has_one_width) {
      const Vector v{view_of<decltype(Vector::indices)>(x.entries),
                     view_of<decltype(Vector::values)>(x.values)};
      const auto with = [&](auto&... handle) {
        if (call == VectorCall::axpby)
          weft::axpby(exec_, handle..., scalar(alpha), v, scalar(beta), column(y));
        if (call == VectorCall::dot) result = weft::dot(exec_, handle..., v, column(y));
        if (call == VectorCall::plain_dot)
          result = weft::dot(exec_, handle..., v, column(y), Conjugate::no);
        if (call == VectorCall::gather) weft::gather(exec_, handle..., column(y), v);
        if (call == VectorCall::scatter) weft::scatter(exec_, handle..., v, column(y));
        if (call == VectorCall::rotate)
          weft::rotate(exec_, handle..., scalar(alpha), scalar(beta), v, column(y));
        if (call == VectorCall::gemv)
          weft::gemv(exec_, handle..., scalar(alpha), dense(m), v, scalar(beta), column(y));
      };
      SparseVectorHandle<Vector> handle(options_);
      keeps_ ? with(handle) : with();
    }
    return values_from(&result, 1)[0];
  }

  Backend backend() const override { return spmv_.backend(); }
  Backend sampling_backend() const override { return sddmm_.backend(); }
  std::size_t peak_memory_bytes() const override { return spmm_.peak_memory_bytes(); }

 private:
  static Scalar scalar(Value value) { return values_as<Scalar>({value})[0]; }

  static auto column(const DeviceDense& v) {
    return Kokkos::View<Scalar*, Kokkos::LayoutStride, Space>(
        static_cast<Scalar*>(v.array.data) + v.first,
        Kokkos::LayoutStride(v.num_rows, v.row_stride));
  }

  static auto dense(const DeviceDense& m) {
    return Kokkos::View<Scalar**, Kokkos::LayoutStride, Space>(
        static_cast<Scalar*>(m.array.data) + m.first,
        Kokkos::LayoutStride(m.num_rows, m.row_stride, m.num_cols, m.col_stride));
  }

  const Space& exec_;
  bool keeps_;
  Options options_;
  SpmvHandle<Matrix> spmv_;
  SpmmHandle<Matrix> spmm_;
  SddmmHandle<Matrix> sddmm_;
};

}  // namespace

const std::vector<ApplySubject>& apply_subjects() {
  static const std::vector<ApplySubject> all = [] {
    auto subjects = shipped_subjects<ApplySubject, TypedApplier>(Backends::all);
#if defined(WEFT_HAS_DOUBLE) && defined(WEFT_HAS_32_32)
    add_subjects<TypedApplier, CrsMatrix<int>>(subjects, Backends::native, "_CrsMatrix");
#endif
    return subjects;
  }();
  return all;
}

}  // namespace weft::test
