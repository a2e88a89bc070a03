// Kokkos Kernels' call sequences against its own results, and its matrices in every call of Weft's.
#include <weft/interop/kokkos_kernels.hpp>

namespace handles = weft::kokkos_kernels;
namespace sparse = weft::kokkos_kernels;
namespace views = weft::kokkos_kernels;

#include <kokkos_kernels/sequences.hpp>
#include <support/compare.hpp>
#include <support/generators.hpp>
#include <support/oracle.hpp>
#include <support/recorder.hpp>
#include <support/scratch.hpp>
#include <support/typed_instance.hpp>
#include <weft/convert.hpp>
#include <weft/galerkin.hpp>
#include <weft/io.hpp>
#include <weft/masked.hpp>
#include <weft/operations.hpp>
#include <weft/spgemm_add.hpp>
#include <weft/transpose.hpp>

namespace weft::test {
namespace {

/// Kokkos Kernels 3 leaves rows unsorted, and a sum's number of columns unset.
HostMatrix mended(HostMatrix a, Index num_cols) {
  a.num_cols = num_cols;
  return product(a, identity(num_cols));
}

void expect_same_results(Sequence Sequences::*which, const HostMatrix& a, const HostMatrix& b) {
  const Crs A = upload(a), new_a = upload(Generator(1).with_new_values(a)), B = upload(b);
  const Sequence ours = sequences<KernelHandle>().*which, theirs = their_sequences().*which;
  EXPECT_TRUE(matches(ours({A}, B), mended(theirs({A}, B), b.num_cols)));
  // Kokkos Kernels 3 cannot refill a matrix.
  EXPECT_TRUE(matches(ours({A, new_a}, B), mended(theirs({new_a}, B), b.num_cols)));
}

TEST(KokkosKernels, ProductsEqualItsOwn) {
  Generator random(2);
  const HostMatrix stencil = random.stencil(9, 8, 7, true);
  for (const auto which : {&Sequences::matrix_product, &Sequences::view_product}) {
    expect_same_results(which, stencil, stencil);
    expect_same_results(which, random.uniform(70, 300, 0, 20), random.uniform(300, 45, 0, 9));
    expect_same_results(which, random.power_law(900, 700, 200), random.power_law(700, 800, 200));
  }
}

TEST(KokkosKernels, SumsEqualItsOwn) {
  Generator random(3);
  for (const auto which : {&Sequences::matrix_sum, &Sequences::view_sum}) {
    expect_same_results(which, random.uniform(70, 300, 0, 20), random.uniform(70, 300, 0, 40));
    expect_same_results(which, random.shuffled(random.power_law(500, 400, 100)),
                        random.shuffled(random.banded(500, 400, 3)));
  }
}

TEST(KokkosKernels, EmptyAndUnsortedOperandsGiveTheStructuralProduct) {
  Generator random(4);
  const HostMatrix messy =
      real_part(random.shuffled(random.with_repeats(random.uniform(30, 30, 0, 9), 30)));
  for (const auto& [a, b] : {std::pair(messy, messy), std::pair(zeros(3, 30), messy),
                             std::pair(zeros(0, 30), messy), std::pair(zeros(3, 0), zeros(0, 2))}) {
    for (const Sequence run : {matrix_product<KernelHandle>, view_product<KernelHandle>}) {
      EXPECT_TRUE(matches(run({upload(a), upload(a)}, upload(b)), product(a, b)));
    }
  }
}

class Calls : public testing::Test {
 protected:
  Calls() {
    handle.create_spgemm_handle();
    handle.create_spadd_handle();
  }

  void symbolic(const RowMap& row_map, bool transpose = false) {
    const Crs& L = transpose ? At : A;
    views::spgemm_symbolic(&handle, 20, 30, 25, L.graph.row_map, L.graph.entries, transpose,
                           B.graph.row_map, B.graph.entries, false, row_map, true);
  }

  void numeric(const RowMap& row_map, const Crs::index_type& entries,
               const Crs::values_type& values, bool transpose = false) {
    const Crs& L = transpose ? At : A;
    views::spgemm_numeric(&handle, 20, 30, 25, L.graph.row_map, L.graph.entries, L.values,
                          transpose, B.graph.row_map, B.graph.entries, B.values, false, row_map,
                          entries, values);
  }

