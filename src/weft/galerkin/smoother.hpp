// The values of I − ωD⁻¹A, which has A's pattern since A has its diagonal.
//
// A group of lanes finds a row's diagonal and scales the row while it is in cache; the whole team
// takes a long one. Nothing here relies on A being valid; the product checks that.
#pragma once

#include <weft/core/arrays.hpp>
#include <weft/core/collectives.hpp>
#include <weft/core/operation.hpp>
#include <weft/core/pattern_checks.hpp>

namespace weft::detail::smoothing {

/// The most entries that a lane takes of an average row, and of any.
inline constexpr int entries_per_lane = 4;
inline constexpr int long_row_steps = 64;
/// Enough rows to hide what a team costs to start, which on a host is a good deal.
inline constexpr int least_team_rows = 64;
inline constexpr int host_team_rows = 2048;

/// Each counts the rows from the first faulty one on, so zero means none.
struct Faults {
  std::int64_t without_diagonal;
  std::int64_t zero_diagonal;
};

template <class Scalar, class Offset, class Ordinal>
struct ScaleRows {
  static constexpr int resident_teams = sizeof(Scalar) > 8 ? 4 : 6;

  RawCsr<Scalar, Offset, Ordinal> a;
  Scalar omega;
  Scalar* values;  // Null if only the pattern is to be checked.
  Faults* faults;
  int lanes;
  int team_rows;

  struct Span {
    Offset begin = 0, end = 0;
  };

  /// Of a row's diagonal entries, the first takes the identity's one.
  struct Diagonal {
    Offset first = largest<Offset>;
    Scalar sum{};
  };

  KOKKOS_FORCEINLINE_FUNCTION Span span(std::int64_t row) const {
    if (a.pattern.row_map == nullptr) return {};
    const Offset begin = greater(a.pattern.row_map[row], 0);
    return {begin, greater(lesser(a.pattern.row_map[row + 1], a.pattern.nnz), begin)};
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION bool is_long(Span entries) const {
    return Team::width > 1 && entries.end - entries.begin > lanes * long_row_steps;
  }

  /// `stride` threads share a row, and join(value, how) combines what they have found.
  template <class Join>
  KOKKOS_FORCEINLINE_FUNCTION void scale(std::int64_t row, bool exists, Span entries, int member,
                                         int stride, const Join& join) const {
    using Unsigned = std::make_unsigned_t<Offset>;
    const Unsigned start = Unsigned(entries.begin) + member;
    Diagonal diagonal;
    for (Unsigned k = start; k < Unsigned(entries.end); k += stride) {
      if (a.pattern.entries[k] != row) continue;
      diagonal.first = lesser(diagonal.first, Offset(k));
      if (values != nullptr) diagonal.sum += a.values[k];
    }
    diagonal.first = join(diagonal.first, Least());
    if constexpr (std::is_arithmetic_v<Scalar>) {
      diagonal.sum = join(diagonal.sum, Sum());
    } else {
      diagonal.sum = Scalar{join(diagonal.sum.real(), Sum()), join(diagonal.sum.imag(), Sum())};
    }
    if (exists && member == 0 && diagonal.first == largest<Offset>) {
      Kokkos::atomic_fetch_max(&faults->without_diagonal, a.pattern.num_rows - row);
    }
    if (values == nullptr) return;
    if (exists && member == 0 && diagonal.sum == Scalar()) {
      Kokkos::atomic_fetch_max(&faults->zero_diagonal, a.pattern.num_rows - row);
    }
    for (Unsigned k = start; k < Unsigned(entries.end); k += stride) {
      values[k] =
          Scalar(Offset(k) == diagonal.first ? 1 : 0) - omega * (a.values[k] / diagonal.sum);
    }
  }

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const std::int64_t first = std::int64_t(team.rank()) * team_rows;
    const std::int64_t end = lesser(first + team_rows, a.pattern.num_rows);
    const int lane_bits = Team::width == 1 ? 0 : highest_bit(unsigned(lanes));
    const int groups = Team::width >> lane_bits;
    int long_rows = 0;
    for (std::int64_t base = first + team.warp() * groups; base < end;
         base += team.warps() * groups) {
      const std::int64_t row = base + (team.lane() >> lane_bits);
      const Span entries = row < end ? span(row) : Span();
      const bool own = row < end && !is_long<Team>(entries);
      long_rows |= row < end && !own ? 1 : 0;
      scale(row, own, own ? entries : Span(), team.lane() & (lanes - 1), 1 << lane_bits,
            [&](auto value, auto how) { return group_reduce(team, lanes, value, how); });
    }
    if (team_reduce(team, long_rows, Sum()) == 0) return;
    for (std::int64_t row = first; row < end; ++row) {
      if (!is_long<Team>(span(row))) continue;
      scale(row, true, span(row), thread_of(team), threads_of(team),
            [&](auto value, auto how) { return team_reduce(team, value, how); });
    }
  }
};

template <class Space, class Scalar, class Offset, class Ordinal>
class Smoother {
 public:
  using Csr = RawCsr<Scalar, Offset, Ordinal>;

  explicit Smoother(MemoryLedger& ledger) : arena_(ledger, "weft::smooth::workspace") {}

  /// Takes the room for `a`, which is square.
  void prepare(const RawPattern<Offset, Ordinal>& a) {
    arena_.rewind();
    arena_.reserve(Arena::bytes_for<Scalar>(a.nnz) + Arena::bytes_for<Faults>(1));
    values_ = arena_.take<Scalar>(a.nnz);
    faults_ = arena_.take<Faults>(1);
  }

  /// Throws if a row lacks its diagonal entry.
  void check_pattern(const Space& exec, const RawPattern<Offset, Ordinal>& a) const {
    run(exec, {a, nullptr}, Scalar(), nullptr, true);
  }

  /// If `checked`, it waits for the device, and throws if a row's diagonal is missing or zero.
  Csr fill(const Space& exec, const Csr& a, Scalar omega, bool checked) const {
    run(exec, a, omega, values_, checked);
    return {a.pattern, values_};
  }

  void release() { arena_.clear(); }

 private:
  void run(const Space& exec, const Csr& a, Scalar omega, Scalar* values, bool checked) const {
    using Teams = Team<Space>;
    const std::int64_t rows = a.pattern.num_rows;
    if (rows == 0) return;
    const int lanes = lanes_per_row<Space>(a.pattern, entries_per_lane);
    const int team_rows = Teams::width == 1
                              ? host_team_rows
                              : greater(Teams::max_warps * Teams::width / lanes, least_team_rows);
    if (checked) fill_zero(exec, faults_, 1);
    Teams::launch(exec, "weft::smooth::scale",
                  {divide_up(rows, team_rows), Teams::max_warps, collective_bytes},
                  ScaleRows<Scalar, Offset, Ordinal>{a, omega, values, faults_, lanes, team_rows});
    if (!checked) return;

    const Faults faults = read_back(exec, faults_);
    if (faults.without_diagonal == 0 && faults.zero_diagonal == 0) return;
    PatternChecks<typename Space::execution_space, Offset, Ordinal>::validate(exec, a.pattern, "A");
    const bool missing = faults.without_diagonal != 0;
    throw Error(ErrorCode::invalid_argument,
                "row " +
                    with_commas(rows - (missing ? faults.without_diagonal : faults.zero_diagonal)) +
                    (missing ? " of A has no diagonal entry" : " of A has zero on the diagonal") +
                    "; smoothing divides by the diagonal, so store one that is not zero");
  }

  Arena arena_;
  Scalar* values_ = nullptr;
  Faults* faults_ = nullptr;
};

}  // namespace weft::detail::smoothing
