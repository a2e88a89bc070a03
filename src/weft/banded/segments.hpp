// The algebra that lets many threads solve one system.
//
// Of the columns that a run of rows touches, all but the 2·half around each of its ends are touched
// by no other row. Eliminating them leaves a *segment*: 2·half equations in the unknowns at the two
// ends. Two neighbouring segments *join* into one in the same way, by eliminating the unknowns at
// their common *edge*. Every row that holds a column takes part in its elimination, so this is
// Gaussian elimination with partial pivoting on the columns in nested-dissection order, and needs
// no part of the matrix to be regular on its own.
//
// Each step returns the place of its first zero pivot, or `sound`.
#pragma once

#include <weft/banded/systems.hpp>
#include <weft/banded/tuning.hpp>

namespace weft::detail::banded {

/// The unknowns on both sides of the place where two runs of rows meet.
template <class Scalar, int half>
struct Edge {
  Scalar x[2 * half];
};

template <class Scalar, int half>
struct Ends {
  Edge<Scalar, half> left, right;
};

template <class Number, int half_band>
struct PivotedSegments {
  using Scalar = Number;
  static constexpr int half = half_band;
  static constexpr int edge = 2 * half;
  static constexpr int band = edge + 1;
  static constexpr int length = tuning::leaf_rows;

  /// Columns: the left edge, the right edge, the right-hand side.
  struct Segment {
    Scalar rows[edge][2 * edge + 1];
  };
  /// A leaf's pivot rows. Columns: the unknowns after the pivot's, the left edge, the right-hand
  /// side.
  struct Leaf {
    Scalar rows[length - edge][2 * edge + 1];
  };
  /// A join's pivot rows. Columns: the common edge, then as in a segment.
  struct Joint {
    Scalar rows[edge][3 * edge + 1];
  };

  KOKKOS_FORCEINLINE_FUNCTION static int reduce(const Scalar (&rows)[length][band + 1], Leaf& leaf,
                                                Segment& segment) {
    // Columns: the band, the left edge, the right-hand side.
    Scalar front[band][band + edge + 1] = {};
    WEFT_UNROLL
    for (int r = 0; r < edge; ++r) {
      WEFT_UNROLL
      for (int d = 0; d < band; ++d) {
        front[r][r + d < edge ? band + r + d : r + d - edge] = rows[r][d];
      }
      front[r][band + edge] = rows[r][band];
    }
    int zero = sound;
    WEFT_UNROLL
    for (int r = edge; r < length; ++r) {
      WEFT_UNROLL
      for (int c = 0; c < band + edge; ++c) {
        front[edge][c] = batched::either(c < band, rows[r][lesser(c, band)], Scalar(0));
      }
      front[edge][band + edge] = rows[r][band];
      if (eliminate<true, 0, 1>(front) != sound) zero = lesser(zero, r - half);
      WEFT_UNROLL
      for (int c = 0; c <= 2 * edge; ++c) leaf.rows[r - edge][c] = front[0][c + 1];
      advance<band>(front);
    }
    WEFT_UNROLL
    for (int r = 0; r < edge; ++r) {
      WEFT_UNROLL
      for (int c = 0; c < edge; ++c) {
        segment.rows[r][c] = front[r][band + c];
        segment.rows[r][edge + c] = front[r][c];
      }
      segment.rows[r][2 * edge] = front[r][band + edge];
    }
    return zero;
  }

  /// The place of a zero pivot counts from the start of the common edge.
  KOKKOS_FORCEINLINE_FUNCTION static int join(Segment& left, const Segment& right, Joint& joint) {
    Scalar rows[2 * edge][3 * edge + 1] = {};
    WEFT_UNROLL
    for (int r = 0; r < edge; ++r) {
      WEFT_UNROLL
      for (int c = 0; c < edge; ++c) {
        rows[r][c] = left.rows[r][edge + c];
        rows[r][edge + c] = left.rows[r][c];
        rows[edge + r][c] = right.rows[r][c];
        rows[edge + r][2 * edge + c] = right.rows[r][edge + c];
      }
      rows[r][3 * edge] = left.rows[r][2 * edge];
      rows[edge + r][3 * edge] = right.rows[r][2 * edge];
    }
    const int zero = eliminate<true, 0, edge>(rows);
    WEFT_UNROLL
    for (int r = 0; r < edge; ++r) {
      WEFT_UNROLL
      for (int c = 0; c <= 3 * edge; ++c) {
        if (c > r) joint.rows[r][c] = rows[r][c];
        if (c >= edge) left.rows[r][c - edge] = rows[edge + r][c];
      }
    }
    return zero;
  }

