// Kokkos Kernels 3's sptrsv and spiluk on a host, by levels with a thread to a row.
#pragma once

#include "ops/solve_peers.hpp"

#include <KokkosKernels_Handle.hpp>
#include <KokkosSparse_spiluk.hpp>
#include <KokkosSparse_sptrsv.hpp>

#include <memory>
#include <optional>

namespace bench::ops {
namespace kk {

using namespace KokkosSparse::Experimental;

using Space = Kokkos::DefaultHostExecutionSpace;
using Memory = Kokkos::HostSpace;
using Handle =
    KokkosKernels::Experimental::KokkosKernelsHandle<int, int, double, Space, Memory, Memory>;
template <class T>
using Array = Kokkos::View<T*, Kokkos::LayoutLeft, Kokkos::Device<Space, Memory>>;

struct Matrix {
  Array<int> row_map, entries;
  Array<double> values;

  explicit Matrix(const Csr& m)
      : row_map(static_cast<int*>(m.row_map), m.num_rows + 1),
        entries(static_cast<int*>(m.entries), m.nnz),
        values(static_cast<double*>(m.values), m.nnz) {}
  Matrix(std::int64_t rows, std::int64_t nnz)
      : row_map("row_map", rows + 1), entries("entries", nnz), values("values", nnz) {}
};

}  // namespace kk

inline SolvePeer kokkos_kernels_sptrsv(const Csr& t, bool upper, double* b, double* x) {
  const auto handle = std::make_shared<kk::Handle>();
  const kk::Matrix m(t);
  return {"kk", [=] { handle->destroy_sptrsv_handle(); },
          [=] {
            handle->create_sptrsv_handle(kk::SPTRSVAlgorithm::SEQLVLSCHD_RP, int(t.num_rows),
                                         !upper);
            kk::sptrsv_symbolic(handle.get(), m.row_map, m.entries);
          },
          [=] {
            kk::sptrsv_solve(handle.get(), m.row_map, m.entries, m.values,
                             kk::Array<double>(b, t.num_rows), kk::Array<double>(x, t.num_rows));
          }};
}

/// Nothing if its workspace, a row of integers for each row of the widest level, is over 2 GB.
inline std::optional<SolvePeer> kokkos_kernels_ilu0(const Csr& a, double* values) {
  const auto handle = std::make_shared<kk::Handle>();
  const std::int64_t n = a.num_rows;
  const kk::Matrix m(a);
  const kk::Matrix l(n, a.nnz + n);
  const kk::Matrix u(n, a.nnz + n);
  const auto analyse = [=] {
    kk::Matrix own_l = l;
    kk::Matrix own_u = u;
    handle->create_spiluk_handle(kk::SPILUKAlgorithm::SEQLVLSCHD_RP, int(n), int(a.nnz + n),
                                 int(a.nnz + n));
    kk::spiluk_symbolic(handle.get(), 0, m.row_map, m.entries, own_l.row_map, own_l.entries,
                        own_u.row_map, own_u.entries);
  };
  const auto run = [=] {
    kk::Matrix own_m = m;
    kk::Matrix own_l = l;
    kk::Matrix own_u = u;
    kk::spiluk_numeric(handle.get(), 0, own_m.row_map, own_m.entries, own_m.values, own_l.row_map,
                       own_l.entries, own_l.values, own_u.row_map, own_u.entries, own_u.values);
  };
  const auto collect = [=] {
    std::vector<double> dense(n);
    for (int i = 0; i < n; ++i) {
      for (const kk::Matrix* f : {&l, &u}) {
        for (int k = f->row_map(i); k < f->row_map(i + 1); ++k) dense[f->entries(k)] = f->values(k);
      }
      for (int k = m.row_map(i); k < m.row_map(i + 1); ++k) values[k] = dense[m.entries(k)];
    }
  };
  analyse();
  if (handle->get_spiluk_handle()->get_level_maxrows() * n > std::int64_t(1) << 29) return {};
  return SolvePeer{"kk", {}, analyse, run, collect};
}

}  // namespace bench::ops
