// Results and contracts of transposition and of the products built on it, on every subject.
#include <support/generators.hpp>
#include <support/recorder.hpp>
#include <transpose/fixture.hpp>

#include <algorithm>

namespace weft::test {
namespace {

using namespace std::complex_literals;

WEFT_RUN_ON(Transposes, transpose_subjects());

/// What does not depend on the matrix type.
class TransposeContracts : public Transposes {};
WEFT_RUN_ON(TransposeContracts, representatives(transpose_subjects()));

std::vector<Task> small_tasks() {
  return every_operation(2, 40, false);
}

TEST_P(Transposes, EveryOperationMatchesTheOracle) {
  for (const std::uint64_t seed : {1, 2, 3, 4}) {
    for (const Task& task : every_operation(seed, seed == 4 ? 700 : 90, seed > 2)) {
      EXPECT_TRUE(solves(task)) << ", seed " << seed;
      EXPECT_EQ(handles->backend(task.operation.family), subject().backend);
    }
  }
}

TEST_P(Transposes, EveryShapeOfMatrixIsTransposed) {
  for (const Task& task : transpositions()) EXPECT_TRUE(solves(task));
}

TEST_P(Transposes, MillionsOfScatteredEntriesAreTransposed) {
  // A device deals them twice only if they fill it many times over.
  if (!subject().on_device) GTEST_SKIP();
  static const Task task{"scattered", {}, {Generator(6).uniform(400'000, 500'000, 6, 12)}};
  EXPECT_TRUE(solves(task));
}

TEST_P(Transposes, TheFormsWithoutAHandleAgreeAndLeaveTheirOperandsAlone) {
  for (const Task& task : every_operation(6, 50, true)) {
    const Operands operands = uploaded(task);
    EXPECT_TRUE(matches(download(handles->call(Form::handleless, task.operation, operands, {})),
                        task.expected(subject().complex)));
    for (std::size_t i = 0; i < operands.size(); ++i) {
      EXPECT_EQ(download(operands[i]), as_stored(task.operands[i])) << task.name;
    }
  }
}

TEST_P(Transposes, ConjugationChangesOnlyImaginaryParts) {
  const HostMatrix a = from_dense({{1.0 + 1i, 2}, {0, 3i}});
  const HostMatrix x = from_dense({{1}, {1i}});
  const auto product = [&](Taken read) { return Task{"", {Family::product, {read}}, {a, x}}; };
  const HostMatrix real = from_dense({{1}, {2}});
  const bool complex = subject().complex;
  EXPECT_TRUE(gives(product(Taken::transposed), complex ? from_dense({{1.0 + 1i}, {-1}}) : real));
  EXPECT_TRUE(gives(product(Taken::conjugated), complex ? from_dense({{1.0 - 1i}, {5}}) : real));
  EXPECT_TRUE(gives({"", {Family::ptap}, {identity(2), x}}, from_dense({{complex ? 2.0 : 1.0}})));
}

TEST_P(Transposes, ArraysMayStartAnywhere) {
  for (const Task& task : small_tasks()) {
    Operands operands;
    for (HostMatrix m : task.operands) {
      m.row_map.insert(m.row_map.begin(), -1);
      m.entries.insert(m.entries.begin(), -1);
      m.values.insert(m.values.begin(), -1);
      DeviceMatrix& shifted = operands.emplace_back(upload(m));
      for (const auto& [array, size] : {std::pair(&shifted.row_map, subject().offset_size),
                                        std::pair(&shifted.entries, subject().ordinal_size),
                                        std::pair(&shifted.values, subject().scalar_size)}) {
        *array = {array->owner, static_cast<std::byte*>(array->data) + size, array->length - 1};
      }
    }
    EXPECT_TRUE(matches(download(handles->call(Form::whole, task.operation, operands, {})),
                        task.expected(subject().complex)));
  }
}

TEST_P(Transposes, MalformedOperandsAreNamed) {
  const std::vector<std::function<void(HostMatrix&)>> faults{
      [](HostMatrix& m) { m.entries.back() = m.num_cols; },
      [](HostMatrix& m) { m.entries[m.entries.size() / 2] = -1; },
      [](HostMatrix& m) { m.row_map[0] = 1; },
      [](HostMatrix& m) { m.row_map[3] = 1 << 30; },
      [](HostMatrix& m) { m.row_map[3] = -5; },
      [](HostMatrix& m) { --m.row_map.back(); }};
  for (const Task& task : small_tasks()) {
    for (std::size_t operand = 0; operand < task.operands.size(); ++operand) {
      for (const auto& fault : faults) {
        Task broken = task;
        fault(broken.operands[operand]);
        for (const Form form : {Form::whole, Form::symbolic}) {
          EXPECT_TRUE(refuses(form, broken, ErrorCode::malformed_matrix,
                              {": " + task.letter(operand) + " is not valid CSR"}));
        }
      }
    }
    EXPECT_TRUE(solves(task));
  }
}

TEST_P(TransposeContracts, AnyDimensionMayBeZero) {
  for (int bits = 0; bits < 16; ++bits) {
    const auto size = [&](int bit) { return Index(3) * (bits >> bit & 1); };
    const HostMatrix a = ones(size(0), size(0));
    const HostMatrix p = ones(size(0), size(1));
    const HostMatrix other = ones(size(2), size(0));
    EXPECT_TRUE(solves({"A^T", {}, {p}}));
    EXPECT_TRUE(
        solves({"A^T B^T", {Family::product, {Taken::transposed, Taken::transposed}}, {p, other}}));
    EXPECT_TRUE(solves({"ptap", {Family::ptap}, {a, p}}));
    EXPECT_TRUE(solves({"rap", {Family::rap}, {ones(size(3), size(2)), other, p}}));
    EXPECT_TRUE(solves({"smooth", {Family::smooth}, {a, p}}));
  }
  for (const Task& task : small_tasks()) {
    const Operands unallocated(task.operands.size());
    EXPECT_TRUE(matches(download(handles->call(Form::whole, task.operation, unallocated, {})),
                        zeros(0, 0)));
  }
  EXPECT_TRUE(refuses(Form::whole, {"", {}, {HostMatrix{1, 0, {0, 1}, {0}, {1}}}},
                      ErrorCode::malformed_matrix, {"must be below 0"}));
}

TEST_P(TransposeContracts, EitherProductMayBeEmpty) {
  const HostMatrix first = from_dense({{1, 0}, {0, 0}});
  const HostMatrix last = from_dense({{0, 0}, {0, 1}});
  EXPECT_TRUE(gives({"", {Family::ptap}, {first, last}}, zeros(2, 2)));
  EXPECT_TRUE(gives({"", {Family::rap}, {first, last, last}}, zeros(2, 2)));
}

TEST_P(TransposeContracts, RepeatsAddAndZerosStay) {
  const HostMatrix row = from_rows(3, {{{2, 1.0}, {0, 2.0}, {2, 3.0}, {1, 0.0}}});
  EXPECT_TRUE(gives({"", {}, {row}}, from_rows(1, {{{0, 2.0}}, {{0, 0.0}}, {{0, 4.0}}})));
  const HostMatrix zero = from_rows(1, {{{0, 0.0}}});
  EXPECT_TRUE(gives({"", {Family::ptap}, {from_dense({{1, -1}, {-1, 1}}), ones(2, 1)}}, zero));
  EXPECT_TRUE(gives({"", {Family::smooth, {}, 1.0}, {from_dense({{49}}), ones(1, 1)}}, zero));
}

TEST_P(TransposeContracts, ShapesMustAgree) {
  const auto rejects = [&](Family family, std::vector<HostMatrix> operands, const char* words) {
    return refuses(Form::whole, {"", {family}, std::move(operands)}, ErrorCode::invalid_argument,
                   {words});
  };
  EXPECT_TRUE(rejects(Family::product, {ones(3, 4), ones(4, 2)}, "A's transpose is 4 x 3 and B"));
  EXPECT_TRUE(rejects(Family::ptap, {ones(3, 4), ones(4, 2)}, "ptap: A is 3 x 4; it must be squ"));
  EXPECT_TRUE(rejects(Family::smooth, {ones(3, 3), ones(4, 2)}, "A is 3 x 3 and P is 4 x 2"));
  EXPECT_TRUE(rejects(Family::rap, {ones(2, 2), ones(3, 4), ones(4, 2)}, "R is 2 x 2 and A is 3"));
}

TEST_P(TransposeContracts, AProductTooLargeForItsOffsetsIsCounted) {
  if (subject().offset_size == 8 || subject().backend != Backend::native) GTEST_SKIP();
  const Task task{"", {Family::rap}, {ones(1, 46341), ones(46341, 1), ones(1, 46341)}};
  EXPECT_TRUE(refuses(Form::whole, task, ErrorCode::index_overflow, {"A P", "2,147,488,281"}));
  EXPECT_TRUE(solves(small_tasks().at(6)));
}

TEST_P(TransposeContracts, APlanTakesNewValuesAndRefusesOtherPatterns) {
  Generator random(7);
  for (Task task : small_tasks()) {
    const DeviceMatrix c = call(Form::symbolic, task);
    handles->move();
    for (std::size_t operand = 0; operand < task.operands.size(); ++operand) {
      Task stale = task;
      stale.operands[operand] = reversed(task.operands[operand]);
      EXPECT_TRUE(refuses(Form::numeric, stale, ErrorCode::pattern_changed,
                          {": " + task.letter(operand) + " is", "_symbolic again"}, c));
      task.operands[operand] = random.with_new_values(task.operands[operand]);
    }
    EXPECT_TRUE(refuses(Form::numeric, task, ErrorCode::pattern_changed, {"planned places"},
                        upload(reversed(download(c)))));
    if (task.operation.family == Family::smooth) task.operands[0] = with_diagonal(task.operands[0]);
    task.operation.omega = 2;
    for (Taken& read : task.operation.reads) read = read == Taken::plain ? read : Taken::conjugated;
    EXPECT_TRUE(matches(download(call(Form::numeric, task, c)), task.expected(subject().complex)));

    call(Form::whole, task);
    EXPECT_TRUE(refuses(Form::numeric, task, ErrorCode::invalid_argument, {"no plan"}, c));
  }
}

TEST_P(TransposeContracts, APlanServesOneOperationAndOrientation) {
  const std::vector<HostMatrix> full(2, ones(3, 3));
  DeviceMatrix c = call(Form::symbolic, {"", {Family::ptap}, full});
  EXPECT_TRUE(refuses(Form::numeric, {"", {Family::smooth}, full}, ErrorCode::invalid_argument,
                      {"call smooth_prolongator_symbolic"}, c));
  c = call(Form::symbolic, {"", {Family::product}, full});
  EXPECT_TRUE(refuses(Form::numeric,
                      {"", {Family::product, {Taken::plain, Taken::transposed}}, full},
                      ErrorCode::pattern_changed, {"A is not transposed"}, c));
}

TEST_P(TransposeContracts, AResultMayNotShareItsValues) {
  for (const Task& task : small_tasks()) {
    const Operands full(task.operands.size(), upload(ones(3, 3)));
    handles->call(Form::symbolic, task.operation, full, {});
    EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"shares its values"},
                       [&] { handles->call(Form::numeric, task.operation, full, full[0]); }));
  }
}

