// One tile on one host thread. These are compiled once for all host spaces.
#pragma once

#include <weft/core/host_isa.hpp>
#include <weft/spadd/tiles.hpp>

namespace weft::detail::sums {

/// False if the tile shows an operand to be malformed, unsorted or to have repeats.
template <class Offset, class Ordinal>
bool match_on_host(host::Isa isa, const Operands<Offset, Ordinal>& operands, const Tiles& tiles,
                   std::int64_t tile, Offset* row_map);

/// Source is Columns or Terms. Every instruction set gives the same bits.
template <class Source>
void expand_on_host(host::Isa isa, const Tiles& tiles, std::int64_t tile, const Source& source,
                    typename Source::Element* c);

}  // namespace weft::detail::sums
