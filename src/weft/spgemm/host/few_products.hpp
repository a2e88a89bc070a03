// Rows with few products that the sorting network cannot take: there is no AVX-512, or B is
// unsorted. Every product is compared with every other, in loops of fixed length that any compiler
// vectorises. A product's slot is the number of distinct columns below its own.
#pragma once

#include <weft/spgemm/host/prefetch.hpp>

#include <cstring>
#include <limits>

namespace weft::detail::host {

/// Takes the first `products`, at least one, of the `Size` columns in `terms`.
template <int Size, class Ordinal>
int rank_by_comparing(const Ordinal* terms, int products, Ordinal* columns, std::uint16_t* slots) {
  Ordinal last[Size] = {};  // The last product in the same column.
  for (Ordinal j = 0; j < products; ++j) {
    const Ordinal column = terms[j];
#pragma GCC unroll 8
    for (Ordinal i = 0; i < Size; ++i) last[i] = terms[i] == column ? j : last[i];
  }
  constexpr Ordinal none = std::numeric_limits<Ordinal>::max();
  Ordinal distinct[Size];
  int count = 0;
#pragma GCC unroll 8
  for (Ordinal i = 0; i < Size; ++i) {
    distinct[i] = last[i] == i ? terms[i] : none;
    count += last[i] == i;
  }
  Ordinal below[Size] = {};
  for (int j = 0; j < products; ++j) {
    const Ordinal column = distinct[j];
#pragma GCC unroll 8
    for (int i = 0; i < Size; ++i) below[i] += column < terms[i];
  }
  for (int i = 0; i < products; ++i) {
    slots[i] = std::uint16_t(below[i]);
    columns[below[i]] = terms[i];
  }
  return count;
}

/// Writes the columns and slots of the row made of A's entries [begin, end), and returns its count.
template <class Offset, class Ordinal>
int describe_few(const Operands<Offset, Ordinal>& in, std::int64_t begin, std::int64_t end,
                 bool scattered, Ordinal* columns, std::uint16_t* slots) {
  constexpr int most = tuning::most_compared_products;
  constexpr int step = 8;
  Ordinal terms[most + step] = {};
  int products = 0;
  for (std::int64_t entry = begin; entry < end; ++entry) {
    if (scattered) prefetch_picked(in.a, entry, in.b.row_map, in.b.entries);
    const Offset* row = in.b.row_map + in.a.entries[entry];
    const int length = int(row[1] - row[0]);
    if (length <= step && in.b.nnz - row[0] >= step) {  // Copying too much needs no loop.
      std::memcpy(terms + products, in.b.entries + row[0], step * sizeof(Ordinal));
    } else {
      std::copy_n(in.b.entries + row[0], length, terms + products);
    }
    products += length;
  }
  if (products == 0) return 0;
  if (products <= most / 4) return rank_by_comparing<most / 4>(terms, products, columns, slots);
  if (products <= most / 2) return rank_by_comparing<most / 2>(terms, products, columns, slots);
  return rank_by_comparing<most>(terms, products, columns, slots);
}

}  // namespace weft::detail::host
