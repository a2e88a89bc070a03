// Weft through its public interface, on each of its back ends.
#include "contestants/contestant.hpp"
#include "weft_types.hpp"

#include <weft/spgemm.hpp>

namespace bench {
namespace {

using Space = Kokkos::DefaultExecutionSpace;

template <class Matrix>
class Weft final : public Contestant {
 public:
  Weft(const Operands& operands, const weft::SpgemmOptions& options)
      : types_(operands.a.types),
        options_(options),
        a_(wrap(operands.a)),
        b_(wrap(operands.b)),
        handle_(options) {}

  void multiply() override { c_ = weft::spgemm(exec_, handle_, a_, b_); }

  /// What the call without a handle does, but with options.
  void multiply_cold() override {
    weft::SpgemmHandle<Matrix> handle(options_);
    c_ = weft::spgemm(exec_, handle, a_, b_);
  }

  void symbolic() override { c_ = weft::spgemm_symbolic(exec_, handle_, a_, b_); }
  void numeric() override { weft::spgemm_numeric(exec_, handle_, a_, b_, c_); }

  Csr result() override {
    return {types_,          c_.num_rows(),     c_.num_cols(),
            c_.nnz(),        c_.row_map.data(), c_.entries.data(),
            c_.values.data()};
  }

  void discard() override { c_ = Matrix(); }
  std::size_t memory_bytes() const override { return handle_.peak_memory_bytes(); }

 private:
  static Matrix wrap(const Csr& m) {
    using Ordinal = typename Matrix::ordinal_type;
    return Matrix(Ordinal(m.num_rows), Ordinal(m.num_cols),
                  borrow<typename Matrix::row_map_type>(m.row_map, m.num_rows + 1),
                  borrow<typename Matrix::entries_type>(m.entries, m.nnz),
                  borrow<typename Matrix::values_type>(m.values, m.nnz));
  }

  Space exec_;
  Types types_;
  weft::SpgemmOptions options_;
  Matrix a_;
  Matrix b_;
  Matrix c_;
  weft::SpgemmHandle<Matrix> handle_;
};

template <weft::Backend backend>
std::unique_ptr<Contestant> make(const Operands& operands, const ContestantOptions& given) {
  weft::SpgemmOptions options;
  options.backend = backend;
  options.memory_budget = given.memory_budget;
  options.check_pattern = given.check_pattern;
  std::unique_ptr<Contestant> made;
  visit_types<Space>(operands.a.types, [&](auto empty) {
    made = std::make_unique<Weft<decltype(empty)>>(operands, options);
  });
  return made;
}

template <weft::Backend backend>
Entrant entrant(const char* name, const char* label) {
  Entrant weft;
  weft.name = name;
  weft.label = label;
  weft.version = WEFT_VERSION;
  weft.is_weft = true;
  weft.tells_memory = true;
  weft.types_for = [](Types types) { return std::optional(types); };
  weft.make = make<backend>;
  return weft;
}

}  // namespace

bool weft_has(Types types) {
  return visit_types<Space>(types, [](auto) {});
}

std::vector<Entrant> weft_entrants() {
  std::vector<Entrant> found{entrant<weft::Backend::native>("weft", "weft")};
#if defined(WEFT_ENABLE_CUSPARSE) && defined(KOKKOS_ENABLE_CUDA)
  found.push_back(entrant<weft::Backend::cusparse>("weft-cusparse", "w-cus"));
#endif
  return found;
}

}  // namespace bench
