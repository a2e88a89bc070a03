// The first look at a matrix to transpose. It checks the offsets and finds the tiles' rows, while a
// few teams take the samples by which the method is chosen.
#pragma once

#include <weft/transpose/gpu_bins.hpp>
#include <weft/transpose/gpu_mirror.hpp>

namespace weft::detail::transposition {

template <class Offset, class Ordinal>
struct Survey : Bins<Offset, Ordinal> {
  static constexpr int resident_teams = 8;
  static constexpr int probes = tuning::probed_tiles;
  static constexpr int sampling_teams = probes + tuning::mirror_teams;
  static constexpr int words = Bins<Offset, Ordinal>::slots / 32;
  static constexpr int scratch_bytes = words * int(sizeof(std::uint32_t));

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const auto& a = this->rows.pattern;
    if (team.rank() < probes)
      return probe(team, this->rows.tiles() * (2 * team.rank() + 1) / (2 * probes));
    const int threads = threads_of(team);
    if (team.rank() < sampling_teams) {
      const int sample = (team.rank() - probes) * threads + thread_of(team);
      const int samples = tuning::mirror_teams * threads;
      // The stride is odd, so that it does not keep to one side of a grid.
      const bool fine = a.num_rows == a.num_cols &&
                        has_mirror(std::int64_t(a.num_rows / samples | 1) * sample, sample);
      if (any_lane(team, !fine) && team.lane() == 0) this->found->lopsided = 1;
      return;
    }
    const std::int64_t stride = std::int64_t(team.teams() - sampling_teams) * threads;
    const std::int64_t thread =
        std::int64_t(team.rank() - sampling_teams) * threads + thread_of(team);
    for (std::int64_t tile = thread; tile < this->rows.length(); tile += stride) this->rows(tile);
    bool malformed = thread == 0 && (a.row_map[0] != 0 || a.row_map[a.num_rows] != a.nnz);
    for (std::int64_t row = thread; row < a.num_rows; row += stride) {
      malformed |= a.row_map[row + 1] < a.row_map[row];
    }
    if (malformed) this->found->malformed = 1;
  }

  /// Tries one entry of a row, if there is such a row. Nothing has been checked yet.
  KOKKOS_INLINE_FUNCTION bool has_mirror(std::int64_t row, int choice) const {
    const auto& a = this->rows.pattern;
    const auto is_sound = [&](std::int64_t i) {
      return 0 <= a.row_map[i] && a.row_map[i] <= a.row_map[i + 1] && a.row_map[i + 1] <= a.nnz;
    };
    if (row >= a.num_rows || a.row_map[row] == a.row_map[row + 1]) return true;
    if (!is_sound(row)) return false;
    const Ordinal column =
        a.entries[a.row_map[row] + choice % (a.row_map[row + 1] - a.row_map[row])];
    return column >= 0 && column < a.num_cols && is_sound(column) &&
           find_column(a.entries, a.row_map[column], a.row_map[column + 1], Ordinal(row)) >= 0;
  }

  /// Judges by the slots of the tally that a tile would use whether the matrix is scattered.
  template <class Team>
  KOKKOS_INLINE_FUNCTION void probe(const Team& team, std::int64_t tile) const {
    const auto& a = this->rows.pattern;
    auto* used = scratch_at<std::uint32_t>(team, 0);
    for (int word = thread_of(team); word < words; word += threads_of(team)) used[word] = 0;
    team.barrier();
    WEFT_UNROLL
    for (int item = 0; item < items; ++item) {
      const std::int64_t k = (tile << this->rows.bits) + this->place_in_tile(team, item);
      const int slot = this->slot_of(int(a.entries[lesser(k, a.nnz - 1)] >> this->bits));
      team.scratch_or(used + slot / 32, 1U << slot % 32);
    }
    team.barrier();
    if (thread_of(team) != 0) return;
    int excess = -tuning::scattered_slots;
    for (int word = 0; word < words; ++word) excess += count_bits(used[word]);
    Kokkos::atomic_add(&this->found->scatter, excess);
  }
};

}  // namespace weft::detail::transposition
