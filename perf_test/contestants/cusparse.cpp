// cuSPARSE called directly. It shares no code with Weft's back end, whose overhead it measures.
#include "contestants/contestant.hpp"
#include "contestants/cusparse_support.hpp"

#include <algorithm>
#include <array>

// The reuse interface is deprecated from CUDA 13.2, and is still cuSPARSE's fastest numeric step.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace bench {
namespace {

using namespace cuda;

constexpr cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
/// The share of the products that ALG3 takes at a time, as in NVIDIA's sample.
constexpr float chunk_fraction = 0.2F;

cusparseSpGEMMAlg_t algorithm_named(const std::string& name) {
  if (name == "ALG2") return CUSPARSE_SPGEMM_ALG2;
  if (name == "ALG3") return CUSPARSE_SPGEMM_ALG3;
  return CUSPARSE_SPGEMM_ALG1;
}

class Cusparse final : public Contestant {
 public:
  Cusparse(const Operands& operands, const ContestantOptions& options)
      : operands_(operands),
        type_(value_type(operands.a.types)),
        algorithm_(algorithm_named(options.algorithm)) {}

  void multiply() override {
    begin();
    std::array<std::size_t, 4> size{};
    const auto estimate_work = [&](void* buffer) {
      check(cusparseSpGEMM_workEstimation(handle_, plain, plain, one(), a_.get(), b_.get(), zero(),
                                          c_.get(), type_, algorithm_, spgemm_.get(), &size[1],
                                          buffer),
            "workEstimation");
    };
    const auto estimate_memory = [&](void* buffer, std::size_t* size2) {
      check(cusparseSpGEMM_estimateMemory(handle_, plain, plain, one(), a_.get(), b_.get(), zero(),
                                          c_.get(), type_, algorithm_, spgemm_.get(),
                                          chunk_fraction, &size[3], buffer, size2),
            "estimateMemory");
    };
    const auto compute = [&](void* buffer) {
      check(cusparseSpGEMM_compute(handle_, plain, plain, one(), a_.get(), b_.get(), zero(),
                                   c_.get(), type_, algorithm_, spgemm_.get(), &size[2], buffer),
            "compute");
    };

    estimate_work(nullptr);
    const Buffer buffer1 = allocate(size[1]);
    estimate_work(buffer1.get());
    if (algorithm_ == CUSPARSE_SPGEMM_ALG1) {
      compute(nullptr);
    } else {
      estimate_memory(nullptr, nullptr);
      const Buffer buffer3 = allocate(size[3]);
      estimate_memory(buffer3.get(), &size[2]);
    }
    const Buffer buffer2 = allocate(size[2]);
    compute(buffer2.get());
    attach_result();
    check(cusparseSpGEMM_copy(handle_, plain, plain, one(), a_.get(), b_.get(), zero(), c_.get(),
                              type_, algorithm_, spgemm_.get()),
          "copy");
    check(cudaDeviceSynchronize(), "SpGEMM");
    bytes_ = size[1] + std::max(size[2], size[3]);
  }

  void symbolic() override {
    begin();
    std::array<std::size_t, 6> size{};
    const auto estimate_work = [&](void* buffer) {
      check(cusparseSpGEMMreuse_workEstimation(handle_, plain, plain, a_.get(), b_.get(), c_.get(),
                                               reuse_algorithm, spgemm_.get(), &size[1], buffer),
            "reuse_workEstimation");
    };
    const auto count = [&](void* buffer2, void* buffer3, void* buffer4) {
      check(cusparseSpGEMMreuse_nnz(handle_, plain, plain, a_.get(), b_.get(), c_.get(),
                                    reuse_algorithm, spgemm_.get(), &size[2], buffer2, &size[3],
                                    buffer3, &size[4], buffer4),
            "reuse_nnz");
    };
    const auto copy = [&](void* buffer) {
      check(cusparseSpGEMMreuse_copy(handle_, plain, plain, a_.get(), b_.get(), c_.get(),
                                     reuse_algorithm, spgemm_.get(), &size[5], buffer),
            "reuse_copy");
    };

    estimate_work(nullptr);
    Buffer buffer1 = allocate(size[1]);
    estimate_work(buffer1.get());
    count(nullptr, nullptr, nullptr);
    Buffer buffer2 = allocate(size[2]);
    const Buffer buffer3 = allocate(size[3]);
    buffer4_ = allocate(size[4]);
    count(buffer2.get(), buffer3.get(), buffer4_.get());
    buffer1.reset();
    buffer2.reset();
    attach_result();
    copy(nullptr);
    buffer5_ = allocate(size[5]);
    copy(buffer5_.get());
    check(cudaDeviceSynchronize(), "SpGEMMreuse");
    bytes_ = size[4] + size[5];
  }

