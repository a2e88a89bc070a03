#include "subject.hpp"

#include <support/typed_matrix.hpp>
#include <weft/bsr_spgemm.hpp>

namespace weft::test {
namespace {

template <class Matrix>
class PublicCalls final : public BlockCalls {
  using Bsr = BsrMatrix<typename Matrix::scalar_type, typename Matrix::execution_space,
                        typename Matrix::offset_type, typename Matrix::ordinal_type>;

 public:
  explicit PublicCalls(const Options& options) : handle_(options) {}

  static void bind(BlockSubject& subject) {
    subject.make_handle = [](const Options& options) {
      return std::unique_ptr<BlockCalls>(new PublicCalls(options));
    };
  }

  DeviceBlocks start(const Instance& on, const DeviceBlocks& a, const DeviceBlocks& b,
                     bool plan) override {
    const auto& exec = exec_of<Matrix>(on);
    const Bsr A = bsr(a), B = bsr(b);
    const Bsr C = plan ? spgemm_symbolic(exec, handle_, A, B) : spgemm(exec, handle_, A, B);
    return {erased(Matrix(C.num_block_rows(), C.num_block_cols(), C.row_map, C.entries, C.values)),
            C.block_shape().height, C.block_shape().width};
  }

  void numeric(const Instance& on, const DeviceBlocks& a, const DeviceBlocks& b,
               const DeviceBlocks& c) override {
    spgemm_numeric(exec_of<Matrix>(on), handle_, bsr(a), bsr(b), bsr(c));
  }

 private:
  static Bsr bsr(const DeviceBlocks& a) {
    const auto m = typed<Matrix>(a.blocks);
    return {m.num_rows(), m.num_cols(), {a.height, a.width}, m.row_map, m.entries, m.values};
  }

  BsrSpgemmHandle<Bsr> handle_;
};

}  // namespace

std::vector<BlockSubject> block_subjects() {
  return shipped_subjects<BlockSubject, PublicCalls>(Backends::native);
}

}  // namespace weft::test
