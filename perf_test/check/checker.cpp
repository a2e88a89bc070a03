#include "check/checker.hpp"

#include "check/pattern_hash.hpp"
#include "platform/arrays.hpp"

#include <limits>

namespace bench {
namespace {

/// An element of a vector, with the sum of its terms' magnitudes, which bounds its rounding error.
struct Element {
  double real;
  double imaginary;
  double magnitude;
};

using Vector = Kokkos::View<Element*, Space>;

KOKKOS_INLINE_FUNCTION double absolute(double x) {
  return x < 0 ? -x : x;
}

/// y = M·x and the hash of M's pattern. Each thread takes a run of entries, so that long rows cost
/// no more than short ones; only a row cut by the end of a run needs atomics.
struct Multiply {
  static constexpr std::int64_t run = 128;

  CsrArrays m;
  bool has_values;
  /// If it is empty, x is random, and made from the column keys: a wide matrix needs no long array.
  Vector x;
  Vector y;
  /// Gets a row that is not strictly sorted.
  Kokkos::View<std::int64_t, Space> unsorted;

  KOKKOS_INLINE_FUNCTION std::int64_t row_holding(std::int64_t k) const {
    std::int64_t low = 0;
    for (std::int64_t high = m.num_rows; high - low > 1;) {
      const std::int64_t middle = (low + high) / 2;
      (m.row_map[middle] <= k ? low : high) = middle;
    }
    return low;
  }

  KOKKOS_INLINE_FUNCTION void add_term(Element& sum, std::int64_t k, std::int64_t col,
                                       std::uint64_t key) const {
    const double random = 0.5 + double(std::int64_t(key >> 11)) * 0x1p-53;
    const Element factor = x.size() == 0 ? Element{random, 0, random} : x(col);
    const double real = m.parts[m.is_complex ? 2 * k : k];
    const double imaginary = m.is_complex ? m.parts[2 * k + 1] : 0;
    sum.real += real * factor.real - imaginary * factor.imaginary;
    sum.imaginary += real * factor.imaginary + imaginary * factor.real;
    sum.magnitude += (absolute(real) + absolute(imaginary)) * factor.magnitude;
  }

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t task, std::uint64_t& hash) const {
    const std::int64_t first = task * run;
    const std::int64_t last = first + run < m.nnz ? first + run : m.nnz;
    std::int64_t k = first;
    for (std::int64_t row = row_holding(first); k < last; ++row) {
      const std::int64_t begin = m.row_map[row];
      const std::int64_t end = m.row_map[row + 1];
      std::int64_t previous = k > begin ? m.entries[k - 1] : -1;
      std::uint64_t keys = 0;
      bool sorted = true;
      Element sum{0, 0, 0};
      for (; k < end && k < last; ++k) {
        const std::int64_t col = m.entries[k];
        const std::uint64_t key = column_key(col);
        sorted &= previous < col;
        previous = col;
        keys += key;
        if (has_values) add_term(sum, k, col, key);
      }
      hash += row_key(row) * keys;
      if (!sorted) Kokkos::atomic_exchange(&unsorted(), row);
      if (begin >= first && end <= last) {
        y(row) = sum;
      } else {
        Kokkos::atomic_add(&y(row).real, sum.real);
        Kokkos::atomic_add(&y(row).imaginary, sum.imaginary);
        Kokkos::atomic_add(&y(row).magnitude, sum.magnitude);
      }
    }
  }
};

constexpr std::int64_t no_row = -1;

/// The last row for which `is_bad` holds, or no_row.
template <class IsBad>
struct FindRow {
  IsBad is_bad;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row, std::int64_t& found) const {
    if (is_bad(row) && row > found) found = row;
  }

  std::int64_t among(std::int64_t rows) const {
    std::int64_t found = no_row;
    Kokkos::parallel_reduce("bench::find_row", Range(0, rows), *this,
                            Kokkos::Max<std::int64_t>(found));
    return found < 0 ? no_row : found;
  }
};

struct BadOffset {
  CsrArrays c;

  KOKKOS_INLINE_FUNCTION bool operator()(std::int64_t row) const {
    if (row == 0 && c.row_map[0] != 0) return true;
    return row == c.num_rows ? c.row_map[row] != c.nnz : c.row_map[row] > c.row_map[row + 1];
  }
};

struct BadSum {
  Vector given;
  /// Its magnitudes are the errors allowed.
  Vector wanted;

  KOKKOS_INLINE_FUNCTION bool operator()(std::int64_t row) const {
    const Element& want = wanted(row);
    const double error =
        absolute(given(row).real - want.real) + absolute(given(row).imaginary - want.imaginary);
    return want.magnitude >= 0 && !(error <= want.magnitude);
  }
};

