// The distributed operations against Tpetra's results and the oracle's. Every rank runs every test,
// and none may leave one early, so these use no ASSERT.
#include <support/compare.hpp>
#include <support/generators.hpp>
#include <support/oracle.hpp>
#include <support/recorder.hpp>
#include <trilinos/distribution.hpp>
#include <weft/interop/tpetra.hpp>

#include <TpetraExt_MatrixMatrix.hpp>
#include <TpetraExt_TripleMatrixMultiply.hpp>
#include <Tpetra_Core.hpp>

namespace weft::test {
namespace {

using Handle = tpetra::Handle<Matrix>;
constexpr std::array layouts{Layout::blocks, Layout::cyclic, Layout::last_rank, Layout::odd_ranks,
                             Layout::scrambled};

/// With 1, 2 or 4 on the diagonal, so that smoothing is exact.
HostMatrix with_diagonal(const HostMatrix& a) {
  std::vector<Row> rows;
  for (Index i = 0; i < a.num_rows; ++i) {
    Row& row = rows.emplace_back(a.row(i));
    std::erase_if(row, [&](const Entry& entry) { return entry.column == i; });
    row.push_back({i, double(1 << i % 3)});
  }
  return from_rows(a.num_cols, rows);
}

/// I − ωD⁻¹A, for a matrix from with_diagonal.
HostMatrix jacobi(HostMatrix a, double omega) {
  for (Index i = 0; i < a.num_rows; ++i) {
    const Value diagonal = a.values[a.row_map[i + 1] - 1];
    for (Index k = a.row_map[i]; k < a.row_map[i + 1]; ++k) {
      a.values[k] = double(a.entries[k] == i) - omega * a.values[k] / diagonal;
    }
  }
  return a;
}

/// A matrix, and another of its pattern.
struct Input {
  Input(const HostMatrix& a, const Map& range, const Map& domain, Storage storage = Storage::plain)
      : host(real_part(a)),
        matrix(distribute(host, range, domain, storage)),
        doubled(distribute(scaled(host, 2), range, domain, storage)) {}

