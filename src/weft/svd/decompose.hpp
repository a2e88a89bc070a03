// The kernel around the rotations: loads and scales each block, and writes whichever results are
// wanted. A block is in scratch before any of its results is written, so they may replace it.
#pragma once

#include <weft/batched/faults.hpp>
#include <weft/batched/operands.hpp>
#include <weft/svd/rotations.hpp>

namespace weft::detail::jacobi {

template <class Scalar>
struct Decompose {
  using Real = batched::RealOf<Scalar>;
  using Cause = batched::Cause;
  static constexpr int resident_teams = 3;
  static constexpr int digits = std::numeric_limits<Real>::digits;

  /// Results without data are not wanted.
  batched::RawBlocks<const Scalar> a;
  batched::RawBlocks<Scalar> u{}, v{}, inverse{};
  RawDense<Real> s{};
  int* ranks = nullptr;
  Real cutoff = 0;

  // Set by launch().
  batched::FaultSink faults{};
  Arrangement shape{};
  bool adjoint = false;  ///< Whether the blocks above are the transposes of wide ones.
  int turns = 1;         ///< The blocks that a group of lanes takes, one after another.

  /// A power of two, as two factors since it may itself be out of range.
  struct Scale {
    Real first, second;

    KOKKOS_FORCEINLINE_FUNCTION explicit Scale(int exponent)
        : first(std::ldexp(Real(1), exponent / 2)),
          second(std::ldexp(Real(1), exponent - exponent / 2)) {}
    template <class T>
    KOKKOS_FORCEINLINE_FUNCTION T operator()(const T& x) const {
      return x * first * second;
    }
  };

  /// Shares the elements of a block among its lanes, in the order of memory.
  template <class Block, class T, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each(const Block& block, const RawDense<T>& like,
                                                   const Visit& visit) {
    const int line = int(like.by_columns() ? like.num_rows : like.num_cols);
    WEFT_KEEP_ROLLED
    for (int e = block.lane(); e < int(like.num_rows * like.num_cols); e += block.lanes()) {
      visit(like.by_columns() ? e % line : e / line, like.by_columns() ? e / line : e % line);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Scalar oriented(const Scalar& x) const {
    return batched::either(adjoint, batched::conjugated(x), x);
  }

  /// Returns the exponent of the scale. A block past the last, or not finite, is loaded as zeros.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION int load(const Block& block, std::int64_t index,
                                       batched::FaultKey& fault) const {
    Real most = 0;
    int finite = 1;
    for_each(block, a.first, [&](int i, int j) {
      const Scalar x = index < a.count ? oriented(a(index, i, j)) : Scalar(0);
      block.column(j)[i] = x;
      most = greater(most, batched::magnitude(x));
      finite &= int(batched::is_finite(x));
      if (shape.rows + i < shape.height) block.column(j)[shape.rows + i] = Scalar(i == j ? 1 : 0);
    });
    most = block.over_block(most, Greatest());
    finite = block.over_block(finite, Common());
    if (finite == 0) fault = lesser(fault, faults.key(index, Cause::not_finite));
    int exponent = 0;
    if (finite != 0) std::frexp(most, &exponent);
    exponent = digits - 1 - exponent;
    const Scale scale(exponent);
    for_each(block, a.first, [&](int i, int j) {
      block.column(j)[i] = finite != 0 ? scale(block.column(j)[i]) : Scalar(0);
    });
    return exponent;
  }

  /// Writes the values in descending order, and notes each column's place. False on overflow.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION bool write_values(const Block& block, std::int64_t index,
                                                const Scale& unscale) const {
    bool finite = true;
    for (int j = block.lane(); j < shape.cols; j += block.lanes()) {
      const Real own = block.value(j);
      int place = 0;
      for (int k = 0; k < shape.cols; ++k) {
        place += int(block.value(k) > own || (block.value(k) == own && k < j));
      }
      block.note(j) = Real(place);
      s(index, place) = unscale(own);
      finite = finite && batched::is_finite(unscale(own));
    }
    return finite;
  }

  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION static void write_vectors(const Block& block, std::int64_t index,
                                                        const batched::RawBlocks<Scalar>& to,
                                                        int first_row) {
    for_each(block, to.first, [&](int i, int j) {
      to(index, i, int(batched::real_part(block.note(j)))) = block.column(j)[first_row + i];
    });
  }

  /// Notes the inverse of each singular value that counts.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION void invert_values(const Block& block, std::int64_t index) const {
    Real least = 0;
    for (int j = 0; j < shape.cols; ++j) least = greater(least, cutoff * block.value(j));
    for (int j = block.lane(); j < shape.cols; j += block.lanes()) {
      block.note(j) = block.value(j) > least ? 1 / block.value(j) : Real(0);
    }
    if (ranks == nullptr || block.lane() != 0) return;
    int rank = 0;
    for (int j = 0; j < shape.cols; ++j) rank += int(block.value(j) > least);
    ranks[index] = rank;
  }

