// Operations on one matrix, and conversions. A second operand carries a call's other arrays.
#include <operations/oracles.hpp>
#include <operations/subject.hpp>
#include <sweeps/exercise.hpp>

#include <algorithm>
#include <utility>

namespace weft::test {
namespace {

/// What a case's choices mean.
enum Choice { operation, diagonal, height, width };

constexpr double threshold = 2.5;

/// The rows of `a`'s entries, as the columns of a matrix without offsets or values.
HostMatrix row_numbers(const HostMatrix& a) {
  HostMatrix numbers{0, 0, {}, {}, {}};
  for (const Triplet& t : triplets_of(a)) numbers.entries.push_back(t.row);
  return numbers;
}

HostMatrix only_values(const HostMatrix& a, std::vector<Value> values) {
  return {a.num_rows, a.num_cols, {}, {}, std::move(values)};
}

void pose_operation(Op op, Draw& draw, Case& posed) {
  const HostMatrix a = posed.operands[0];
  const Index d = posed.choices[diagonal] = int(draw.between(-3, 3));
  if (op == Op::permute) {
    const HostMatrix order = draw.shuffled(ones(1, a.num_cols));
    std::vector<Index> place(a.num_cols);
    for (Index j = 0; j < a.num_cols; ++j) place[order.entries[j]] = j;
    posed.operands.push_back(order);
    posed.expected = rewritten(a, [&](Triplet& t) { return t.column = place[t.column], true; });
  } else if (op == Op::scale) {
    const HostMatrix factors = posed.operands.emplace_back(draw.dense(1, a.num_cols));
    posed.expected =
        rewritten(a, [&](Triplet& t) { return t.value *= factors.values[t.column], true; });
  } else if (op == Op::diagonal) {
    posed.expected = only_values({}, std::vector<Value>(std::min(a.num_rows, a.num_cols)));
    for (const Triplet& t : triplets_of(a)) {
      if (t.row == t.column) posed.expected.values[t.row] += t.value;
    }
  } else {
    posed.expected = rewritten(a, [&](const Triplet& t) {
      if (op == Op::prune) return !(std::abs(t.value) <= threshold);
      return op == Op::sort || (op == Op::lower ? t.column - t.row <= d : t.column - t.row >= d);
    });
  }
}

void pose_conversion(Op op, Draw& draw, Case& posed) {
  HostMatrix a = posed.operands[0];
  const int h = posed.choices[height] = int(draw.between(1, 4));
  const int w = posed.choices[width] = int(draw.between(1, 4));
  if (op == Op::to_csc || op == Op::from_csc) {
    posed.expected = merged(transposed(a));
  } else if (op == Op::to_bsr) {
    while (a.num_rows % h != 0) a.append({});
    a.num_cols += (w - a.num_cols % w) % w;
    posed.expected = as_blocks(posed.operands[0] = a, h, w);
  } else if (op == Op::from_bsr) {
    posed.expected = from_blocks(posed.operands[0] = draw.filled(a, Index(h) * w), h, w);
  } else if (op == Op::from_coo) {
    posed.operands.push_back(row_numbers(a));
    posed.expected = merged(a);
  } else if (op == Op::to_coo) {
    posed.expected = merged(a);
    posed.expected.row_map = row_numbers(posed.expected).entries;
  } else {
    a = posed.operands[0] = row_range(a, 0, std::min<Index>(a.num_rows, 60));
    HostMatrix dense = only_values(a, std::vector<Value>(a.num_rows * a.num_cols));
    for (const Triplet& t : triplets_of(a)) dense.values[t.row * a.num_cols + t.column] += t.value;
    if (op == Op::to_dense) {
      posed.operands.push_back(draw.dense(a.num_rows, a.num_cols));
      posed.expected = dense;
    } else {
      posed.operands[0] = dense;
      posed.expected = rewritten(a, [](const Triplet& t) { return t.value != 0.0; });
    }
  }
}

Case pose(Op op, Draw& draw) {
  Case posed{{draw.matrix()}, {}, {int(op)}};
  const bool converts = op == Op::from_coo || op >= Op::to_coo;
  (converts ? pose_conversion : pose_operation)(op, draw, posed);
  return posed;
}

Request request_for(const Case& posed, const Uploaded& m) {
  Request request{.op = Op(posed.choices[operation]),
                  .a = m[0],
                  .diagonal = posed.choices[diagonal],
                  .threshold = threshold,
                  .height = posed.choices[height],
                  .width = posed.choices[width],
                  .row_stride = std::max<Index>(m[0].num_cols, 1),
                  .col_stride = 1};
  if (request.op == Op::permute) request.columns = m[1].entries;
  if (request.op == Op::scale) request.columns = m[1].values;
  if (request.op == Op::from_coo) request.a.row_map = m[1].entries;
  if (request.op == Op::to_dense) request.rows = m[1].values;
  return request;
}

Solver open(const OperationsSubject& subject, const Transfers& transfers, const Options& options) {
  return [subject, handle = subject.make_handle(options), &transfers](const Case& posed) {
    const Instance& on = *transfers.instance;
    const auto op = Op(posed.choices[operation]);
    if (op <= Op::from_coo) {
      return in_each_form(
          transfers, posed,
          [&](const Uploaded& m, bool plan) {
            return subject.run(on, plan ? handle.get() : nullptr, request_for(posed, m));
          },
          [&](const Uploaded& m, const DeviceMatrix& b) {
            subject.refill(on, handle.get(), request_for(posed, m), b);
          });
    }
    Uploaded m;
    for (const HostMatrix& operand : posed.operands) m.push_back(transfers.upload(operand));
    DeviceMatrix b = subject.run(on, nullptr, request_for(posed, m));
    if (op == Op::to_dense) b = {m[0].num_rows, m[0].num_cols, {}, {}, m[1].values};
    const Array rows = op == Op::to_coo ? std::exchange(b.row_map, {}) : Array();
    HostMatrix found = transfers.download(b);
    if (op == Op::to_coo) found.row_map = transfers.download({0, 0, {}, rows, {}}).entries;
    return agrees(found, posed.expected);
  };
}

bool enrol_op(const char* name, Op op) {
  return enrol(name, operations_subjects, std::bind_front(pose, op), open);
}

const std::array enrolled{enrol_op("sort", Op::sort),
                          enrol_op("permute", Op::permute),
                          enrol_op("lower", Op::lower),
                          enrol_op("upper", Op::upper),
                          enrol_op("prune", Op::prune),
                          enrol_op("from_coo", Op::from_coo),
                          enrol_op("diagonal", Op::diagonal),
                          enrol_op("scale", Op::scale),
                          enrol_op("to_coo", Op::to_coo),
                          enrol_op("to_csc", Op::to_csc),
                          enrol_op("from_csc", Op::from_csc),
                          enrol_op("to_bsr", Op::to_bsr),
                          enrol_op("from_bsr", Op::from_bsr),
                          enrol_op("to_dense", Op::to_dense),
                          enrol_op("from_dense", Op::from_dense)};

}  // namespace
}  // namespace weft::test
