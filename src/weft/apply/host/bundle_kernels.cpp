// Products of bundles with a vector. A transpose adds each entry to its element of y, whose one
// owner meets them in the order in which the matrix stores them.
#include <weft/apply/host/bundles.hpp>
#include <weft/apply/host/sums.hpp>
#include <weft/config.hpp>

namespace weft::detail::applying::cpu {
namespace {

template <class Column>
constexpr std::int64_t words_each = sizeof(Column) / sizeof(BundleWord);

/// One worker's walk along its list.
template <class Ops, class Scalar>
class Walk {
 public:
  Walk(const VectorUpdate<Scalar>& job, const BundleList& list) : job_(job), words_(list.words) {}

  template <class Column>
  void multiply(const Bundle& b) {
    if (b.kind == Bundle::Kind::listed) {
      int r = 0;
      for (; r + 4 <= b.rows; r += 4) listed<Column, 4>(b);
      for (; r < b.rows; ++r) listed<Column, 1>(b);
      return;
    }
    int r = 0;
    if (b.shift == 0) {
      for (; r + 3 <= b.rows && r + 4 != b.rows; r += 3) shifted<Column, 3, true>(b, r);
      for (; r + 2 <= b.rows; r += 2) shifted<Column, 2, true>(b, r);
    } else if (b.length < tuning::long_row) {
      for (; r + 4 <= b.rows; r += 4) shifted<Column, 4, false>(b, r);
    }
    for (; r < b.rows; ++r) shifted<Column, 1, true>(b, r);
    words_ += b.length * words_each<Column>;
  }

  template <class Column>
  void add_transposed(const Bundle& b) {
    if (b.kind == Bundle::Kind::single) return add_singles<Column>(b);
    int r = 0;
    if (b.shift == 0 && !b.repeats) {
      for (; r + 3 <= b.rows && r + 4 != b.rows; r += 3) add_rows<Column, 3>(b, r);
      for (; r + 2 <= b.rows; r += 2) add_rows<Column, 2>(b, r);
    }
    for (; r < b.rows; ++r) add_rows<Column, 1>(b, r);
    words_ += b.length * words_each<Column>;
  }

 private:
  void add(Scalar& sum, const Scalar& value, const Scalar& factor) const {
    host::multiply_add<Ops::fuses>(sum, conjugate_if(job_.conjugated, value), factor);
  }

  /// Rows from `first` on. They are `alike` in their columns, or else short.
  template <class Column, int rows, bool alike>
  void shifted(const Bundle& b, std::int64_t first) const {
    const std::int64_t length = b.length;
    const std::int64_t shift = alike ? 0 : b.shift;
    const Scalar* values = job_.values + b.value + first * length;
    const Scalar* x = job_.x + b.column + first * b.shift;
    const auto step = [&](std::int64_t e, auto& sums) {
      const Scalar* factor = x + column_at<Column>(words_, e);
      each_of<rows>([&](int r) { add(sums[r], values[r * length + e], factor[r * shift]); });
    };
    std::array<Scalar, rows> sums;
    if constexpr (alike) {
      sums = row_sums<Scalar, rows>(length, step, [&](std::int64_t e) {
        each_of<(rows + 1) / 2>([&](int line) {
          host::prefetch(values, (e * rows + line * 8) * sizeof(Scalar) + tuning::ahead_bytes);
        });
      });
    } else {
      sums = chained_sums<Scalar, rows, 1>(length, step, [&](std::int64_t e) {
        host::prefetch(values, e * rows * sizeof(Scalar) + tuning::ahead_bytes);
      });
    }
    Scalar* y = job_.y + b.row + first;
    each_of<rows>([&](int r) { update(y[r], job_.alpha, sums[r], job_.beta); });
  }

  template <class Column, int rows>
  void listed(const Bundle& b) {
    const std::int64_t size = 2 + b.length * words_each<Column>;
    const Scalar* x = job_.x + b.column;
    const Scalar* values[rows];
    each_of<rows>([&](int r) { values[r] = job_.values + b.value + words_[r * size + 1]; });
    if (b.value != window_) {
      window_ = b.value;
      ahead_ = (b.value + tuning::window) * sizeof(Scalar);
    }
    const auto sums = chained_sums<Scalar, rows, 1>(
        b.length,
        [&](std::int64_t e, auto& parts) {
          each_of<rows>([&](int r) {
            add(parts[r], values[r][e], x[column_at<Column>(words_ + r * size + 2, e)]);
          });
        },
        [&](std::int64_t) { host::prefetch(job_.values, ahead_ += rows * sizeof(Scalar)); });
    Scalar* y = job_.y + b.row;
    each_of<rows>([&](int r) { update(y[words_[r * size]], job_.alpha, sums[r], job_.beta); });
    words_ += rows * size;
  }