  HostMatrix host;
  Distributed matrix, doubled;
};

/// `refill` passes the doubled operands, which multiply the result by `growth`.
void expect_all_forms(const HostMatrix& expected, const Map& range, const Map& domain,
                      const Distributed& whole, const Distributed& planned, double growth,
                      const std::function<void(Matrix&)>& refill) {
  EXPECT_TRUE(is_finished(*whole, range, domain));
  EXPECT_TRUE(matches(gather(*whole), expected));
  EXPECT_TRUE(matches(gather(*planned), scaled(expected, 0)));
  for (const Distributed& C : {planned, planned, whole}) {
    refill(*C);
    EXPECT_TRUE(matches(gather(*C), scaled(expected, growth)));
  }
  EXPECT_TRUE(is_finished(*planned, range, domain));
}

void expect_multiply(const Input& a, bool transpose_a, const Input& b, bool transpose_b) {
  const HostMatrix expected =
      product(transpose_a ? transposed(a.host) : a.host, transpose_b ? transposed(b.host) : b.host);
  const Map range = transpose_a ? a.matrix->getDomainMap() : a.matrix->getRangeMap();
  const Map domain = transpose_b ? b.matrix->getRangeMap() : b.matrix->getDomainMap();
  const auto run = [&](const auto& left, const auto& right) {
    Handle handle;
    expect_all_forms(
        expected, range, domain, tpetra::multiply(left(*a.matrix), right(*b.matrix)),
        multiply_symbolic(handle, left(*a.matrix), right(*b.matrix)), 4,
        [&](Matrix& C) { multiply_numeric(handle, left(*a.doubled), right(*b.doubled), C); });
  };
  const auto plain = [](const Matrix& M) -> const Matrix& { return M; };
  const auto flipped = [](const Matrix& M) { return tpetra::transposed(M); };
  if (transpose_a) return transpose_b ? run(flipped, flipped) : run(flipped, plain);
  transpose_b ? run(plain, flipped) : run(plain, plain);
}

void expect_multigrid(const Input& a, const Input& p, const Input& r) {
  const Matrix &A = *a.matrix, &P = *p.matrix, &R = *r.matrix;
  const HostMatrix ap = product(a.host, p.host);
  const Map coarse = P.getDomainMap();
  Handle handle;
  expect_all_forms(product(transposed(p.host), ap), coarse, coarse, tpetra::ptap(A, P),
                   ptap_symbolic(handle, A, P), 8,
                   [&](Matrix& C) { ptap_numeric(handle, *a.doubled, *p.doubled, C); });
  expect_all_forms(product(r.host, ap), R.getRangeMap(), coarse, tpetra::rap(R, A, P),
                   rap_symbolic(handle, R, A, P), 8,
                   [&](Matrix& C) { rap_numeric(handle, *r.doubled, *a.doubled, *p.doubled, C); });
  expect_all_forms(
      product(jacobi(a.host, 0.5), p.host), A.getRangeMap(), coarse,
      tpetra::smooth_prolongator(A, P, 0.5), smooth_prolongator_symbolic(handle, A, P), 2,
      [&](Matrix& S) { smooth_prolongator_numeric(handle, *a.doubled, *p.doubled, 0.5, S); });
  expect_all_forms(transposed(p.host), coarse, P.getRangeMap(), tpetra::transpose(P),
                   transpose_symbolic(handle, P), 2,
                   [&](Matrix& T) { transpose_numeric(handle, *p.doubled, T); });
}

TEST(Tpetra, ResultsEqualItsOwn) {
  Generator random(1);
  for (const Layout layout : layouts) {
    SCOPED_TRACE(int(layout));
    const Map fine = make_map(layout, 60), coarse = make_map(layout, 23);
    const auto A = distribute(with_diagonal(random.stencil(3, 4, 5, false)), fine, fine);
    const auto P = distribute(random.uniform(60, 23, 0, 4), fine, coarse);
    const auto expect_same = [](const Distributed& ours, const std::function<void(Matrix&)>& fill) {
      Matrix theirs(ours->getRowMap(), 0);
      fill(theirs);
      EXPECT_TRUE(matches(gather(*ours), gather(theirs)));
    };
    using tpetra::multiply;
    using tpetra::transposed;
    using Tpetra::MatrixMatrix::Multiply;
    expect_same(multiply(*A, *P), [&](Matrix& C) { Multiply(*A, false, *P, false, C); });
    expect_same(multiply(transposed(*P), *A), [&](Matrix& C) { Multiply(*P, true, *A, false, C); });
    expect_same(multiply(*P, transposed(*P)), [&](Matrix& C) { Multiply(*P, false, *P, true, C); });
    expect_same(multiply(tpetra::conjugate_transposed(*P), transposed(*A)),
                [&](Matrix& C) { Multiply(*P, true, *A, true, C); });
    for (const auto& ours : {tpetra::ptap(*A, *P), tpetra::rap(transposed(*P), *A, *P)}) {
      expect_same(ours, [&](Matrix& C) {
        Tpetra::TripleMatrixMultiply::MultiplyRAP(*P, true, *A, false, *P, false, C);
      });
    }
    Tpetra::Vector<double> inverse(fine);
    A->getLocalDiagCopy(inverse);
    inverse.reciprocal(inverse);
    expect_same(tpetra::smooth_prolongator(*A, *P, 0.75),
                [&](Matrix& S) { Tpetra::MatrixMatrix::Jacobi(0.75, inverse, *A, *P, S); });
  }
}

/// Each of an operand's maps, and its storage, is drawn by itself.
class AnyMaps : public testing::Test {
 protected:
  Map any_map(Index size) { return make_map(layouts.at(random.between(0, 4)), size); }
  Input spread(const HostMatrix& a, const Map& range, const Map& domain) {
    return {a, random.between(0, 2) > 0 ? range : any_map(a.num_rows),
            random.between(0, 2) > 0 ? domain : any_map(a.num_cols),
            Storage(std::max<Index>(0, random.between(-2, 2)))};
  }
  HostMatrix any_matrix(Index rows, Index columns) {
    return random.uniform(rows, columns, 0, std::min(columns, random.any_scale(12)));
  }

