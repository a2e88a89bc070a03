// How kernels report the first system or block that they could not finish. They lower one word that
// the host can read in place, so a call that succeeds pays for no copy and no second launch.
#pragma once

#include <weft/core/collectives.hpp>
#include <weft/core/memory_source.hpp>

namespace weft::detail::batched {

/// Within a system or block, the first of these is the cause of the later ones.
enum class Cause { zero_pivot, not_finite, no_convergence, overflow };

/// Ordered by system or block, then cause, then row.
using FaultKey = std::int64_t;
inline constexpr FaultKey no_fault = largest<FaultKey>;

struct Fault {
  std::int64_t item;
  Cause cause;
  std::int64_t row;
};

/// What a kernel holds.
struct FaultSink {
  FaultKey* word;
  int row_bits;

  /// The key ends with the width of its row, so it can be read without knowing its call.
  KOKKOS_FORCEINLINE_FUNCTION FaultKey key(std::int64_t item, Cause cause,
                                           std::int64_t row = 0) const {
    return (((item * 4 + int(cause)) << row_bits) + row) * 64 + row_bits;
  }

  static Fault read(FaultKey key) {
    const std::int64_t rows = std::int64_t(1) << key % 64;
    return {key / 64 / rows / 4, Cause(key / 64 / rows % 4), key / 64 % rows};
  }

  /// Every lane of a warp calls it, most with no_fault.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void report(const Team& team, FaultKey fault) const {
    if (!any_lane(team, fault != no_fault)) return;
    fault = warp_reduce(team, fault, Least());
    if (team.lane() == 0) Kokkos::atomic_fetch_min(word, fault);
  }
};

/// Memory that both Space and the host can use.
template <class Space>
struct SharedWithHost {
  using type = Kokkos::HostSpace;
};
#ifdef KOKKOS_ENABLE_CUDA
template <>
struct SharedWithHost<Kokkos::Cuda> {
  using type = Kokkos::CudaHostPinnedSpace;
};
#endif

/// What a handle holds.
template <class Space>
class FaultWord {
 public:
  FaultWord() : word_(arena_.take<FaultKey>(1)) { *word_ = no_fault; }

  /// For items of `rows` rows.
  FaultSink sink(std::int64_t rows) const {
    int bits = 0;
    while (rows >> bits != 0) ++bits;
    return {word_, bits};
  }

  /// Returns the first fault since the last time, and forgets it. The kernels must have finished.
  FaultKey take() { return std::exchange(*word_, no_fault); }

 private:
  MemoryLedger ledger_{memory_source<typename SharedWithHost<Space>::type>(), ~std::size_t(0)};
  Arena arena_{ledger_, "weft::fault"};
  FaultKey* word_;
};

/// Each throws the error for a key other than no_fault.
void throw_if_system_failed(FaultKey key, const char* operation);
void throw_if_block_failed(FaultKey key);

}  // namespace weft::detail::batched