  /// Solves the segment of a whole system, outside which there are no unknowns. A zero pivot's
  /// place is among the first `half` rows and then the last.
  KOKKOS_FORCEINLINE_FUNCTION static int close(const Segment& segment, Ends<Scalar, half>& ends) {
    Scalar rows[edge][edge + 1];
    WEFT_UNROLL
    for (int r = 0; r < edge; ++r) {
      WEFT_UNROLL
      for (int c = 0; c <= edge; ++c) rows[r][c] = segment.rows[r][c < edge ? half + c : 2 * edge];
    }
    const int zero = eliminate<true, 0, edge>(rows);
    Edge<Scalar, half> inner;
    WEFT_UNROLL
    for (int r = 0; r < edge; ++r) inner.x[r] = rows[r][edge];
    substitute(rows, inner);
    ends = {};
    WEFT_UNROLL
    for (int c = 0; c < half; ++c) {
      ends.left.x[half + c] = inner.x[c];
      ends.right.x[c] = inner.x[half + c];
    }
    return zero;
  }

  KOKKOS_FORCEINLINE_FUNCTION static Edge<Scalar, half> split(const Joint& joint,
                                                              const Ends<Scalar, half>& ends) {
    Edge<Scalar, half> common;
    WEFT_UNROLL
    for (int r = 0; r < edge; ++r) {
      common.x[r] = joint.rows[r][3 * edge];
      WEFT_UNROLL
      for (int c = 0; c < edge; ++c) {
        common.x[r] -= joint.rows[r][edge + c] * ends.left.x[c] +
                       joint.rows[r][2 * edge + c] * ends.right.x[c];
      }
    }
    substitute(joint.rows, common);
    return common;
  }

  KOKKOS_FORCEINLINE_FUNCTION static void expand(const Leaf& leaf, const Ends<Scalar, half>& ends,
                                                 Scalar (&x)[length]) {
    Scalar all[length + edge];
    WEFT_UNROLL
    for (int c = 0; c < edge; ++c) {
      all[c] = ends.left.x[c];
      all[length + c] = ends.right.x[c];
    }
    WEFT_UNROLL
    for (int r = length - edge - 1; r >= 0; --r) {
      Scalar value = leaf.rows[r][2 * edge];
      WEFT_UNROLL
      for (int c = 2 * edge - 1; c >= 0; --c) {
        value -= leaf.rows[r][c] * all[c < edge ? edge + r + 1 + c : c - edge];
      }
      all[edge + r] = value;
    }
    WEFT_UNROLL
    for (int r = 0; r < length; ++r) x[r] = all[half + r];
  }

 private:
  /// Solves with the unit upper triangle at the start of `rows`.
  template <int columns>
  KOKKOS_FORCEINLINE_FUNCTION static void substitute(const Scalar (&rows)[edge][columns],
                                                     Edge<Scalar, half>& unknowns) {
    WEFT_UNROLL
    for (int c = edge - 1; c > 0; --c) {
      WEFT_UNROLL
      for (int r = 0; r < edge; ++r) {
        if (r < c) unknowns.x[r] -= rows[r][c] * unknowns.x[c];
      }
    }
  }
};

/// Without pivoting what is left of a tridiagonal matrix stays tridiagonal, and the same steps are
/// cyclic reduction.
template <class Number>
struct PlainSegments {
  using Scalar = Number;
  static constexpr int half = 1;
  static constexpr int length = tuning::leaf_rows;

