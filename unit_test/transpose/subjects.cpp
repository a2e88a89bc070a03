#include <support/crs_matrix.hpp>
#include <support/typed_matrix.hpp>
#include <transpose/subject.hpp>
#include <weft/galerkin.hpp>
#include <weft/spgemm.hpp>
#include <weft/transpose.hpp>

namespace weft::test {
namespace {

Conjugate conjugate_of(Taken read) {
  return read == Taken::conjugated ? Conjugate::yes : Conjugate::no;
}

template <class Matrix>
class TypedHandles final : public Handles {
 public:
  TypedHandles(const Instance& instance, const Options& options)
      : exec_(exec_of<Matrix>(instance)),
        transposes_(options),
        products_(options),
        galerkin_(options) {}

  static void bind(TransposeSubject& subject) {
    subject.make_handles = [](const Instance& instance, const Options& options) {
      return std::unique_ptr<Handles>(new TypedHandles(instance, options));
    };
  }

  DeviceMatrix call(Form form, const Operation& operation, const Operands& operands,
                    const DeviceMatrix& result) override {
    std::array<Matrix, 3> m;
    for (std::size_t i = 0; i < operands.size(); ++i) m[i] = typed<Matrix>(operands[i]);
    const Matrix c = call(form, operation, m[0], m[1], m[2], typed<Matrix>(result));
    return form == Form::numeric ? result : erased(c);
  }

  Backend backend(Family family) const override {
    if (family == Family::transpose) return transposes_.backend();
    return family == Family::product ? products_.backend() : galerkin_.backend();
  }

  std::size_t peak_memory_bytes(Family family) const override {
    if (family == Family::transpose) return transposes_.peak_memory_bytes();
    return family == Family::product ? products_.peak_memory_bytes()
                                     : galerkin_.peak_memory_bytes();
  }

  void move() override {
    transposes_ = TransposeHandle<Matrix>(std::move(transposes_));
    products_ = SpgemmHandle<Matrix>(std::move(products_));
    galerkin_ = GalerkinHandle<Matrix>(std::move(galerkin_));
  }

 private:
  Matrix call(Form form, const Operation& operation, const Matrix& a, const Matrix& b,
              const Matrix& third, const Matrix& c) {
    const auto [left, right] = operation.reads;
    const auto omega = values_as<detail::ScalarOf<Matrix>>({operation.omega})[0];
    const auto marked = [](const Matrix& m, Taken read) {
      return read == Taken::conjugated ? weft::conjugate_transposed(m) : weft::transposed(m);
    };
    switch (operation.family) {
      case Family::transpose:
        if (form == Form::handleless) return transpose(exec_, a, conjugate_of(left));
        if (form == Form::whole) return transpose(exec_, transposes_, a, conjugate_of(left));
        if (form == Form::symbolic) return transpose_symbolic(exec_, transposes_, a);
        transpose_numeric(exec_, transposes_, a, c, conjugate_of(left));
        return c;
      case Family::product:
        if (left == Taken::plain) return multiply(form, a, marked(b, right), c);
        if (right == Taken::plain) return multiply(form, marked(a, left), b, c);
        return multiply(form, marked(a, left), marked(b, right), c);
      case Family::ptap:
        if (form == Form::handleless) return ptap(exec_, a, b);
        if (form == Form::whole) return ptap(exec_, galerkin_, a, b);
        if (form == Form::symbolic) return ptap_symbolic(exec_, galerkin_, a, b);
        ptap_numeric(exec_, galerkin_, a, b, c);
        return c;
      case Family::rap:
        if (form == Form::handleless) return rap(exec_, a, b, third);
        if (form == Form::whole) return rap(exec_, galerkin_, a, b, third);
        if (form == Form::symbolic) return rap_symbolic(exec_, galerkin_, a, b, third);
        rap_numeric(exec_, galerkin_, a, b, third, c);
        return c;
      default:
        if (form == Form::handleless) return smooth_prolongator(exec_, a, b, omega);
        if (form == Form::whole) return smooth_prolongator(exec_, galerkin_, a, b, omega);
        if (form == Form::symbolic) return smooth_prolongator_symbolic(exec_, galerkin_, a, b);
        smooth_prolongator_numeric(exec_, galerkin_, a, b, omega, c);
        return c;
    }
  }

  template <class Left, class Right>
  Matrix multiply(Form form, const Left& a, const Right& b, const Matrix& c) {
    if (form == Form::handleless) return spgemm(exec_, a, b);
    if (form == Form::whole) return spgemm(exec_, products_, a, b);
    if (form == Form::symbolic) return spgemm_symbolic(exec_, products_, a, b);
    spgemm_numeric(exec_, products_, a, b, c);
    return c;
  }

  const detail::SpaceOf<Matrix>& exec_;
  TransposeHandle<Matrix> transposes_;
  SpgemmHandle<Matrix> products_;
  GalerkinHandle<Matrix> galerkin_;
};

}  // namespace

const std::vector<TransposeSubject>& transpose_subjects() {
  static const std::vector<TransposeSubject> all = [] {
    auto subjects = shipped_subjects<TransposeSubject, TypedHandles>(Backends::all);
#if defined(WEFT_HAS_DOUBLE) && defined(WEFT_HAS_32_32)
    add_subjects<TypedHandles, CrsMatrix<int>>(subjects, Backends::native, "_CrsMatrix");
#endif
    return subjects;
  }();
  return all;
}

}  // namespace weft::test
