// A Team whose warps are 32 fibres wide, so that the kernels' lane logic runs without a GPU.
#pragma once

#include <support/fibres.hpp>
#include <weft/core/lanes.hpp>

#include <set>
#include <string>
#include <vector>

namespace weft::test {

struct Simulated : Kokkos::DefaultHostExecutionSpace {
  static inline int device_threads = 768;
  /// The labels of the team kernels so far.
  static inline std::set<std::string> launched;

  static int concurrency() { return device_threads; }
};

}  // namespace weft::test

template <>
class weft::detail::Team<weft::test::Simulated> {
 public:
  using Mask = std::uint32_t;
  static constexpr int width = test::fibre_lanes;
  static constexpr int max_warps = 8;

  static int scratch_limit(const test::Simulated& /*exec*/) { return 40 << 10; }

  template <class Kernel>
  static void launch(const test::Simulated& exec, const char* label, LaunchShape shape,
                     const Kernel& kernel) {
    if (shape.teams == 0) return;
    if (shape.scratch_bytes > scratch_limit(exec)) throw std::logic_error("too much scratch");
    test::Simulated::launched.insert(label);
    for (auto rank = int(shape.teams); rank-- > 0;) {
      std::vector<std::byte> scratch(shape.scratch_bytes, std::byte{0xA5});
      test::run_team(shape.warps, [&](int warp, int lane) {
        kernel(Team{shape, rank, warp, lane, scratch.data()});
      });
    }
  }

  int rank() const { return own_rank; }
  int teams() const { return int(launch_shape.teams); }
  int warp() const { return own_warp; }
  int warps() const { return launch_shape.warps; }
  int lane() const { return own_lane; }
  std::byte* scratch() const { return own_scratch; }
  static void barrier() { test::meet_team(); }
  static void hand_over() { test::meet_team(); }
  static void sync() { test::meet_warp({}); }
  static std::uint32_t scratch_or(std::uint32_t* word, std::uint32_t bits) {
    return std::exchange(*word, *word | bits);
  }
  static void scratch_max(int* word, int value) { *word = std::max(*word, value); }
  static int scratch_fetch_add(int* word, int term) { return (*word += term) - term; }

  static Mask ballot(bool vote) {
    const test::Offer offer{std::byte(vote)};
    const auto& votes = test::meet_warp(offer);
    Mask mask = 0;
    for (int voter = 0; voter < width; ++voter) mask |= Mask(votes[voter][0]) << voter;
    return mask;
  }

  template <class T>
  static T shuffle(T value, int source) {
    test::Offer offer{};
    std::memcpy(offer.data(), &value, sizeof(T));
    std::memcpy(static_cast<void*>(&value), test::meet_warp(offer)[source & (width - 1)].data(),
                sizeof(T));
    return value;
  }

  int shuffle_up(int value, int distance) const {
    return shuffle(value, own_lane >= distance ? own_lane - distance : own_lane);
  }

  LaunchShape launch_shape;
  int own_rank = 0, own_warp = 0, own_lane = 0;
  std::byte* own_scratch = nullptr;
};
