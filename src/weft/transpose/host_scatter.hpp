// Transposition on host threads, compiled once for all host spaces.
#pragma once

#include <weft/core/memory.hpp>
#include <weft/core/workers.hpp>
#include <weft/transpose/target.hpp>

namespace weft::detail::transposition {

template <class Offset, class Ordinal>
struct HostScatter {
  /// `a` has rows and entries; what its arrays hold is not yet checked.
  static Outcome run(const host::Workers& workers, const RawPattern<Offset, Ordinal>& a,
                     const Target<Offset, Ordinal>& target, Arena& arena);
};

}  // namespace weft::detail::transposition
