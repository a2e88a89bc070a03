// Banded solves, in place, on diagonally dominant systems whose solutions are known. A figure is
// named rows x columns of the right-hand side. The contestant "async" is Weft without the wait for
// its pivots' check, which is what the peers' calls are like.
#include "ops/batch.hpp"

#include <weft/banded.hpp>

#ifdef WEFT_BENCH_CUSPARSE
#include "contestants/cusparse_support.hpp"
#endif

namespace bench::ops {
namespace {

enum class Form { one_matrix, strided, interleaved };

struct Shape {
  int rows, count;
};

/// The diagonals and then b, in one array, so that one copy restores what a peer overwrites.
struct Batch {
  Shape shape;
  Form form;
  int half;
  std::int64_t size = std::int64_t(shape.rows) * shape.count;
  std::int64_t diagonal_size = form == Form::one_matrix ? shape.rows : size;
  Kokkos::View<double*, Space> numbers{"bench::batch",
                                       std::size_t((2 * half + 1) * diagonal_size + size)};
  Kokkos::View<double*, Space> solution{"bench::solution", std::size_t(size)};

  KOKKOS_INLINE_FUNCTION double* array(int k) const { return numbers.data() + k * diagonal_size; }
  KOKKOS_INLINE_FUNCTION double* b() const { return array(2 * half + 1); }

  auto view(double* data, int columns) const {
    const bool across = form == Form::interleaved;
    return Kokkos::View<double**, Kokkos::LayoutStride, Space>(
        data,
        Kokkos::LayoutStride(shape.rows, across ? columns : 1, columns, across ? 1 : shape.rows));
  }
  auto diagonal(int k) const { return view(array(k), int(diagonal_size / shape.rows)); }

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t place) const {
    const std::int64_t step = form == Form::interleaved ? shape.count : 1;
    const std::int64_t row = place / step % shape.rows;
    const std::int64_t own = place % diagonal_size;
    double sum = 0;
    for (int d = -half; d <= half; ++d) {
      const bool inside = row + d >= 0 && row + d < shape.rows;
      const double entry = inside ? noise(own, d + half) + (d == 0 ? 2 * half + 2 : 0) : 0;
      if (own == place) array(d + half)[own] = entry;
      sum += entry * (2 + noise(place + d * step, 7));
    }
    b()[place] = sum;
    solution(place) = 2 + noise(place, 7);
  }
};

#ifdef WEFT_BENCH_CUSPARSE
using Timer = std::function<void(const char*, const std::function<void()>&)>;

void time_peers(const Batch& batch, weft::Pivoting pivoting, const Timer& time) {
  const auto run = [&](const char* name, auto buffer_size, auto solve, auto... arguments) {
    std::size_t bytes = 0;
    cuda::check(buffer_size(cuda::library(), arguments..., &bytes), name);
    const cuda::Buffer buffer = cuda::allocate(bytes);
    time(name, [&] { cuda::check(solve(cuda::library(), arguments..., buffer.get()), name); });
  };
  const auto [rows, count] = batch.shape;
  const auto d = [&](int k) { return batch.array(k); };
  const bool pivots = pivoting == weft::Pivoting::partial;
  if (batch.half == 2) {
    run("gpsvInterleavedBatch", cusparseDgpsvInterleavedBatch_bufferSizeExt,
        cusparseDgpsvInterleavedBatch, 0, rows, d(0), d(1), d(2), d(3), d(4), batch.b(), count);
  } else if (batch.form == Form::interleaved) {
    // Algorithm 0 is Thomas's, and 1 is LU with partial pivoting.
    run("gtsvInterleavedBatch", cusparseDgtsvInterleavedBatch_bufferSizeExt,
        cusparseDgtsvInterleavedBatch, int(pivots), rows, d(0), d(1), d(2), batch.b(), count);
  } else if (batch.form == Form::strided) {
    run("gtsv2StridedBatch", cusparseDgtsv2StridedBatch_bufferSizeExt, cusparseDgtsv2StridedBatch,
        rows, d(0), d(1), d(2), batch.b(), count, rows);
  } else if (pivots) {
    run("gtsv2", cusparseDgtsv2_bufferSizeExt, cusparseDgtsv2, rows, count, d(0), d(1), d(2),
        batch.b(), rows);
  } else {
    run("gtsv2_nopivot", cusparseDgtsv2_nopivot_bufferSizeExt, cusparseDgtsv2_nopivot, rows, count,
        d(0), d(1), d(2), batch.b(), rows);
  }
}
#endif

void time_shape(Contest& contest, const Batch& batch, weft::Pivoting pivoting) {
  const std::string figure =
      std::to_string(batch.shape.rows) + 'x' + std::to_string(batch.shape.count);
  if (is_timed(contest, figure)) return;
  const auto time = [&](const char* contestant, const std::function<void()>& call) {
    contest.time(
        figure, contestant,
        {[&] { Kokkos::parallel_for("bench::fill", Range(0, batch.size), batch); }, call,
         [&] { expect_equal("unknown", batch.b(), batch.solution.data(), batch.size, 1e-12); }});
  };
  const auto b = batch.view(batch.b(), batch.shape.count);
  const auto d = [&](int k) { return batch.diagonal(std::min(k, 2 * batch.half)); };
  const weft::Tridiagonal three{d(0), d(1), d(2)};
  const weft::Pentadiagonal five{d(0), d(1), d(2), d(3), d(4)};
  const Space exec;
  for (const bool waits : {true, false}) {
    weft::BandedHandle<double> handle({.check_pattern = waits});
    time(waits ? "weft" : "async", [&] {
      if (batch.half == 2) return weft::solve_pentadiagonal(exec, handle, five, b, b);
      weft::solve_tridiagonal(exec, handle, three, b, b, pivoting);
    });
  }
#ifdef WEFT_BENCH_CUSPARSE
  time_peers(batch, pivoting, time);
#endif
}

constexpr Shape one_matrix_shapes[] = {{64, 1},      {512, 1},     {2048, 1},    {16384, 1},
                                       {1 << 17, 1}, {1 << 20, 1}, {1 << 24, 1}, {512, 64},
                                       {16384, 32},  {1 << 20, 8}};
constexpr Shape batch_shapes[] = {{32, 32},     {256, 256},     {16, 1 << 20}, {64, 1 << 16},
                                  {100, 8192},  {256, 1 << 16}, {512, 4096},   {1024, 1 << 15},
                                  {4096, 1024}, {1 << 16, 8}};

template <Form form, weft::Pivoting pivoting, int half = 1>
void time_shapes(Contest& contest) {
  for (Shape shape : form == Form::one_matrix ? one_matrix_shapes : batch_shapes) {
    int& larger = shape.rows > shape.count ? shape.rows : shape.count;
    // The peers refuse fewer than three rows.
    larger = std::max(3, scaled(contest, larger));
    time_shape(contest, {shape, form, half}, pivoting);
  }
}

using weft::Pivoting;
const Operation registered[] = {
    {"gtsv", once<time_shapes<Form::one_matrix, Pivoting::partial>>},
    {"gtsv_plain", once<time_shapes<Form::one_matrix, Pivoting::none>>},
    {"gtsv_strided", once<time_shapes<Form::strided, Pivoting::none>>},
    {"gtsv_interleaved", once<time_shapes<Form::interleaved, Pivoting::partial>>},
    {"gtsv_interleaved_plain", once<time_shapes<Form::interleaved, Pivoting::none>>},
    {"gpsv", once<time_shapes<Form::interleaved, Pivoting::partial, 2>>}};

}  // namespace
}  // namespace bench::ops