/// Turns magnitudes into the errors allowed: the worst case for an entry of C summed in any order,
/// plus this check's own rounding. A row that overflows or holds a NaN gets -1, and is not
/// compared.
template <class Real>
void set_tolerances(const CsrArrays& a, const Vector& sums) {
  const double epsilon = std::numeric_limits<Real>::epsilon();
  const double underflow = std::numeric_limits<Real>::min() * double(a.num_cols);
  const double overflow = std::numeric_limits<Real>::max() / 4;
  Kokkos::parallel_for(
      "bench::tolerances", Range(0, a.num_rows), KOKKOS_LAMBDA(std::int64_t row) {
        const auto terms = double(a.row_map[row + 1] - a.row_map[row]);
        double& bound = sums(row).magnitude;
        bound = bound < overflow ? bound * (2 * (terms + 4) * epsilon + 1e-12) + underflow : -1;
      });
}

/// Large but finite as a float or a double, so that a library may multiply it by zero.
constexpr std::uint32_t nonsense = 0x4B4B4B4B;

void overwrite(void* data, std::size_t bytes, std::uint32_t word) {
  if (data == nullptr) return;
  auto* const words = static_cast<std::uint32_t*>(data);
  Kokkos::parallel_for(
      "bench::overwrite", Range(0, std::int64_t(bytes / sizeof *words)),
      KOKKOS_LAMBDA(std::int64_t k) { words[k] = word; });
}

[[noreturn]] void fail_at(std::int64_t row, const char* fault) {
  throw WrongResult("row " + std::to_string(row) + " " + fault);
}

}  // namespace

struct Checker::State {
  /// Returns the hash of m's pattern.
  std::uint64_t multiply(const Csr& m, bool has_values, const Vector& x, const Vector& y) const {
    overwrite(y.data(), y.size() * sizeof(Element), 0);
    Kokkos::deep_copy(unsorted, no_row);
    std::uint64_t hash = 0;
    Kokkos::parallel_reduce("bench::multiply",
                            Range(0, (m.nnz + Multiply::run - 1) / Multiply::run),
                            Multiply{CsrArrays(m), has_values, x, y, unsorted}, hash);
    return hash;
  }

  Csr shape;
  PatternSummary pattern;
  Vector wanted;
  Vector given;
  Kokkos::View<std::int64_t, Space> unsorted{"bench::unsorted"};
};

Checker::Checker(const Operands& operands, PatternSummary pattern)
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.shape = operands.product();
  state.pattern = pattern;
  state.wanted = uninitialized<Element>("bench::wanted", operands.a.num_rows);
  state.given = uninitialized<Element>("bench::given", operands.a.num_rows);
  const Vector inner = uninitialized<Element>("bench::inner", operands.b.num_rows);
  state.multiply(operands.b, true, {}, inner);
  state.multiply(operands.a, true, inner, state.wanted);
  if (operands.a.types.is_single()) {
    set_tolerances<float>(CsrArrays(operands.a), state.wanted);
  } else {
    set_tolerances<double>(CsrArrays(operands.a), state.wanted);
  }
  Kokkos::fence();
}

Checker::~Checker() = default;

void Checker::check(const Csr& c, Expect expect) const {
  const State& state = *state_;
  if (c.num_rows != state.shape.num_rows || c.num_cols != state.shape.num_cols) {
    throw WrongResult("its shape is " + std::to_string(c.num_rows) + " x " +
                      std::to_string(c.num_cols));
  }
  if (c.nnz != state.pattern.nnz) {
    throw WrongResult(std::to_string(c.nnz) + " entries in place of " +
                      std::to_string(state.pattern.nnz));
  }
  std::int64_t row = FindRow<BadOffset>{{CsrArrays(c)}}.among(c.num_rows + 1);
  if (row != no_row) fail_at(row, "has a bad offset");

  const std::uint64_t hash = state.multiply(c, expect.values, {}, state.given);
  Kokkos::deep_copy(row, state.unsorted);
  if (expect.sorted && row != no_row) fail_at(row, "is not strictly sorted");
  if (hash != state.pattern.hash) throw WrongResult("its pattern is not the reference's");
  if (!expect.values) return;
  row = FindRow<BadSum>{{state.given, state.wanted}}.among(c.num_rows);
  if (row != no_row) fail_at(row, "of C*x differs from A*(B*x)");
}

void spoil_values(const Csr& c) {
  overwrite(c.values, c.nnz * c.types.scalar_bytes(), nonsense);
  Kokkos::fence();
}

void spoil(const Csr& c) {
  overwrite(c.row_map, (c.num_rows + 1) * c.types.offset_bytes(), nonsense);
  overwrite(c.entries, c.nnz * c.types.ordinal_bytes(), nonsense);
  spoil_values(c);
}

}  // namespace bench
