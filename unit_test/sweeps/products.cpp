// spgemm, under a mask and of blocks too, and the reader that shares its subjects.
#include <bsr_spgemm/subject.hpp>
#include <masked/subject.hpp>
#include <spgemm/subject.hpp>
#include <support/block_oracle.hpp>
#include <support/scratch.hpp>
#include <sweeps/exercise.hpp>

namespace weft::test {
namespace {

Case pose_product(Draw& draw) {
  const HostMatrix a = draw.matrix();
  const bool squared = a.num_rows == a.num_cols && draw.between(0, 1) == 0;
  HostMatrix b = squared ? draw.filled(a) : draw.matrix(a.num_cols, draw.extent());
  if (b.num_cols > 0 && draw.between(0, 7) == 0) {
    b = draw.widened(b, b.num_cols + draw.any_scale(2'000'000'000));
  }
  return {{a, b}, product(a, b)};
}

Solver open_product(const Subject& subject, const Transfers& transfers, const Options& options) {
  const std::shared_ptr handle = subject.make_handle(*transfers.instance, options);
  return [handle, &transfers](const Case& posed) {
    return in_each_form(
        transfers, posed,
        [&](const Uploaded& m, bool plan) {
          return plan ? handle->symbolic(m[0], m[1]) : handle->multiply(m[0], m[1]);
        },
        [&](const Uploaded& m, const DeviceMatrix& c) { handle->numeric(m[0], m[1], c); });
  };
}

Case pose_masked(Draw& draw) {
  const HostMatrix a = draw.matrix();
  const HostMatrix b = draw.matrix(a.num_cols, draw.extent());
  const HostMatrix mask = draw.matrix(a.num_rows, b.num_cols);
  const bool complement = draw.between(0, 1) == 0;
  return {{a, b, mask}, masked(product(a, b), mask, complement), {complement}};
}

Solver open_masked(const MaskedSubject& subject, const Transfers& transfers,
                   const Options& options) {
  const std::shared_ptr handle = subject.make_handle(options);
  return [handle, &transfers](const Case& posed) {
    const Instance& on = *transfers.instance;
    const Keep keep = posed.choices[0] != 0 ? Keep::complement : Keep::mask;
    return in_each_form(
        transfers, posed,
        [&](const Uploaded& m, bool plan) {
          return handle->start(on, m[0], m[1], m[2], keep, plan);
        },
        [&](const Uploaded& m, const DeviceMatrix& c) { handle->numeric(on, m[0], m[1], c); });
  };
}

Case pose_blocks(Draw& draw) {
  const HostMatrix left = draw.matrix();
  const HostMatrix right = draw.matrix(left.num_cols, draw.extent());
  const auto side = [&] { return int(draw.between(1, left.nnz() > 500 ? 2 : 6)); };
  const int inner = side();
  const bool square = draw.between(0, 1) == 0;
  const int height = square ? inner : side();
  const int width = square ? inner : side();
  const HostBlocks a{draw.filled(left, Index(height) * inner), height, inner};
  const HostBlocks b{draw.filled(right, Index(inner) * width), inner, width};
  return {{a.blocks, b.blocks}, block_product(a, b), {height, inner, width}};
}

Solver open_blocks(const BlockSubject& subject, const Transfers& transfers,
                   const Options& options) {
  const std::shared_ptr handle = subject.make_handle(options);
  return [handle, &transfers](const Case& posed) {
    const Instance& on = *transfers.instance;
    const int height = posed.choices[0], inner = posed.choices[1], width = posed.choices[2];
    return in_each_form(
        transfers, posed,
        [&](const Uploaded& m, bool plan) {
          return handle->start(on, {m[0], height, inner}, {m[1], inner, width}, plan).blocks;
        },
        [&](const Uploaded& m, const DeviceMatrix& c) {
          handle->numeric(on, {m[0], height, inner}, {m[1], inner, width}, {c, height, width});
        });
  };
}

Case pose_file(Draw& draw) {
  const HostMatrix a = draw.matrix();
  const bool transpose = draw.between(0, 1) == 0;
  const HostMatrix read = transpose ? transposed(a) : a;
  return {{a}, product(identity(read.num_rows), read), {transpose}};
}

Solver open_file(const Subject& subject, const Transfers& transfers, const Options&) {
  return [subject, &transfers](const Case& posed) {
    const HostMatrix& a = posed.operands[0];
    std::ostringstream text;
    text << "%%MatrixMarket matrix coordinate " << (subject.complex ? "complex" : "real")
         << " general\n"
         << a.num_rows << ' ' << a.num_cols << ' ' << a.nnz() << '\n';
    for (Index i = a.num_rows; i > 0; --i) {
      for (const Entry& entry : a.row(i - 1)) {
        text << i << ' ' << entry.column + 1 << ' ' << entry.value.real();
        if (subject.complex) text << ' ' << entry.value.imag();
        text << '\n';
      }
    }
    const Scratch scratch;
    return agrees(transfers.download(subject.read(scratch.file(text.str()), posed.choices[0] != 0)),
                  posed.expected);
  };
}

const std::array enrolled{enrol("spgemm", weft_subjects, pose_product, open_product),
                          enrol("masked", masked_subjects, pose_masked, open_masked),
                          enrol("bsr_spgemm", block_subjects, pose_blocks, open_blocks),
                          enrol("read", weft_subjects, pose_file, open_file)};

}  // namespace
}  // namespace weft::test
