// Where work runs, what it is called, and what it waits for and allocates.
#include <spgemm/fixture.hpp>
#include <support/recorder.hpp>

namespace weft::test {
namespace {

/// Runs on an instance other than the default one, with sorted operands and with unsorted ones.
class Instances : public SpgemmTest {
 protected:
  Instances() {
    instance = subject().make_instance(false);
    a = upload(mixed().a);
    b = upload(mixed().b);
    unsorted_b = upload(reversed(mixed().b));
  }

  static const HostMatrix& expected() { return mixed().expected(subject().complex); }

  void make_every_call(Handle& handle) const {
    for (const DeviceMatrix& right : {b, unsorted_b}) {
      handle.multiply(a, right);
      handle.numeric(a, right, handle.symbolic(a, right));
    }
  }

  DeviceMatrix a;
  DeviceMatrix b;
  DeviceMatrix unsorted_b;
};
WEFT_RUN_ON(Instances, representative_subjects());

TEST_P(Instances, KernelsAllocationsAndRegionsCarryLabels) {
  const Recorder recorder;
  make_every_call(*make_handle());
  for (const auto& events : {recorder.kernels, recorder.allocations, recorder.regions}) {
    EXPECT_FALSE(events.empty());
    for (const auto& event : events) {
      EXPECT_TRUE(event.label.starts_with("weft::") || event.label.starts_with("Kokkos::"))
          << event.label;
    }
  }
  EXPECT_EQ(recorder.regions.at(0).label, "weft::spgemm");
  EXPECT_EQ(recorder.open_regions, 0);
}

TEST_P(Instances, KernelsAndFencesStayOnTheInstancePassedIn) {
  // Kokkos may fence everything when it first sizes an instance's scratch space.
  make_every_call(*make_handle());
  const Recorder recorder;
  make_every_call(*make_handle());
  for (const auto& events : {recorder.kernels, recorder.fences}) {
    for (const auto& event : events) EXPECT_EQ(event.instance, instance->id()) << event.label;
  }
}

TEST_P(Instances, AProductWaitsForEarlierWorkOnItsInstance) {
  const DeviceMatrix values = upload(small_p());
  const DeviceMatrix p = upload(small_p());
  const DeviceMatrix q = upload(small_q());
  const auto handle = make_handle({.check_pattern = false});
  // A first call allocates, which may make the whole device wait.
  ASSERT_TRUE(works(*handle));
  const auto fill_p_slowly = [&] {
    fill_with_nan(p.values);
    instance->copy_slowly(p.values.data, values.values.data,
                          p.values.length * subject().scalar_size);
  };
  fill_p_slowly();
  EXPECT_TRUE(matches(download(handle->multiply(p, q)), small_pq()));
  const DeviceMatrix c = handle->symbolic(p, q);
  fill_p_slowly();
  handle->numeric(p, q, c);
  EXPECT_TRUE(matches(download(c), small_pq()));
}

TEST_P(Instances, AHandleMayChangeInstanceBetweenCalls) {
  std::unique_ptr<Instance> other = subject().make_instance(false);
  const auto handle = make_handle();
  const DeviceMatrix c = handle->symbolic(a, b);
  instance.swap(other);
  handle->run_on(*instance);
  handle->numeric(a, b, c);
  EXPECT_TRUE(matches(download(c), expected()));
  EXPECT_TRUE(solves(*handle, mixed()));
}

TEST_P(Instances, NumericAllocatesNothing) {
  for (const bool check_pattern : {true, false}) {
    for (const DeviceMatrix& right : {b, unsorted_b}) {
      const auto handle = make_handle({.check_pattern = check_pattern});
      const DeviceMatrix c = handle->symbolic(a, right);
      const Recorder recorder;
      handle->numeric(a, right, c);
      handle->numeric(a, right, c);
      // Kokkos reports an empty allocation of team scratch with each launch on Cuda.
      for (const auto& event : recorder.allocations) EXPECT_EQ(event.bytes, 0U) << event.label;
    }
  }
}

TEST_P(Instances, NumericWithoutThePatternCheckRunsInAGraph) {
  if (!subject().on_device) GTEST_SKIP() << "The host has no graphs";
  for (const DeviceMatrix& right : {b, unsorted_b}) {
    const auto handle = make_handle({.check_pattern = false});
    const DeviceMatrix c = handle->symbolic(a, right);
    const auto launch = instance->capture([&] { handle->numeric(a, right, c); });
    for (const double factor : {1, 2}) {
      overwrite(a, scaled(mixed().a, factor));
      fill_with_nan(c.values);
      launch();
      EXPECT_TRUE(matches(download(c), scaled(expected(), factor)));
    }
  }
}

}  // namespace
}  // namespace weft::test
