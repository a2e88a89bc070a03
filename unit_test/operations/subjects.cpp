#include "subject.hpp"

#include <support/crs_matrix.hpp>
#include <support/typed_matrix.hpp>
#include <weft/convert.hpp>
#include <weft/operations.hpp>

#if !defined(KOKKOS_ENABLE_CUDA) && defined(WEFT_HAS_DOUBLE) && defined(WEFT_HAS_32_32)
#define WEFT_TEST_SIMULATED
#include <support/simulated.hpp>
#include <weft/operations/engine_impl.hpp>
#include <weft/operations/patterns_impl.hpp>

template <>
inline constexpr bool weft::detail::runs_on_host<weft::test::Simulated> = false;
template <class Memory>
struct Kokkos::SpaceAccessibility<weft::test::Simulated, Memory> {
  static constexpr bool accessible = true;
};
#endif

namespace weft::test {
namespace {

static_assert(!detail::AnyCsr<BsrMatrix<double>> && !detail::AnyCsr<CscMatrix<double>> &&
              !detail::AnyCsr<CooMatrix<double>>);

template <class Matrix, class Space>
struct CallsOn {
  using Csr = detail::Like<CsrMatrix, Matrix>;
  using Coo = detail::Like<CooMatrix, Matrix>;
  using Ordinal = typename Csr::ordinal_type;
  using Handle = RefillHandle<Matrix, Space>;

  static Space space_of(const Instance& instance) { return Space{exec_of<Matrix>(instance)}; }

  static Coo coo(const DeviceMatrix& a) {
    using Indices = typename Coo::indices_type;
    return {Ordinal(a.num_rows), Ordinal(a.num_cols), view_of<Indices>(a.row_map),
            view_of<Indices>(a.entries), view_of<typename Coo::values_type>(a.values)};
  }

  static auto dense(const Request& r, const Array& array) {
    return Kokkos::View<typename Csr::scalar_type**, Kokkos::LayoutStride,
                        typename Csr::memory_space>(
        static_cast<typename Csr::scalar_type*>(array.data),
        Kokkos::LayoutStride(r.a.num_rows + r.extra_rows, r.row_stride, r.a.num_cols,
                             r.col_stride));
  }

  /// `handle` is one or none.
  template <class... Handles>
  static DeviceMatrix planning(const Space& exec, const Request& r, Handles&... handle) {
    if (r.op == Op::from_coo) return erased(to_csr(exec, handle..., coo(r.a)));
    using Order = detail::OrdinalsFor<Matrix>;
    const auto a = typed<Matrix>(r.a);
    if (r.op == Op::sort) return erased(sort_and_merge(exec, handle..., a));
    if (r.op == Op::lower) return erased(lower_triangle(exec, handle..., a, r.diagonal));
    if (r.op == Op::upper) return erased(upper_triangle(exec, handle..., a, r.diagonal));
    if (r.op == Op::permute) {
      return erased(permute(exec, handle..., a, view_of<Order>(r.rows), view_of<Order>(r.columns)));
    }
    return erased(prune(exec, handle..., a, {r.threshold, r.percent, r.keep_diagonal}));
  }

  static DeviceMatrix run(const Instance& instance, void* handle, const Request& r) {
    const Space exec = space_of(instance);
    const auto a = [&] { return typed<Matrix>(r.a); };
    const BlockShape block{r.height, r.width};
    switch (r.op) {
      case Op::validate:
        return {validate(exec, a()) ? 1 : 0, 0, {}, {}, {}};
      case Op::diagonal:
        return erased(Csr(0, 0, {}, {}, diagonal(exec, a())));
      case Op::scale: {
        using Factors = detail::ScalarsFor<Matrix>;
        return erased(scale(exec, a(), view_of<Factors>(r.rows), view_of<Factors>(r.columns)));
      }
      case Op::to_coo: {
        const Coo b = to_coo(exec, a());
        DeviceMatrix result = erased(Csr(b.num_rows(), b.num_cols(), {}, b.columns, b.values));
        result.row_map = erased(Csr(0, 0, {}, b.rows, {})).entries;
        return result;
      }
      case Op::to_csc: {
        const auto b = to_csc(exec, a());
        return erased(Csr(b.num_cols(), b.num_rows(), b.col_map, b.entries, b.values));
      }
      case Op::from_csc: {
        const auto t = typed<Csr>(r.a);
        return erased(
            to_csr(exec, detail::Like<CscMatrix, Matrix>(t.num_cols(), t.num_rows(), t.row_map,
                                                         t.entries, t.values)));
      }
      case Op::to_bsr: {
        const auto b = to_bsr(exec, a(), block);
        return erased(Csr(b.num_block_rows(), b.num_block_cols(), b.row_map, b.entries, b.values));
      }
      case Op::from_bsr: {
        const auto b = typed<Csr>(r.a);
        return erased(
            to_csr(exec, detail::Like<BsrMatrix, Matrix>(b.num_rows(), b.num_cols(), block,
                                                         b.row_map, b.entries, b.values)));
      }
      case Op::to_dense:
        to_dense(exec, a(), dense(r, r.rows));
        return {};
      case Op::from_dense:
        return erased(weft::from_dense<Matrix>(exec, dense(r, r.a.values)));
      default:
        return handle != nullptr ? planning(exec, r, *static_cast<Handle*>(handle))
                                 : planning(exec, r);
    }
  }

  static void bind(OperationsSubject& subject) {
    subject.run = run;
    subject.refill = [](const Instance& instance, void* handle, const Request& r,
                        const DeviceMatrix& b) {
      Handle& own = *static_cast<Handle*>(handle);
      if (r.op == Op::from_coo) return refill(space_of(instance), own, coo(r.a), typed<Matrix>(b));
      refill(space_of(instance), own, typed<Matrix>(r.a), typed<Matrix>(b));
    };
    subject.make_handle = [](const Options& options) -> std::shared_ptr<void> {
      return std::make_shared<Handle>(options);
    };
  }
};

template <class Matrix>
using Calls = CallsOn<Matrix, detail::SpaceOf<Matrix>>;

#ifdef WEFT_TEST_SIMULATED
template <class Matrix>
using SimulatedCalls = CallsOn<Matrix, Simulated>;
#endif

}  // namespace

const std::vector<OperationsSubject>& operations_subjects() {
  static const auto all = [] {
    auto subjects = shipped_subjects<OperationsSubject, Calls>(Backends::native);
#if defined(WEFT_HAS_DOUBLE) && defined(WEFT_HAS_64_32)
    add_subjects<Calls, CrsMatrix<std::size_t>>(subjects, Backends::native, "_crs");
#elif defined(WEFT_HAS_DOUBLE) && defined(WEFT_HAS_32_32)
    add_subjects<Calls, CrsMatrix<int>>(subjects, Backends::native, "_crs");
#endif
#ifdef WEFT_TEST_SIMULATED
    add_subjects<SimulatedCalls, CsrMatrix<double>>(subjects, Backends::native, "_simulated");
#endif
    return subjects;
  }();
  return all;
}

}  // namespace weft::test
