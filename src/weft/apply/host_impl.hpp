// Each worker takes an equal run of tasks. A row is never split, so its bits do not depend on the
// number of threads.
#pragma once

#include <weft/apply/host.hpp>
#include <weft/spgemm/host/isa.hpp>

namespace weft::detail::applying {

/// Calls visit(task, fault) for each. Vectors pay only for real numbers.
template <class Scalar, class Visit>
bool run_tasks(const host::Workers& workers, const char* label, std::span<const Task> tasks,
               std::int64_t products_per_element, const Visit& visit) {
  const std::int64_t count = std::ssize(tasks);
  const double wanted = double(count << tuning::host_task_bits) * double(products_per_element) /
                        tuning::least_worker_products;
  const int threads =
      int(std::clamp(wanted, 1.0, double(lesser<std::int64_t>(workers.concurrency(), count))));
  std::atomic<bool> valid = true;
  workers.run(label, threads, [&](int worker) {
    const auto body = [&] {
      const Visit own = visit;  // Stores cannot alias a local copy, so it stays in registers.
      bool fault = false;
      const std::int64_t end = host::part_begin(count, worker + 1, threads);
      for (std::int64_t t = host::part_begin(count, worker, threads); t < end; ++t)
        own(Task(tasks[t]), fault);
      if (fault) valid = false;
    };
    if constexpr (std::is_arithmetic_v<Scalar>) {
      host::with_ops<host::Isa::avx2>(host::best_isa(), [&]<class Ops>(Ops) { Ops::call(body); });
    } else {
      body();
    }
  });
  return valid;
}

/// Calls visit(row, begin, end) for rows from `first` up to `last`, while their offsets are sound.
template <class Offset, class Ordinal, class Visit>
void each_row(const RawPattern<Offset, Ordinal>& pattern, std::int64_t first, std::int64_t last,
              bool& fault, const Visit& visit) {
  std::int64_t begin = pattern.row_map[first];
  for (std::int64_t row = first; row < last; ++row) {
    const std::int64_t end = pattern.row_map[row + 1];
    if (begin < 0 || end < begin || end > pattern.nnz) [[unlikely]] {
      fault = true;
      return;
    }
    visit(row, begin, end);
    begin = end;
  }
}

/// Calls visit(i) from `begin` up to `end`, which are fewer than 8 apart. A loop would be
/// vectorised, and spend longer on its set-up than on so few terms.
template <class Visit>
inline void each_of_few(std::int64_t begin, std::int64_t end, const Visit& visit) {
#pragma GCC unroll 7
  for (int i = 0; i < 7; ++i) {
    if (begin + i == end) break;
    visit(begin + i);
  }
}

/// The sum of term(i) from `begin` up to `end`, in `chains` sums that do not wait for one another.
template <class Scalar, int chains, class Term>
inline Scalar chained_sum(std::int64_t begin, std::int64_t end, const Term& term) {
  Scalar sum{};
  if (end - begin >= 8) {
    Scalar sums[chains] = {};
    for (; end - begin >= chains; begin += chains) {
#pragma GCC unroll 8
      for (int chain = 0; chain < chains; ++chain) sums[chain] += term(begin + chain);
    }
    for (const Scalar& part : sums) sum += part;
  }
  each_of_few(begin, end, [&](std::int64_t i) { sum += term(i); });
  return sum;
}

/// One contiguous column, with the ways to find a column and a value fixed for a whole task.
template <class Scalar, class Offset, class Ordinal>
struct MultiplyVector {
  Rows<Scalar, Offset, Ordinal, false> a;
  DenseUpdate<Scalar> job;

  void operator()(const Task& task, bool& fault) const {
    const auto with_columns = [&](const auto& factor) {
      if (a.sources == nullptr)
        return run(
            task, fault, [&](std::int64_t k) { return a.values[k]; }, factor);
      run(
          task, fault, [&](std::int64_t k) { return a.values[a.sources[k]]; }, factor);
    };
    if (task.column_base >= 0) {
      const Scalar* x = job.x.data + task.column_base;
      return with_columns([&](std::int64_t k) { return x[a.narrow_columns[k]]; });
    }
    with_columns([&](std::int64_t k) {
      using Unsigned = std::make_unsigned_t<Ordinal>;
      const auto column = Unsigned(a.pattern.entries[k]);
      if (column < Unsigned(a.pattern.num_cols)) [[likely]]
        return job.x.data[column];
      fault = true;
      return Scalar();
    });
  }

  template <class Value, class Factor>
  void run(const Task& task, bool& fault, const Value& value, const Factor& factor) const {
    each_row(a.pattern, task.first_row, task.first_row + task.rows, fault,
             [&](std::int64_t row, std::int64_t begin, std::int64_t end) {
               const auto sum = chained_sum<Scalar, 4>(begin, end, [&](std::int64_t k) {
                 return conjugate_if(a.conjugated, value(k)) * factor(k);
               });
               update(job.y(row, 0), job.alpha, sum, job.beta);
             });
  }
};

/// Any dense operands, a panel of columns at a time.
template <class Scalar, class Offset, class Ordinal, bool blocked>
struct MultiplyPanels {
  using Matrix = Rows<Scalar, Offset, Ordinal, blocked>;
  static constexpr int wide = tuning::host_panel_bytes / sizeof(Scalar);

  Matrix a;
  DenseUpdate<Scalar> job;

  void operator()(const Task& task, bool& fault) const {
    std::int64_t first = 0;
    if (job.x.col_stride == 1 && job.y.col_stride == 1) {
      first = run<wide, true>(task, first, fault);
      first = run<4, true>(task, first, fault);
    }
    first = run<4, false>(task, first, fault);
    run<1, false>(task, first, fault);
  }

