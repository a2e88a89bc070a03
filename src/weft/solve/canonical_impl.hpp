// Transposes, expands the blocks and sorts, each only if it is needed, and tracks through all three
// where the values are.
#pragma once

#include <weft/core/operation.hpp>
#include <weft/core/pattern_checks.hpp>
#include <weft/core/sorted_rows_impl.hpp>
#include <weft/solve/canonical.hpp>
#include <weft/transpose/transposer.hpp>

namespace weft::detail::solving {

/// Counts the entries that do not ascend, less those that start a row, so that long rows cost no
/// more than short ones. Anything malformed adds infinity.
template <class Offset, class Ordinal, int piece>
struct CountDisorder {
  static constexpr double malformed = std::numeric_limits<double>::infinity();

  RawPattern<Offset, Ordinal> p;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t index, double& disorder) const {
    const std::int64_t first = index * piece;
    int falls = 0;
    int faults = 0;
    for (std::int64_t k = first + 1; k < lesser<std::int64_t>(first + piece + 1, p.nnz); ++k) {
      falls += int(p.entries[k] <= p.entries[k - 1]);
      faults |= int(outside(p.entries[k]));
    }
    for (std::int64_t i = first; i < lesser<std::int64_t>(first + piece, p.num_rows); ++i) {
      const Offset begin = p.row_map[i];
      const Offset end = p.row_map[i + 1];
      if (begin < 0 || end < begin || end > p.nnz) {
        faults = 1;
      } else if (begin > 0 && begin < end) {
        falls -= int(p.entries[begin] <= p.entries[begin - 1]);
      }
    }
    if (index == 0) {
      faults |= int(p.row_map[0] != 0 || p.row_map[p.num_rows] != p.nnz || outside(p.entries[0]));
    }
    disorder += faults != 0 ? malformed : falls;
  }

  KOKKOS_INLINE_FUNCTION bool outside(Ordinal column) const {
    return std::make_unsigned_t<Ordinal>(column) >= std::make_unsigned_t<Ordinal>(p.num_cols);
  }
};

template <class Space, class Offset, class Ordinal>
bool Canonical<Space, Offset, Ordinal>::survey(const Space& exec, const Pattern& pattern) {
  constexpr int piece = runs_on_host<Space> ? 1024 : 2;
  using Count = CountDisorder<Offset, Ordinal, piece>;
  double disorder = 0;
  if (pattern.nnz > 0) {
    const auto pieces = divide_up(std::max<std::int64_t>(pattern.nnz, pattern.num_rows), piece);
    Kokkos::parallel_reduce("weft::solve::survey", indices(exec, pieces), Count{pattern}, disorder);
  }
  if (pattern.nnz == 0 || disorder == Count::malformed) {
    PatternChecks<Space, Offset, Ordinal>::validate(exec, pattern, "A");
  }
  return disorder == 0;
}

template <class Space, class Offset, class Ordinal>
void transpose_rows(const Space& exec, SortedRows<Space, Offset, Ordinal>& rows, Arena& arena) {
  RawPattern<Offset, Ordinal>& p = rows.pattern;
  auto* row_map = arena.take<Offset>(std::int64_t(p.num_rows) + 1);
  auto* entries = arena.take<Ordinal>(p.nnz);
  auto* sources = arena.take<Offset>(p.nnz);
  Transposer<Space, Offset, Ordinal>(Backend::native, arena.ledger(), "A")
      .list(exec, p, row_map, entries, sources);
  p.row_map = row_map;
  p.entries = entries;
  rows.sources = sources;
}