TEST_P(Transposes, SmoothingNamesTheFirstRowWithoutADiagonal) {
  const auto smoothing = [](const Row& second) {
    return Task{"", {Family::smooth}, {from_rows(3, {{{0, 2.0}}, second, {{2, 2.0}}}), ones(3, 1)}};
  };
  for (const Form form : {Form::whole, Form::symbolic}) {
    EXPECT_TRUE(refuses(form, smoothing({{0, 1.0}}), ErrorCode::invalid_argument,
                        {"row 1 of A has no diagonal"}));
    EXPECT_TRUE(refuses(form, {"", {Family::smooth}, {zeros(2, 2), ones(2, 1)}},
                        ErrorCode::invalid_argument, {"row 0 of A has no diagonal"}));
  }
  if (!subject().checks_lengths) {
    HostMatrix without_offsets = zeros(2, 2);
    without_offsets.row_map.clear();
    EXPECT_TRUE(refuses(Form::whole, {"", {Family::smooth}, {without_offsets, ones(2, 1)}},
                        ErrorCode::invalid_argument, {"row 0 of A has no diagonal"}));
  }
  for (Row zero : {Row{{0, 1.0}, {1, 0.0}}, Row{{1, 3.0}, {0, 1.0}, {1, -3.0}}}) {
    const std::vector<std::string> words{"row 1 of A has zero"};
    EXPECT_TRUE(refuses(Form::whole, smoothing(zero), ErrorCode::invalid_argument, words));
    const DeviceMatrix s = call(Form::symbolic, smoothing(zero));
    EXPECT_TRUE(refuses(Form::numeric, smoothing(zero), ErrorCode::invalid_argument, words, s));
    zero.back().value += 2;
    EXPECT_TRUE(matches(download(call(Form::numeric, smoothing(zero), s)),
                        from_dense({{0.5}, {0.25}, {0.5}})));
  }
  use({.check_pattern = false});
  const Task unchecked = smoothing({{1, 0.0}});
  const HostMatrix s = download(call(Form::numeric, unchecked, call(Form::symbolic, unchecked)));
  EXPECT_FALSE(std::isfinite(s.values.at(1).real()));
}

