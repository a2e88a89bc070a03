// Block products on host threads. SpGEMM's planner finds the pattern of blocks, and its value
// kernel turns the plan into terms, each of which is a small dense product. One worker owns a row
// and adds its terms in their stored order, so the bits never vary.
#pragma once

#include <weft/core/bsr_traits.hpp>
#include <weft/spgemm/host/host_spgemm.hpp>
#include <weft/spgemm/host/terms.hpp>
#include <weft/spgemm/host/values_impl.hpp>

namespace weft::detail {
namespace bsr {

/// Stands in for the scalar of HostValues, whose `c_values` then points to one lister.
template <class Offset>
struct TermLister {
  TermLister(const host::TermAdder<Offset>& adder, std::int64_t first_place)
      : add(adder), cleared(first_place) {}

  const host::TermAdder<Offset>& add;
  std::int64_t cleared;
  std::int64_t size = 0;
  host::TermBatch<Offset> batch;

  __attribute__((noinline)) void flush(std::int64_t end_place) {
    add({std::exchange(cleared, end_place), end_place, batch.a, batch.b, batch.c, size});
    size = 0;
  }
};

/// Takes the place of host::scatter_row: it lists a row's products instead of adding them.
template <class Ops, class Offset, class Ordinal, class SlotOf>
void scatter_row(const HostValues<TermLister<Offset>, Offset, Ordinal>& in, std::int64_t row,
                 bool /*scattered*/, bool /*by_column*/, SlotOf slot_of) {
  TermLister<Offset>& lister = *in.c_values;
  const RawPattern<Offset, Ordinal> a = in.a.pattern;
  const std::int64_t first_place = in.c.row_map[row];
  for (std::int64_t k = a.row_map[row], stop = a.row_map[row + 1]; k < stop; ++k) {
    const Offset* picked = in.b.pattern.row_map + a.entries[k];
    for (std::int64_t l = picked[0], end = picked[1]; l < end; ++l) {
      if (lister.size == lister.batch.capacity) lister.flush(in.c.row_map[row + 1]);
      const std::int64_t i = lister.size++;
      lister.batch.a[i] = Offset(k);
      lister.batch.b[i] = Offset(l);
      lister.batch.c[i] = Offset(first_place + slot_of(l));
    }
  }
}

/// A host::RowFiller that hands the rows' terms to `add`.
template <class Offset, class Ordinal>
struct ListTerms {
  RawPattern<Offset, Ordinal> a, b, c;
  host::Plan plan;
  host::TermAdder<Offset> add;

  void operator()(std::int64_t begin, std::int64_t end, bool scattered,
                  host::WordTable<Ordinal>& table) const {
    TermLister<Offset> lister(add, c.row_map[begin]);
    const HostValues<TermLister<Offset>, Offset, Ordinal> rows{{a},     {b},  c,
                                                               &lister, plan, host::best_isa()};
    rows(begin, end, scattered, table);
    lister.flush(c.row_map[end]);
  }
};

/// A host::TermAdder whose terms are blocks.
template <class Scalar, class Offset>
struct AddBlocks {
  /// Square blocks up to this size get loops of a fixed length, which stay in registers.
  static constexpr int largest_fixed = std::is_floating_point_v<Scalar> ? 6 : 3;

  const Scalar* a;
  const Scalar* b;
  Scalar* c;
  std::int64_t height, inner, width;

  void operator()(const host::Terms<Offset>& terms) const {
    std::fill(c + terms.fresh_begin * height * width, c + terms.fresh_end * height * width,
              Scalar());
    if constexpr (std::is_floating_point_v<Scalar>) {
      host::with_ops<host::Isa::avx2>(host::best_isa(),
                                      [&]<class Ops>(Ops) { Ops::call([&] { add(terms); }); });
    } else {
      add(terms);
    }
  }

