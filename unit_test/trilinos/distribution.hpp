// Spreads a matrix that every rank knows over the ranks, and checks a result against one.
#pragma once

#include <gallery/pde.hpp>
#include <support/host_matrix.hpp>

#include <gtest/gtest.h>

namespace weft::test {

using Matrix = gallery::TpetraMatrix;
using Distributed = Teuchos::RCP<Matrix>;
using Map = Teuchos::RCP<const Matrix::map_type>;

int rank();
int num_ranks();

enum class Layout {
  blocks,
  cyclic,
  last_rank,  ///< The others have nothing.
  odd_ranks,  ///< The even ones have nothing, if there are others.
  scrambled,  ///< Random owners, each with its indices in random order.
};

Map make_map(Layout layout, Index size);

/// How the rows and columns of a matrix are stored.
enum class Storage {
  plain,
  shared_rows,       ///< Every rank has every row, with some of its entries.
  backward_columns,  ///< The column map holds all columns, last first.
};

/// Takes the real parts.
Distributed distribute(const HostMatrix& a, const Map& range, const Map& domain,
                       Storage storage = Storage::plain);

/// The whole matrix on every rank, with sorted rows. Collective.
HostMatrix gather(const Matrix& A);

/// Fill complete on these maps, with sorted local rows and a working importer. Collective.
testing::AssertionResult is_finished(const Matrix& C, const Map& range, const Map& domain);

/// The bytes that this rank has sent from point to point.
std::size_t bytes_sent();

}  // namespace weft::test