template <class Space, class Offset, class Ordinal>
void expand_blocks(const Space& exec, SortedRows<Space, Offset, Ordinal>& rows, int size,
                   bool transposed, Arena& arena) {
  const RawPattern<Offset, Ordinal> p = rows.pattern;
  const Offset* blocks = rows.sources;
  const Offset area = Offset(size) * size;
  auto* row_map = arena.take<Offset>(std::int64_t(p.num_rows) * size + 1);
  auto* entries = arena.take<Ordinal>(p.nnz * area);
  auto* sources = arena.take<Offset>(p.nnz * area);
  Kokkos::parallel_for(
      "weft::solve::expand_rows", indices(exec, std::int64_t(p.num_rows) * size + 1),
      KOKKOS_LAMBDA(std::int64_t row) {
        const Offset* own = p.row_map + row / size;
        const auto part = Offset(row % size);
        row_map[row] = own[0] * area + (part == 0 ? 0 : part * size * (own[1] - own[0]));
      });
  Kokkos::parallel_for(
      "weft::solve::expand_blocks", indices(exec, p.nnz), KOKKOS_LAMBDA(std::int64_t k) {
        const Ordinal row = range_holding(p.row_map + 1, p.num_rows, Offset(k));
        const Offset source = (blocks != nullptr ? blocks[k] : Offset(k)) * area;
        for (int i = 0; i < size; ++i) {
          const Offset first = row_map[row * size + i] + (Offset(k) - p.row_map[row]) * size;
          for (int j = 0; j < size; ++j) {
            entries[first + j] = p.entries[k] * size + j;
            sources[first + j] = source + (transposed ? j * size + i : i * size + j);
          }
        }
      });
  rows = {{row_map, entries, p.num_rows * size, p.num_cols * size, p.nnz * area}, nullptr, sources};
}

template <class Space, class Offset, class Ordinal>
void sort_rows(const Space& exec, SortedRows<Space, Offset, Ordinal>& rows, Arena& arena) {
  const Offset* earlier = rows.sources;
  const Offset nnz = rows.pattern.nnz;
  rows = SortedRows<Space, Offset, Ordinal>::make(exec, rows.pattern, arena);
  if (rows.pattern.nnz == nnz) rows.first_source = nullptr;
  if (earlier == nullptr) return;
  auto* sources = const_cast<Offset*>(rows.sources);
  Kokkos::parallel_for(
      "weft::solve::compose", indices(exec, nnz),
      KOKKOS_LAMBDA(std::int64_t k) { sources[k] = earlier[sources[k]]; });
}

template <class Space, class Offset, class Ordinal>
Fault split_rows(const Space& exec, const RawPattern<Offset, Ordinal> p, Ordinal* below) {
  Fault missing = no_fault;
  Kokkos::parallel_reduce(
      "weft::solve::split", indices(exec, p.num_rows),
      KOKKOS_LAMBDA(std::int64_t row, Fault & first) {
        const Ordinal* columns = p.entries + p.row_map[row];
        const auto length = Ordinal(p.row_map[row + 1] - p.row_map[row]);
        // A lower triangle's rows end at the diagonal.
        const Ordinal count = length > 0 && columns[length - 1] == row
                                  ? length - 1
                                  : count_below(columns, length, Ordinal(row));
        below[row] = count;
        if (count == length || columns[count] != row) {
          first = lesser(first, row * flaws + missing_pivot);
        }
      },
      Kokkos::Min<Fault>(missing));
  return missing;
}

template <class Space, class Offset, class Ordinal>
Canonical<Space, Offset, Ordinal> Canonical<Space, Offset, Ordinal>::make(
    const Space& exec, const Pattern& blocks, int block_size, bool transposed, Arena& arena) {
  if (blocks.num_rows > largest<Ordinal> / block_size ||
      blocks.nnz > largest<Offset> / block_size / block_size) {
    throw Error(ErrorCode::index_overflow,
                "A has " + with_commas(blocks.num_rows) + " block rows and " +
                    with_commas(blocks.nnz) + " blocks of " + shape_text(block_size, block_size) +
                    ", whose elements its index types cannot count; use 64-bit indices");
  }
  Canonical c;
  c.rows.pattern = blocks;
  bool sorted = survey(exec, blocks);
  const Ordinal n = blocks.num_rows * block_size;
  if (blocks.nnz == 0) {
    auto* row_map = arena.take<Offset>(std::int64_t(n) + 1);
    fill_zero(exec, row_map, std::int64_t(n) + 1);
    c.rows.pattern = {row_map, nullptr, n, n, 0};
  } else {
    if (transposed) {
      transpose_rows(exec, c.rows, arena);
      sorted = sorted || survey(exec, c.rows.pattern);
    }
    if (block_size > 1) expand_blocks(exec, c.rows, block_size, transposed, arena);
    if (!sorted) sort_rows(exec, c.rows, arena);
    c.borrowed = c.rows.sources == nullptr;
  }
  auto* below = arena.take<Ordinal>(n);
  c.missing = split_rows(exec, c.rows.pattern, below);
  c.below = below;
  return c;
}

}  // namespace weft::detail::solving
