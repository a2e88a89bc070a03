// One tile on one host thread. These are compiled once for all host spaces.
#pragma once

#include <weft/core/host_isa.hpp>
#include <weft/spadd/tiles.hpp>
#include <weft/spadd/tuning.hpp>

namespace weft::detail::sums {

/// The address may lie past the end of the array.
inline void fetch_ahead(const void* place) {
  const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(place) + host_prefetch_bytes;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave the array.
  __builtin_prefetch(reinterpret_cast<const void*>(ahead));
}

/// False if the tile shows an operand to be malformed, unsorted or to have repeats.
template <class Offset, class Ordinal>
bool match_on_host(host::Isa isa, const Operands<Offset, Ordinal>& operands, const Tiles& tiles,
                   std::int64_t tile, Offset* row_map);

/// Source is Columns or Terms. Every instruction set gives the same bits.
template <class Source>
void expand_on_host(host::Isa isa, const Tiles& tiles, std::int64_t tile, const Source& source,
                    typename Source::Element* c);

}  // namespace weft::detail::sums
