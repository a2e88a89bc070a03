// Each worker takes an equal share of the rows. It checks a tile of them, and then multiplies it by
// one panel of dense columns after another, while it is in cache.
#pragma once

#include <weft/apply/host/panels.hpp>

namespace weft::detail::applying::cpu {

/// Whether these rows' offsets and columns are in order and in range.
template <class Offset, class Ordinal>
bool is_valid(const RawPattern<Offset, Ordinal>& a, RowRange rows) {
  using Unsigned = std::make_unsigned_t<Ordinal>;
  bool valid = false;
  with_best_ops<Ordinal>([&](auto) {
    Offset falls = 0;
    for (std::int64_t row = rows.begin; row < rows.end; ++row)
      falls |= Offset(a.row_map[row + 1] < a.row_map[row]);
    const std::int64_t begin = a.row_map[rows.begin];
    const std::int64_t end = a.row_map[rows.end];
    if (falls != 0 || begin < 0 || end > a.nnz) return;
    Unsigned most = 0;
    for (std::int64_t k = begin; k < end; ++k) most = std::max(most, Unsigned(a.entries[k]));
    valid = begin == end || most < Unsigned(a.num_cols);
  });
  return valid;
}

/// Calls visit(rows) for each tile, on up to `threads` workers. An entry stands for `area`
/// elements, each of which takes `products` multiplications.
template <class Offset, class Ordinal, class Visit>
bool each_tile(const host::Workers& workers, const char* label, int threads,
               const RawPattern<Offset, Ordinal>& a, Trust trust, double area, double products,
               const Visit& visit) {
  if (a.row_map[0] != 0 || a.row_map[a.num_rows] != a.nnz) return false;
  const double row_weight = 1 + double(a.nnz) / double(a.num_rows) * area;
  const std::int64_t tile = 1 + std::int64_t(tuning::tile_elements / row_weight);
  std::atomic<bool> valid = true;
  const int shares = workers_for(threads, a, area * products);
  const int pieces = pieces_for(shares, a, area * products);
  share_pieces(workers, label, shares, pieces, [&](std::int64_t piece) {
    const std::int64_t end = first_row_of(a, piece + 1, pieces);
    for (std::int64_t row = first_row_of(a, piece, pieces); row < end; row += tile) {
      const RowRange rows{row, std::min(row + tile, end)};
      if (trust == Trust::no && !is_valid(a, rows)) {
        valid = false;
        return;
      }
      visit(rows);
    }
  });
  return valid;
}

/// A vector times blocks of two rows or more: three rows at a time, and then two.
template <int quads, class Panel>
void multiply_block_rows(const Panel& panel, int height) {
  const int threes = height - (3 - height % 3) % 3 * 2;
  panel.template multiply_block_rows<3, quads>(0, threes);
  panel.template multiply_block_rows<2, quads>(threes, height);
}

/// One tile's product with all dense columns, in the widest panels that fit.
template <class Scalar, class Offset, class Ordinal>
class TileProduct {
 public:
  using Matrix = typename RowKernels<Scalar, Offset, Ordinal>::Matrix;

  TileProduct(const Matrix& a, const DenseUpdate<Scalar>& job, RowRange rows)
      : a_(a), rest_(job), rows_(rows) {}

  void run() {
    if (rest_.x.num_cols == 1 && rest_.x.row_stride == 1) {
      take<1, true>();
    } else if (rest_.x.col_stride == 1 && rest_.y.col_stride == 1) {
      if constexpr (std::is_floating_point_v<Scalar>) {
        if (a_.block == BlockShape() && host::best_isa() == host::Isa::avx512) take<widest, true>();
        take<wide, true>();
      }
      take<4, true>();
    }
    take<4, false>();
    take<1, false>();
  }

 private:
  static constexpr int wide = tuning::panel_bytes / sizeof(Scalar);
  static constexpr int widest = tuning::widest_panel_bytes / sizeof(Scalar);

  template <int width, bool contiguous>
  void take() {
    while (rest_.y.num_cols >= width) {
      multiply<width, contiguous>();
      rest_.y.num_cols -= width;
      if (rest_.y.num_cols == 0) return;
      rest_.x.data += width * rest_.x.col_stride;
      rest_.y.data += width * rest_.y.col_stride;
    }
  }

