// Errors, handles, instances and the small cases that other libraries have got wrong.
#include <apply/fixture.hpp>
#include <support/recorder.hpp>

namespace weft::test {
namespace {

using namespace std::complex_literals;

class ApplyContracts : public ApplyTest {
 protected:
  testing::AssertionResult gives(const DeviceMatrix& a, Read read, const std::vector<Value>& x,
                                 const std::vector<Value>& expected) {
    const DeviceDense given = upload(HostDense{Index(x.size()), 1, x});
    const DeviceDense y = upload(filled(Index(expected.size()), 1, INFINITY));
    applier->multiply(Product::spmv, 1, {a, read, {}}, given, 0, y);
    return holds(y, {Index(expected.size()), 1, expected});
  }

  const HostMatrix p = from_dense({{1, 2}, {0, 3}});
  const HostMatrix q = from_dense({{4, 0}, {5, 6}});
};
WEFT_RUN_ON(ApplyContracts, representatives(apply_subjects()));

class ApplyScalars : public ApplyContracts {};
WEFT_RUN_ON(ApplyScalars, apply_subjects());

TEST_P(ApplyScalars, ConjugationChangesOnlyImaginaryParts) {
  const DeviceMatrix a = upload(from_dense({{1.0 + 1i, 2}, {0, 3i}}));
  if (!subject().complex) {
    EXPECT_TRUE(gives(a, Read::conjugate_transposed, {1, 1}, {1, 2}));
    return;
  }
  EXPECT_TRUE(gives(a, Read::plain, {1, 1i}, {1.0 + 3i, -3}));
  EXPECT_TRUE(gives(a, Read::transposed, {1, 1i}, {1.0 + 1i, -1}));
  EXPECT_TRUE(gives(a, Read::conjugate_transposed, {1, 1i}, {1.0 - 1i, 5}));
  EXPECT_TRUE(gives(a, Read::conjugated, {1, 1i}, {1.0 + 1i, 3}));
}

TEST_P(ApplyContracts, OneHandleServesTwoMatrices) {
  for (const bool checked : {true, false}) {
    use({.check_pattern = checked});
    // Each is freed at once, so the next may get its addresses.
    EXPECT_TRUE(gives(upload(p), Read::plain, {1, 1}, {3, 3}));
    EXPECT_TRUE(gives(upload(p), Read::transposed, {1, 1}, {1, 5}));
    if (!checked) continue;
    EXPECT_TRUE(gives(upload(q), Read::plain, {1, 1}, {4, 11}));
    EXPECT_TRUE(gives(upload(q), Read::transposed, {1, 1}, {9, 6}));
  }
  const DeviceMatrix first = upload(p);
  const DeviceMatrix second = upload(q);
  use({.check_pattern = false});
  EXPECT_TRUE(gives(first, Read::plain, {1, 1}, {3, 3}));
  EXPECT_TRUE(gives(second, Read::plain, {1, 1}, {4, 11}));
  EXPECT_TRUE(gives(first, Read::transposed, {1, 1}, {1, 5}));
  EXPECT_TRUE(gives(first, Read::plain, {1, 1}, {3, 3}));
}

TEST_P(ApplyContracts, AHandleFollowsNewValuesAndWhenItChecksANewPattern) {
  HostMatrix a = random.uniform(40, 3000, 0, 5);
  a.append(random.row(3000, 0, 3000));
  HostMatrix moved = zeros(0, a.num_cols);
  for (Index i = a.num_rows; i-- > 0;) moved.append(a.row(i));
  for (const bool checked : {true, false}) {
    use({.check_pattern = checked});
    const DeviceMatrix stored = upload(a);
    for (const HostMatrix& next : {a, random.with_new_values(a), checked ? moved : a}) {
      overwrite(stored, next);
      for (const Read read : {Read::plain, Read::transposed}) {
        EXPECT_TRUE(multiplies({stored, read, {}}, next, {}));
        EXPECT_TRUE(multiplies({stored, read, {}}, next, {Product::spmm, 3}));
      }
      EXPECT_TRUE(samples(stored, next, 3, Layout::right, Layout::left, 1));
    }
  }
}

TEST_P(ApplyContracts, AZeroFactorHidesWhatItMultiplies) {
  const DeviceMatrix a = upload(from_dense({{1, 2}, {0, 0}}));
  EXPECT_TRUE(gives(a, Read::plain, {1, 1}, {3, 0}));
  EXPECT_TRUE(gives(a, Read::transposed, {1, 1}, {1, 2}));
  const DeviceDense x = upload(filled(2, 1, NAN));
  const DeviceDense y = upload(filled(2, 1, 3));
  applier->multiply(Product::spmv, 0, {a, {}, {}}, x, 2, y);
  EXPECT_TRUE(holds(y, filled(2, 1, 6)));
  // An element of x that no entry selects does not matter either.
  EXPECT_TRUE(gives(upload(from_dense({{0, 2}, {0, 3}})), Read::plain, {NAN, 1}, {2, 3}));
}

TEST_P(ApplyContracts, AnyDimensionMayBeZero) {
  for (const Index m : {0, 3}) {
    for (const Index k : {0, 3}) {
      const HostMatrix a = ones(m, k);
      const DeviceMatrix stored = m + k == 0 ? DeviceMatrix() : upload(a);
      for (const Read read : {Read::plain, Read::transposed}) {
        EXPECT_TRUE(multiplies({stored, read, {}}, a, {}));
        for (const Index n : {0, 3})
          EXPECT_TRUE(multiplies({stored, read, {}}, a, {Product::spmm, n}));
      }
      EXPECT_TRUE(samples(upload(a), a, 3, Layout::right, Layout::left, 2));
    }
  }
}

TEST_P(ApplyContracts, ShapesMustAgreeAndResultsStandApart) {
  const DeviceMatrix a = upload(ones(2, 3));
  const DeviceDense two = upload(filled(2, 1, 1));
  const DeviceDense three = upload(filled(3, 1, 1));
  const auto refused = [&](Product product, Read read, const DeviceDense& x, const DeviceDense& y,
                           const std::string& words) {
    return throws(ErrorCode::invalid_argument, {words}, [&] {
      applier->multiply(product, 1, {a, read, {}}, x, 0, y);
    });
  };
  EXPECT_TRUE(
      refused(Product::spmv, Read::plain, two, three, "A is 2 x 3, x has 2 elements and y 3"));
  EXPECT_TRUE(
      refused(Product::spmm, Read::transposed, three, two, "A's transpose is 3 x 2, X is 3 x 1"));
  EXPECT_TRUE(refused(Product::dense_on_left, Read::plain, three, two, "A is 2 x 3, X is 3 x 1"));
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"U is 2 x 1, V is 3 x 1"},
                     [&] { applier->sample(1, two, three, 0, a); }));
  DeviceDense inside = three;
  inside.first = 1;
  inside.num_rows = 2;
  EXPECT_TRUE(refused(Product::spmv, Read::plain, three, inside, "y overlaps x"));

  // Two columns of one array interleave, and share nothing.
  const DeviceDense both = upload(HostDense{2, 2, {1, 0, 1, 0}});
  DeviceDense x = both;
  x.num_cols = 1;
  DeviceDense y = x;
  y.first = 1;
  const DeviceMatrix square = upload(p);
  applier->multiply(Product::spmv, 1, {square, {}, {}}, x, 0, y);
  EXPECT_TRUE(holds(both, {2, 2, {1, 3, 1, 3}}));

  // So does a part of one row, beside the other columns.
  const DeviceDense wide = upload(filled(3, 4, 1));
  x = wide;
  x.num_cols = 2;
  y = {wide.array, 6, 1, 2, 4, 1};
  const DeviceMatrix row = upload(ones(1, 3));
  applier->multiply(Product::spmm, 1, {row, {}, {}}, x, 0, y);
  EXPECT_TRUE(holds(wide, {3, 4, {1, 1, 1, 1, 1, 1, 3, 3, 1, 1, 1, 1}}));
}