  template <int Size = 2>
  void add(const host::Terms<Offset>& terms) const {
    if constexpr (Size > largest_fixed) {
      add_any(terms);
    } else if (height == Size && inner == Size && width == Size) {
      add_square<Size>(terms);
    } else {
      add<Size + 1>(terms);
    }
  }

  template <int Size>
  void add_square(const host::Terms<Offset> terms) const {
    constexpr std::int64_t area = Size * Size;
    for (std::int64_t term = 0; term < terms.count; ++term) {
      add_block(a + terms.a[term] * area, b + terms.b[term] * area, c + terms.c[term] * area, Size,
                Size, Size);
    }
  }

  void add_any(const host::Terms<Offset> terms) const {
    for (std::int64_t term = 0; term < terms.count; ++term) {
      add_block(a + terms.a[term] * height * inner, b + terms.b[term] * inner * width,
                c + terms.c[term] * height * width, height, inner, width);
    }
  }

  __attribute__((always_inline)) static void add_block(const Scalar* __restrict x,
                                                       const Scalar* __restrict y,
                                                       Scalar* __restrict sums, std::int64_t rows,
                                                       std::int64_t depth, std::int64_t columns) {
    for (std::int64_t i = 0; i < rows; ++i) {
      for (std::int64_t t = 0; t < depth; ++t) {
        for (std::int64_t j = 0; j < columns; ++j) {
          sums[i * columns + j] += x[i * depth + t] * y[t * columns + j];
        }
      }
    }
  }
};

}  // namespace bsr

template <class Space, class Scalar, class Offset, class Ordinal>
class HostBlocks {
  using Pattern = RawPattern<Offset, Ordinal>;
  using Bsr = RawBsr<Scalar, Offset, Ordinal>;

 public:
  explicit HostBlocks(MemoryLedger& ledger) : planner_(ledger, host::best_isa(), false) {}

  void multiply(const Space& exec, const Bsr& a, const Bsr& b, Result<Offset, Ordinal>& c) {
    const SpaceWorkers workers(exec);
    const auto [row_map, entries] = allocate_pattern(exec, workers, a, b, c);
    Scalar* values = allocate_before_workspace(planner_, c.pattern().nnz * area(a, b), [&] {
      return c.template allocate_values<Scalar>();
    });
    with_filler(a, b, c.pattern(), values,
                [&, offsets = row_map, columns = entries](const auto& fill) {
                  planner_.write(workers, offsets, columns, fill);
                });
  }

  void symbolic(const Space& exec, const Bsr& a, const Bsr& b, Result<Offset, Ordinal>& c) {
    const SpaceWorkers workers(exec);
    const auto [row_map, entries] = allocate_pattern(exec, workers, a, b, c);
    planner_.plan(workers, row_map, entries);
  }

  void numeric(const Space& exec, const Bsr& a, const Bsr& b, const Pattern& c, Scalar* c_values) {
    with_filler(a, b, c, c_values,
                [&](const auto& fill) { planner_.refill(SpaceWorkers(exec), fill); });
  }

 private:
  static std::int64_t area(const Bsr& a, const Bsr& b) { return a.block.height * b.block.width; }

  auto allocate_pattern(const Space& exec, const host::Workers& workers, const Bsr& a, const Bsr& b,
                        Result<Offset, Ordinal>& c) {
    return allocate_product_pattern(exec, workers, planner_, a.pattern, b.pattern,
                                    area(a, b) * sizeof(Scalar), c);
  }

  template <class Run>
  void with_filler(const Bsr& a, const Bsr& b, const Pattern& c, Scalar* c_values,
                   const Run& run) const {
    const bsr::AddBlocks<Scalar, Offset> add{a.values,       b.values,      c_values,
                                             a.block.height, a.block.width, b.block.width};
    const bsr::ListTerms<Offset, Ordinal> fill{a.pattern, b.pattern, c, planner_.maps(),
                                               std::cref(add)};
    run(std::cref(fill));
  }

  HostPlanner<Offset, Ordinal> planner_;
};

}  // namespace weft::detail