  Generator random{2};
};

TEST_F(AnyMaps, ProductsOfRectangularAndTransposedOperandsAreStructural) {
  for (int round = 0; round < 60; ++round) {
    SCOPED_TRACE(round);
    const Index m = random.any_scale(50), k = random.any_scale(50), n = random.any_scale(50);
    const Map rows = any_map(m), inner = any_map(k), columns = any_map(n);
    const bool left = round % 2 == 1, right = round % 4 >= 2;
    const Input a =
        left ? spread(any_matrix(k, m), inner, rows) : spread(any_matrix(m, k), rows, inner);
    const Input b =
        right ? spread(any_matrix(n, k), columns, inner) : spread(any_matrix(k, n), inner, columns);
    expect_multiply(a, left, b, right);
  }
}

TEST_F(AnyMaps, MultigridProductsAreStructural) {
  for (int round = 0; round < 30; ++round) {
    SCOPED_TRACE(round);
    const Index n = random.any_scale(60), m = random.any_scale(30), k = random.any_scale(30);
    const Map fine = any_map(n), coarse = any_map(m), other = any_map(k);
    const Input a = spread(with_diagonal(any_matrix(n, n)), fine, fine);
    const Input p = spread(any_matrix(n, m), fine, coarse);
    expect_multigrid(a, p, spread(any_matrix(k, n), other, fine));
  }
}

TEST(Tpetra, ZeroDimensionsGiveEmptyResults) {
  for (int shape = 0; shape < 8; ++shape) {
    const Index m = shape % 2 * 3, k = shape / 2 % 2 * 3, n = shape / 4 * 3;
    const Map inner = make_map(Layout::blocks, k);
    expect_multiply({ones(m, k), make_map(Layout::cyclic, m), inner}, false,
                    {ones(k, n), inner, make_map(Layout::blocks, n)}, false);
  }
}

TEST(Tpetra, StoredZerosStayAndLongRowsArriveWhole) {
  const Map few = make_map(Layout::cyclic, 5), many = make_map(Layout::blocks, 4500);
  expect_multiply({scaled(identity(5), 0), few, few}, false, {ones(5, 5), few, few}, false);
  expect_multiply({ones(5, 5), few, few}, false,
                  {Generator(3).uniform(5, 4500, 4000, 4500), few, many}, false);
}

TEST(Tpetra, GlobalNumbersMayBeLargeAndHaveGaps) {
  const auto id = [](int owner) { return (Matrix::global_ordinal_type(1) << 40) + 5 * owner; };
  const std::array own{id(rank())}, next{id((rank() + 1) % num_ranks())};
  const Map map = Teuchos::rcp(
      new Matrix::map_type(num_ranks(), own.data(), 1, id(0), Tpetra::getDefaultComm()));
  Matrix shift(map, 1);
  const double three = 3;
  shift.insertGlobalValues(own[0], 1, &three, next.data());
  shift.fillComplete();
  const Distributed C = tpetra::multiply(shift, shift);
  const auto c = C->getLocalMatrixHost();
  EXPECT_EQ(C->getColMap()->getGlobalElement(c.graph.entries(0)), id((rank() + 2) % num_ranks()));
  EXPECT_EQ(c.values(0), 9);
}

class Chain : public testing::Test {
 protected:
  /// The handle still plans and refills.
  void expect_working() {
    const Distributed C = multiply_symbolic(handle, *A, *A);
    multiply_numeric(handle, *A, *A, *C);
    EXPECT_TRUE(matches(gather(*C), product(a, a)));
  }