TEST_P(ApplyContracts, MalformedInputIsAnErrorAtAnyCall) {
  const HostMatrix valid = random.banded(900, 900, 2);
  const HostDense before = filled(900, 1, 5);
  const DeviceDense x = upload(filled(900, 1, 1));
  const DeviceDense row = upload(filled(1, 900, 1), Layout::left);
  for (const Index fault : {-7, 1 << 30}) {
    for (const auto array : {&HostMatrix::row_map, &HostMatrix::entries}) {
      for (const int place : {0, 450, 900}) {
        HostMatrix bad = valid;
        (bad.*array)[place] = fault;
        const DeviceMatrix a = upload(valid);
        for (const Read read : {Read::plain, Read::transposed}) {
          const DeviceDense y = upload(before);
          const auto call = [&] { applier->multiply(Product::spmv, 1, {a, read, {}}, x, 1, y); };
          use({});
          overwrite(a, bad);
          EXPECT_TRUE(throws(ErrorCode::malformed_matrix, {"weft::spmv: A is not valid"}, call));
          EXPECT_TRUE(holds(y, before));
          overwrite(a, valid);
          EXPECT_TRUE(multiplies({a, read, {}}, valid, {}));
          overwrite(a, bad);
          EXPECT_TRUE(throws(ErrorCode::malformed_matrix, {"A is not valid"}, call));
        }
        overwrite(a, valid);
        applier->sample(1, x, row, 0, a);
        overwrite(a, bad);
        EXPECT_TRUE(throws(ErrorCode::malformed_matrix, {"C is not valid"},
                           [&] { applier->sample(1, x, row, 0, a); }));
      }
    }
  }
}