  /// Each kernel is a function of its own, which keeps its loop's variables in registers.
  template <int width, bool contiguous>
  void multiply() const {
    const auto run = [&](const auto& kernel) {
      constexpr auto isa = width > 4 ? host::Isa::avx512 : host::Isa::avx2;
      with_best_ops<Scalar, isa>([&]<class Ops>(Ops ops) {
        if constexpr (width < widest || Ops::has_vectors)
          kernel(ops, Panel<Ops, Scalar, Offset, Ordinal, width, contiguous>(a_, rest_, rows_));
      });
    };
    if (a_.block != BlockShape()) {
      if constexpr (width < widest)
        run([&](auto ops, const auto& panel) { multiply_blocks<width, contiguous>(ops, panel); });
    } else if (a_.sources != nullptr) {
      run([](auto, const auto& panel) { panel.gather_rows(); });
    } else {
      run([](auto, const auto& panel) { panel.multiply_rows(); });
    }
  }

  template <int width, bool contiguous, class Ops, class Panel>
  void multiply_blocks(Ops, const Panel& panel) const {
    const auto [height, columns] = a_.block;
    int done = 0;
    if constexpr (has_x86_packs<Ops, Scalar> && contiguous) {
      if constexpr (width == 1) {
        if (a_.sources == nullptr && height > 1 && columns <= 8) {
          return columns <= 4 ? multiply_block_rows<1>(panel, height)
                              : multiply_block_rows<2>(panel, height);
        }
      }
      done = height / 3 * 3;
      panel.template multiply_blocks<3>(0, done);
    }
    panel.template multiply_blocks<1>(done, height);
  }

  const Matrix& a_;
  DenseUpdate<Scalar> rest_;
  RowRange rows_;
};

template <class Scalar, class Offset, class Ordinal>
bool RowKernels<Scalar, Offset, Ordinal>::multiply(const host::Workers& workers, const Matrix& a,
                                                   Trust trust, const DenseUpdate<Scalar>& job) {
  const double area = double(a.block.height) * a.block.width;
  return each_tile(workers, "weft::apply::multiply", workers.concurrency(), a.pattern, trust, area,
                   double(job.y.num_cols), [&](RowRange rows) {
                     TileProduct<Scalar, Offset, Ordinal>(a, job, rows).run();
                   });
}

template <class Scalar, class Offset, class Ordinal>
bool RowKernels<Scalar, Offset, Ordinal>::multiply_transposed(const host::Workers& workers,
                                                              const Pattern& a, Trust trust,
                                                              const VectorUpdate<Scalar>& job) {
  return each_tile(workers, "weft::apply::multiply", 1, a, trust, 1, 1, [&](RowRange rows) {
    with_best_ops<Scalar>([&]<class Ops>(Ops) {
      const VectorUpdate<Scalar> own = job;  // No store can alias it.
      if (rows.begin == 0) scale_range(own.y, 0, a.num_cols, own.beta);
      each_row(a, rows, [&](std::int64_t row, std::int64_t begin, std::int64_t length) {
        const Scalar factor = own.alpha * own.x[row];
        const Ordinal* columns = a.entries + begin;
        const Scalar* values = own.values + begin;
        const auto add = [&](std::int64_t e) {
          host::multiply_add<Ops::fuses>(own.y[columns[e]], conjugate_if(own.conjugated, values[e]),
                                         factor);
        };
        in_fours(length, add, [&](std::int64_t e) { fetch_ahead(values + e, columns + e); });
      });
    });
  });
}

template <class Scalar, class Offset, class Ordinal>
bool RowKernels<Scalar, Offset, Ordinal>::sample(const host::Workers& workers, const Pattern& c,
                                                 Trust trust, const SampledUpdate<Scalar>& job) {
  const int threads = workers.concurrency();
  const auto inner = double(job.u.num_cols);
  return each_tile(workers, "weft::apply::sample", threads, c, trust, 1, inner, [&](RowRange rows) {
    with_best_ops<Scalar>([&]<class Ops>(Ops) {
      const SampledUpdate<Scalar> own = job;  // No store can alias it.
      const bool contiguous = own.u.col_stride == 1 && own.v.row_stride == 1;
      each_row(c, rows, [&](std::int64_t row, std::int64_t begin, std::int64_t length) {
        const Scalar* u = &own.u(row, 0);
        for (std::int64_t k = begin; k < begin + length; ++k) {
          const Scalar* v = &own.v(0, c.entries[k]);
          update(own.values[k], own.alpha,
                 contiguous ? dot<Ops>(own.u.num_cols, u, 1, v, 1)
                            : dot<Ops>(own.u.num_cols, u, own.u.col_stride, v, own.v.row_stride),
                 own.beta);
        }
      });
    });
  });
}

}  // namespace weft::detail::applying::cpu
