// Products of some rows of a valid pattern with a panel of dense columns, whose sums stay in
// registers.
#pragma once

#include <weft/apply/host/pack.hpp>
#include <weft/apply/host/rows.hpp>
#include <weft/apply/host/sums.hpp>

namespace weft::detail::applying::cpu {

/// The first `width` dense columns of `job`. With `contiguous`, the elements of a dense row are
/// neighbours; with a width of 1, those of x's column are.
template <class Ops, class Scalar, class Offset, class Ordinal, int width, bool contiguous>
class Panel {
 public:
  using Matrix = typename RowKernels<Scalar, Offset, Ordinal>::Matrix;

  /// No store can alias the copies, so they stay in registers.
  Panel(const Matrix& a, const DenseUpdate<Scalar>& job, RowRange rows)
      : a_(a), job_(job), rows_(rows) {}

  void multiply_rows() const {
    constexpr int chains = packs == 1 ? 4 : packs == 2 ? 2 : 1;
    each_row(a_.pattern, rows_, [&](std::int64_t row, std::int64_t begin, std::int64_t length) {
      const Ordinal* columns = a_.pattern.entries + begin;
      const Scalar* values = a_.values + begin;
      const Ordinal* onward = columns + lead(begin + length);
      const auto step = [&](std::int64_t e, Sums& sums) {
        if constexpr (fetches_rows) fetch_x_row(onward[e]);
        add(sums, values[e], x_row(columns[e]));
      };
      const auto fetch = [&](std::int64_t e) { fetch_ahead(values + e, columns + e); };
      Sums sums{};
      add_row<chains>(sums, length, step, fetch);
      finish(row, sums);
    });
  }

  /// For a transposed copy.
  void gather_rows() const {
    each_row(a_.pattern, rows_, [&](std::int64_t row, std::int64_t begin, std::int64_t length) {
      const std::int64_t ahead = lead(begin + length);
      Sums sums{};
      for (std::int64_t k = begin; k < begin + length; ++k) {
        host::prefetch(a_.values + a_.sources[k + ahead], 0);
        if constexpr (fetches_rows) fetch_x_row(a_.pattern.entries[k + ahead]);
        add(sums, a_.values[a_.sources[k]], x_row(a_.pattern.entries[k]));
      }
      finish(row, sums);
    });
  }

  /// The rows of each block from `first` up to `last`, `count` at a time to share their loads.
  template <int count>
  void multiply_blocks(std::int64_t first, std::int64_t last) const {
    const std::int64_t height = a_.block.height;
    const std::int64_t columns = a_.block.width;
    const std::int64_t down = a_.sources == nullptr ? columns : 1;
    const std::int64_t across = a_.sources == nullptr ? 1 : height;
    for (std::int64_t i = first; i < last; i += count) {
      each_row(a_.pattern, rows_, [&](std::int64_t row, std::int64_t begin, std::int64_t length) {
        Sums sums[count] = {};
        for (std::int64_t k = begin; k < begin + length; ++k) {
          const Scalar* block =
              a_.values + (a_.sources == nullptr ? k : a_.sources[k]) * height * columns;
          for (std::int64_t j = 0; j < columns; ++j) {
            host::prefetch(block + (i * columns + j * count), tuning::ahead_bytes);
            const Scalar* x = x_row(a_.pattern.entries[k] * columns + j);
            each_of<count>([&](int r) { add(sums[r], block[(i + r) * down + j * across], x); });
          }
        }
        each_of<count>([&](int r) { finish(row * height + i + r, sums[r]); });
      });
    }
  }

