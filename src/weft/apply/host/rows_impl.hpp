// Each worker takes an equal share of the rows, and a panel of dense columns at a time.
#pragma once

#include <weft/apply/host/rows.hpp>
#include <weft/apply/host/shares.hpp>
#include <weft/apply/host/sums.hpp>

namespace weft::detail::applying::cpu {

/// Reads some rows of a pattern, and notes any fault in them.
template <class Offset, class Ordinal>
struct RowReader {
  RawPattern<Offset, Ordinal> pattern;
  std::int64_t first, last;
  bool fault = false;

  /// Calls visit(row, its first entry, its length), while the offsets are sound.
  template <class Visit>
  void each_row(const Visit& visit) {
    std::int64_t begin = pattern.row_map[first];
    for (std::int64_t row = first; row < last; ++row) {
      const std::int64_t end = pattern.row_map[row + 1];
      if (begin < 0 || end < begin || end > pattern.nnz) [[unlikely]] {
        fault = true;
        return;
      }
      visit(row, begin, end - begin);
      begin = end;
    }
  }

  template <class Scalar>
  __attribute__((always_inline)) void fetch_ahead(const Scalar* values, std::int64_t k) const {
    host::prefetch(values + k, tuning::ahead_bytes);
    host::prefetch(pattern.entries + k, tuning::ahead_bytes);
  }

  /// Calls visit(the column of entry k), if that is in range.
  template <class Visit>
  void with_column(std::int64_t k, const Visit& visit) {
    using Unsigned = std::make_unsigned_t<Ordinal>;
    const auto column = Unsigned(pattern.entries[k]);
    if (column < Unsigned(pattern.num_cols)) [[likely]] {
      visit(std::int64_t(column));
    } else {
      fault = true;
    }
  }
};

/// Calls kernel(a reader) for each share. Both return false after a fault.
template <class Offset, class Ordinal, class Kernel>
bool read_shares(const host::Workers& workers, const char* label,
                 const RawPattern<Offset, Ordinal>& a, int shares, const Kernel& kernel) {
  if (a.row_map[0] != 0 || a.row_map[a.num_rows] != a.nnz) return false;
  std::atomic<bool> valid = true;
  workers.run(label, shares, [&](int worker) {
    RowReader<Offset, Ordinal> share{a, first_row_of(a, worker, shares),
                                     first_row_of(a, worker + 1, shares)};
    if (!kernel(share)) valid = false;
  });
  return valid;
}

/// Calls kernel(Ops(), reader) on local copies, which no store can alias, so that they stay in
/// registers. False after a fault.
template <class Scalar, class Reader, class Kernel>
bool run_rows(const Reader& rows, const Kernel& kernel) {
  bool valid = true;
  with_best_ops<Scalar>([&](auto ops) {
    Reader reader = rows;
    const Kernel own = kernel;
    own(ops, reader);
    valid = !reader.fault;
  });
  return valid;
}

/// `count` panels of `width` dense columns, from column `first` on. With `contiguous`, the elements
/// of a dense row are neighbours; with a width of 1, those of a column are.
template <class Scalar, class Offset, class Ordinal, int width, bool contiguous>
struct Panels {
  static constexpr bool is_vector = width == 1 && contiguous;

  typename RowKernels<Scalar, Offset, Ordinal>::Matrix a;
  DenseUpdate<Scalar> job;
  std::int64_t first, count;

  const Scalar* x_row(std::int64_t row, std::int64_t column) const {
    return is_vector ? job.x.data + row : job.x.data + row * job.x.row_stride + column * x_step();
  }
  std::int64_t x_step() const { return contiguous ? 1 : job.x.col_stride; }

  void finish(std::int64_t row, std::int64_t column, const Scalar* sums) const {
    Scalar* y = &job.y(row, column);
    const std::int64_t step = contiguous ? 1 : job.y.col_stride;
    Scalar results[width];
    if (job.beta == Scalar()) {
      each_of<width>([&](int c) { results[c] = job.alpha * sums[c]; });
    } else {
      each_of<width>([&](int c) { results[c] = job.alpha * sums[c] + job.beta * y[c * step]; });
    }
    each_of<width>([&](int c) { y[c * step] = results[c]; });
  }

  template <class Visit>
  void each_panel(const Visit& visit) const {
    const std::int64_t panels = width * sizeof(Scalar) == tuning::panel_bytes ? count : 1;
    for (std::int64_t p = 0; p < panels; ++p) visit(first + p * width);
  }
};

template <class Scalar, class Offset, class Ordinal, int width, bool contiguous>
struct MultiplyRows : Panels<Scalar, Offset, Ordinal, width, contiguous> {
  static constexpr int chains = width <= (contiguous ? 4 : 1) ? 4 : 1;

