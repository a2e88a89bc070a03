// Dense operands in the subject's memory, in each layout and among guards.
#pragma once

#include <apply/oracle.hpp>
#include <support/compare.hpp>
#include <support/subject_test.hpp>

#include <array>
#include <cmath>
#include <utility>

namespace weft::test {

/// The padded ones start one element past an aligned address.
enum class Layout { right, left, padded_right, padded_left, strided };
inline constexpr std::array every_layout{Layout::right, Layout::left, Layout::padded_right,
                                         Layout::padded_left, Layout::strided};

class ApplyTest : public SubjectTest<ApplySubject> {
 protected:
  using SubjectTest::download;
  using SubjectTest::upload;

  void SetUp() override { use({}); }
  void use(Options options) {
    options.backend = subject().backend;
    applier = subject().make_applier(*instance, options);
  }

  static Value seen(Value value) { return subject().complex ? value : value.real(); }

  /// NaN lies between and around its elements.
  DeviceDense upload(const HostDense& m, Layout layout = Layout::right) const {
    const Index gap = layout >= Layout::padded_right ? 1 : 0;
    const Index step = layout == Layout::strided ? 2 : 1;
    DeviceDense d{{},  gap, m.num_rows, m.num_cols, std::max<Index>(m.num_cols, 1) * step + 3 * gap,
                  step};
    if (layout == Layout::left || layout == Layout::padded_left) {
      d.row_stride = 1;
      d.col_stride = std::max<Index>(m.num_rows, 1) + 3 * gap;
    }
    std::vector<Value> all(place(d, m.num_rows, 0) + place(d, 0, m.num_cols) + 1, NAN);
    for (Index i = 0; i < m.num_rows; ++i) {
      for (Index j = 0; j < m.num_cols; ++j) all[place(d, i, j)] = m(i, j);
    }
    const Bytes bytes = subject().encode(all);
    d.array.owner = instance->allocate(bytes.size());
    d.array.data = d.array.owner.get();
    d.array.length = Index(all.size());
    instance->write(d.array.data, bytes);
    return d;
  }

  /// `d` holds `expected`, and its guards are untouched.
  testing::AssertionResult holds(const DeviceDense& d, const HostDense& expected) const {
    std::vector<Value> all = subject().decode(bits_of(d.array));
    for (Index i = 0; i < d.num_rows; ++i) {
      for (Index j = 0; j < d.num_cols; ++j) {
        const Value found = std::exchange(all[place(d, i, j)], NAN);
        if (found == expected(i, j)) continue;
        return testing::AssertionFailure()
               << "element (" << i << ", " << j << ") is " << found << ", not " << expected(i, j);
      }
    }
    for (const Value& guard : all) {
      if (!std::isnan(guard.real())) return testing::AssertionFailure() << "a guard was written";
    }
    return testing::AssertionSuccess();
  }

  struct Setting {
    Product product = Product::spmv;
    Index columns = 1;
    Layout x = Layout::right, y = Layout::right;
    Value alpha{2, -1}, beta{-3, 1};
  };

  /// `elements` is what `a` stands for, as it is stored.
  testing::AssertionResult multiplies(const Sparse& a, const HostMatrix& elements,
                                      const Setting& s) {
    const bool on_left = s.product == Product::dense_on_left;
    HostMatrix op = as_read(as_stored(elements), a.read);
    if (on_left) op = transposed(op);
    const HostDense x = random_dense(random, op.num_cols, s.columns, subject().complex);
    const HostDense y = s.beta == 0.0
                            ? filled(op.num_rows, s.columns, NAN)
                            : random_dense(random, op.num_rows, s.columns, subject().complex);
    const auto sided = [&](const HostDense& m) { return on_left ? flipped(m) : m; };
    const DeviceDense given = upload(sided(x), s.x);
    const DeviceDense result = upload(sided(y), s.y);
    applier->multiply(s.product, s.alpha, a, given, s.beta, result);
    return holds(result, sided(applied(seen(s.alpha), op, x, seen(s.beta), y)))
           << "; " << elements.num_rows << " rows, read " << int(a.read) << ", product "
           << int(s.product) << ", " << s.columns << " columns, layouts " << int(s.x) << int(s.y);
  }

  testing::AssertionResult samples(const DeviceMatrix& c, const HostMatrix& before, Index inner,
                                   Layout u_layout, Layout v_layout, Value beta) {
    const HostDense u = random_dense(random, before.num_rows, inner, subject().complex);
    const HostDense v = random_dense(random, inner, before.num_cols, subject().complex);
    overwrite(c, before);
    if (beta == 0.0) fill_with_nan(c.values);
    const DeviceDense left = upload(u, u_layout);
    const DeviceDense right = upload(v, v_layout);
    applier->sample({2, -1}, left, right, beta, c);
    return same_values(download(c), sampled(seen({2, -1}), u, v, seen(beta), as_stored(before)))
           << "; " << before.num_rows << " rows, inner size " << inner << ", layouts "
           << int(u_layout) << int(v_layout);
  }

  static Index place(const DeviceDense& d, Index i, Index j) {
    return d.first + i * d.row_stride + j * d.col_stride;
  }

  std::unique_ptr<Applier> applier;
  Generator random{7};
};

}  // namespace weft::test
