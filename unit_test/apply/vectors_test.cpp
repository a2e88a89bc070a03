// Sparse vectors, each given as a matrix of one row.
#include <apply/fixture.hpp>

namespace weft::test {
namespace {

std::vector<ApplySubject> vector_subjects() {
  std::vector<ApplySubject> subjects = apply_subjects();
  std::erase_if(subjects, [](const ApplySubject& subject) {
    return subject.backend != Backend::native || subject.offset_size != subject.ordinal_size;
  });
  return subjects;
}

class SparseVectors : public ApplyTest {
 protected:
  static constexpr Index length = 2000;

  /// Ascending, unsorted, with repeats, and empty.
  std::vector<HostMatrix> every_vector() {
    const HostMatrix x = as_stored(random.uniform(1, length, 900, 900));
    return {x, random.shuffled(x), as_stored(random.shuffled(random.with_repeats(x, 20))),
            zeros(1, length)};
  }

  const Value alpha = seen({2, -1});
  const Value beta = seen({-3, 1});
};
WEFT_RUN_ON(SparseVectors, vector_subjects());
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(SparseVectors);

TEST_P(SparseVectors, EveryCallMatchesTheOracle) {
  int turn = 0;
  for (const HostMatrix& x : every_vector()) {
    if (++turn == 3) applier = subject().make_applier(*instance, std::nullopt);
    const Layout layout = every_layout.at(turn);
    const HostDense y = random_dense(random, length, 1, subject().complex);
    const HostDense one = filled(1, 1, 1);
    const DeviceMatrix stored = upload(x);
    const auto after = [&](VectorCall call, Value factor, const HostDense& before) {
      DeviceDense result = upload(before, layout);
      applier->on_vector(call, alpha, stored, factor, result, {});
      return result;
    };
    for (const Value factor : {beta, Value(1)}) {
      EXPECT_TRUE(holds(after(VectorCall::axpby, factor, y),
                        applied(alpha, transposed(x), one, factor, y)));
    }
    EXPECT_TRUE(holds(after(VectorCall::axpby, 0, filled(length, 1, NAN)),
                      applied(alpha, transposed(x), one, 0, y)));

    HostDense cleared = y;
    for (const Index i : x.entries) cleared(i, 0) = 0;
    EXPECT_TRUE(
        holds(after(VectorCall::scatter, 0, y), applied(1, transposed(x), one, 1, cleared)));

    const DeviceDense given = upload(y, layout);
    EXPECT_EQ(applier->on_vector(VectorCall::plain_dot, 0, stored, 0, given, {}),
              applied(1, x, y, 0, one)(0, 0));
    EXPECT_EQ(applier->on_vector(VectorCall::dot, 0, stored, 0, given, {}),
              applied(1, as_read(x, Read::conjugated), y, 0, one)(0, 0));

    for (const Layout dense_layout : every_layout) {
      const HostDense m = random_dense(random, 37, length, subject().complex);
      const HostDense start = random_dense(random, 37, 1, subject().complex);
      const DeviceDense result = upload(start, layout);
      applier->on_vector(VectorCall::gemv, alpha, stored, beta, result, upload(m, dense_layout));
      EXPECT_TRUE(holds(result, flipped(applied(alpha, x, flipped(m), beta, flipped(start)))));
    }

    HostMatrix gathered = x;
    for (Index k = 0; k < x.nnz(); ++k) gathered.values[k] = y(x.entries[k], 0);
    applier->on_vector(VectorCall::gather, 0, stored, 0, given, {});
    EXPECT_TRUE(download(stored) == gathered);
  }
}

TEST_P(SparseVectors, ARotationTurnsBothVectorsUnlessIndicesRepeat) {
  const std::vector<HostMatrix> vectors = every_vector();
  const HostDense y = random_dense(random, length, 1, subject().complex);
  for (const HostMatrix& x : {vectors[0], vectors[1]}) {
    HostMatrix new_x = x;
    HostDense new_y = y;
    for (Index k = 0; k < x.nnz(); ++k) {
      new_x.values[k] = alpha * x.values[k] + beta * y(x.entries[k], 0);
      new_y(x.entries[k], 0) =
          std::conj(alpha) * y(x.entries[k], 0) - std::conj(beta) * x.values[k];
    }
    const DeviceMatrix stored = upload(x);
    const DeviceDense given = upload(y);
    applier->on_vector(VectorCall::rotate, alpha, stored, beta, given, {});
    EXPECT_TRUE(download(stored) == new_x);
    EXPECT_TRUE(holds(given, new_y));
  }
  const DeviceDense given = upload(y);
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"900 different indices"}, [&] {
    applier->on_vector(VectorCall::rotate, alpha, upload(vectors[2]), beta, given, {});
  }));
  EXPECT_TRUE(holds(given, y));
}

TEST_P(SparseVectors, AFaultIsNamedBeforeAnythingIsWritten) {
  const HostDense y = filled(3, 1, 4);
  const DeviceDense given = upload(y);
  const DeviceDense m = upload(filled(3, 3, 1));
  for (const VectorCall call : {VectorCall::axpby, VectorCall::dot, VectorCall::gather,
                                VectorCall::scatter, VectorCall::rotate, VectorCall::gemv}) {
    const auto refused = [&](const HostMatrix& x, const std::string& words) {
      return throws(ErrorCode::malformed_matrix, {words},
                    [&] { applier->on_vector(call, 1, upload(x), 2, given, m); });
    };
    EXPECT_TRUE(
        refused(from_rows(3, {{{2, 1.0}, {0, 1.0}, {3, 1.0}}}), "entry 2 of x has index 3"));
    EXPECT_TRUE(refused(from_rows(3, {{{-1, 1.0}}}), "entry 0 of x has index -1"));
    HostMatrix short_of_values = ones(1, 3);
    short_of_values.values.pop_back();
    EXPECT_TRUE(refused(short_of_values, "3 indices and 2 values"));
    EXPECT_TRUE(holds(given, y));
  }
}

}  // namespace
}  // namespace weft::test
