// Deals a row's products out to a team in strips: pieces of a segment with one product a lane.
//
// The team stages one segment a thread. Any thread can then find any strip by bisection, so long
// and short segments spread evenly over the warps.
#pragma once

#include <weft/spgemm/gpu/operands.hpp>

namespace weft::detail::gpu {

template <class Offset>
struct alignas(8) Strip {
  static constexpr int length_bits = 7;
  /// A row with a map has fewer products in it than this.
  static constexpr std::int64_t mapped_limit = std::int64_t(1) << (32 - length_bits);

  std::make_unsigned_t<Offset> begin = 0;  ///< In B.
  std::uint32_t map_index_and_length = 0;

  KOKKOS_FORCEINLINE_FUNCTION unsigned map_index() const {
    return map_index_and_length >> length_bits;
  }
  KOKKOS_FORCEINLINE_FUNCTION unsigned length() const {
    return map_index_and_length & ((1U << length_bits) - 1);
  }
};

template <class Offset>
class StagedStrips {
  struct Part {
    Offset begin;
    Offset length;
    unsigned map_index;
  };

 public:
  /// Scratch from its start, which includes that of the collectives.
  KOKKOS_INLINE_FUNCTION static constexpr int scratch_bytes(int threads) {
    return round_up(collective_bytes + threads * int(sizeof(Part) + sizeof(int)), 16);
  }

  /// Strips have up to 2^length_bits products.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION StagedStrips(const Team& team, int length_bits)
      : parts_(scratch_at<Part>(team, collective_bytes)),
        ends_(reinterpret_cast<int*>(parts_ + threads_of(team))),
        length_bits_(length_bits) {}

  /// Each of the first `batch` threads brings the row's next segment, and the range of its entries
  /// to take; the others bring an empty one. `mapped` counts the row's map up to them.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void stage(const Team& team, int batch, Segment<Offset> segment,
                                         Offset from, Offset to, unsigned& mapped) {
    // One scan serves both sums: mapped products in the high half, strips in the low.
    const auto strips =
        std::uint64_t(to - from + std::int64_t((1 << length_bits_) - 1)) >> length_bits_;
    const std::uint64_t own = std::uint64_t(segment.mapped()) << 32 | strips;
    const Prefix<std::uint64_t> prefix = team_scan(team, own);
    const unsigned map_end = mapped + unsigned((prefix.before + own) >> 32);
    parts_[thread_of(team)] = {segment.begin + from, to - from,
                               map_end - unsigned(segment.length - from)};
    ends_[thread_of(team)] = int(unsigned(prefix.before + own));
    mapped += unsigned(prefix.total >> 32);
    count_ = int(unsigned(prefix.total));
    batch_ = batch;
    team.barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION int count() const { return count_; }

  /// The staged segment that holds a strip.
  KOKKOS_FORCEINLINE_FUNCTION int segment_of(int strip) const {
    return range_holding(ends_, batch_ - 1, strip);
  }

  KOKKOS_FORCEINLINE_FUNCTION Strip<Offset> find(int strip, int segment) const {
    const Part part = parts_[segment];
    const Offset skipped = Offset(strip - (segment > 0 ? ends_[segment - 1] : 0)) << length_bits_;
    const auto length = unsigned(lesser(part.length - skipped, 1 << length_bits_));
    return {std::make_unsigned_t<Offset>(part.begin + skipped),
            (part.map_index + unsigned(skipped)) << Strip<Offset>::length_bits | length};
  }

 private:
  Part* parts_;
  int* ends_;
  int length_bits_;
  int batch_ = 0;
  int count_ = 0;
};

}  // namespace weft::detail::gpu
