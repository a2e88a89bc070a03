#include <spadd/subject.hpp>
#include <support/crs_matrix.hpp>
#include <support/typed_matrix.hpp>
#include <weft/spadd.hpp>
#include <weft/spgemm_add.hpp>

namespace weft::test {
namespace {

template <class Matrix>
class SumCalls final : public SumHandle {
 public:
  SumCalls(const Instance& instance, const Options& options)
      : instance_(instance), sum_(options), product_(options) {}

  static void bind(SumSubject& subject) {
    subject.make_handle = [](const Instance& instance,
                             const Options& options) -> std::unique_ptr<SumHandle> {
      return std::make_unique<SumCalls>(instance, options);
    };
  }

  DeviceMatrix add(Value alpha, Value beta, const SumOperands& operands) override {
    const Typed t(alpha, beta, operands);
    return erased(operands.factor ? spgemm_add(exec(), product_, t.alpha, t.a, t.b, t.beta, t.d)
                                  : spadd(exec(), sum_, t.alpha, t.a, t.beta, t.d));
  }
  DeviceMatrix add_without_handle(Value alpha, Value beta, const SumOperands& operands) override {
    const Typed t(alpha, beta, operands);
    return erased(operands.factor ? spgemm_add(exec(), t.alpha, t.a, t.b, t.beta, t.d)
                                  : spadd(exec(), t.alpha, t.a, t.beta, t.d));
  }
  DeviceMatrix symbolic(const SumOperands& operands) override {
    const Typed t(0, 0, operands);
    return erased(operands.factor ? spgemm_add_symbolic(exec(), product_, t.a, t.b, t.d)
                                  : spadd_symbolic(exec(), sum_, t.a, t.d));
  }
  void numeric(Value alpha, Value beta, const SumOperands& operands,
               const DeviceMatrix& result) override {
    const Typed t(alpha, beta, operands);
    const auto c = typed<Matrix>(result);
    if (operands.factor)
      return spgemm_add_numeric(exec(), product_, t.alpha, t.a, t.b, t.beta, t.d, c);
    spadd_numeric(exec(), sum_, t.alpha, t.a, t.beta, t.d, c);
  }

  Backend backend() const override { return sum_.backend(); }
  std::size_t peak_memory_bytes() const override {
    return std::max(sum_.peak_memory_bytes(), product_.peak_memory_bytes());
  }
  std::unique_ptr<SumHandle> move_construct() override {
    return std::make_unique<SumCalls>(std::move(*this));
  }

 private:
  using Scalar = detail::ScalarOf<Matrix>;

  struct Typed {
    [[gnu::noinline]] Typed(Value first, Value second, const SumOperands& operands)
        : alpha(values_as<Scalar>({first})[0]),
          beta(values_as<Scalar>({second})[0]),
          a(typed<Matrix>(operands.a)),
          b(typed<Matrix>(operands.factor.value_or(DeviceMatrix()))),
          d(typed<Matrix>(operands.addend)) {}
    Scalar alpha, beta;
    Matrix a, b, d;
  };

  const auto& exec() const { return exec_of<Matrix>(instance_); }

  const Instance& instance_;
  SpaddHandle<Matrix> sum_;
  SpgemmAddHandle<Matrix> product_;
};

}  // namespace

const std::vector<SumSubject>& sum_subjects() {
  static const std::vector<SumSubject> subjects = [] {
    auto all = shipped_subjects<SumSubject, SumCalls>(Backends::all);
#if defined(WEFT_HAS_DOUBLE) && defined(WEFT_HAS_32_32)
    add_subjects<SumCalls, CrsMatrix<int>>(all, Backends::native, "_crs");
#endif
    return all;
  }();
  return subjects;
}

}  // namespace weft::test