  Generator random{5};
  const HostMatrix a = real_part(random.uniform(20, 30, 1, 6));
  const HostMatrix b = real_part(random.uniform(30, 25, 1, 6));
  const HostMatrix ab = product(a, b);
  const Crs A = upload(a), At = upload(transposed(a)), B = upload(b), Bt = upload(transposed(b));
  KernelHandle handle;
};

TEST_F(Calls, TransposeFlagsWork) {
  for (const bool left : {false, true}) {
    for (const bool right : {false, true}) {
      const Crs &L = left ? At : A, &R = right ? Bt : B;
      EXPECT_TRUE(matches(download(sparse::spgemm<Crs>(L, left, R, right)), ab));
      Crs C;
      sparse::spgemm_symbolic(handle, L, left, R, right, C);
      sparse::spgemm_numeric(handle, L, left, R, right, C);
      EXPECT_TRUE(matches(download(C), ab));
    }
  }
}

TEST_F(Calls, ConstAndUnmanagedOperandsAreTaken) {
  using Unmanaged = KokkosSparse::CrsMatrix<const double, const int, Crs::device_type,
                                            Kokkos::MemoryUnmanaged, const Crs::size_type>;
  const Unmanaged borrowed("A", 20, 30, A.nnz(), A.values, A.graph.row_map, A.graph.entries);
  EXPECT_TRUE(matches(download(sparse::spgemm<Crs>(borrowed, false, B, false)), ab));
  EXPECT_TRUE(matches(download(weft::spgemm(Space(), At, borrowed)), product(transposed(a), a)));
}

TEST_F(Calls, TheViewFormGoesWithTheMatrixFormAndWithLongerViews) {
  const RowMap row_map("row_map", 21);
  symbolic(row_map, true);
  EXPECT_TRUE(handle.get_spgemm_handle()->is_symbolic_called());
  const auto nnz = std::size_t(ab.nnz());
  Crs C("C", 20, 25, nnz, Crs::values_type("values", nnz), row_map,
        Crs::index_type("entries", nnz));
  sparse::spgemm_numeric(handle, At, true, B, false, C);
  EXPECT_TRUE(matches(download(C), ab));

  const Crs::values_type values("values", nnz + 1);
  numeric(row_map, Crs::index_type("entries", nnz + 5), values, true);
  std::vector<Value> expected = ab.values;
  expected.emplace_back(0);
  EXPECT_EQ(download<Value>(values), expected);
}

TEST_F(Calls, ASumNeedsNoShape) {
  const RowMap row_map("row_map", 21);
  views::spadd_symbolic(&handle, A.graph.row_map, A.graph.entries, A.graph.row_map, A.graph.entries,
                        row_map);
  EXPECT_EQ(download<Index>(row_map), a.row_map);
}

TEST_F(Calls, FaultsAreErrorsAfterWhichTheHandleWorks) {
  const RowMap row_map("row_map", 21);
  const Crs::index_type entries("entries", ab.nnz());
  const Crs::values_type values("values", ab.nnz());
  const auto fill = [&] { numeric(row_map, entries, values); };
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"no plan"}, fill));
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"row map", "allocate 21"},
                     [&] { symbolic(RowMap("short", 20)); }));
  symbolic(row_map);
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"entries", "has 0"},
                     [&] { numeric(row_map, {}, values); }));
  EXPECT_TRUE(throws(ErrorCode::pattern_changed, {"C"},
                     [&] { numeric(RowMap("other", 21), entries, values); }));
  Crs C;
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"20 x 30", "30 x 25"},
                     [&] { sparse::spadd_symbolic(&handle, A, B, C); }));
  fill();
  EXPECT_EQ(download<Value>(values), ab.values);
  handle.destroy_spgemm_handle();
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"create_spgemm_handle"}, fill));
}

TEST_F(Calls, TheHandleTakesWeftsOptions) {
  KernelHandle named({.backend = Backend::hipsparse});
  named.create_spgemm_handle();
  Crs C;
  EXPECT_TRUE(throws(ErrorCode::backend_unavailable, {"hipsparse"},
                     [&] { sparse::spgemm_symbolic(named, A, false, B, false, C); }));
}

