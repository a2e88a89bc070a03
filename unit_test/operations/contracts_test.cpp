// Errors, plans, instances and memory.
#include "fixture.hpp"

#include <support/recorder.hpp>

namespace weft::test {
namespace {

class Contracts : public OperationsTest {
 protected:
  /// Every call that takes a CSR operand.
  std::vector<Request> calls_on(const HostMatrix& a) const {
    std::vector<Request> calls;
    const DeviceMatrix operand = upload(a);
    for (const Op op :
         {Op::validate, Op::sort, Op::permute, Op::lower, Op::upper, Op::prune, Op::diagonal,
          Op::scale, Op::to_coo, Op::to_csc, Op::from_csc, Op::to_bsr, Op::from_bsr}) {
      calls.push_back({op, operand});
    }
    calls.push_back({.op = Op::prune, .a = operand, .percent = 50});
    calls.push_back({.op = Op::to_dense,
                     .a = operand,
                     .rows = scalars(std::vector<Value>(a.num_rows * a.num_cols, 7)),
                     .row_stride = a.num_cols,
                     .col_stride = 1});
    return calls;
  }

  testing::AssertionResult refuses(const Request& request, ErrorCode code,
                                   const std::vector<std::string>& words) const {
    return throws(code, words, [&] { run(request); });
  }

