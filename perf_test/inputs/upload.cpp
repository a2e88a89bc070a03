#include "inputs/upload.hpp"

#include "platform/arrays.hpp"

#include <limits>
#include <stdexcept>

namespace bench {
namespace {

template <class T>
auto in_space(const weft::gallery::Array<T>& array) {
  const Kokkos::View<T*, Kokkos::HostSpace> host(const_cast<T*>(array.data()), array.size());
  return Kokkos::create_mirror_view_and_copy(Space::memory_space(), host);
}

void convert(const HostMatrix& from, const CsrArrays& to) {
  const auto row_map = in_space(from.real->row_map);
  const auto entries = in_space(from.real->entries);
  const auto real = in_space(from.real->values);
  const bool has_imaginary = from.imaginary != nullptr;
  const auto imaginary = has_imaginary ? in_space(*from.imaginary) : real;
  Kokkos::parallel_for(
      "bench::convert_offsets", Range(0, to.num_rows + 1),
      KOKKOS_LAMBDA(std::int64_t row) { to.row_map.set(row, row_map(row)); });
  Kokkos::parallel_for(
      "bench::convert_entries", Range(0, to.nnz), KOKKOS_LAMBDA(std::int64_t k) {
        to.entries.set(k, entries(k));
        if (to.is_complex) {
          to.parts.set(2 * k, real(k));
          to.parts.set(2 * k + 1, has_imaginary ? imaginary(k) : 1 / (1 + real(k) * real(k)));
        } else {
          to.parts.set(k, real(k));
        }
      });
  Kokkos::fence();
}

struct OwnedOperands : Operands {
  Csr add(const HostMatrix& from, Types types) {
    const auto allocate = [&](std::size_t bytes) -> void* {
      return arrays.emplace_back(uninitialized<char>("bench::operand", bytes)).data();
    };
    Csr to{types, from.real->num_rows, from.real->num_cols, from.real->nnz()};
    if (!types.wide_offsets && to.nnz > std::numeric_limits<std::int32_t>::max()) {
      throw std::runtime_error("an operand has " + std::to_string(to.nnz) +
                               " entries, too many for 32-bit offsets; use --indices 64_32");
    }
    to.row_map = allocate((to.num_rows + 1) * types.offset_bytes());
    to.entries = allocate(to.nnz * types.ordinal_bytes());
    to.values = allocate(to.nnz * types.scalar_bytes());
    convert(from, CsrArrays(to));
    return to;
  }

  std::vector<Kokkos::View<char*, Space>> arrays;
};

}  // namespace

std::shared_ptr<const Operands> upload(const HostProblem& problem, Types types) {
  const auto operands = std::make_shared<OwnedOperands>();
  operands->a = operands->add(problem.a, types);
  operands->b = problem.is_square() ? operands->a : operands->add(problem.b, types);
  return operands;
}

}  // namespace bench