  /// Rows from `first` on, which have the same columns.
  template <class Column, int rows>
  void add_rows(const Bundle& b, std::int64_t first) const {
    const std::int64_t stride = b.stride;
    const Scalar* values = job_.values + b.value + first * stride;
    Scalar* y = job_.y + b.column + first * b.shift;
    Scalar factors[rows];
    each_of<rows>([&](int r) { factors[r] = job_.alpha * job_.x[b.row + first + r]; });
    in_fours(
        b.length,
        [&](std::int64_t e) {
          Scalar& element = y[column_at<Column>(words_, e)];
          Scalar sum = element;
          each_of<rows>([&](int r) { add(sum, values[r * stride + e], factors[r]); });
          element = sum;
        },
        [&](std::int64_t e) {
          each_of<(rows + 1) / 2>([&](int line) {
            host::prefetch(values, (e * rows + line * 8) * sizeof(Scalar) + tuning::ahead_bytes);
          });
        });
  }

  template <class Column>
  void add_singles(const Bundle& b) {
    const Scalar* value = job_.values + b.value;
    const Scalar* x = job_.x + b.row;
    Scalar* y = job_.y + b.column;
    in_fours(
        b.rows,
        [&](std::int64_t) {
          const unsigned steps = words_[0];
          x += steps >> 8;
          value += steps & 255;
          add(y[column_at<Column>(words_ + 1, 0)], *value, job_.alpha * *x);
          words_ += 1 + words_each<Column>;
        },
        [&](std::int64_t) { host::prefetch(value, tuning::ahead_bytes); });
  }

  const VectorUpdate<Scalar> job_;
  const BundleWord* words_;
  /// The window of the last listed rows, and the byte of the values that was fetched for the next.
  std::int64_t window_ = -1;
  std::size_t ahead_ = 0;
};

template <class Ops, class Scalar>
void multiply_list(const BundleList& list, const VectorUpdate<Scalar>& job) {
  Walk<Ops, Scalar> walk(job, list);
  for (const Bundle& b : std::span(list.bundles, std::size_t(list.bundle_count))) {
    if (b.wide) {
      walk.template multiply<std::uint32_t>(b);
    } else {
      walk.template multiply<std::uint16_t>(b);
    }
  }
}

/// y is scaled just ahead of the bundles, so that it passes through the cache once.
template <class Ops, class Scalar>
void add_list(const BundleList& list, const VectorUpdate<Scalar>& job) {
  Walk<Ops, Scalar> walk(job, list);
  std::int64_t scaled = list.begin;
  for (const Bundle& b : std::span(list.bundles, std::size_t(list.bundle_count))) {
    if (b.reach > scaled) scale_range(job.y, std::exchange(scaled, b.reach), b.reach, job.beta);
    if (b.wide) {
      walk.template add_transposed<std::uint32_t>(b);
    } else {
      walk.template add_transposed<std::uint16_t>(b);
    }
  }
  scale_range(job.y, scaled, list.end, job.beta);
}

}  // namespace

template <class Scalar>
void BundleKernels<Scalar>::multiply(const host::Workers& workers,
                                     std::span<const BundleList> lists, bool transposed,
                                     const VectorUpdate<Scalar>& job) {
  workers.run("weft::apply::multiply", int(lists.size()), [&](int worker) {
    if (transposed) {
      with_best_ops<Scalar>([&]<class Ops>(Ops) { add_list<Ops>(lists[worker], job); });
    } else {
      with_best_ops<Scalar>([&]<class Ops>(Ops) { multiply_list<Ops>(lists[worker], job); });
    }
  });
}

#ifdef WEFT_HAS_FLOAT
template struct BundleKernels<float>;
#endif
#ifdef WEFT_HAS_DOUBLE
template struct BundleKernels<double>;
#endif
#ifdef WEFT_HAS_COMPLEX_FLOAT
template struct BundleKernels<Kokkos::complex<float>>;
#endif
#ifdef WEFT_HAS_COMPLEX_DOUBLE
template struct BundleKernels<Kokkos::complex<double>>;
#endif

}  // namespace weft::detail::applying::cpu