  static bool is_last() { return rank() == num_ranks() - 1; }
  const std::string on_last = "on rank " + std::to_string(num_ranks() - 1);

  static constexpr Index size = 240;
  const HostMatrix a = real_part(with_diagonal(Generator(4).banded(size, size, 1)));
  const Map map = make_map(Layout::blocks, size);
  const Distributed A = distribute(a, map, map);
  Handle handle;
};

TEST_F(Chain, OnlyRemoteRowsTravelAndARefillSendsOnlyTheirValues) {
  const std::size_t neighbours = (rank() > 0 ? 1 : 0) + (is_last() ? 0 : 1);
  const std::size_t at_start = bytes_sent();
  const Distributed C = multiply_symbolic(handle, *A, *A);
  const std::size_t when_planned = bytes_sent();
  EXPECT_LE(when_planned - at_start, 200 * neighbours);
  EXPECT_EQ(C->getLocalNumCols(), C->getLocalNumRows() + 2 * neighbours);
  multiply_numeric(handle, *A, *A, *C);
  EXPECT_EQ(bytes_sent() - when_planned, 3 * sizeof(double) * neighbours);
}

TEST_F(Chain, ARestrictionReadsTheRanksOwnRowsWhereTheyAre) {
  // Each coarse row takes in ten fine ones, and two more on either side.
  std::vector<Row> rows;
  for (Index i = 0; i < size / 10; ++i) {
    Row& row = rows.emplace_back();
    for (Index j = std::max<Index>(10 * i - 2, 0); j < std::min(10 * i + 12, size); ++j)
      row.push_back({j, double(1 + j % 5)});
  }
  const Input r(from_rows(size, rows), make_map(Layout::blocks, size / 10), map);
  const Input b(Generator(5).banded(size, size, 60), map, map);
  expect_multiply(r, false, b, false);
  expect_multiply(r, false, {b.host, map, map, Storage::backward_columns}, false);

  const int owners = b.matrix->getLocalMatrixDevice().values.use_count();
  const Recorder recorder;
  const Distributed C = multiply_symbolic(handle, *r.matrix, *b.matrix);
  for (const auto& event : recorder.allocations) {
    if (event.label != "weft::values") continue;
    EXPECT_LT(event.bytes, b.matrix->getLocalNumEntries() * sizeof(double) / 2);
  }
  EXPECT_EQ(b.matrix->getLocalMatrixDevice().values.use_count(), owners);

  if (is_last())
    Kokkos::deep_copy(Kokkos::subview(b.matrix->getLocalMatrixDevice().graph.entries, 0), 1 << 30);
  EXPECT_TRUE(throws(ErrorCode::malformed_matrix, {on_last},
                     [&] { tpetra::multiply(*r.matrix, *b.matrix); }));
}

TEST_F(Chain, AResultWithNoNewColumnsSharesItsOperandsMapAndImporter) {
  const Distributed B = distribute(ones(size, 7), map, make_map(Layout::blocks, 7));
  const Distributed C = tpetra::multiply(*A, *B);
  EXPECT_EQ(C->getColMap(), B->getColMap());
  EXPECT_EQ(C->getCrsGraph()->getImporter(), B->getCrsGraph()->getImporter());
  EXPECT_TRUE(is_finished(*C, map, B->getDomainMap()));
}

TEST_F(Chain, KokkosToolsSeesLabelsOneInstanceAndNoAllocationInARefill) {
  Handle smoothing;
  const Distributed S = smooth_prolongator_symbolic(smoothing, *A, *A);
  const Distributed C = ptap_symbolic(handle, *A, *S);
  const auto instance = Kokkos::Tools::Experimental::device_id(Matrix::execution_space());
  const Recorder recorder;
  smooth_prolongator_numeric(smoothing, *A, *A, 1, *S);
  ptap_numeric(handle, *A, *S, *C);
  EXPECT_EQ(recorder.regions.at(0).label, "weft::tpetra::smooth_prolongator_numeric");
  EXPECT_EQ(recorder.open_regions, 0);
  EXPECT_FALSE(recorder.kernels.empty());
  for (const auto& event : recorder.kernels) EXPECT_TRUE(event.label.starts_with("weft::"));
  for (const auto& events : {recorder.kernels, recorder.fences}) {
    for (const auto& event : events) EXPECT_EQ(event.instance, instance) << event.label;
  }
  for (const auto& event : recorder.allocations) EXPECT_EQ(event.bytes, 0U) << event.label;
}

TEST_F(Chain, AHandleHoldsNoArrayOfTheCallersAndFreesItsOwn) {
  const auto owners = [](const Matrix& M) { return M.getLocalMatrixDevice().values.use_count(); };
  const Recorder recorder;
  {
    const int before = owners(*A);
    Handle planner;
    const Distributed C = ptap_symbolic(planner, *A, *A);
    EXPECT_EQ(owners(*C), owners(*tpetra::ptap(*A, *A)));
    Handle moved = std::move(planner);
    ptap_numeric(moved, *A, *A, *C);
    EXPECT_EQ(owners(*A), before);
    EXPECT_GT(recorder.live_bytes(), 0U);
  }
  EXPECT_EQ(recorder.live_bytes(), 0U);
}

TEST_F(Chain, ShapesAndMapsThatDoNotAgreeAreErrors) {
  const Map few = make_map(Layout::blocks, 7);
  const Distributed P = distribute(ones(size, 7), map, few);
  const auto invalid = [](const std::vector<std::string>& words,
                          const std::function<void()>& call) {
    EXPECT_TRUE(throws(ErrorCode::invalid_argument, words, call));
  };
  invalid({"weft::tpetra::multiply", "A is 240 x 7 and B is 240 x 240"},
          [&] { tpetra::multiply(*P, *A); });
  invalid({"ptap_symbolic", "square"}, [&] { ptap_symbolic(handle, *P, *P); });
  invalid({"R is 240 x 7"}, [&] { tpetra::rap(*P, *A, *P); });
  invalid({"no plan", "ptap_symbolic"}, [&] { ptap_numeric(handle, *A, *P, *A); });

  Matrix from_one(Teuchos::rcp(new Matrix::map_type(size, 1, map->getComm())), 0);
  from_one.fillComplete();
  invalid({"on rank 0", "not rows of B"}, [&] { tpetra::multiply(*A, from_one); });
  expect_working();
  if (num_ranks() == 1) return;
  Matrix replicated(
      Teuchos::rcp(new Matrix::map_type(size, 0, map->getComm(), Tpetra::LocallyReplicated)), 0);
  replicated.fillComplete();
  invalid({"B", "replicated"}, [&] { tpetra::multiply(*A, replicated); });
  Matrix alone(Teuchos::rcp(new Matrix::map_type(size, 0, map->getComm()->split(rank(), 0))), 0);
  alone.fillComplete();
  invalid({"communicator"}, [&] { tpetra::multiply(*A, alone); });
}

TEST_F(Chain, AnUnfinishedOperandOnOneRankIsAnErrorOnAll) {
  const Distributed B = distribute(a, map, map), C = multiply_symbolic(handle, *A, *B);
  const Matrix unfinished(map, 1);
  const Matrix& right = is_last() ? unfinished : *B;
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, {on_last, "B is not fill complete"},
                     [&] { tpetra::multiply(*A, right); }));
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, {on_last, "B is not fill complete"},
                     [&] { multiply_numeric(handle, *A, right, *C); }));
  expect_working();
}