  void numeric() override {
    check(cusparseSpGEMMreuse_compute(handle_, plain, plain, one(), a_.get(), b_.get(), zero(),
                                      c_.get(), type_, reuse_algorithm, spgemm_.get()),
          "reuse_compute");
  }

  Csr result() override { return product_; }

  void discard() override {
    spgemm_.reset();
    for (Descriptor* descriptor : {&a_, &b_, &c_}) descriptor->reset();
    for (Buffer* buffer : {&row_map_, &entries_, &values_, &buffer4_, &buffer5_}) buffer->reset();
  }

  /// A product's buffers at their peak, or the two that a plan keeps.
  std::size_t memory_bytes() const override { return bytes_; }

 private:
  static constexpr cusparseSpGEMMAlg_t reuse_algorithm = CUSPARSE_SPGEMM_DEFAULT;

  // Each serves as a real number and as a complex one.
  const void* one() const {
    alignas(16) static constexpr std::array<float, 2> single{1, 0};
    alignas(16) static constexpr std::array<double, 2> twice{1, 0};
    if (product_.types.is_single()) return single.data();
    return twice.data();
  }
  static const void* zero() {
    alignas(16) static constexpr std::array<double, 2> nothing{};
    return nothing.data();
  }

  void begin() {
    product_ = operands_.product();
    row_map_ = allocate((product_.num_rows + 1) * product_.types.offset_bytes());
    product_.row_map = row_map_.get();
    a_ = describe(operands_.a);
    b_ = describe(operands_.b);
    c_ = describe(product_);
    cusparseSpGEMMDescr_t made = nullptr;
    check(cusparseSpGEMM_createDescr(&made), "createDescr");
    spgemm_.reset(made);
  }

  void attach_result() {
    check(cusparseSpMatGetSize(c_.get(), &product_.num_rows, &product_.num_cols, &product_.nnz),
          "SpMatGetSize");
    entries_ = allocate(product_.nnz * product_.types.ordinal_bytes());
    values_ = allocate(product_.nnz * product_.types.scalar_bytes());
    product_.entries = entries_.get();
    product_.values = values_.get();
    check(cusparseCsrSetPointers(c_.get(), product_.row_map, product_.entries, product_.values),
          "CsrSetPointers");
  }

  cusparseHandle_t handle_ = library();
  Operands operands_;
  cudaDataType type_;
  cusparseSpGEMMAlg_t algorithm_;
  Csr product_;
  Buffer row_map_, entries_, values_, buffer4_, buffer5_;
  Descriptor a_, b_, c_;
  Owned<cusparseSpGEMMDescr_t, cusparseSpGEMM_destroyDescr> spgemm_;
  std::size_t bytes_ = 0;
};

/// That of the library loaded, which need not be the header's.
std::string loaded_version() {
  std::string text;
  for (const auto part : {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL}) {
    int number = 0;
    check(cusparseGetProperty(part, &number), "cusparseGetProperty");
    text.append(text.empty() ? "" : ".").append(std::to_string(number));
  }
  return text;
}

}  // namespace

Entrant cusparse_entrant() {
  Entrant entrant;
  entrant.name = "cusparse";
  entrant.label = "cusp";
  entrant.version = loaded_version();
  entrant.needs_sorted_input = true;
  entrant.tells_memory = true;
  entrant.algorithms = {"ALG1", "ALG2", "ALG3"};
  // Offsets and ordinals must have one width.
  entrant.types_for = [](Types types) {
    return std::optional(Types{types.scalar, types.wide_ordinals, types.wide_ordinals});
  };
  entrant.make = make_contestant<Cusparse>;
  return entrant;
}

}  // namespace bench