  /// Takes all the panels of `width` from column `first` on, and returns the column after them.
  template <int width, bool contiguous>
  std::int64_t run(const Task& task, std::int64_t first, bool& fault) const {
    const std::int64_t end = first + (job.y.num_cols - first) / width * width;
    const std::int64_t rows = first == end ? 0 : task.rows;
    // Whichever way the dense operands lie in memory goes innermost.
    const std::int64_t step = contiguous ? end - first : width;
    for (std::int64_t begin = first; begin < end; begin += step) {
      for (std::int64_t row = task.first_row; row < task.first_row + rows; ++row) {
        const auto span = a.span(row, fault);
        for (std::int64_t column = begin; column < begin + step; column += width) {
          panel<width, contiguous>(task, row, span, column, fault);
        }
      }
    }
    return end;
  }

  template <int width, bool contiguous>
  void panel(const Task& task, std::int64_t row, const typename Matrix::Span& span,
             std::int64_t column, bool& fault) const {
    const int block_width = blocked ? a.block.width : 1;
    const std::int64_t x_step = contiguous ? 1 : job.x.col_stride;
    Scalar sums[width] = {};
    Offset k = span.origin + Offset(span.begin);
    for (auto q = span.begin; q < span.end; q += block_width, ++k) {
      const std::int64_t x_row = std::int64_t(a.column(task, k, fault)) * block_width;
      for (int j = 0; j < block_width; ++j) {
        const Scalar value = a.value(k, span.row_in_block, j);
        const Scalar* x = &job.x(x_row + j, column);
        for (int c = 0; c < width; ++c) sums[c] += value * x[c * x_step];
      }
    }
    Scalar* y = &job.y(row, column);
    const std::int64_t y_step = contiguous ? 1 : job.y.col_stride;
    for (int c = 0; c < width; ++c) update(y[c * y_step], job.alpha, sums[c], job.beta);
  }
};

template <class Scalar, class Offset, class Ordinal>
bool HostKernels<Scalar, Offset, Ordinal>::multiply(const host::Workers& workers, Tasks tasks,
                                                    const Csr& a, const DenseUpdate<Scalar>& job) {
  constexpr const char* label = "weft::apply::multiply";
  if (!a.has_sound_ends()) return false;
  if (is_vector(job)) {
    return run_tasks<Scalar>(workers, label, tasks, 1,
                             MultiplyVector<Scalar, Offset, Ordinal>{a, job});
  }
  return run_tasks<Scalar>(workers, label, tasks, job.y.num_cols,
                           MultiplyPanels<Scalar, Offset, Ordinal, false>{a, job});
}

template <class Scalar, class Offset, class Ordinal>
bool HostKernels<Scalar, Offset, Ordinal>::multiply(const host::Workers& workers, Tasks tasks,
                                                    const Bsr& a, const DenseUpdate<Scalar>& job) {
  return a.has_sound_ends() &&
         run_tasks<Scalar>(workers, "weft::apply::multiply", tasks, job.y.num_cols,
                           MultiplyPanels<Scalar, Offset, Ordinal, true>{a, job});
}

template <class Scalar, class Offset, class Ordinal>
bool HostKernels<Scalar, Offset, Ordinal>::add_transposed(const host::Workers& workers,
                                                          const Csr& a,
                                                          const DenseUpdate<Scalar>& job) {
  const Task all{0, -1, 0, 0, 0};
  return a.has_sound_ends() &&
         run_tasks<Scalar>(workers, "weft::apply::add_transposed", {&all, 1}, 1,
                           [a, job](const Task& /*task*/, bool& fault) {
                             using Unsigned = std::make_unsigned_t<Ordinal>;
                             each_row(a.pattern, 0, a.pattern.num_rows, fault,
                                      [&](std::int64_t row, std::int64_t begin, std::int64_t end) {
                                        const Scalar factor = job.alpha * job.x(row, 0);
                                        const auto add = [&](std::int64_t k) {
                                          const auto column = Unsigned(a.pattern.entries[k]);
                                          if (column < Unsigned(a.pattern.num_cols)) [[likely]] {
                                            job.y.data[column] +=
                                                conjugate_if(a.conjugated, a.values[k]) * factor;
                                          } else {
                                            fault = true;
                                          }
                                        };
                                        for (; end - begin >= 4; begin += 4)
                                          each_of_few(begin, begin + 4, add);
                                        each_of_few(begin, end, add);
                                      });
                           });
}

template <class Scalar, class Offset, class Ordinal>
bool HostKernels<Scalar, Offset, Ordinal>::sample(const host::Workers& workers, Tasks tasks,
                                                  const Csr& c, const SampledUpdate<Scalar>& job) {
  const std::int64_t inner = job.u.num_cols;
  return c.has_sound_ends() &&
         run_tasks<Scalar>(
             workers, "weft::apply::sample", tasks, inner,
             [c, job, inner](const Task& task, bool& fault) {
               const bool contiguous = job.u.col_stride == 1 && job.v.row_stride == 1;
               for (std::int64_t row = task.first_row; row < task.first_row + task.rows; ++row) {
                 const auto span = c.span(row, fault);
                 const Scalar* u = &job.u(row, 0);
                 for (Offset k = span.begin; k < span.end; ++k) {
                   const Scalar* v = &job.v(0, c.column(task, k, fault));
                   const auto dot = [&](std::int64_t u_step, std::int64_t v_step) {
                     return chained_sum<Scalar, 8>(std::int64_t(0), inner, [&](std::int64_t i) {
                       return u[i * u_step] * v[i * v_step];
                     });
                   };
                   update(job.values[k], job.alpha,
                          contiguous ? dot(1, 1) : dot(job.u.col_stride, job.v.row_stride),
                          job.beta);
                 }
               }
             });
}

}  // namespace weft::detail::applying
