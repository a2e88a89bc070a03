// One-sided Jacobi: plane rotations make the columns of a tall block orthogonal, and the same
// rotations turn the identity into V. The columns' lengths are then the singular values.
//
// A group of lanes within a warp owns a block, which stays in scratch with V below it. A round of
// the tournament gives each column one partner, so the group rotates all the pairs at once, with a
// few lanes to a pair. All the lanes of a warp make every call here together. When large blocks are
// few, a team takes one: its other warps join the first for the rotations alone.
#pragma once

#include <weft/batched/scalars.hpp>
#include <weft/core/collectives.hpp>
#include <weft/svd/tuning.hpp>

namespace weft::detail::jacobi {

/// How blocks lie in scratch, and who works on them.
struct Arrangement {
  int rows, cols;  ///< There are no more columns than rows.
  int height;      ///< Of a column with its part of V, if V is wanted.
  int pair_lanes, block_lanes;
  int pitch, block_size;  ///< From one column, and one block, to the next.
  bool whole_team;        ///< Whether the warps of a team share one block.
};

template <class Scalar, class Team>
class Columns {
  using Real = batched::RealOf<Scalar>;
  static constexpr bool alone = Team::width == 1;
  static constexpr Real epsilon = batched::epsilon<Real>;

 public:
  /// A block is scaled so that its largest element is near 1/ε. Then the fourth powers below stay
  /// in range, even in float, for columns down to this squared length; shorter ones count as zero.
  static constexpr Real negligible = 64 * epsilon * epsilon;

  KOKKOS_FORCEINLINE_FUNCTION Columns(const Team& team, const Arrangement& shape)
      : team_(team),
        shape_(shape),
        data_(scratch_at<Scalar>(team, collective_bytes) +
              (shape.whole_team ? 0 : thread_of(team) / lanes() * shape.block_size)) {}

  KOKKOS_FORCEINLINE_FUNCTION int lanes() const { return alone ? 1 : shape_.block_lanes; }
  KOKKOS_FORCEINLINE_FUNCTION int lane() const { return team_.lane() & (lanes() - 1); }

  KOKKOS_FORCEINLINE_FUNCTION Scalar* column(int j) const { return data_ + j * shape_.pitch; }
  /// Two more numbers follow each column: its singular value, and one for the caller.
  static constexpr int extra_rows = 2;
  KOKKOS_FORCEINLINE_FUNCTION Real value(int j) const {
    return batched::real_part(column(j)[shape_.height]);
  }
  KOKKOS_FORCEINLINE_FUNCTION Scalar& note(int j) const { return column(j)[shape_.height + 1]; }

  template <class T, class Join>
  KOKKOS_FORCEINLINE_FUNCTION T over_block(T own, Join join) const {
    return group_reduce(team_, lanes(), own, join);
  }

  /// False if this lane's pairs were still turning in the last sweep allowed.
  KOKKOS_FORCEINLINE_FUNCTION bool orthogonalise() const {
    // With an even count the last column stays in its seat while the others go round.
    const int cols = shape_.cols;
    const int seats = (cols - 1) | 1;
    const int sharing = alone ? 1 : shape_.pair_lanes;
    const bool whole_team = !alone && shape_.whole_team;
    const int own_pair = (whole_team ? thread_of(team_) : lane()) / sharing;
    const int at_once = (whole_team ? threads_of(team_) : lanes()) / sharing;
    const auto meet = [&] { whole_team ? team_.barrier() : team_.sync(); };
    const auto any = [&](bool vote) {
      return whole_team ? team_reduce(team_, int(vote), Greatest()) != 0 : any_lane(team_, vote);
    };
    meet();
    bool turned = cols > 1;
    for (int sweep = 0; sweep < tuning::most_sweeps && any(turned); ++sweep) {
      turned = false;
      for (int round = 0; round < seats; ++round) {
        for (int first = cols % 2; first <= seats / 2; first += at_once) {
          const int pair = first + own_pair;
          const bool seated = pair <= seats / 2;
          const int p = pair == 0 ? seats : round + pair - (round + pair >= seats ? seats : 0);
          const int q = round - pair + (round < pair ? seats : 0);
          turned |= rotate(column(seated ? p : 0), column(seated ? q : 0), sharing, seated);
        }
        meet();
      }
    }
    return !turned;
  }

  /// Finds the singular values, and scales the columns of U and V to length 1. A negligible column
  /// of U becomes zero. Dividing by the length of V's column undoes the rotations' drift.
  KOKKOS_FORCEINLINE_FUNCTION void normalise() const {
    for (int j = lane(); j < shape_.cols; j += lanes()) {
      Scalar* own = column(j);
      Real singular = normalised(own, shape_.rows);
      if (shape_.height > shape_.rows) singular /= normalised(own + shape_.rows, shape_.cols);
      own[shape_.height] = singular;
    }
    team_.sync();
  }