  template <class Ops>
  void operator()(Ops, RowReader<Offset, Ordinal>& reader) const {
    const auto& m = this->a;
    reader.each_row([&](std::int64_t row, std::int64_t begin, std::int64_t length) {
      this->each_panel([&](std::int64_t column) {
        const auto step = [&](std::int64_t e, auto& sums) {
          reader.with_column(begin + e, [&](std::int64_t j) {
            const bool direct = this->is_vector || m.sources == nullptr;
            const Scalar value =
                conjugate_if(m.conjugated, m.values[direct ? begin + e : m.sources[begin + e]]);
            const Scalar* x = this->x_row(j, column);
            each_of<width>([&](int c) {
              host::multiply_add<Ops::fuses>(sums[c], value, x[c * this->x_step()]);
            });
          });
        };
        const auto fetch = [&](std::int64_t e) { reader.fetch_ahead(m.values, begin + e); };
        this->finish(row, column, row_sums<Scalar, width, chains>(length, step, fetch).data());
      });
    });
  }
};

/// `rows` rows of each block at a time, which share their loads from x. `side` is the width of a
/// block, or 0 for any.
template <class Scalar, class Offset, class Ordinal, int width, bool contiguous, int rows, int side>
struct MultiplyBlocks : Panels<Scalar, Offset, Ordinal, width, contiguous> {
  int first_in_block, last_in_block;