  /// The same for a vector and blocks as they are stored, whose rows each fill `quads` packs of
  /// four.
  template <int count, int quads>
  void multiply_block_rows(std::int64_t first, std::int64_t last) const {
    using Quad = Pack<Scalar, 4>;
    const std::int64_t columns = a_.block.width;
    const std::int64_t area = a_.block.height * columns;
    const auto load = [&](Quad& quad, const Scalar* from, int q) {
      if (q + 1 < quads) return quad.load(from + 4 * q);
      load_first(quad, from + 4 * q, int(columns) - 4 * q);
    };
    if (first == last) return;
    each_row(a_.pattern, rows_, [&](std::int64_t row, std::int64_t begin, std::int64_t length) {
      for (std::int64_t i = first; i < last; i += count) {
        Quad sums[count][quads];
        const Scalar* values = a_.values + begin * area + i * columns;
        for (std::int64_t k = begin; k < begin + length; ++k, values += area) {
          each_of<(count * quads + 1) / 2>(
              [&](int line) { host::prefetch(values, tuning::ahead_bytes + 64 * line); });
          each_of<quads>([&](int q) {
            Quad x, own;
            load(x, job_.x.data + a_.pattern.entries[k] * columns, q);
            each_of<count>([&](int r) {
              load(own, values + r * columns, q);
              multiply_add<Ops>(sums[r][q], own, x);
            });
          });
        }
        each_of<count>([&](int r) {
          if constexpr (quads == 2) sums[r][0] += sums[r][1];
          const auto& of = sums[r][0].raw;
          update(job_.y(row * a_.block.height + i + r, 0), job_.alpha,
                 Scalar((of[0] + of[2]) + (of[1] + of[3])), job_.beta);
        });
      }
    });
  }

 private:
  static constexpr int lanes = contiguous ? std::min(width, register_lanes<Ops, Scalar>) : 1;
  static constexpr int packs = width / lanes;
  /// The processor itself looks far enough ahead for narrower rows.
  static constexpr bool fetches_rows = contiguous && width * sizeof(Scalar) > 64;
  using Sums = std::array<Pack<Scalar, lanes>, packs>;

  /// How far ahead entries up to `end` may look without leaving the pattern.
  std::int64_t lead(std::int64_t end) const {
    constexpr std::int64_t wanted =
        fetches_rows ? tuning::ahead_row_bytes / (width * sizeof(Scalar)) : tuning::ahead_entries;
    return end + wanted <= a_.pattern.nnz ? wanted : 0;
  }

  const Scalar* x_row(std::int64_t row) const {
    return job_.x.data + row * (contiguous && width == 1 ? 1 : job_.x.row_stride);
  }

  /// The row may lie beyond the array.
  __attribute__((always_inline)) static void fetch_row(const Scalar* array, std::size_t row,
                                                       std::size_t stride) {
#pragma GCC unroll 8
    for (std::size_t bytes = 0; bytes < width * sizeof(Scalar); bytes += 64)
      host::prefetch(array, row * stride * sizeof(Scalar) + bytes);
  }

  /// The column may belong to a tile that has not been checked yet.
  __attribute__((always_inline)) void fetch_x_row(Ordinal column) const {
    fetch_row(job_.x.data, std::size_t(column), std::size_t(job_.x.row_stride));
  }

  void add(Sums& sums, const Scalar& value, const Scalar* x) const {
    const std::int64_t step = contiguous ? lanes : job_.x.col_stride;
    Pack<Scalar, lanes> factor, own;
    fill<Ops>(factor, conjugate_if(a_.conjugated, value));
    each_of<packs>([&](int p) {
      own.load(x + p * step);
      multiply_add<Ops>(sums[p], factor, own);
    });
  }

  void finish(std::int64_t row, const Sums& sums) const {
    Scalar* y = job_.y.data + row * job_.y.row_stride;
    if constexpr (contiguous && width > 1)
      fetch_row(y, tuning::ahead_rows, std::size_t(job_.y.row_stride));
    update_packs<Ops>(y, contiguous ? lanes : job_.y.col_stride, job_.alpha, sums, job_.beta);
  }

  const Matrix a_;
  const DenseUpdate<Scalar> job_;
  const RowRange rows_;
};

}  // namespace weft::detail::applying::cpu
