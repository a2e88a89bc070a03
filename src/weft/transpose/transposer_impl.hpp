// Chooses the kernels, allocates the result, and merges repeats. A plan is a transposition whose
// cargo is the entries' positions.
#pragma once

#include <weft/core/host_memory.hpp>
#include <weft/core/pattern_checks.hpp>
#include <weft/core/sorted_rows_impl.hpp>
#include <weft/core/space_workers.hpp>
#include <weft/transpose/gpu_scatter.hpp>
#include <weft/transpose/host_scatter.hpp>
#include <weft/transpose/values.hpp>

namespace weft::detail {
namespace transposition {

template <class Space, class Offset, class Ordinal>
class NativeKernels final : public TransposeKernels<Space, Offset, Ordinal> {
 public:
  Outcome scatter(const Space& exec, const RawPattern<Offset, Ordinal>& a,
                  const Target<Offset, Ordinal>& target, Arena& work) override {
    if constexpr (runs_on_host<Space>) {
      prefer_huge_pages(target.row_map, std::int64_t(a.num_cols) + 1);
      prefer_huge_pages(target.entries, a.nnz);
      advise_huge_pages(target.cargo, std::size_t(a.nnz) * target.cargo_size);
      return HostScatter<Offset, Ordinal>::run(SpaceWorkers<Space>(exec), a, target, work);
    } else {
      return GpuScatter<Space, Offset, Ordinal>(exec, a, target, work).run();
    }
  }
};

template <class Space, class Offset, class Ordinal>
std::unique_ptr<TransposeKernels<Space, Offset, Ordinal>> make_kernels(Backend backend) {
  if (backend == Backend::native) return std::make_unique<NativeKernels<Space, Offset, Ordinal>>();
  if constexpr (has_vendor<Space>) {
    if (backend == Backend::cusparse) return VendorTransposeFactory<Space, Offset, Ordinal>::make();
  }
  throw_unavailable<Space>(backend);
}

template <class Offset, class Ordinal>
struct CopyPattern {
  RawPattern<Offset, Ordinal> from;
  Offset* row_map;
  Ordinal* entries;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    if (i <= from.num_rows) row_map[i] = from.row_map[i];
    if (i < from.nnz) entries[i] = from.entries[i];
  }
};

}  // namespace transposition

template <class Space, class Offset, class Ordinal>
Transposer<Space, Offset, Ordinal>::Transposer(Backend backend, MemoryLedger& ledger,
                                               const char* name)
    : Transposer(transposition::make_kernels<Space, Offset, Ordinal>(backend), ledger, name) {}

template <class Space, class Offset, class Ordinal>
Transposer<Space, Offset, Ordinal>::Transposer(std::unique_ptr<Kernels> kernels,
                                               MemoryLedger& ledger, const char* name)
    : kernels_(std::move(kernels)),
      name_(name),
      work_(ledger, "weft::transpose::workspace"),
      planned_(ledger, "weft::transpose::plan") {}

template <class Space, class Offset, class Ordinal>
void Transposer<Space, Offset, Ordinal>::transpose(const Space& exec, const Pattern& a,
                                                   const AnyValues& values,
                                                   Result<Offset, Ordinal>& t) {
  planned_.clear();
  if (a.nnz > 0 && reinterpret_cast<std::uintptr_t>(values.data) % values.size == 0) {
    Offset* row_map = t.allocate_row_map();
    Ordinal* entries = t.allocate_entries(a.nnz);
    void* moved = t.template allocate_values<std::byte>();
    if (scatter(exec, a, {row_map, entries, moved, values.data, values.size})) {
      plan_ = {t.pattern()};
      return numeric(exec, values, moved);
    }
  }
  make_plan(exec, a, t);
  numeric(exec, values, t.template allocate_values<std::byte>());
}

template <class Space, class Offset, class Ordinal>
void Transposer<Space, Offset, Ordinal>::symbolic(const Space& exec, const Pattern& a,
                                                  Result<Offset, Ordinal>& t) {
  make_plan(exec, a, t);
  exec.fence();
  work_.clear();
  planned_.trim();
}

template <class Space, class Offset, class Ordinal>
void Transposer<Space, Offset, Ordinal>::numeric(const Space& exec, const AnyValues& values,
                                                 void* t_values) const {
  if (plan_.pattern.nnz > 0) transposition::fill_values(exec, plan_, values, t_values);
}

template <class Space, class Offset, class Ordinal>
void Transposer<Space, Offset, Ordinal>::list(const Space& exec, const Pattern& a, Offset* row_map,
                                              Ordinal* entries, Offset* sources) {
  scatter(exec, a, {row_map, entries, sources, nullptr, sizeof(Offset)});
  exec.fence();
  work_.clear();
}

template <class Space, class Offset, class Ordinal>
void Transposer<Space, Offset, Ordinal>::make_plan(const Space& exec, const Pattern& a,
                                                   Result<Offset, Ordinal>& t) {
  plan_ = {};
  planned_.rewind();
  const std::int64_t offsets = std::int64_t(a.num_cols) + 1;
  Offset* row_map = t.allocate_row_map();
  Ordinal* entries = t.allocate_entries(a.nnz);
  if (a.nnz == 0) {
    PatternChecks<Space, Offset, Ordinal>::validate(exec, a, name_);
    return fill_zero(exec, row_map, offsets);
  }
  auto* sources = planned_.take<Offset>(a.nnz);
  const bool distinct = scatter(exec, a, {row_map, entries, sources, nullptr, sizeof(Offset)});
  plan_ = {t.pattern(), nullptr, sources};
  if (distinct) return;

  exec.fence();
  work_.clear();
  merge_repeats(exec, plan_, planned_);
  entries = t.allocate_entries(plan_.pattern.nnz);
  Kokkos::parallel_for(
      "weft::transpose::copy_merged", indices(exec, greater(offsets, plan_.pattern.nnz)),
      transposition::CopyPattern<Offset, Ordinal>{plan_.pattern, row_map, entries});
}

template <class Space, class Offset, class Ordinal>
bool Transposer<Space, Offset, Ordinal>::scatter(
    const Space& exec, const Pattern& a, const transposition::Target<Offset, Ordinal>& target) {
  using transposition::Outcome;
  work_.rewind();
  const Outcome outcome = a.num_rows > 0 && a.num_cols > 0
                              ? kernels_->scatter(exec, a, target, work_)
                              : Outcome::malformed;
  if (outcome != Outcome::malformed) return outcome == Outcome::done;
  PatternChecks<Space, Offset, Ordinal>::validate(exec, a, name_);
  throw Error(ErrorCode::malformed_matrix,
              name_ + std::string(" changed during the call; finish writing it first"));
}

}  // namespace weft::detail
