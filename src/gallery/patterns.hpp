// The families of patterns from which the cases are made. Grids have n points a side, numbered with
// the last coordinate running fastest.
#pragma once

#include <gallery/assembly.hpp>

namespace weft::gallery {

/// The 5-point (2D) or 7-point (3D) stencil.
Matrix star(Index n, int dims);

/// The 27-point stencil.
Matrix box(Index n);

/// The map from a 3D grid's points to its 3 x 3 x 3 aggregates.
Matrix aggregates(Index n);

/// One random point in each cell of a 3D grid, joined to all points within 1.6.
Matrix cloud(Index n);

/// The vertex graph of an irregular tetrahedral mesh of a cube, numbered by an advancing front. A
/// vertex inside has from 6 to 26 neighbours, 14 on average.
Matrix tetrahedra(Index n);

/// R-MAT (0.57, 0.19, 0.19, 0.05) with 2^scale vertices and `degree` draws for each.
Matrix rmat(int scale, int degree);

/// `degree` uniform draws in each row.
Matrix scattered(Index num_rows, Index num_cols, int degree);

}  // namespace weft::gallery