  HostMatrix messy = as_stored(random.shuffled(random.with_repeats(random.banded(30, 30, 4), 20)));
};
WEFT_RUN_ON(Contracts, operations_subjects());

TEST_P(Contracts, MalformedPatternsAreErrorsThatNameTheFault) {
  const std::vector<std::pair<HostMatrix, std::string>> faults{
      {{2, 2, {1, 2, 3}, {0, 1, 1}, {1, 2, 3}}, "starts at 1"},
      {{2, 2, {0, 1'000'000'000, 3}, {0, 1, 1}, {1, 2, 3}}, "falls"},
      {{2, 2, {0, -1'000'000'000, 3}, {0, 1, 1}, {1, 2, 3}}, "falls"},
      {{2, 2, {0, 1, 2}, {0, 1, 1}, {1, 2, 3}}, "ends at 2"},
      {{2, 2, {0, 5, 5}, {}, {}}, "ends at 5"},
      {{0, 2, {0}, {1}, {1}}, "ends at 0"},
      {{2, 2, {0, 2, 3}, {1, 0, 2}, {1, 2, 3}}, "column 2"},
      {{2, 2, {0, 2, 3}, {-1, 1, 1}, {1, 2, 3}}, "column -1"},
      {{2, 2, {0, 3}, {0, 1, 1}, {1, 2, 3}}, "row_map of length 2"},
      {{2, 2, {0, 2, 3}, {0, 1, 1}, {1, 2}}, "2 values"}};
  for (const auto& [a, words] : faults) {
    for (const Request& request : calls_on(a)) {
      EXPECT_TRUE(refuses(request, ErrorCode::malformed_matrix, {"weft::", words}))
          << int(request.op);
      for (const Value& value : values_of(request.rows)) EXPECT_EQ(value, Value(7));
    }
  }
}

TEST_P(Contracts, MalformedTripletsAreErrorsThatNameTheFirst) {
  for (const Triplet& bad : Triplets{{3, 0, 1}, {-9, 0, 1}, {0, 2, 1}, {0, -1, 1}}) {
    EXPECT_TRUE(refuses({Op::from_coo, upload_coo(3, 2, {{0, 0, 1}, bad, {2, 1, 1}, bad})},
                        ErrorCode::malformed_matrix, {"weft::to_csr", "triplet 1", "3 x 2"}));
  }
  DeviceMatrix uneven = upload_coo(3, 2, {{0, 0, 1}});
  uneven.row_map = ordinals({0, 1});
  EXPECT_TRUE(refuses({Op::from_coo, uneven}, ErrorCode::malformed_matrix, {"2 row indices"}));
}

TEST_P(Contracts, BadArgumentsAreErrors) {
  const DeviceMatrix a = upload(ones(3, 4));
  const auto is_refused = [&](const Request& request, const std::string& words) {
    return refuses(request, ErrorCode::invalid_argument, {words});
  };
  EXPECT_TRUE(is_refused({Op::permute, a, ordinals({0, 1})}, "row_order has length 2"));
  EXPECT_TRUE(is_refused({Op::permute, a, ordinals({0, 2, 2})}, "2 more than once"));
  EXPECT_TRUE(is_refused({Op::permute, a, ordinals({1, 2, 3})}, "row_order holds 3;"));
  EXPECT_TRUE(is_refused({Op::permute, a, {}, ordinals({0, 1, -1, 2})}, "column_order holds -1"));
  EXPECT_TRUE(is_refused({Op::scale, a, {}, scalars({1, 2, 3})}, "4 columns"));
  EXPECT_TRUE(is_refused({.op = Op::prune, .a = a, .threshold = -1}, "threshold is -1"));
  EXPECT_TRUE(is_refused({.op = Op::prune, .a = a, .threshold = NAN}, "threshold is nan"));
  EXPECT_TRUE(is_refused({.op = Op::prune, .a = a, .percent = 101}, "percent is 101"));
  EXPECT_TRUE(is_refused({.op = Op::to_bsr, .a = a, .height = 2, .width = 2}, "do not tile"));
  EXPECT_TRUE(is_refused({.op = Op::to_bsr, .a = a, .height = 0}, "blocks are 0 x 1"));
  Request dense{.op = Op::to_dense, .a = a, .rows = a.values, .row_stride = 4, .col_stride = 1};
  EXPECT_TRUE(is_refused(dense, "shares memory"));
  dense.extra_rows = -1;
  EXPECT_TRUE(is_refused(dense, "dense is 2 x 4"));
}

TEST_P(Contracts, ResultsTooLargeForTheirIndicesAreErrors) {
  if (subject().ordinal_size == 4) {
    EXPECT_TRUE(refuses({.op = Op::from_bsr, .a = upload(zeros(1, 1 << 30)), .width = 2},
                        ErrorCode::index_overflow, {"1,073,741,824 blocks", "64-bit ordinals"}));
  }
  if (subject().offset_size == 4) {
    // The error comes before any value is read.
    DeviceMatrix a = upload(ones(1, 2));
    a.values.length = Index(1) << 31;
    EXPECT_TRUE(refuses({.op = Op::from_bsr, .a = a, .height = 1 << 15, .width = 1 << 15},
                        ErrorCode::index_overflow, {"2,147,483,648", "64-bit offsets"}));
  }
}

TEST_P(Contracts, AMatrixWithoutEntriesNeedsNoRowMap) {
  for (const Index size : {0, 3}) {
    for (const Request& request : calls_on({size, size, {}, {}, {}})) {
      const DeviceMatrix b = run(request);
      const bool is_matrix = request.op != Op::validate && request.op != Op::diagonal &&
                             request.op != Op::to_coo && request.op != Op::to_dense;
      EXPECT_TRUE(!is_matrix || download(b) == zeros(size, size)) << int(request.op);
    }
  }
}

TEST_P(Contracts, OperandsAreUntouchedAndUnshared) {
  for (const HostMatrix& a : {messy, merged(messy)}) {
    for (const Request& request : calls_on(a)) {
      const DeviceMatrix b = run(request);
      EXPECT_NE(b.entries.data, request.a.entries.data);
      fill_with_nan(b.values);
      EXPECT_TRUE(download(request.a) == a) << int(request.op);
    }
  }
}

TEST_P(Contracts, ARefillRefusesOtherPatterns) {
  const auto handle = subject().make_handle({});
  const auto fails = [&](const Request& request, const DeviceMatrix& b, ErrorCode code) {
    return throws(code, {"weft::refill"}, [&] { refill(handle, request, b); });
  };
  const Request coo{Op::from_coo, upload_coo(2, 2, {{1, 1, 2}, {0, 0, 1}})};
  const DeviceMatrix b = upload(identity(2));
  EXPECT_TRUE(fails(coo, b, ErrorCode::invalid_argument));
  run(coo, handle);
  for (const Triplets& other : {Triplets{{0, 1, 2}, {0, 0, 1}}, Triplets{{1, 0, 2}, {0, 0, 1}},
                                Triplets{{0, 0, 1}, {1, 1, 2}}, Triplets{{0, 0, 1}}}) {
    EXPECT_TRUE(fails({Op::from_coo, upload_coo(2, 2, other)}, b, ErrorCode::pattern_changed));
  }
  const DeviceMatrix swapped = upload(from_dense({{0, 1}, {1, 0}}));
  EXPECT_TRUE(fails(coo, swapped, ErrorCode::pattern_changed));
  EXPECT_TRUE(fails({Op::sort, upload(identity(2))}, b, ErrorCode::pattern_changed));
  refill(handle, coo, b);
  EXPECT_TRUE(matches(download(b), from_dense({{1, 0}, {0, 2}})));

  run({Op::sort, b}, handle);
  EXPECT_TRUE(fails({Op::sort, swapped}, b, ErrorCode::pattern_changed));
  EXPECT_TRUE(fails({Op::sort, b}, b, ErrorCode::invalid_argument));
}

TEST_P(Contracts, AnErrorDropsThePlanAndLeaksNothing) {
  const Request request{Op::lower, upload(messy)};
  const HostMatrix expected = result(request);
  const Recorder recorder;
  bool fitted = false;
  for (std::size_t budget = 0; !fitted; budget += 1024) {
    const auto handle = subject().make_handle({.memory_budget = budget});
    try {
      EXPECT_TRUE(matches(download(run(request, handle)), expected));
      fitted = true;
    } catch (const Error& error) {
      ASSERT_EQ(error.code(), ErrorCode::out_of_memory);
      EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"no plan"},
                         [&] { refill(handle, request, upload(expected)); }));
      EXPECT_TRUE(budget == 0 ||
                  download(run({Op::sort, upload(ones(1, 1))}, handle)) == ones(1, 1));
    }
  }
  EXPECT_EQ(recorder.live_bytes(), 0U);
}

TEST_P(Contracts, AVendorBackEndIsRefused) {
  EXPECT_TRUE(throws(ErrorCode::backend_unavailable, {"weft::sort_and_merge", "cusparse"}, [&] {
    run({Op::sort, upload(messy)}, subject().make_handle({.backend = Backend::cusparse}));
  }));
}

TEST_P(Contracts, WorkIsLabelledAndStaysOnItsInstance) {
  instance = subject().make_instance(false);
  Triplets triplets = triplets_of(messy);
  std::swap(triplets.front(), triplets.back());
  std::vector<Request> calls = calls_on(messy);
  calls.push_back({Op::from_coo, upload_coo(30, 30, triplets)});
  calls.push_back({Op::permute, upload(messy), ordinals(random_order(30))});
  // Kokkos may fence everything when it first sizes an instance's scratch space.
  for (const Request& request : calls) run(request);
  const Recorder recorder;
  for (const Request& request : calls) run(request);
  EXPECT_GE(recorder.regions.size(), calls.size());
  EXPECT_EQ(recorder.open_regions, 0);
  for (const auto& event : recorder.regions) EXPECT_TRUE(event.label.starts_with("weft::"));
  for (const auto& event : recorder.kernels) {
    EXPECT_TRUE(event.label.starts_with("weft::") || event.label.starts_with("Kokkos::"))
        << event.label;
    EXPECT_EQ(event.instance, instance->id()) << event.label;
  }
  for (const auto& event : recorder.fences)
    EXPECT_EQ(event.instance, instance->id()) << event.label;
}

TEST_P(Contracts, AnUncheckedRefillAllocatesNothingAndRunsInAGraph) {
  instance = subject().make_instance(false);
  const auto handle = subject().make_handle({.check_pattern = false});
  const Request request{Op::sort, upload(messy)};
  const DeviceMatrix b = run(request, handle);
  std::function<void()> call = [&] { refill(handle, request, b); };
  if (subject().on_device) call = instance->capture(call);
  fill_with_nan(b.values);
  {
    const Recorder recorder;
    call();
    for (const auto& event : recorder.allocations) EXPECT_EQ(event.bytes, 0U) << event.label;
  }
  EXPECT_TRUE(matches(download(b), merged(messy)));
}

}  // namespace
}  // namespace weft::test
