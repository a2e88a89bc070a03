// spmv, spmm, sddmm and sparse vectors. A dense operand travels as a matrix that stores every
// place.
#include <apply/oracle.hpp>
#include <sweeps/exercise.hpp>

namespace weft::test {
namespace {

/// What a case's choices mean.
enum Choice { product_kind, reading, height, width, by_columns };

HostDense as_dense(const HostMatrix& m) {
  return {m.num_rows, m.num_cols, m.values};
}

HostMatrix as_matrix(const HostDense& m) {
  HostMatrix result = ones(m.num_rows, m.num_cols);
  result.values = m.values;
  return result;
}

DeviceDense flipped(const DeviceDense& m) {
  return {m.array, 0, m.num_cols, m.num_rows, m.col_stride, m.row_stride};
}

/// The second and third operands, each in the layout that its bit of the choice gives.
class DensePair {
 public:
  DensePair(const Transfers& transfers, const Case& posed)
      : transfers_(transfers), layouts_(posed.choices[by_columns]) {
    for (int i = 0; i < 2; ++i) {
      const HostDense given = as_dense(posed.operands[i + 1]);
      const HostDense m = is_flipped(i) ? flipped(given) : given;
      const DeviceDense stored{transfers.upload({0, 0, {}, {}, m.values}).values,
                               0,
                               m.num_rows,
                               m.num_cols,
                               std::max<Index>(m.num_cols, 1),
                               1};
      pair_.at(i) = is_flipped(i) ? flipped(stored) : stored;
    }
  }

  const DeviceDense& operator[](int i) const { return pair_.at(i); }

  HostMatrix second() const {
    const DeviceDense& m = pair_[1];
    const std::vector<Value> values = transfers_.download({0, 0, {}, {}, m.array}).values;
    return as_matrix(is_flipped(1) ? flipped(HostDense{m.num_cols, m.num_rows, values})
                                   : HostDense{m.num_rows, m.num_cols, values});
  }

 private:
  bool is_flipped(int i) const { return (layouts_ >> i & 1) != 0; }