TEST_P(TransposeContracts, SmoothingTakesAFullRow) {
  Generator random(8);
  HostMatrix a = random.banded(4999, 5000, 1);
  a.append(random.row(5000, 0, 5000));
  const HostMatrix p = random.banded(5000, 5000, 1);
  EXPECT_TRUE(solves({"", {Family::smooth}, {with_diagonal(a), p}}));
  EXPECT_TRUE(solves({"", {Family::smooth}, {with_diagonal(random.with_repeats(a, 30)), p}}));
}

TEST_P(TransposeContracts, TheBitsRepeat) {
  Generator random(9);
  for (Task task : every_operation(10, 2000, true)) {
    if (subject().backend != Backend::native && task.operation.family != Family::transpose) break;
    for (HostMatrix& operand : task.operands) operand = random.with_fractions(operand);
    const Bytes first = bits_of(call(Form::whole, task).values);
    for (int run = 0; run < 3; ++run) {
      EXPECT_EQ(bits_of(call(Form::whole, task).values), first) << task.name;
    }
  }
}

TEST_P(TransposeContracts, ABudgetIsKeptOrNamed) {
  for (const Task& task : every_operation(12, 300, false)) {
    const Recorder recorder;
    bool solved = false;
    for (std::size_t budget = 256; !solved && budget < std::size_t(1) << 32; budget *= 2) {
      use({.memory_budget = budget});
      try {
        EXPECT_TRUE(solves(task));
        solved = true;
      } catch (const Error& error) {
        EXPECT_TRUE(throws(ErrorCode::out_of_memory, {"memory_budget"}, [&] { throw error; }));
      }
      EXPECT_LE(handles->peak_memory_bytes(task.operation.family), budget);
    }
    EXPECT_TRUE(solved) << task.name;
    handles.reset();
    EXPECT_EQ(recorder.live_bytes(), 0U) << task.name;
  }
}

