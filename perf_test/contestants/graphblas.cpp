// SuiteSparse:GraphBLAS. It keeps its own copies of the operands, with 64-bit indices, and has no
// plan to reuse.
#include "contestants/contestant.hpp"

#include <GraphBLAS.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

namespace bench {
namespace {

void check(GrB_Info status, const char* call) {
  if (status == GrB_SUCCESS) return;
  throw std::runtime_error(std::string(call) + " returned status " + std::to_string(status));
}

struct Free {
  void operator()(GrB_Matrix matrix) const { GrB_Matrix_free(&matrix); }
  void operator()(void* array) const { std::free(array); }
};
using Handle = std::unique_ptr<std::remove_pointer_t<GrB_Matrix>, Free>;
using Array = std::unique_ptr<void, Free>;

/// GraphBLAS takes over arrays that came from malloc, and refuses null ones.
Array copy_of(const void* data, std::size_t bytes) {
  Array copy(std::malloc(std::max<std::size_t>(bytes, 1)));
  if (!copy) throw std::bad_alloc();
  if (bytes > 0) std::memcpy(copy.get(), data, bytes);
  return copy;
}

class Graphblas final : public Contestant {
 public:
  Graphblas(const Operands& operands, const ContestantOptions& options)
      : product_(operands.product()) {
    static const GrB_Info started = GrB_init(GrB_NONBLOCKING);
    check(started, "GrB_init");
    check(GxB_Global_Option_set(GxB_GLOBAL_NTHREADS, options.threads), "GxB_Global_Option_set");
    // In the order of ScalarType.
    const auto scalar = std::size_t(product_.types.scalar);
    type_ = std::array{GrB_FP32, GrB_FP64, GxB_FC32, GxB_FC64}.at(scalar);
    semiring_ = std::array{GrB_PLUS_TIMES_SEMIRING_FP32, GrB_PLUS_TIMES_SEMIRING_FP64,
                           GxB_PLUS_TIMES_FC32, GxB_PLUS_TIMES_FC64}
                    .at(scalar);
    a_ = pack(operands.a);
    if (operands.b.row_map != operands.a.row_map) b_ = pack(operands.b);
    if (options.mask == nullptr) return;
    mask_ = pack(*options.mask);
    descriptor_ = options.complement ? GrB_DESC_SC : GrB_DESC_S;
  }

  /// The wait sorts the rows.
  void multiply() override {
    c_ = empty(product_);
    check(GrB_mxm(c_.get(), mask_.get(), nullptr, semiring_, a_.get(), (b_ ? b_ : a_).get(),
                  descriptor_),
          "GrB_mxm");
    check(GrB_Matrix_wait(c_.get(), GrB_MATERIALIZE), "GrB_Matrix_wait");
  }

  Csr result() override {
    if (!c_) return product_;
    GrB_Index* row_map = nullptr;
    GrB_Index* entries = nullptr;
    std::array<GrB_Index, 3> bytes{};
    // Allowing unsorted rows here keeps any sorting out of this untimed call.
    bool jumbled = false;
    check(GxB_Matrix_unpack_CSR(c_.get(), &row_map, &entries, &product_.values, &bytes[0],
                                &bytes[1], &bytes[2], nullptr, &jumbled, nullptr),
          "GxB_Matrix_unpack_CSR");
    c_.reset();
    unpacked_ = {Array(row_map), Array(entries), Array(product_.values)};
    product_.row_map = row_map;
    product_.entries = entries;
    product_.nnz = std::int64_t(row_map[product_.num_rows]);
    return product_;
  }

  void discard() override {
    c_.reset();
    unpacked_ = {};
  }

 private:
  /// Stored by rows; GraphBLAS chooses the rest of the format.
  Handle empty(const Csr& shape) const {
    GrB_Matrix made = nullptr;
    check(GrB_Matrix_new(&made, type_, shape.num_rows, shape.num_cols), "GrB_Matrix_new");
    Handle matrix(made);
    check(GxB_Matrix_Option_set(made, GxB_FORMAT, GxB_BY_ROW), "GxB_Matrix_Option_set");
    return matrix;
  }

  Handle pack(const Csr& m) const {
    Handle matrix = empty(m);
    const std::array<std::size_t, 3> bytes{(m.num_rows + 1) * sizeof(GrB_Index),
                                           m.nnz * sizeof(GrB_Index),
                                           m.nnz * m.types.scalar_bytes()};
    std::array copies{copy_of(m.row_map, bytes[0]), copy_of(m.entries, bytes[1]),
                      copy_of(m.values, bytes[2])};
    auto* row_map = static_cast<GrB_Index*>(copies[0].release());
    auto* entries = static_cast<GrB_Index*>(copies[1].release());
    void* values = copies[2].release();
    const GrB_Info status = GxB_Matrix_pack_CSR(matrix.get(), &row_map, &entries, &values, bytes[0],
                                                bytes[1], bytes[2], false, false, nullptr);
    // The pointers are null by now, unless the call failed.
    copies = {Array(row_map), Array(entries), Array(values)};
    check(status, "GxB_Matrix_pack_CSR");
    return matrix;
  }

  Csr product_;
  GrB_Type type_ = nullptr;
  GrB_Semiring semiring_ = nullptr;
  GrB_Descriptor descriptor_ = nullptr;
  Handle a_, b_, c_, mask_;
  std::array<Array, 3> unpacked_;
};

}  // namespace

Entrant graphblas_entrant() {
  Entrant entrant;
  entrant.name = "graphblas";
  entrant.label = "grb";
  entrant.version = std::to_string(GxB_IMPLEMENTATION_MAJOR) + "." +
                    std::to_string(GxB_IMPLEMENTATION_MINOR) + "." +
                    std::to_string(GxB_IMPLEMENTATION_SUB);
  entrant.reuse = Reuse::none;
  entrant.needs_sorted_input = true;
  entrant.types_for = [](Types types) { return std::optional(Types{types.scalar, true, true}); };
  entrant.make = make_contestant<Graphblas>;
  return entrant;
}

}  // namespace bench