TEST_F(Chain, LackOfMemoryOnOneRankIsAnErrorOnAll) {
  const HostMatrix expected = product(transposed(a), product(a, a));
  int failures = 0;
  // Each budget gets further through the steps.
  for (std::size_t budget = 1; budget < 1 << 24; budget *= 4) {
    const Options options = is_last() ? Options{.memory_budget = budget} : Options();
    Handle frugal(options);
    try {
      EXPECT_TRUE(matches(gather(*tpetra::ptap(*A, *A, options)), expected));
      EXPECT_TRUE(same_pattern(gather(*ptap_symbolic(frugal, *A, *A)), expected));
    } catch (const Error&) {
      EXPECT_TRUE(throws(ErrorCode::out_of_memory, {on_last}, [] { throw; }));
      ++failures;
    }
  }
  EXPECT_GT(failures, 0);
  EXPECT_LT(failures, 12);
}

TEST_F(Chain, AMalformedRowOnOneRankIsAnErrorOnAll) {
  const Distributed B = distribute(a, map, map);
  if (is_last())
    Kokkos::deep_copy(Kokkos::subview(B->getLocalMatrixDevice().graph.entries, 0), 1 << 30);
  for (const auto& call : std::vector<std::function<void()>>{
           [&] { tpetra::multiply(*A, *B); }, [&] { tpetra::multiply(*B, *A); },
           [&] { tpetra::transpose(*B); }, [&] { ptap_symbolic(handle, *A, *B); },
           [&] { tpetra::smooth_prolongator(*B, *A, 1); }}) {
    EXPECT_TRUE(throws(ErrorCode::malformed_matrix, {on_last}, call));
  }
  EXPECT_TRUE(
      throws(ErrorCode::malformed_matrix, {"B is not valid"}, [&] { tpetra::multiply(*A, *B); }));
  expect_working();
}

