// Computes rows of C by the method that the plan names. One worker owns a row and adds its products
// in their stored order, so there are no atomics and the bits never vary.
#pragma once

#include <weft/core/host_primitives.hpp>
#include <weft/spgemm/host/masked_values.hpp>
#include <weft/spgemm/host/values.hpp>

#include <cmath>

namespace weft::detail {
namespace host {

/// sum += x * y, rounded as the mask kernel rounds it.
template <class Ops, class Scalar>
void add_product(Scalar& sum, const Scalar& x, const Scalar& y) {
  multiply_add<Ops::fuses && has_mask_kernel<Scalar>>(sum, x, y);
}

/// Adds each product of a row to sums[slot_of(its entry of B)].
template <class Ops, class Scalar, class Offset, class Ordinal, class SlotOf>
void add_products(const HostValues<Scalar, Offset, Ordinal>& in, std::int64_t row, bool scattered,
                  bool by_column, Scalar* sums, SlotOf slot_of) {
  const RawCsr<Scalar, Offset, Ordinal> a = in.a;
  const RawCsr<Scalar, Offset, Ordinal> b = in.b;
  for (std::int64_t k = a.pattern.row_map[row], stop = a.pattern.row_map[row + 1]; k < stop; ++k) {
    if (scattered) {
      prefetch_picked(a.pattern, k, b.pattern.row_map, b.values);
      if (by_column) prefetch_picked(a.pattern, k, b.pattern.row_map, b.pattern.entries);
    }
    const Scalar factor = a.values[k];
    const Offset* picked = b.pattern.row_map + a.pattern.entries[k];
    for (std::int64_t l = picked[0], end = picked[1]; l < end; ++l) {
      add_product<Ops>(sums[slot_of(l)], factor, b.values[l]);
    }
  }
}

/// The same for the row's own sums in C, from zero.
template <class Ops, class Scalar, class Offset, class Ordinal, class SlotOf>
void scatter_row(const HostValues<Scalar, Offset, Ordinal>& in, std::int64_t row, bool scattered,
                 bool by_column, SlotOf slot_of) {
  Scalar* sums = in.c_values + in.c.row_map[row];
  std::fill(sums, in.c_values + in.c.row_map[row + 1], Scalar());
  add_products<Ops>(in, row, scattered, by_column, sums, slot_of);
}

/// Adds a row in a dense copy if its columns are close together. Only real numbers get one, as an
/// array of any other type would be initialised whole.
template <class Ops, class Scalar, class Offset, class Ordinal>
bool fill_densely(const HostValues<Scalar, Offset, Ordinal>& in, std::int64_t row, bool scattered) {
  if constexpr (std::is_floating_point_v<Scalar>) {
    const std::int64_t begin = in.c.row_map[row];
    const std::int64_t end = in.c.row_map[row + 1];
    const std::int64_t first = in.c.entries[begin];
    if (in.c.entries[end - 1] - first >= tuning::most_dense_columns) return false;
    Scalar sums[tuning::most_dense_columns];
    for (std::int64_t j = begin; j < end; ++j) sums[in.c.entries[j] - first] = 0;
    add_products<Ops>(
        in, row, scattered, true, sums,
        [columns = in.b.pattern.entries, first](std::int64_t l) { return columns[l] - first; });
    for (std::int64_t j = begin; j < end; ++j) in.c_values[j] = sums[in.c.entries[j] - first];
  }
  return std::is_floating_point_v<Scalar>;
}

/// Fills rows from `row` on while they have its method, and returns the first one left.
template <class Ops, class Slot, class Scalar, class Offset, class Ordinal>
std::int64_t fill_by_slots(const HostValues<Scalar, Offset, Ordinal>& in, std::int64_t row,
                           std::int64_t end, bool scattered) {
  for (const Method method = in.plan.rows[row].method;
       row < end && in.plan.rows[row].method == method; ++row) {
    const auto* slots = reinterpret_cast<const Slot*>(in.plan.maps[row]);
    scatter_row<Ops>(in, row, scattered, false, [slots](std::int64_t) mutable { return *slots++; });
  }
  return row;
}

template <class Ops, class Scalar, class Offset, class Ordinal>
void fill_by_rank(const HostValues<Scalar, Offset, Ordinal>& in, std::int64_t row, bool scattered,
                  WordTable<Ordinal>& table) {
  const std::int64_t count = in.c.row_map[row + 1] - in.c.row_map[row];
  const Ordinal* found = in.c.entries + in.c.row_map[row];
  const Ordinal* columns = in.b.pattern.entries;
  if (is_unbroken(found, count)) {
    scatter_row<Ops>(in, row, scattered, true,
                     [columns, first = found[0]](std::int64_t l) { return columns[l] - first; });
  } else if (!fill_densely<Ops>(in, row, scattered)) {
    if (table.empty()) table.load(found, count);
    table.find([&](const auto finder) {
      scatter_row<Ops>(in, row, scattered, true, [finder, columns](std::int64_t l) {
        return finder.slot(columns[l] >> 5, 1U << (columns[l] & 31));
      });
    });
  }
  table.clear();
}

}  // namespace host

template <class Scalar, class Offset, class Ordinal>
bool HostValues<Scalar, Offset, Ordinal>::takes_masks() {
  return host::has_mask_kernel<Scalar>;
}

template <class Scalar, class Offset, class Ordinal>
void HostValues<Scalar, Offset, Ordinal>::operator()(std::int64_t begin, std::int64_t end,
                                                     bool scattered,
                                                     host::WordTable<Ordinal>& table) const {
  using host::Method;
  for (std::int64_t row = begin; row < end;) {
    const Method method = plan.rows != nullptr ? plan.rows[row].method : Method::ranked;
    if constexpr (host::has_mask_kernel<Scalar>) {
      if (method == Method::masks) {
        row = host::MaskedValues<Scalar, Offset, Ordinal>::fill(*this, row, end, scattered);
        continue;
      }
    }
    // These loops gain nothing from wider vectors.
    host::with_ops<host::Isa::avx2>(isa, [&]<class Ops>(Ops) {
      if (method == Method::narrow_slots) {
        row = Ops::call(
            [&] { return host::fill_by_slots<Ops, std::uint16_t>(*this, row, end, scattered); });
      } else if (method == Method::wide_slots) {
        row = Ops::call(
            [&] { return host::fill_by_slots<Ops, std::uint32_t>(*this, row, end, scattered); });
      } else {
        if (c.row_map[row] != c.row_map[row + 1])
          Ops::call([&] { host::fill_by_rank<Ops>(*this, row, scattered, table); });
        ++row;
      }
    });
  }
}

}  // namespace weft::detail