  /// False on overflow.
  template <class Block>
  KOKKOS_FORCEINLINE_FUNCTION bool write_inverse(const Block& block, std::int64_t index,
                                                 const Scale& scale) const {
    bool finite = true;
    for_each(block, inverse.first, [&](int r, int c) {
      Scalar sum = 0;
      for (int j = 0; j < shape.cols; ++j) {
        const Scalar* column = block.column(j);
        sum += column[shape.rows + r] * batched::real_part(block.note(j)) *
               batched::conjugated(column[c]);
      }
      inverse(index, r, c) = oriented(scale(sum));
      finite = finite && batched::is_finite(scale(sum));
    });
    return finite;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const Columns<Scalar, Team> block(team, shape);
    const std::int64_t group =
        shape.whole_team ? team.rank()
                         : (global_warp(team) * Team::width + team.lane()) / block.lanes();
    const bool only_rotates = shape.whole_team && team.warp() > 0;
    batched::FaultKey fault = batched::no_fault;
    for (int turn = 0; turn < (Team::width == 1 ? turns : 1); ++turn) {
      const std::int64_t index = group * turns + turn;
      const bool live = index < a.count;
      if (!any_lane(team, live)) break;
      const int exponent = only_rotates ? 0 : load(block, index, fault);
      if (!block.orthogonalise()) fault = lesser(fault, faults.key(index, Cause::no_convergence));
      if (only_rotates) break;
      block.normalise();
      bool finite = true;
      if (inverse.first.data != nullptr) {
        if (live) invert_values(block, index);
        team.sync();
        if (live) finite = write_inverse(block, index, Scale(exponent));
      } else if (live) {
        finite = write_values(block, index, Scale(-exponent));
      }
      if (u.first.data != nullptr) {
        block.complete(live);
        if (live) write_vectors(block, index, u, 0);
        if (live) write_vectors(block, index, v, shape.rows);
      }
      if (!finite) fault = lesser(fault, faults.key(index, Cause::overflow));
    }
    faults.report(team, fault);
  }

  /// The blocks have rows and columns.
  template <class Space>
  void launch(const Space& exec, batched::FaultSink sink) {
    constexpr int width = Team<Space>::width;
    faults = sink;
    adjoint = a.first.num_rows < a.first.num_cols;
    if (adjoint) {
      a = a.transposed();
      inverse = inverse.transposed();
      std::swap(u, v);
    }
    const int rows = int(a.first.num_rows);
    const int cols = int(a.first.num_cols);
    const bool vectors = u.first.data != nullptr || inverse.first.data != nullptr;
    int pairs = 1;
    while (pairs < lesser(cols / 2, width)) pairs *= 2;
    // Odd multiples of the lanes put a warp's columns, and its blocks, in different banks.
    const auto arrange = [&](int sharing) {
      const int height = rows + (vectors ? cols : 0);
      const int lanes = lesser(pairs * sharing, width);
      const int pitch =
          (divide_up(height + Columns<Scalar, Team<Space>>::extra_rows, sharing) | 1) * sharing;
      const int size = (divide_up(cols * pitch, lanes) | 1) * lanes;
      shape = {rows, cols, height, sharing, lanes, pitch, size, pairs * sharing > width};
    };
    const auto warp_bytes = [&] {
      return width / shape.block_lanes * shape.block_size * int(sizeof(Scalar));
    };
    const int room = Team<Space>::scratch_limit(exec) - collective_bytes;
    const auto wants_lanes = [&] {
      const int lanes = pairs * shape.pair_lanes;
      const int own_rows = divide_up(rows, shape.pair_lanes);
      const bool idle = a.count * lanes * tuning::threads_per_busy_lane < exec.concurrency();
      if (lanes >= width) return width > 1 && idle && own_rows > tuning::team_rows_per_lane;
      return own_rows > (idle ? tuning::idle_rows_per_lane : tuning::rows_per_lane) ||
             warp_bytes() > room;
    };
    arrange(1);
    while (wants_lanes()) arrange(2 * shape.pair_lanes);
    if (width == 1) turns = divide_up(tuning::host_elements, rows * cols);
    const std::int64_t tasks = divide_up(a.count, turns * (width / shape.block_lanes));
    LaunchShape teams = warp_shape(exec, tasks, tuning::warps, warp_bytes() + collective_bytes);
    if (shape.whole_team) {
      teams = {a.count, pairs * shape.pair_lanes / width, warp_bytes() + collective_bytes};
    }
    Team<Space>::launch(exec, "weft::svd::decompose", teams, *this);
  }
};

}  // namespace weft::detail::jacobi
