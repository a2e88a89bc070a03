// Each type here compiles the value kernels again, so they are few and chosen to differ: a shipped
// scalar in another semiring, one byte, and a large scalar that does not commute.
#include <support/compare.hpp>
#include <support/generators.hpp>
#include <support/problems.hpp>
#include <support/typed_matrix.hpp>
#include <weft/semiring.hpp>

#include <map>

namespace weft::test {

/// A 2 x 2 matrix.
struct Square {
  double at[4] = {};

  KOKKOS_INLINE_FUNCTION Square& operator+=(const Square& y) {
    for (int e = 0; e < 4; ++e) at[e] += y.at[e];
    return *this;
  }
  KOKKOS_INLINE_FUNCTION Square operator+(Square y) const { return y += *this; }
  KOKKOS_INLINE_FUNCTION Square operator*(const Square& y) const {
    Square z;
    for (int e = 0; e < 4; ++e) z.at[e] = at[e & 2] * y.at[e & 1] + at[e | 1] * y.at[e | 2];
    return z;
  }
  bool operator==(const Square& y) const { return std::equal(at, at + 4, y.at); }
};

namespace {

using Space = Kokkos::DefaultExecutionSpace;

// The one-byte scalar gets the widest indices, beside which it is the hardest to align.
#if defined(WEFT_HAS_64_64)
template <class T>
using Wide = CsrMatrix<T, Space, std::int64_t, std::int64_t>;
#elif defined(WEFT_HAS_64_32)
template <class T>
using Wide = CsrMatrix<T, Space, std::int64_t>;
#else
template <class T>
using Wide = CsrMatrix<T, Space>;
#endif
#ifdef WEFT_HAS_32_32
template <class T>
using Narrow = CsrMatrix<T, Space>;
#else
template <class T>
using Narrow = Wide<T>;
#endif

TypedInstance<Space> memory() {
  return TypedInstance<Space>(true);
}

template <class T>
using Entries = std::map<std::pair<Index, Index>, T>;

/// A matrix and the arrays that it borrows.
template <class Matrix>
struct Operand {
  using T = typename Matrix::scalar_type;

  Operand(const HostMatrix& a, T (*convert)(Value))
      : arrays{a.num_rows, a.num_cols,
               put<typename Matrix::offset_type>(a.row_map, std::identity()),
               put<typename Matrix::ordinal_type>(a.entries, std::identity()),
               put<T>(a.values, convert)},
        matrix(typed<Matrix>(arrays)) {}

  template <class To, class From, class Convert>
  static Array put(const std::vector<From>& from, Convert convert) {
    Bytes bytes(from.size() * sizeof(To));
    for (std::size_t k = 0; k < from.size(); ++k) {
      const auto element = To(convert(from[k]));
      std::memcpy(bytes.data() + k * sizeof(To), &element, sizeof(To));
    }
    const auto owner = memory().allocate(std::max<std::size_t>(bytes.size(), 1));
    memory().write(owner.get(), bytes);
    return {owner, owner.get(), Index(from.size())};
  }

  DeviceMatrix arrays;
  Matrix matrix;
};

template <class T, class Matrix>
testing::AssertionResult holds(const Matrix& c, const Entries<T>& expected) {
  const auto read = [](const auto& view) {
    using Element = std::remove_pointer_t<decltype(view.data())>;
    return [bytes = memory().read(view.data(), view.size() * sizeof(Element))](Index k) {
      return reinterpret_cast<const Element*>(bytes.data())[k];
    };
  };
  if (c.nnz() != Index(expected.size())) {
    return testing::AssertionFailure() << c.nnz() << " entries, not " << expected.size();
  }
  const auto row_map = read(c.row_map);
  const auto entries = read(c.entries);
  const auto values = read(c.values);
  Index k = 0;
  for (const auto& [place, value] : expected) {
    const auto [i, j] = place;
    if (k < row_map(i) || k >= row_map(i + 1) || entries(k) != j || !(values(k) == value)) {
      return testing::AssertionFailure() << "entry (" << i << ", " << j << ") is wrong";
    }
    ++k;
  }
  return testing::AssertionSuccess();
}

/// The oracle. `step` gives a sum after one more product, and the first sum is `zero`.
template <class T>
struct Arithmetic {
  T (*convert)(Value);
  T zero;
  T (*step)(T sum, T x, T y);

