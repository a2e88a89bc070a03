#include <weft/bsr_spgemm/host_runs.hpp>

#include <weft/spgemm/host/isa.hpp>

namespace weft::detail::bsr {

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define WEFT_LANES(SCALAR, COUNT)                                             \
  template <>                                                                 \
  struct Lanes<SCALAR, COUNT> {                                               \
    using type __attribute__((vector_size(COUNT * sizeof(SCALAR)))) = SCALAR; \
  };
// NOLINTEND(bugprone-macro-parentheses)
WEFT_LANES(float, 2)
WEFT_LANES(float, 4)
WEFT_LANES(double, 2)
WEFT_LANES(double, 4)
#undef WEFT_LANES

namespace {

/// The usual squares, and the products of elasticity's prolongators.
constexpr Shape usual[] = {{2, 2, 2}, {3, 3, 3}, {4, 4, 4}, {5, 5, 5}, {6, 6, 6},
                           {3, 3, 6}, {6, 3, 6}, {2, 2, 3}, {3, 2, 3}};

template <class Ops, std::size_t index = 0, class Scalar>
void add_in_vectors(const AddBlocks<Scalar>& blocks, const Runs& runs) {
  if constexpr (index == std::size(usual)) {
    Ops::call([&] { blocks.template add_shaped<4>(runs, blocks.shape); });
  } else if (blocks.has_shape(usual[index].height, usual[index].inner, usual[index].width)) {
    Ops::call([&] { blocks.template add_shaped<4>(runs, usual[index]); });
  } else {
    add_in_vectors<Ops, index + 1>(blocks, runs);
  }
}

template <class Scalar>
void add_real(const AddBlocks<Scalar>& blocks, const Runs& runs) {
  host::with_ops<host::Isa::avx2>(host::best_isa(),
                                  [&]<class Ops>(Ops) { add_in_vectors<Ops>(blocks, runs); });
}

}  // namespace

template <>
void AddBlocks<float>::add(const Runs& runs) const {
  add_real(*this, runs);
}

template <>
void AddBlocks<double>::add(const Runs& runs) const {
  add_real(*this, runs);
}

}  // namespace weft::detail::bsr