TEST_F(Calls, SumsRunOnTheirInstanceAndRefillsAllocateNothing) {
  const auto instance = TypedInstance<Space>::make(false);
  const Space& exec = TypedInstance<Space>::exec(*instance);
  Crs C, D;
  sparse::spgemm_symbolic(handle, A, false, B, false, C);
  sparse::spadd_symbolic(exec, &handle, A, A, D);
  const auto record = [](const auto& call, const char* region, std::uint32_t id) {
    call();  // Kokkos sizes an instance's scratch space on first use.
    const Recorder recorder;
    call();
    EXPECT_EQ(recorder.regions.at(0).label, region);
    EXPECT_FALSE(recorder.kernels.empty());
    for (const auto& event : recorder.kernels) EXPECT_TRUE(event.label.starts_with("weft::"));
    for (const auto& events : {recorder.kernels, recorder.fences}) {
      for (const auto& event : events) EXPECT_EQ(event.instance, id) << event.label;
    }
    for (const auto& event : recorder.allocations) EXPECT_EQ(event.bytes, 0U) << event.label;
  };
  record([&] { sparse::spgemm_numeric(handle, A, false, B, false, C); }, "weft::spgemm_numeric",
         TypedInstance<Space>::make(true)->id());
  record([&] { sparse::spadd_numeric(exec, &handle, 2, A, 1, A, D); }, "weft::spadd_numeric",
         instance->id());
  EXPECT_TRUE(matches(download(D), scaled(a, 3)));
}

template <class Matrix>
void expect_every_call_to_take() {
  const Space exec;
  const HostMatrix a = from_dense({{2, 1, 0, 0}, {0, 2, 3, 0}, {0, 0, 2, 0}, {5, 0, 0, 2}});
  const HostMatrix aa = product(a, a);
  const auto A = upload<Matrix>(a), I = upload<Matrix>(identity(4));
  const auto raw = detail::raw<Space>(A, "test", "A");
  EXPECT_EQ(static_cast<const void*>(raw.pattern.row_map), A.graph.row_map.data());
  EXPECT_EQ(raw.pattern.entries, A.graph.entries.data());
  EXPECT_EQ(raw.values, A.values.data());

  const auto gives = [](const Matrix& C, const HostMatrix& c) { return matches(download(C), c); };
  EXPECT_TRUE(gives(spgemm(exec, A, A), aa));
  EXPECT_TRUE(gives(spgemm(exec, I, weft::transposed(A)), transposed(a)));
  EXPECT_TRUE(gives(spadd(exec, 2, A, 1, A), scaled(a, 3)));
  EXPECT_TRUE(gives(spgemm_add(exec, 2, A, I, 1, A), scaled(a, 3)));
  EXPECT_TRUE(gives(masked_spgemm(exec, A, A, I), masked(aa, identity(4), false)));
  EXPECT_TRUE(gives(transpose(exec, A), transposed(a)));
  EXPECT_TRUE(gives(ptap(exec, I, A), product(transposed(a), a)));
  EXPECT_TRUE(gives(rap(exec, A, I, A), aa));
  EXPECT_TRUE(gives(smooth_prolongator(exec, I, A, 3), scaled(a, -2)));
  EXPECT_TRUE(validate(exec, A));
  EXPECT_TRUE(gives(sort_and_merge(exec, upload<Matrix>(reversed(a))), a));
  EXPECT_TRUE(gives(permute(exec, A, {}, {}), a));
  EXPECT_TRUE(gives(lower_triangle(exec, upper_triangle(exec, A)), scaled(identity(4), 2)));
  EXPECT_TRUE(gives(prune(exec, A), a));
  EXPECT_TRUE(gives(scale(exec, A, diagonal(exec, A), {}), scaled(a, 2)));
  EXPECT_EQ(to_csc(exec, A).nnz(), a.nnz());
  EXPECT_EQ(to_bsr(exec, A, {2, 2}).values.size(), 16U);
  RefillHandle<Matrix> assembly;
  EXPECT_TRUE(gives(to_csr(exec, assembly, to_coo(exec, A)), a));
  const Kokkos::View<double**, Space> dense("dense", 4, 4);
  to_dense(exec, A, dense);
  EXPECT_TRUE(gives(weft::from_dense<Matrix>(exec, dense), a));
  const Scratch scratch;
  write_matrix_market(scratch.path("a.mtx"), A);
  EXPECT_TRUE(gives(read_matrix_market<Matrix>(scratch.path("a.mtx")), a));
}

TEST(KokkosKernels, EveryCallTakesItsMatrixWithoutACopy) {
#ifdef WEFT_HAS_32_32
  expect_every_call_to_take<CrsWith<int>>();
#endif
#ifdef WEFT_HAS_64_32
  expect_every_call_to_take<CrsWith<std::size_t>>();
#endif
}

}  // namespace
}  // namespace weft::test