  Entries<T> product(const HostMatrix& a, const HostMatrix& b) const {
    Entries<T> c;
    for (Index i = 0; i < a.num_rows; ++i) {
      for (const Entry& x : a.row(i)) {
        for (const Entry& y : b.row(x.column)) {
          T& sum = c.try_emplace({i, y.column}, zero).first->second;
          sum = step(sum, convert(x.value), convert(y.value));
        }
      }
    }
    return c;
  }
};

const Arithmetic<double> shortest{[](Value x) { return x.real(); }, INFINITY,
                                  [](double sum, double x, double y) { return fmin(sum, x + y); }};
const Arithmetic<bool> reaching{[](Value x) { return x.real() > 0; }, false,
                                [](bool sum, bool x, bool y) { return sum || (x && y); }};
const Arithmetic<Square> squares{[](Value x) {
                                   return Square{{x.real(), x.imag(), 1, -x.real()}};
                                 },
                                 {},
                                 [](Square sum, Square x, Square y) { return sum + x * y; }};

/// Short and long rows, repeats, runs of equal rows, a dense row and no entries.
std::vector<Problem> problems() {
  Generator make(3);
  const HostMatrix blocks = make.blocks(40, 1, 7, 8);
  const HostMatrix spoiled = make.shuffled(make.with_repeats(make.power_law(90, 90, 60), 30));
  return {{"skewed", make.power_law(80, 300, 200), make.power_law(300, 3000, 300)},
          {"long", make.uniform(3, 20, 5, 20), make.uniform(20, 1 << 20, 100, 700)},
          {"repeats", spoiled, spoiled},
          {"blocks", blocks, blocks},
          {"dense", make.uniform(2, 20000, 15000, 20000), make.power_law(20000, 50, 4)},
          {"empty", zeros(3, 3), ones(3, 3)}};
}

/// `Tag` is the handle's matrix type.
template <class Tag, class Matrix, class T>
void check_products(const Arithmetic<T>& arithmetic) {
  SpgemmHandle<Tag> handle;
  for (const Problem& problem : problems()) {
    SCOPED_TRACE(problem.name);
    const Operand<Matrix> a(problem.a, arithmetic.convert), b(problem.b, arithmetic.convert);
    const Entries<T> expected = arithmetic.product(problem.a, problem.b);
    EXPECT_TRUE(holds(spgemm(Space(), handle, a.matrix, b.matrix), expected));
    const Matrix C = spgemm_symbolic(Space(), handle, a.matrix, b.matrix);
    Entries<T> blank = expected;
    for (auto& [place, value] : blank) value = arithmetic.zero;
    EXPECT_TRUE(holds(C, blank));
    spgemm_numeric(Space(), handle, a.matrix, b.matrix, C);
    EXPECT_TRUE(holds(C, expected));
  }
}

template <class Tag, class Matrix, class T>
void check_masked_products(const Arithmetic<T>& arithmetic) {
  const HostMatrix spoiled = problems()[2].a;
  const Operand<Matrix> a(spoiled, arithmetic.convert);
  const Matrix& A = a.matrix;
  MaskedSpgemmHandle<Tag> handle;
  for (const Keep keep : {Keep::mask, Keep::complement}) {
    Entries<T> expected = arithmetic.product(spoiled, spoiled);
    std::erase_if(expected, [&](const auto& entry) {
      const Row row = spoiled.row(entry.first.first);
      return (std::ranges::count(row, entry.first.second, &Entry::column) > 0) !=
             (keep == Keep::mask);
    });
    EXPECT_TRUE(holds(masked_spgemm(Space(), handle, A, A, A, keep), expected));
    const Matrix C = masked_spgemm_symbolic(Space(), handle, A, A, A, keep);
    masked_spgemm_numeric(Space(), handle, A, A, C);
    EXPECT_TRUE(holds(C, expected));
  }
}

TEST(Semirings, MinPlusFindsTheShortestPathsOfTwoSteps) {
  using Tag = WithSemiring<Narrow<double>, MinPlus<double>>;
  check_products<Tag, Narrow<double>>(shortest);
  check_masked_products<Tag, Narrow<double>>(shortest);
}

TEST(Semirings, OrAndFindsWhatTwoStepsReach) {
  check_products<WithSemiring<Wide<bool>, OrAnd<>>, Wide<bool>>(reaching);
}

TEST(Semirings, NeedNoHandleAndKeepStoredZeros) {
  const Operand<Narrow<double>> p(from_rows(2, {{{0, 0}, {1, 2}}, {{1, INFINITY}}}),
                                  shortest.convert);
  const Operand<Narrow<double>> m(identity(2), shortest.convert);
  const auto& P = p.matrix;
  EXPECT_TRUE(holds(spgemm(Space(), P, P, MinPlus<double>()),
                    Entries<double>{{{0, 0}, 0}, {{0, 1}, 2}, {{1, 1}, INFINITY}}));
  EXPECT_TRUE(holds(masked_spgemm(Space(), P, P, m.matrix, Keep::complement, MinPlus<double>()),
                    Entries<double>{{{0, 1}, 2}}));
#ifdef WEFT_HAS_DOUBLE
  EXPECT_TRUE(
      holds(spgemm(Space(), m.matrix, m.matrix), Entries<double>{{{0, 0}, 1}, {{1, 1}, 1}}));
#endif
}

TEST(Semirings, MinPlusOfIntegersSaturates) {
  using Ints = MinPlus<int>;
  EXPECT_EQ(Ints::multiply(3, -5), -2);
  EXPECT_EQ(Ints::multiply(Ints::zero(), -5), Ints::zero());
  EXPECT_EQ(Ints::multiply(2'000'000'000, 2'000'000'000), Ints::zero());
  EXPECT_EQ(Ints::multiply(-2'000'000'000, -2'000'000'000), std::numeric_limits<int>::min());
  EXPECT_EQ(MinPlus<std::uint8_t>::multiply(200, 100), 255);
  EXPECT_EQ(MinPlus<unsigned>::multiply(7, 0), 7U);
}

TEST(Semirings, KeepTheContractsOnErrors) {
  using Tag = WithSemiring<Narrow<double>, MinPlus<double>>;
  const Operand<Narrow<double>> a(identity(2), shortest.convert);
  const Operand<Narrow<double>> other(from_dense({{0, 1}, {1, 0}}), shortest.convert);
  SpgemmHandle<Tag> handle;
  const auto C = spgemm_symbolic(Space(), handle, a.matrix, a.matrix);
  EXPECT_TRUE(throws(ErrorCode::pattern_changed, {"A is"},
                     [&] { spgemm_numeric(Space(), handle, other.matrix, a.matrix, C); }));
  SpgemmHandle<Tag> vendor({.backend = Backend::cusparse});
  EXPECT_TRUE(throws(ErrorCode::backend_unavailable, {"cusparse"},
                     [&] { spgemm(Space(), vendor, a.matrix, a.matrix); }));
}

TEST(CustomScalars, KeepTheOrderOfTheirFactors) {
  check_products<Narrow<Square>, Narrow<Square>>(squares);
  check_masked_products<Narrow<Square>, Narrow<Square>>(squares);
}

}  // namespace
}  // namespace weft::test