TEST_F(Chain, AFaultyDiagonalOnOneRankIsAnErrorOnAll) {
  HostMatrix zeroed = a, lacking = a;
  zeroed.values.back() = 0;
  lacking.entries.back() = size - 3;
  const Distributed Z = distribute(zeroed, map, map), L = distribute(lacking, map, map);
  const auto faulty = [&](const char* fault, const std::function<void()>& call) {
    EXPECT_TRUE(throws(ErrorCode::invalid_argument, {on_last, "row 239", fault}, call));
  };
  faulty("no diagonal", [&] { tpetra::smooth_prolongator(*L, *A, 1); });
  faulty("no diagonal", [&] { smooth_prolongator_symbolic(handle, *L, *A); });
  faulty("zero", [&] { tpetra::smooth_prolongator(*Z, *A, 1); });
  const Distributed S = smooth_prolongator_symbolic(handle, *Z, *A);
  smooth_prolongator_numeric(handle, *A, *A, 1, *S);
  faulty("zero", [&] { smooth_prolongator_numeric(handle, *Z, *A, 1, *S); });
  EXPECT_TRUE(matches(gather(*S), product(jacobi(a, 1), a)));
}

TEST_F(Chain, AChangeOnOneRankStopsARefillOnAllBeforeItWrites) {
  const Distributed B = distribute(a, map, map), C = multiply_symbolic(handle, *A, *B);
  const auto changed = [&](const std::vector<std::string>& words, const auto& right) {
    EXPECT_TRUE(throws(ErrorCode::pattern_changed, words,
                       [&] { multiply_numeric(handle, *A, right, *C); }));
  };
  changed({"B", "transposed"}, tpetra::transposed(*B));
  changed({"B", "maps"}, *distribute(a, map, map, Storage::backward_columns));
  if (is_last()) Kokkos::deep_copy(Kokkos::subview(B->getLocalMatrixDevice().graph.entries, 0), 9);
  changed({on_last, "B", "planned places"}, *B);
  EXPECT_TRUE(matches(gather(*C), scaled(product(a, a), 0)));

  const Distributed I = distribute(identity(size), map, map);
  multiply_symbolic(handle, *I, *A);
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"shares its values"},
                     [&] { multiply_numeric(handle, *I, *A, *A); }));
}

}  // namespace
}  // namespace weft::test
