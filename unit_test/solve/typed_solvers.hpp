// Forwards the erased calls to the typed ones.
#pragma once

#include <solve/subject.hpp>
#include <support/typed_matrix.hpp>
#include <weft/colouring.hpp>
#include <weft/ic0.hpp>
#include <weft/ilu0.hpp>
#include <weft/sptrsv.hpp>

namespace weft::test {

template <class Matrix, class Space>
class SolversOn final : public Solvers {
  using Traits = detail::MatrixTraits<Matrix>;
  using Device = typename Traits::Space;
  using Scalar = typename Traits::Scalar;
  using Bsr = BsrMatrix<Scalar, Device, typename Traits::Offset, typename Traits::Ordinal>;

 public:
  SolversOn(const Space& exec, const std::optional<Options>& options)
      : exec_(exec),
        keeps_(options.has_value()),
        sptrsv_(options.value_or(Options())),
        ilu0_(options.value_or(Options())),
        ic0_(options.value_or(Options())),
        colouring_(options.value_or(Options())) {}

  static void bind(SolveSubject& subject) {
    subject.make_solvers = [](const Instance& instance, const std::optional<Options>& options) {
      if constexpr (std::is_same_v<Space, Device>) {
        return std::unique_ptr<Solvers>(new SolversOn(exec_of<Matrix>(instance), options));
      } else {
        return std::unique_ptr<Solvers>(new SolversOn(Space(), options));
      }
    };
  }

  void analyse(Form form, const Square& a) override {
    with_operand(form.op, a,
                 [&](const auto& op) { sptrsv_symbolic(exec_, sptrsv_, form.triangle, op); });
  }

  void solve(Form form, const Square& a, const Columns& b, const Columns& x, Value alpha) override {
    const Scalar scale = values_as<Scalar>({alpha})[0];
    with_operand(form.op, a, [&](const auto& op) {
      if (!keeps_) return sptrsv(exec_, form.triangle, form.diagonal, op, all(b), all(x), scale);
      if (b.num_cols == 1 && x.num_cols == 1) {
        return sptrsv(exec_, sptrsv_, form.triangle, form.diagonal, op, one(b), one(x), scale);
      }
      sptrsv(exec_, sptrsv_, form.triangle, form.diagonal, op, all(b), all(x), scale);
    });
  }

  void check_pivots() override { weft::check_pivots(exec_, sptrsv_); }

  Square factor(Factorisation kind, const Square& a, const std::optional<Boost>& boost) override {
    const bool lu = kind == Factorisation::ilu0;
    const auto run = [&](const auto& m) {
      if (!boost) return lu ? ilu0_symbolic(exec_, ilu0_, m) : ic0_symbolic(exec_, ic0_, m);
      if (!keeps_) return lu ? ilu0(exec_, m, *boost) : ic0(exec_, m, *boost);
      return lu ? ilu0(exec_, ilu0_, m, *boost) : ic0(exec_, ic0_, m, *boost);
    };
    if (a.block == 0) return {erased(run(typed<Matrix>(a.matrix)))};
    const Bsr f = run(blocks(a));
    return {erased(typename Bsr::csr_type(f.num_block_rows(), f.num_block_cols(), f.row_map,
                                          f.entries, f.values)),
            f.block_shape().height};
  }

  void refactor(Factorisation kind, const Square& a, const Square& f) override {
    const auto run = [&](const auto& m, const auto& result) {
      if (kind == Factorisation::ilu0) return ilu0_numeric(exec_, ilu0_, m, result);
      ic0_numeric(exec_, ic0_, m, result);
    };
    a.block == 0 ? run(typed<Matrix>(a.matrix), typed<Matrix>(f.matrix))
                 : run(blocks(a), blocks(f));
  }

  Index boosted(Factorisation kind) override {
    return kind == Factorisation::ilu0 ? ilu0_.boosted_pivots() : ic0_.boosted_pivots();
  }

  std::array<Array, 3> colour(const Square& a) override {
    auto found = a.block != 0 ? weft::colour(exec_, blocks(a))
                              : weft::colour(exec_, colouring_, typed<Matrix>(a.matrix));
    const auto owner = std::make_shared<decltype(found)>(found);
    const auto array = [&](const auto& view, Index length) {
      return Array{owner, view.data(), length};
    };
    return {array(found.offsets, found.num_colours() + 1), array(found.order, found.order.size()),
            array(found.colours, found.colours.size())};
  }

  Backend backend() const override { return sptrsv_.backend(); }
  std::size_t peak_memory_bytes() const override { return sptrsv_.peak_memory_bytes(); }

 private:
  static Bsr blocks(const Square& a) {
    const auto m = typed<typename Bsr::csr_type>(a.matrix);
    return {m.num_rows(), m.num_cols(), {a.block, a.block}, m.row_map, m.entries, m.values};
  }

  template <class Use>
  static void with_operand(Op op, const Square& a, const Use& use) {
    const auto read = [&](const auto& m) {
      if (op == Op::plain) return use(m);
      if (op == Op::conjugated) return use(weft::conjugated(m));
      use(op == Op::transposed ? weft::transposed(m) : weft::conjugate_transposed(m));
    };
    a.block == 0 ? read(typed<Matrix>(a.matrix)) : read(blocks(a));
  }

  static auto one(const Columns& v) {
    return Kokkos::View<Scalar*, Kokkos::LayoutStride, Device>(
        static_cast<Scalar*>(v.array.data) + v.first,
        Kokkos::LayoutStride(v.num_rows, v.row_stride));
  }

  static auto all(const Columns& m) {
    return Kokkos::View<Scalar**, Kokkos::LayoutStride, Device>(
        static_cast<Scalar*>(m.array.data) + m.first,
        Kokkos::LayoutStride(m.num_rows, m.row_stride, m.num_cols, m.col_stride));
  }

  Space exec_;
  bool keeps_;
  SptrsvHandle<Matrix, Space> sptrsv_;
  Ilu0Handle<Matrix, Space> ilu0_;
  Ic0Handle<Matrix, Space> ic0_;
  ColouringHandle<Matrix, Space> colouring_;
};

}  // namespace weft::test
