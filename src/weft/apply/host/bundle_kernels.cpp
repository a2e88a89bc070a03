// Products of bundles with a vector. A transpose adds each entry to its element of y, whose one
// owner meets them in the order in which the matrix stores them.
#include <weft/apply/host/bundles.hpp>

#include <weft/apply/host/shares.hpp>
#include <weft/apply/host/sums.hpp>
#include <weft/config.hpp>

namespace weft::detail::applying::cpu {
namespace {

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
      if constexpr (has_x86_packs<Ops, Scalar>) {
        for (; b.shift == 1 && r + 8 <= b.rows; r += 8) diagonals<Column, 2>(b, r);
      }
      for (; r + 4 <= b.rows; r += 4) shifted<Column, 4, false>(b, r);
    }
    for (; r < b.rows; ++r) shifted<Column, 1, true>(b, r);
    words_ += b.length * words_each<Column>;
  }

  template <class Column>
  void add_transposed(const Bundle& b) {
    if (b.kind == Bundle::Kind::single) return add_singles<Column>(b);
    int r = 0;
    if constexpr (has_x86_packs<Ops, Scalar>) {
      if (b.shift == 1 && b.ascending && b.rows >= tuning::least_diagonal) {
        r = b.rows / 4 * 4;
        add_diagonals<Column>(b, r);
      }
    }
    if (b.shift == 0 && b.ascending) {
      for (; r + 3 <= b.rows && r + 4 != b.rows; r += 3) add_rows<Column, 3>(b, r);
      for (; r + 2 <= b.rows; r += 2) add_rows<Column, 2>(b, r);
    }
    for (; r < b.rows; ++r) add_rows<Column, 1>(b, r);
    words_ += b.length * words_each<Column>;
  }

 private:
  using Quad = Pack<Scalar, std::is_floating_point_v<Scalar> ? 4 : 1>;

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
    std::array<Scalar, rows> sums{};
    if constexpr (alike) {
      add_row<4>(sums, length, step, [&](std::int64_t e) {
        each_of<(rows + 1) / 2>([&](int line) {
          host::prefetch(values, (e * rows + line * 8) * sizeof(Scalar) + tuning::ahead_bytes);
        });
      });
    } else {
      add_chained<1>(sums, length, step, [&](std::int64_t e) {
        host::prefetch(values, e * rows * sizeof(Scalar) + tuning::ahead_bytes);
      });
    }
    Scalar* y = job_.y + b.row + first;
    each_of<rows>([&](int r) { update(y[r], job_.alpha, sums[r], job_.beta); });
  }

  /// Short rows from `first` on, with a shift of one. A lane takes a row, so x is contiguous.
  template <class Column, int quads>
  void diagonals(const Bundle& b, std::int64_t first) const {
    const std::int64_t length = b.length;
    const Scalar* values = job_.values + b.value + first * length;
    const Scalar* x = job_.x + b.column + first;
    std::array<Quad, quads> sums{};
    Quad own, next, factors;
    const auto add_quad = [&](int q, std::int64_t e, const Quad& quad) {
      factors.load(x + column_at<Column>(words_, e) + 4 * q);
      multiply_add<Ops>(sums[q], quad, factors);
    };
    std::int64_t e = 0;
    for (; e + 2 <= length; e += 2) {
      each_of<quads>([&](int q) {
        host::prefetch(values + (e * quads + 2 * q) * 4, tuning::ahead_bytes);
        load_pairs(own, next, values + 4 * q * length + e, length);
        add_quad(q, e, own);
        add_quad(q, e + 1, next);
      });
    }
    if (e < length) {
      host::prefetch(values + e * quads * 4, tuning::ahead_bytes);
      each_of<quads>([&](int q) {
        load_across(own, values + 4 * q * length + e, length);
        add_quad(q, e, own);
      });
    }
    update_packs<Ops>(job_.y + b.row + first, 4, job_.alpha, sums, job_.beta);
  }

  /// The first `rows`, a multiple of four, with a shift of one and ascending columns. Taking the
  /// last diagonal first gives each element of y its terms in the order of the rows.
  template <class Column>
  void add_diagonals(const Bundle& b, std::int64_t rows) const {
    const std::int64_t stride = b.stride;
    Scalar factors[tuning::most_bundle];
    for (std::int64_t r = 0; r < rows; ++r) factors[r] = job_.alpha * job_.x[b.row + r];
    std::size_t ahead = std::size_t(b.value + b.rows * stride) * sizeof(Scalar);
    for (std::int64_t e = b.length; e-- > 0;) {
      const Scalar* values = job_.values + b.value + e;
      Scalar* y = job_.y + b.column + column_at<Column>(words_, e);
      for (std::int64_t r = 0; r < rows; r += 4) {
        host::prefetch(job_.values, ahead += 4 * sizeof(Scalar));
        Quad sums, own, x;
        sums.load(y + r);
        load_across(own, values + r * stride, stride);
        x.load(factors + r);
        multiply_add<Ops>(sums, own, x);
        sums.store(y + r);
      }
    }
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
    std::array<Scalar, rows> sums{};
    add_chained<1>(
        sums, b.length,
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
    Scalar* y = job_.y + b.column;
    std::int64_t k = b.value;
    std::int64_t row = b.row;
    in_fours(
        b.rows,
        [&](std::int64_t) {
          const auto* steps = reinterpret_cast<const std::uint8_t*>(words_);
          k += steps[0];
          row += steps[1];
          add(y[column_at<Column>(words_ + 1, 0)], job_.values[k], job_.alpha * job_.x[row]);
          words_ += 1 + words_each<Column>;
        },
        [&](std::int64_t) {
          host::prefetch(job_.values + k, tuning::ahead_bytes);
          host::prefetch(words_, tuning::ahead_bytes);
        });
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
void BundleKernels<Scalar>::multiply(const host::Workers& workers, const Bundles& bundles,
                                     const VectorUpdate<Scalar>& job) {
  const auto visit = [&](std::int64_t piece) {
    const BundleList& list = bundles.lists[piece];
    if (bundles.transposed) {
      with_best_ops<Scalar>([&]<class Ops>(Ops) { add_list<Ops>(list, job); });
    } else {
      with_best_ops<Scalar>([&]<class Ops>(Ops) { multiply_list<Ops>(list, job); });
    }
  };
  share_pieces(workers, "weft::apply::multiply", bundles.workers, std::ssize(bundles.lists), visit);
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
