// Intel oneMKL's inspector-executor interface, with 32-bit indices.
#include "contestants/contestant.hpp"
#include "contestants/mkl_support.hpp"

#include <array>

namespace bench {
namespace {

using namespace mkl;

constexpr sparse_operation_t plain = SPARSE_OPERATION_NON_TRANSPOSE;

template <class Scalar, auto create_csr, auto export_csr>
class Mkl final : public Contestant {
 public:
  Mkl(const Operands& operands, const ContestantOptions& options) : operands_(operands) {
    use_threads(options.threads);
  }

  void multiply() override {
    describe_operands();
    sparse_matrix_t made = nullptr;
    check(mkl_sparse_spmm(plain, a_.get(), b_.get(), &made), "mkl_sparse_spmm");
    c_.reset(made);
    check(mkl_sparse_order(made), "mkl_sparse_order");
  }

  void symbolic() override {
    describe_operands();
    stage(SPARSE_STAGE_NNZ_COUNT);
    stage(SPARSE_STAGE_FINALIZE_MULT_NO_VAL);
  }

  void numeric() override { stage(SPARSE_STAGE_FINALIZE_MULT); }

  Csr result() override { return arrays_of<Scalar, export_csr>(c_, operands_.a.types); }

  void discard() override {
    for (Handle* handle : {&c_, &a_, &b_}) handle->reset();
  }

 private:
  void describe_operands() {
    a_ = describe<Scalar, create_csr>(operands_.a);
    b_ = describe<Scalar, create_csr>(operands_.b);
  }

  void stage(sparse_request_t request) {
    constexpr matrix_descr general{SPARSE_MATRIX_TYPE_GENERAL, SPARSE_FILL_MODE_FULL,
                                   SPARSE_DIAG_NON_UNIT};
    sparse_matrix_t c = c_.release();
    const sparse_status_t status =
        mkl_sparse_sp2m(plain, general, a_.get(), plain, general, b_.get(), request, &c);
    c_.reset(c);
    check(status, "mkl_sparse_sp2m");
  }

  Operands operands_;
  Handle a_, b_, c_;
};

std::unique_ptr<Contestant> make(const Operands& operands, const ContestantOptions& options) {
  // In the order of ScalarType.
  constexpr std::array makers{
      make_contestant<Mkl<float, mkl_sparse_s_create_csr, mkl_sparse_s_export_csr>>,
      make_contestant<Mkl<double, mkl_sparse_d_create_csr, mkl_sparse_d_export_csr>>,
      make_contestant<Mkl<MKL_Complex8, mkl_sparse_c_create_csr, mkl_sparse_c_export_csr>>,
      make_contestant<Mkl<MKL_Complex16, mkl_sparse_z_create_csr, mkl_sparse_z_export_csr>>};
  return makers.at(std::size_t(operands.a.types.scalar))(operands, options);
}

}  // namespace

Entrant mkl_entrant() {
  MKLVersion version{};
  mkl_get_version(&version);
  Entrant entrant;
  entrant.name = entrant.label = "mkl";
  entrant.version =
      std::to_string(version.MajorVersion) + "." + std::to_string(version.UpdateVersion);
  entrant.reuse = Reuse::unsorted;
  entrant.types_for = [](Types types) { return std::optional(Types{types.scalar}); };
  entrant.make = make;
  return entrant;
}

}  // namespace bench
