// What the code in the docs takes for granted: names for all pages, and then for each its own.
#pragma once

#include <weft/banded.hpp>
#include <weft/block_jacobi.hpp>
#include <weft/bsr_spgemm.hpp>
#include <weft/colouring.hpp>
#include <weft/convert.hpp>
#include <weft/galerkin.hpp>
#include <weft/ilu0.hpp>
#include <weft/masked.hpp>
#include <weft/operations.hpp>
#include <weft/spadd.hpp>
#include <weft/sparse_vector.hpp>
#include <weft/spgemm.hpp>
#include <weft/spgemm_add.hpp>
#include <weft/spmv.hpp>
#include <weft/sptrsv.hpp>
#include <weft/svd.hpp>
#include <weft/transpose.hpp>

namespace docs {

using Matrix = weft::CsrMatrix<double>;
using Indices = Kokkos::View<int*, Kokkos::DefaultExecutionSpace>;
using Vector = Kokkos::View<double*, Kokkos::DefaultExecutionSpace>;

extern Kokkos::DefaultExecutionSpace exec;
extern Matrix A, B, M, P;
extern Vector values, x, y;
extern int n, steps;
void update_values(const Matrix&, const Matrix& = {});

// clang-format off
namespace add_page { extern Matrix K; extern double dt, omega; }
namespace api_page { extern int num_rows, num_cols; extern Indices row_map, entries; }
namespace applying_page { extern Vector r, z; }
namespace banded_page { extern int count; }
namespace block_products_page { extern weft::BsrMatrix<double> A, P; }
namespace conversions_page {
extern Indices rows, columns;
void compute_element_matrices(const Kokkos::DefaultExecutionSpace&, const Vector&);
}
namespace cusparse_page {}
namespace galerkin_page { extern Matrix tentative; }
namespace masked_page {}
namespace matrix_market_page {}
namespace operations_page { extern Indices order; }
namespace semirings_page { extern Matrix seen; }
namespace solving_page { extern Vector r, z; }
namespace sparse_vectors_page { extern Indices indices; }
namespace svd_page { extern int count; extern double omega; extern Vector r; }
namespace transpose_page {}
// clang-format on

}  // namespace docs
