// What the passes over the patterns hand to each other and to the value kernels.
#pragma once

#include <weft/core/raw_csr.hpp>
#include <weft/spgemm/host/tuning.hpp>
#include <weft/spgemm/host/word_table.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace weft::detail::host {

/// How the products of a row find their slots in C's row. Every method adds them in the order in
/// which A and B store them, starting from zero, so all give the same bits.
enum class Method : std::uint8_t {
  ranked,        ///< No map: each column is looked up in a WordTable.
  masks,         ///< For each entry of A, a bit for each slot: set where its row of B lands.
  narrow_slots,  ///< A 16-bit slot for each product.
  wide_slots,    ///< A 32-bit slot for each product.
};

/// The bytes of mask that one entry of A has in a row of C with `count` entries.
constexpr std::int64_t mask_stride(std::int64_t count) {
  return std::int64_t(std::uint64_t(count + 7) / 8);
}

/// Whether masks serve a row of A with `length` entries, given its entries in C and its products.
constexpr bool masks_suit(std::int64_t length, std::int64_t count, std::int64_t products) {
  return length <= tuning::most_masked_entries &&
         length * (mask_stride(count) - tuning::mask_bytes_per_entry) <= products;
}

/// A row of C without gaps, such as a full one, needs neither map nor table.
template <class Ordinal>
bool is_unbroken(const Ordinal* columns, std::int64_t count) {
  return columns[count - 1] - columns[0] == count - 1;
}

struct RowPlan {
  Method method;
  bool repeats;  ///< The row of A has the same columns as the one before.
};

/// Both arrays are null when every row is ranked. Rows of the same structure share one map.
struct Plan {
  RowPlan* rows = nullptr;
  const std::byte** maps = nullptr;
};

/// B's rows as (word, mask) pairs; or, without masks, as its own columns.
template <class Offset, class Ordinal>
struct PackedRows {
  const Offset* row_map = nullptr;
  const Ordinal* items = nullptr;
  const std::uint32_t* masks = nullptr;
};

/// B's pattern with a bit for each place. A vector may be read from the start of any row.
struct BitMatrix {
  const std::uint32_t* words = nullptr;
  std::int64_t stride = 0;  ///< The words in a row: a power of two, at most 32.

  const std::uint32_t* row(std::int64_t i) const { return words + i * stride; }
  /// Where a row's second vector starts. A row without one repeats its first.
  std::int64_t upper_half() const { return stride > 16 ? 16 : 0; }
};

/// A row of B as a model row with the same relative columns, above its own first column. So the
/// difference of two shapes is small only if they have one model.
using Shape = std::uint64_t;

constexpr Shape make_shape(std::int64_t model, std::int64_t first) {
  return Shape(model) << 32 | Shape(first);
}

constexpr std::int32_t first_column(Shape shape) {
  return std::int32_t(shape);
}

/// The two patterns, and what the survey has decided about them.
template <class Offset, class Ordinal>
struct Operands {
  RawPattern<Offset, Ordinal> a;
  RawPattern<Offset, Ordinal> b;
  PackedRows<Offset, Ordinal> packed;
  const Shape* shapes = nullptr;  ///< For each row of B, or null.
  bool blocked = false;           ///< Many rows of B have the same columns as the one before.
  bool masks_allowed = false;
  bool sifting_pays = false;  ///< Masks are allowed, and a table would not read far less of B.
  BitMatrix bits{};           ///< Null unless B has few columns.
};

/// Of A's entries [begin, end).
template <class Offset, class Ordinal>
std::int64_t count_products(const Operands<Offset, Ordinal>& in, std::int64_t begin,
                            std::int64_t end) {
  std::int64_t products = 0;
  for (std::int64_t entry = begin; entry < end; ++entry) {
    const Offset* row = in.b.row_map + in.a.entries[entry];
    products += row[1] - row[0];
  }
  return products;
}

/// What the first pass leaves for the second. The arrays are null if the plan's are.
template <class Ordinal>
struct KeptRows {
  const Ordinal** columns = nullptr;  ///< Null for a row that must be found again.
  Ordinal* shifts = nullptr;          ///< To add to the columns, which may be a twin's.
};

/// Consecutive rows that one worker takes.
struct Chunk {
  std::int64_t begin = 0;
  std::int64_t end = 0;
  std::int64_t work = 0;
  std::int64_t row_products = 0;  ///< At least those of its heaviest row.
  std::int64_t entries = 0;       ///< Of C, in its rows.
  bool scattered = false;         ///< They jump about in B, so B's rows are worth fetching ahead.
};

/// Computes the values of rows [begin, end) of a chunk. The table is empty or holds the last of
/// them, ranked; it is left empty.
template <class Ordinal>
using RowFiller =
    std::function<void(std::int64_t begin, std::int64_t end, bool scattered, WordTable<Ordinal>&)>;

}  // namespace weft::detail::host