  const Transfers& transfers_;
  int layouts_;
  std::array<DeviceDense, 2> pair_;
};

Case with_coefficients(Draw& draw) {
  Case posed;
  posed.alpha = draw.scalar();
  posed.beta = draw.between(0, 2) == 0 ? 0 : draw.scalar();
  posed.choices[by_columns] = int(draw.between(0, 3));
  return posed;
}

/// A dense matrix on the left is posed as the transpose of the whole product.
Case pose_product(Product product, Draw& draw) {
  Case posed = with_coefficients(draw);
  auto& choices = posed.choices;
  choices[product_kind] = int(product);
  choices[reading] = int(draw.between(0, 3));
  HostMatrix a = draw.matrix();
  HostMatrix elements = a;
  if (a.nnz() < 2000 && draw.between(0, 3) == 0) {
    choices[height] = int(draw.between(1, 6));
    choices[width] = draw.between(0, 1) == 0 ? choices[height] : int(draw.between(1, 6));
    a = draw.filled(a, Index(choices[height]) * choices[width]);
    elements = unblocked(a, choices[height], choices[width]);
  }
  HostMatrix op = as_read(elements, Read(choices[reading]));
  if (product == Product::dense_on_left) op = transposed(op);
  const Index columns = product == Product::spmv ? 1 : draw.any_scale(op.nnz() < 2000 ? 70 : 9);
  const HostMatrix x = draw.dense(op.num_cols, columns);
  const HostMatrix y = draw.dense(op.num_rows, columns);
  posed.operands = {a, x, y};
  posed.expected = as_matrix(applied(posed.alpha, op, as_dense(x), posed.beta, as_dense(y)));
  return posed;
}

/// A handle prepares in the course of its first calls.
constexpr int calls = 3;

Solver open_product(const ApplySubject& subject, const Transfers& transfers,
                    const Options& options) {
  const std::shared_ptr applier = subject.make_applier(*transfers.instance, options);
  return [applier, &transfers](const Case& posed) {
    const auto product = Product(posed.choices[product_kind]);
    Sparse a{transfers.upload(posed.operands[0]), Read(posed.choices[reading]), std::nullopt};
    if (posed.choices[height] > 0) a.block = {posed.choices[height], posed.choices[width]};
    for (int call = 0;; ++call) {
      const DensePair dense(transfers, posed);
      const auto sided = [&](int i) {
        return product == Product::dense_on_left ? flipped(dense[i]) : dense[i];
      };
      applier->multiply(product, posed.alpha, a, sided(0), posed.beta, sided(1));
      auto result = agrees(dense.second(), posed.expected);
      if (!result || call + 1 == calls) return result << ", in call " << call;
    }
  };
}

Case pose_sample(Draw& draw) {
  Case posed = with_coefficients(draw);
  const HostMatrix c = draw.matrix();
  const Index inner = draw.any_scale(c.nnz() < 2000 ? 70 : 9);
  const HostMatrix u = draw.dense(c.num_rows, inner);
  const HostMatrix v = draw.dense(inner, c.num_cols);
  posed.operands = {c, u, v};
  posed.expected = sampled(posed.alpha, as_dense(u), as_dense(v), posed.beta, c);
  return posed;
}

Solver open_sample(const ApplySubject& subject, const Transfers& transfers,
                   const Options& options) {
  const std::shared_ptr applier = subject.make_applier(*transfers.instance, options);
  return [applier, &transfers](const Case& posed) {
    const DensePair dense(transfers, posed);
    for (int call = 0;; ++call) {
      const DeviceMatrix c = transfers.upload(posed.operands[0]);
      applier->sample(posed.alpha, dense[0], dense[1], posed.beta, c);
      auto result = agrees(transfers.download(c), posed.expected);
      if (!result || call + 1 == calls) return result << ", in call " << call;
    }
  };
}

/// axpby, or gemv with the second operand.
Case pose_vector(Draw& draw) {
  Case posed = with_coefficients(draw);
  const HostMatrix x = draw.matrix(1, draw.extent());
  const bool gemv = draw.between(0, 1) == 0;
  posed.choices[product_kind] = int(gemv ? VectorCall::gemv : VectorCall::axpby);
  const HostMatrix m = gemv ? draw.dense(draw.any_scale(40), x.num_cols) : ones(1, 1);
  const HostMatrix y = draw.dense(gemv ? m.num_rows : x.num_cols, 1);
  posed.operands = {x, m, y};
  posed.expected = as_matrix(
      gemv
          ? flipped(applied(posed.alpha, x, flipped(as_dense(m)), posed.beta, flipped(as_dense(y))))
          : applied(posed.alpha, transposed(x), as_dense(m), posed.beta, as_dense(y)));
  return posed;
}

Solver open_vector(const ApplySubject& subject, const Transfers& transfers,
                   const Options& options) {
  const std::shared_ptr applier = subject.make_applier(*transfers.instance, options);
  return [applier, &transfers](const Case& posed) {
    const DensePair dense(transfers, posed);
    applier->on_vector(VectorCall(posed.choices[product_kind]), posed.alpha,
                       transfers.upload(posed.operands[0]), posed.beta, dense[1], dense[0]);
    return agrees(dense.second(), posed.expected);
  };
}

std::vector<ApplySubject> vector_subjects() {
  std::vector<ApplySubject> subjects = apply_subjects();
  std::erase_if(subjects, [](const ApplySubject& subject) {
    return subject.backend != Backend::native || subject.offset_size != subject.ordinal_size;
  });
  return subjects;
}

bool enrol_product(const char* name, Product product) {
  return enrol(name, apply_subjects, std::bind_front(pose_product, product), open_product);
}

const std::array enrolled{enrol_product("spmv", Product::spmv),
                          enrol_product("spmm", Product::spmm),
                          enrol_product("dense_on_left", Product::dense_on_left),
                          enrol("sddmm", apply_subjects, pose_sample, open_sample),
                          enrol("sparse_vector", vector_subjects, pose_vector, open_vector)};

}  // namespace
}  // namespace weft::test