TEST_P(TransposeContracts, TheFirstProductLeavesTheSecondItsShareOfABudget) {
  if (subject().backend != Backend::native) GTEST_SKIP() << "cuSPARSE has no leaner plan";
  Generator random(13);
  const HostMatrix a = random.uniform(200, 200, 20, 40);
  const HostMatrix p = random.uniform(200, 30, 10, 20);
  const Task task{"rap", {Family::rap}, {transposed(p), a, p}};
  const HostMatrix expected = task.expected(subject().complex);
  std::size_t enough = 0;
  for (std::size_t budget = 20'000; budget < 2'000'000; budget += budget / 16) {
    use({.memory_budget = budget});
    try {
      EXPECT_TRUE(gives(task, expected));
      if (enough == 0) enough = budget;
    } catch (const Error& error) {
      ASSERT_TRUE(enough == 0 || budget < enough + enough / 4) << error.what();
    }
  }
  EXPECT_GT(enough, 0U);
}

TEST_P(TransposeContracts, WorkIsLabelledAndStaysOnItsInstanceAndARefillAllocatesNothing) {
  instance = subject().make_instance(false);
  use({});
  for (const bool disorder : {false, true}) {
    for (const Task& task : every_operation(14, 200, disorder)) {
      // Kokkos may fence everything when it first sizes an instance's scratch space.
      ASSERT_TRUE(solves(task));
      const Operands operands = uploaded(task);
      Recorder recorder;
      handles->call(Form::whole, task.operation, operands, {});
      const DeviceMatrix c = handles->call(Form::symbolic, task.operation, operands, {});
      const std::size_t allocations = recorder.allocations.size();
      handles->call(Form::numeric, task.operation, operands, c);
      // Kokkos reports an empty allocation of team scratch with each launch on Cuda.
      for (std::size_t i = allocations; i < recorder.allocations.size(); ++i) {
        EXPECT_EQ(recorder.allocations[i].bytes, 0U) << task.name;
      }
      for (const auto& events : {recorder.kernels, recorder.allocations, recorder.regions}) {
        for (const auto& event : events) {
          EXPECT_TRUE(event.label.starts_with("weft::") || event.label.starts_with("Kokkos::"))
              << event.label;
        }
      }
      for (const auto& events : {recorder.kernels, recorder.fences}) {
        for (const auto& event : events) EXPECT_EQ(event.instance, instance->id()) << event.label;
      }
      EXPECT_EQ(recorder.open_regions, 0);
      EXPECT_TRUE(matches(download(c), task.expected(subject().complex)));
    }
  }
  handles.reset();
}

TEST_P(TransposeContracts, AnUncheckedRefillCanBeCaptured) {
  if (!subject().on_device) GTEST_SKIP();
  instance = subject().make_instance(false);
  use({.check_pattern = false});
  for (const Task& task : every_operation(16, 200, true)) {
    const Operands operands = uploaded(task);
    const DeviceMatrix c = handles->call(Form::symbolic, task.operation, operands, {});
    handles->call(Form::numeric, task.operation, operands, c);
    fill_with_nan(c.values);
    const auto launch =
        instance->capture([&] { handles->call(Form::numeric, task.operation, operands, c); });
    launch();
    EXPECT_TRUE(matches(download(c), task.expected(subject().complex))) << task.name;
  }
  handles.reset();
}

TEST_P(TransposeContracts, AMissingBackEndIsRefused) {
  handles = subject().make_handles(*instance, {.backend = Backend::hipsparse});
  for (const Task& task : small_tasks()) {
    EXPECT_TRUE(refuses(Form::whole, task, ErrorCode::backend_unavailable, {"hipsparse"}));
  }
}

}  // namespace
}  // namespace weft::test