  /// Replaces U's zero columns with unit vectors orthogonal to the rest. A lane owns some rows.
  KOKKOS_FORCEINLINE_FUNCTION void complete(bool wanted) const {
    for (int j = 0; j < shape_.cols; ++j) {
      const bool missing = wanted && value(j) == 0;
      if (!any_lane(team_, missing)) continue;
      const int rows = missing ? shape_.rows : 0;
      Scalar* own = column(j);
      // The axis that the other columns cover least keeps at least 1/rows of its squared length.
      Real least = 2;
      int axis = 0;
      for (int i = lane(); i < rows; i += lanes()) {
        Real covered = 0;
        for (int k = 0; k < shape_.cols; ++k) covered += batched::squared_modulus(column(k)[i]);
        if (covered < least) axis = i;
        least = lesser(least, covered);
      }
      axis = over_block(least == over_block(least, Least()) ? axis : largest<int>, Least());
      for (int i = lane(); i < rows; i += lanes()) own[i] = Scalar(i == axis ? 1 : 0);
      // Twice is enough to orthogonalise to rounding.
      for (int step = 0; step < 2 * shape_.cols; ++step) {
        const int k = step % shape_.cols;
        if (k == j) continue;
        const Scalar along = product(column(k), own, rows);
        for (int i = lane(); i < rows; i += lanes()) own[i] -= along * column(k)[i];
      }
      const Real length = std::sqrt(batched::real_part(product(own, own, rows)));
      for (int i = lane(); i < rows; i += lanes()) own[i] *= 1 / length;
    }
    team_.sync();
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION Scalar product(const Scalar* p, const Scalar* q, int rows) const {
    Scalar sum = 0;
    for (int i = lane(); i < rows; i += lanes()) sum += batched::conjugated(p[i]) * q[i];
    return over_block(sum, Sum());
  }

  /// Returns the length that the vector had.
  KOKKOS_FORCEINLINE_FUNCTION static Real normalised(Scalar* vector, int count) {
    Real sum = 0;
    for (int i = 0; i < count; ++i) sum += batched::squared_modulus(vector[i]);
    // The margin keeps a column that rotate() found negligible from counting here.
    const Real length = sum > 2 * negligible ? std::sqrt(sum) : 0;
    const Real factor = length > 0 ? 1 / length : 0;
    for (int i = 0; i < count; ++i) vector[i] *= factor;
    return length;
  }

  /// Makes two columns orthogonal, unless they are to rounding. Returns whether it did.
  KOKKOS_FORCEINLINE_FUNCTION bool rotate(Scalar* p, Scalar* q, int sharing, bool seated) const {
    const int first = team_.lane() & (sharing - 1);
    Real pp = 0, qq = 0;
    Scalar pq = 0;
    for (int i = first; i < (seated ? shape_.rows : 0); i += sharing) {
      pp += batched::squared_modulus(p[i]);
      qq += batched::squared_modulus(q[i]);
      pq += batched::conjugated(p[i]) * q[i];
    }
    for (int step = 1; step < sharing; step *= 2) {
      pp += team_.shuffle(pp, team_.lane() ^ step);
      qq += team_.shuffle(qq, team_.lane() ^ step);
      pq += team_.shuffle(pq, team_.lane() ^ step);
    }
    const Real coupling = batched::squared_modulus(pq);
    const Real tolerance = Real(greater(shape_.rows, 4)) * epsilon * epsilon;
    if (lesser(pp, qq) <= negligible || coupling <= pp * qq * tolerance) return false;

    // The smaller of the two angles, in a form that needs no division.
    const Real gap = qq - pp;
    const Real radius = std::sqrt(gap * gap + 4 * coupling);
    const Real adjacent = std::fabs(gap) + radius;
    const Real scale = batched::inverse_root(2 * radius * adjacent);
    const Real cosine = adjacent * scale;
    const Scalar sine = pq * (gap < 0 ? -2 * scale : 2 * scale);
    const auto turn = [&](int i, const Scalar x, const Scalar y) {
      p[i] = x * cosine - batched::conjugated(sine) * y;
      q[i] = y * cosine + sine * x;
    };
    int i = first;
    if constexpr (!alone) {
      constexpr int depth = tuning::rotation_depth;
      WEFT_KEEP_ROLLED
      for (; i + (depth - 1) * sharing < shape_.height; i += depth * sharing) {
        Scalar x[depth], y[depth];
        WEFT_UNROLL
        for (int d = 0; d < depth; ++d) x[d] = p[i + d * sharing], y[d] = q[i + d * sharing];
        WEFT_UNROLL
        for (int d = 0; d < depth; ++d) turn(i + d * sharing, x[d], y[d]);
      }
    }
    WEFT_KEEP_ROLLED
    for (; i < shape_.height; i += sharing) turn(i, p[i], q[i]);
    return true;
  }

  const Team& team_;
  const Arrangement& shape_;
  Scalar* data_;
};

}  // namespace weft::detail::jacobi
