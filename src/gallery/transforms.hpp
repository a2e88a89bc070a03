// Patterns made from other patterns. Values are neither read nor written.
#pragma once

#include <gallery/assembly.hpp>

namespace weft::gallery {

Matrix transposed(const Matrix& a);

/// The pattern of A·B.
Matrix product(const Matrix& a, const Matrix& b);

/// Each entry becomes a dense block.
Matrix blocked(const Matrix& a, int height, int width);

/// Each node of a square pattern gets from 1 to `most` unknowns at random, densely coupled.
Matrix mixed_blocked(const Matrix& a, int most);

/// Drops each entry off the diagonal with the given probability.
Matrix thinned(const Matrix& a, double probability);

/// A square pattern whose node `order[i]` becomes node i.
Matrix renumbered(const Matrix& a, const Columns& order);

/// A square pattern with its nodes in a random order.
Matrix shuffled(const Matrix& a);

/// Fills some evenly spaced rows and columns. The two sets differ, or the square would be full.
Matrix with_dense_lines(const Matrix& a, int rows, int cols);

/// Sends each column to a random one of `num_cols`.
Matrix widened(const Matrix& a, Index num_cols);

/// The same pattern with each row in a random order.
Matrix unsorted(Matrix a);

}  // namespace weft::gallery
