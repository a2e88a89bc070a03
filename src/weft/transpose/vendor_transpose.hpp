// Transposition through the vendor's library, which is given only valid, sorted rows without
// repeats, in aligned arrays with 32-bit indices. Any other operand, and one that is being planned
// for, goes as such a copy whose values number its entries; the numbers then say what went where.
#pragma once

#include <weft/spgemm/vendor/batch_steps.hpp>
#include <weft/spgemm/vendor/survey.hpp>
#include <weft/transpose/transposer.hpp>
#include <weft/vendor/transposition.hpp>

namespace weft::detail::vendor {

struct NumberEntries {
  double* numbers;
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t k) const { numbers[k] = double(k); }
};

/// How many of the operand's entries stand behind each of the transposed copy's.
template <class Offset>
struct CountSources {
  const double* numbers;
  const Offset* first_source;

  KOKKOS_INLINE_FUNCTION Offset operator()(std::int64_t k) const {
    const auto copied = std::int64_t(numbers[k]);
    return first_source[copied + 1] - first_source[copied];
  }
};

/// Writes the target from the transposed copy, with any repeats apart again.
template <class Offset, class Ordinal>
struct WriteFromCopy {
  RawPattern<std::int32_t, std::int32_t> copy;
  const double* numbers;
  /// Those of SortedRows; null where there was no need to sort, or to merge.
  const Offset* sources;
  const Offset* first_source;
  /// Where each of the copy's entries goes; null without repeats.
  const Offset* places;
  transposition::Target<Offset, Ordinal> target;

  KOKKOS_INLINE_FUNCTION Offset place_of(std::int64_t k) const {
    return places != nullptr ? places[k] : Offset(k);
  }

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t k) const {
    if (k <= copy.num_rows) target.row_map[k] = place_of(copy.row_map[k]);
    if (k >= copy.nnz) return;
    auto next = Offset(numbers[k]);
    if (places != nullptr) next = first_source[next];
    for (Offset place = place_of(k); place < place_of(k + 1); ++place, ++next) {
      const Offset source = sources != nullptr ? sources[next] : next;
      target.entries[place] = copy.entries[k];
      if (target.values == nullptr) {
        static_cast<Offset*>(target.cargo)[place] = source;
      } else {
        const std::size_t size = target.cargo_size;
        memcpy(static_cast<char*>(target.cargo) + place * size,
               static_cast<const char*>(target.values) + source * size, size);
      }
    }
  }
};

template <class Space, class Offset, class Ordinal>
class VendorTranspose final : public TransposeKernels<Space, Offset, Ordinal> {
  using Pattern = RawPattern<Offset, Ordinal>;
  using Target = transposition::Target<Offset, Ordinal>;
  using Outcome = transposition::Outcome;
  using Sorted = SortedRows<Space, Offset, Ordinal>;
  static constexpr std::size_t index_size = sizeof(std::int32_t);

 public:
  ~VendorTranspose() override {
    if (!Kokkos::is_initialized()) library_.abandon();
  }

  Outcome scatter(const Space& exec, const Pattern& a, const Target& target, Arena& work) override {
    const auto size = std::size_t(target.cargo_size);
    const Csr from = describe(a, {const_cast<void*>(target.values), size});
    const Csr to = describe({target.row_map, target.entries, a.num_cols, a.num_rows, a.nnz},
                            {target.cargo, size});
    check_transposable(from);

    using Kernel = SurveyKernel<Offset, Ordinal>;
    Survey found;
    Kokkos::parallel_reduce("weft::vendor_survey", indices(exec, Kernel::tasks_for(a)),
                            Kernel{Pattern(), a}, found);
    if (found.faults != 0) return Outcome::malformed;
    if (found.disorder_in_b == 0 && suits_library(from) && suits_library(to)) {
      vendor::transpose(library_, stream_of(exec), from, to, work);
      return Outcome::done;
    }
    const Sorted sorted = found.disorder_in_b == 0 ? Sorted{a} : Sorted::make(exec, a, work);
    const bool repeats = sorted.pattern.nnz < a.nnz;
    if (!repeats || target.values == nullptr) through_copy(exec, sorted, repeats, target, work);
    return repeats ? Outcome::repeats : Outcome::done;
  }

 private:
  static Csr describe(const Pattern& m, Array values) {
    return {m.num_rows, m.num_cols, m.nnz, Array::of(m.row_map), Array::of(m.entries), values};
  }

  static bool suits_library(const Csr& m) {
    return m.row_map.suits_library(index_size) && m.entries.suits_library(index_size) &&
           m.values.suits_library(m.values.element_size);
  }

  void through_copy(const Space& exec, const Sorted& sorted, bool repeats, const Target& target,
                    Arena& work) const {
    const Pattern& a = sorted.pattern;
    const std::int64_t nnz = a.nnz;
    const auto narrowed = [&](Array array, std::int64_t length) {
      if (array.suits_library(index_size)) return array;
      const Array copy = Array::take(work, length, index_size);
      Kokkos::parallel_for("weft::vendor_copy_indices", indices(exec, length),
                           CopyIndices{copy, array, 0});
      return copy;
    };
    const std::int64_t offsets = std::int64_t(a.num_cols) + 1;
    work.reserve(2 * Arena::bytes_for<double>(nnz) + Arena::bytes_for<std::int32_t>(offsets) +
                 Arena::bytes_for<std::int32_t>(nnz));
    auto* numbers = work.take<double>(nnz);
    auto* moved = work.take<double>(nnz);
    auto* row_map = work.take<std::int32_t>(offsets);
    auto* entries = work.take<std::int32_t>(nnz);
    Kokkos::parallel_for("weft::vendor_number_entries", indices(exec, nnz), NumberEntries{numbers});
    Csr from = describe(a, Array::of(numbers));
    from.row_map = narrowed(from.row_map, from.num_rows + 1);
    from.entries = narrowed(from.entries, nnz);
    const Csr to{a.num_cols,         a.num_rows,         nnz,
                 Array::of(row_map), Array::of(entries), Array::of(moved)};
    vendor::transpose(library_, stream_of(exec), from, to, work);

    Offset* places = repeats ? work.take<Offset>(nnz + 1) : nullptr;
    if (repeats) prefix_sums(exec, nnz, places, CountSources<Offset>{moved, sorted.first_source});
    const RawPattern<std::int32_t, std::int32_t> copy{row_map, entries, int(a.num_cols),
                                                      int(a.num_rows), int(nnz)};
    Kokkos::parallel_for("weft::vendor_write_transpose", indices(exec, std::max(offsets, nnz)),
                         WriteFromCopy<Offset, Ordinal>{copy, moved, sorted.sources,
                                                        sorted.first_source, places, target});
  }

  Library library_;
};

}  // namespace weft::detail::vendor

namespace weft::detail {

template <class Space, class Offset, class Ordinal>
std::unique_ptr<TransposeKernels<Space, Offset, Ordinal>>
VendorTransposeFactory<Space, Offset, Ordinal>::make() {
  return std::make_unique<vendor::VendorTranspose<Space, Offset, Ordinal>>();
}

}  // namespace weft::detail
