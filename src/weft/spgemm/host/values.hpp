// The half of the host SpGEMM that knows the scalar type.
#pragma once

#include <weft/spgemm/host/isa.hpp>
#include <weft/spgemm/host/plan.hpp>

namespace weft::detail {

template <class Scalar, class Offset, class Ordinal>
class HostValues {
 public:
  RawCsr<Scalar, Offset, Ordinal> a;
  RawCsr<Scalar, Offset, Ordinal> b;
  RawPattern<Offset, Ordinal> c;
  Scalar* c_values;
  host::Plan plan;
  host::Isa isa;
  /// The cache lines of an average row of B, up to a few.
  int b_row_lines = int(std::min<std::int64_t>(
      b.pattern.nnz / b.pattern.num_rows * std::int64_t(sizeof(Scalar)) / 64 + 1, 12));

  static bool takes_masks();

  /// A host::RowFiller.
  void operator()(std::int64_t begin, std::int64_t end, bool scattered,
                  host::WordTable<Ordinal>& table) const;
};

}  // namespace weft::detail