  template <class Ops>
  void operator()(Ops, RowReader<Offset, Ordinal>& reader) const {
    const auto& m = this->a;
    const std::int64_t height = side > 0 ? rows : m.block.height;
    const std::int64_t columns = side > 0 ? side : m.block.width;
    const std::int64_t down = m.sources == nullptr ? columns : 1;
    const std::int64_t across = m.sources == nullptr ? 1 : height;
    reader.each_row([&](std::int64_t row, std::int64_t begin, std::int64_t length) {
      for (std::int64_t i = first_in_block; i < last_in_block; i += rows) {
        this->each_panel([&](std::int64_t column) {
          Scalar sums[rows * width] = {};
          for (std::int64_t k = begin; k < begin + length; ++k) {
            const Scalar* block =
                m.values + (m.sources == nullptr ? k : m.sources[k]) * height * columns;
            const auto add_block = [&](std::int64_t place, Scalar* to) {
              for (std::int64_t j = 0; j < columns; ++j) {
                host::prefetch(block + (i * columns + j * rows), tuning::ahead_bytes);
                const Scalar* x = this->x_row(place * columns + j, column);
                each_of<rows>([&](int r) {
                  const Scalar value =
                      conjugate_if(m.conjugated, block[(i + r) * down + j * across]);
                  each_of<width>([&](int c) {
                    host::multiply_add<Ops::fuses>(to[r * width + c], value, x[c * this->x_step()]);
                  });
                });
              }
            };
            reader.with_column(k, [&](std::int64_t place) {
              if (width > 1) return add_block(place, sums);
              // A block's own sums do not wait for those of the last.
              Scalar own[rows * width] = {};
              add_block(place, own);
              each_of<rows>([&](int r) { sums[r] += own[r]; });
            });
          }
          each_of<rows>(
              [&](int r) { this->finish(row * height + i + r, column, sums + r * width); });
        });
      }
    });
  }
};

/// One set of panels, on some rows.
template <int width, bool contiguous, class Scalar, class Offset, class Ordinal>
bool multiply_panels(const RowReader<Offset, Ordinal>& reader,
                     const Panels<Scalar, Offset, Ordinal, width, contiguous>& panels) {
  const BlockShape block = panels.a.block;
  if (block == BlockShape())
    return run_rows<Scalar>(reader,
                            MultiplyRows<Scalar, Offset, Ordinal, width, contiguous>{panels});
  const auto run = [&]<int rows, int side = 0>(int first, int last) {
    using Kernel = MultiplyBlocks<Scalar, Offset, Ordinal, width, contiguous, rows, side>;
    return first == last || run_rows<Scalar>(reader, Kernel{panels, first, last});
  };
  int done = 0;
  if constexpr (std::is_arithmetic_v<Scalar> && contiguous) {
    if constexpr (width == 1) {
      if (block == BlockShape{2, 2}) return run.template operator()<2, 2>(0, 2);
      if (block == BlockShape{3, 3}) return run.template operator()<3, 3>(0, 3);
      if (block == BlockShape{4, 4}) return run.template operator()<4, 4>(0, 4);
    }
    done = block.height / 3 * 3;
    if (!run.template operator()<3>(0, done)) return false;
  }
  return run.template operator()<1>(done, block.height);
}

/// All dense columns, in the widest panels that fit.
template <class Scalar, class Offset, class Ordinal>
bool multiply_tile(const RowReader<Offset, Ordinal>& reader,
                   const typename RowKernels<Scalar, Offset, Ordinal>::Matrix& a,
                   const DenseUpdate<Scalar>& job) {
  constexpr int wide = tuning::panel_bytes / sizeof(Scalar);
  std::int64_t done = 0;
  bool valid = true;
  const auto take = [&]<int width, bool contiguous>() {
    while (job.y.num_cols - done >= width) {
      const std::int64_t count = width == wide ? (job.y.num_cols - done) / width : 1;
      valid &= multiply_panels(
          reader, Panels<Scalar, Offset, Ordinal, width, contiguous>{a, job, done, count});
      done += count * width;
    }
  };
  if (job.x.num_cols == 1 && job.x.row_stride == 1 &&
      (a.sources == nullptr || a.block != BlockShape())) {
    take.template operator()<1, true>();
  } else if (job.x.col_stride == 1 && job.y.col_stride == 1) {
    take.template operator()<wide, true>();
    take.template operator()<4, true>();
  }
  take.template operator()<4, false>();
  take.template operator()<1, false>();
  return valid;
}

template <class Scalar, class Offset, class Ordinal>
bool RowKernels<Scalar, Offset, Ordinal>::multiply(const host::Workers& workers, const Matrix& a,
                                                   const DenseUpdate<Scalar>& job) {
  const std::int64_t area = std::int64_t(a.block.height) * a.block.width;
  const double row_weight = 1 + double(a.pattern.nnz) / double(a.pattern.num_rows) * double(area);
  const std::int64_t tile = 1 + std::int64_t(tuning::tile_elements / row_weight);
  return read_shares(
      workers, "weft::apply::multiply", a.pattern,
      workers_for(workers.concurrency(), a.pattern, double(job.y.num_cols) * double(area)),
      [&](RowReader<Offset, Ordinal> reader) {
        for (const std::int64_t end = reader.last; reader.first < end; reader.first = reader.last) {
          reader.last = std::min(reader.first + tile, end);
          if (!multiply_tile(reader, a, job)) return false;
        }
        return true;
      });
}

template <class Scalar, class Offset, class Ordinal>
bool RowKernels<Scalar, Offset, Ordinal>::multiply_transposed(const host::Workers& workers,
                                                              const Pattern& a,
                                                              const VectorUpdate<Scalar>& job) {
  const auto kernel = [job]<class Ops>(Ops, RowReader<Offset, Ordinal>& reader) {
    scale_range(job.y, 0, reader.pattern.num_cols, job.beta);
    reader.each_row([&](std::int64_t row, std::int64_t begin, std::int64_t length) {
      const Scalar factor = job.alpha * job.x[row];
      const auto add = [&](std::int64_t e) {
        reader.with_column(begin + e, [&](std::int64_t j) {
          host::multiply_add<Ops::fuses>(
              job.y[j], conjugate_if(job.conjugated, job.values[begin + e]), factor);
        });
      };
      in_fours(length, add, [&](std::int64_t e) { reader.fetch_ahead(job.values, begin + e); });
    });
  };
  return read_shares(workers, "weft::apply::multiply", a, 1,
                     [&](const auto& reader) { return run_rows<Scalar>(reader, kernel); });
}

template <class Scalar, class Offset, class Ordinal>
bool RowKernels<Scalar, Offset, Ordinal>::sample(const host::Workers& workers, const Pattern& c,
                                                 const SampledUpdate<Scalar>& job) {
  const auto kernel = [job]<class Ops>(Ops, RowReader<Offset, Ordinal>& reader) {
    const bool contiguous = job.u.col_stride == 1 && job.v.row_stride == 1;
    reader.each_row([&](std::int64_t row, std::int64_t begin, std::int64_t length) {
      for (std::int64_t k = begin; k < begin + length; ++k) {
        reader.with_column(k, [&](std::int64_t j) {
          const Scalar* u = &job.u(row, 0);
          const Scalar* v = &job.v(0, j);
          update(job.values[k], job.alpha,
                 contiguous ? dot<Ops>(job.u.num_cols, u, 1, v, 1)
                            : dot<Ops>(job.u.num_cols, u, job.u.col_stride, v, job.v.row_stride),
                 job.beta);
        });
      }
    });
  };
  return read_shares(workers, "weft::apply::sample", c,
                     workers_for(workers.concurrency(), c, double(job.u.num_cols)),
                     [&](const auto& reader) { return run_rows<Scalar>(reader, kernel); });
}

}  // namespace weft::detail::applying::cpu
