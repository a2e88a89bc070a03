// Runs a team of GPU threads on one host thread, as fibres that switch where lanes must meet.
//
// Between meetings the lanes and the warps run one after another, forwards and backwards by turns,
// so a missing sync or barrier gives a wrong result.
#pragma once

#include <array>
#include <cstddef>
#include <functional>

namespace weft::test {

inline constexpr int fibre_lanes = 32;
using Offer = std::array<std::byte, 32>;

/// Throws if the lanes of a warp, or the warps of the team, do not all reach the same meetings.
void run_team(int warps, const std::function<void(int warp, int lane)>& body);

/// From `body`: waits for the warp, and returns what each of its lanes offered.
const std::array<Offer, fibre_lanes>& meet_warp(const Offer& offer);

/// From `body`: waits for the team.
void meet_team();

}  // namespace weft::test