  /// `lower` and `upper` multiply the nearest unknowns that are not yet eliminated.
  struct Equation {
    Scalar lower, diagonal, upper, b;
  };
  /// An equation divided by its diagonal.
  struct Solved {
    Scalar lower, upper, b;

    KOKKOS_FORCEINLINE_FUNCTION Scalar between(const Scalar& before, const Scalar& after) const {
      return b - lower * before - upper * after;
    }
  };
  struct Segment {
    Equation first, last;
  };
  struct Leaf {
    Solved inner[length - 2];
  };
  struct Joint {
    Solved before, after;
  };

  KOKKOS_FORCEINLINE_FUNCTION static int reduce(const Scalar (&rows)[length][4], Leaf& leaf,
                                                Segment& segment) {
    Equation all[length];
    WEFT_UNROLL
    for (int r = 0; r < length; ++r) all[r] = {rows[r][0], rows[r][1], rows[r][2], rows[r][3]};
    int zero = sound;
    WEFT_UNROLL
    for (int level = 0; level < levels; ++level) {
      const int step = 1 << level;
      WEFT_UNROLL
      for (int r = 1; r < length - 1; ++r) {
        if ((r & -r) != step) continue;
        if (!remove(all[r - step], all[r], all[lesser(r + step, length - 1)], leaf.inner[r - 1])) {
          zero = lesser(zero, r);
        }
      }
    }
    segment = {all[0], all[length - 1]};
    return zero;
  }

  KOKKOS_FORCEINLINE_FUNCTION static int join(Segment& left, Segment right, Joint& joint) {
    const bool before = remove(left.first, left.last, right.first, joint.before);
    const bool after = remove(left.first, right.first, right.last, joint.after);
    left.last = right.last;
    return before ? (after ? sound : 1) : 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION static int close(const Segment& segment, Ends<Scalar, 1>& ends) {
    Scalar rows[2][3] = {{segment.first.diagonal, segment.first.upper, segment.first.b},
                         {segment.last.lower, segment.last.diagonal, segment.last.b}};
    const int zero = eliminate<false, 0, 2>(rows);
    ends = {};
    ends.left.x[1] = rows[0][2] - rows[0][1] * rows[1][2];
    ends.right.x[0] = rows[1][2];
    return zero;
  }

  KOKKOS_FORCEINLINE_FUNCTION static Edge<Scalar, 1> split(const Joint& joint,
                                                           const Ends<Scalar, 1>& ends) {
    const Scalar after = joint.after.between(ends.left.x[1], ends.right.x[0]);
    return {{joint.before.between(ends.left.x[1], after), after}};
  }

  KOKKOS_FORCEINLINE_FUNCTION static void expand(const Leaf& leaf, const Ends<Scalar, 1>& ends,
                                                 Scalar (&x)[length]) {
    x[0] = ends.left.x[1];
    x[length - 1] = ends.right.x[0];
    WEFT_UNROLL
    for (int level = levels - 1; level >= 0; --level) {
      const int step = 1 << level;
      WEFT_UNROLL
      for (int r = 1; r < length - 1; ++r) {
        if ((r & -r) != step) continue;
        x[r] = leaf.inner[r - 1].between(x[r - step], x[lesser(r + step, length - 1)]);
      }
    }
  }

 private:
  static constexpr int levels = log2_of(length);

  /// Eliminates the unknown of `own` from its neighbours. False if its pivot is zero.
  KOKKOS_FORCEINLINE_FUNCTION static bool remove(Equation& before, const Equation& own,
                                                 Equation& after, Solved& solved) {
    const batched::Divisor<Scalar> pivot(own.diagonal);
    const Scalar up = pivot.quotient(before.upper);
    const Scalar down = pivot.quotient(after.lower);
    before = {before.lower, before.diagonal - up * own.lower, -up * own.upper,
              before.b - up * own.b};
    after = {-down * own.lower, after.diagonal - down * own.upper, after.upper,
             after.b - down * own.b};
    solved = {own.lower * pivot.inverse, own.upper * pivot.inverse, own.b * pivot.inverse};
    return own.diagonal != Scalar(0);
  }
};

}  // namespace weft::detail::banded