TEST_P(ApplyContracts, TheBitsRepeat) {
  HostMatrix a = random.power_law(300, 30'000, 200);
  a.append(random.row(30'000, 0, 30'000));
  a = random.with_fractions(a);
  for (const Read read : {Read::plain, Read::transposed}) {
    if (subject().backend != Backend::native && read != Read::plain) continue;
    const DeviceMatrix stored = upload(as_read(a, read));
    const DeviceDense x = upload(filled(a.num_cols, 1, 1));
    const DeviceDense y = upload(filled(a.num_rows, 1, 0));
    Bytes first;
    for (int run = 0; run < 20; ++run) {
      if (run % 10 == 0) use({});
      applier->multiply(Product::spmv, 1, {stored, read, {}}, x, 0, y);
      if (run == 0) first = bits_of(y.array);
      EXPECT_TRUE(bits_of(y.array) == first);
    }
  }
}

TEST_P(ApplyContracts, ABudgetIsKeptOrNamed) {
  const HostMatrix a = random.uniform(3000, 3000, 0, 9);
  const DeviceMatrix stored = upload(a);
  const Recorder recorder;
  bool solved = false;
  for (std::size_t budget = 100; !solved && budget < 1 << 30; budget *= 2) {
    use({.memory_budget = budget});
    try {
      EXPECT_TRUE(multiplies({stored, Read::transposed, {}}, a, {Product::spmm, 3}));
      solved = true;
    } catch (const Error& error) {
      EXPECT_TRUE(throws(ErrorCode::out_of_memory, {"memory_budget"}, [&] { throw error; }));
    }
    EXPECT_LE(applier->peak_memory_bytes(), budget);
  }
  EXPECT_TRUE(solved);
  applier.reset();
  EXPECT_EQ(recorder.live_bytes(), 0U);
}

TEST_P(ApplyContracts, ARepeatedCallIsOneLaunchOnItsInstanceAndAllocatesNothing) {
  instance = subject().make_instance(false);
  const HostMatrix a = every_kind_of_row()[3];
  const DeviceMatrix stored = upload(a);
  const DeviceDense x = upload(filled(a.num_cols, 1, 1));
  const DeviceDense y = upload(filled(a.num_rows, 1, 0));
  for (const bool checked : {true, false}) {
    use({.check_pattern = checked});
    applier->multiply(Product::spmv, 1, {stored, {}, {}}, x, 0, y);
    const Recorder recorder;
    applier->multiply(Product::spmv, 1, {stored, {}, {}}, x, 0, y);
    // Kokkos reports an empty allocation of team scratch with each launch on Cuda.
    for (const auto& event : recorder.allocations) EXPECT_EQ(event.bytes, 0U) << event.label;
    if (subject().backend == Backend::native) {
      EXPECT_LE(recorder.kernels.size(), 1U);
    }
    if (subject().on_device && !checked) {
      EXPECT_TRUE(recorder.fences.empty());
    }
    for (const auto& kernel : recorder.kernels) EXPECT_TRUE(kernel.label.starts_with("weft::"));
    for (const auto& event : recorder.kernels) EXPECT_EQ(event.instance, instance->id());
    for (const auto& event : recorder.fences) EXPECT_EQ(event.instance, instance->id());
  }
  applier.reset();
}

TEST_P(ApplyContracts, WidthsMayAlternateWithoutPreparingAgain) {
  if (subject().backend != Backend::native) GTEST_SKIP() << "Its descriptors have the shapes";
  const HostMatrix a = random.stencil(20, 20, 1, false);
  const DeviceMatrix stored = upload(a);
  const auto alternate = [&] {
    for (const Index columns : {1, 4, 64}) {
      EXPECT_TRUE(multiplies({stored, Read::transposed, {}}, a, {Product::spmm, columns}));
    }
  };
  alternate();
  const Recorder recorder;
  alternate();
  for (const auto& event : recorder.allocations) EXPECT_FALSE(event.label.starts_with("weft::"));
}

TEST_P(ApplyContracts, AnUncheckedCallWaitsForItsInstanceAndCanBeCaptured) {
  instance = subject().make_instance(false);
  use({.check_pattern = false});
  const DeviceMatrix a = upload(scaled(p, 0));
  const DeviceMatrix source = upload(p);
  const DeviceDense x = upload(filled(2, 1, 1));
  const DeviceDense y = upload(filled(2, 1, 0));
  const auto call = [&] { applier->multiply(Product::spmv, 1, {a, {}, {}}, x, 1, y); };
  call();
  instance->copy_slowly(a.values.data, source.values.data, 3 * subject().scalar_size);
  call();
  EXPECT_TRUE(holds(y, filled(2, 1, 3)));
  if (subject().on_device) {
    const auto replay = instance->capture(call);
    replay();
    replay();
    EXPECT_TRUE(holds(y, filled(2, 1, 9)));
  }
  applier.reset();
}

TEST_P(ApplyContracts, AMissingBackEndIsRefused) {
  applier = subject().make_applier(*instance, Options{.backend = Backend::hipsparse});
  EXPECT_TRUE(throws(ErrorCode::backend_unavailable, {"hipsparse"}, [&] {
    static_cast<void>(gives(upload(p), Read::plain, {1, 1}, {3, 3}));
  }));
}

}  // namespace
}  // namespace weft::test
