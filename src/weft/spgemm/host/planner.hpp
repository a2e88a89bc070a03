// The half of the host SpGEMM that knows neither the scalar type nor the execution space.
#pragma once

#include <weft/core/workers.hpp>
#include <weft/spgemm/host/isa.hpp>
#include <weft/spgemm/host/plan.hpp>
#include <weft/spgemm/host/pool.hpp>
#include <weft/spgemm/host/twins.hpp>

namespace weft::detail {

/// A product is survey(), count() and write(), in that order. After plan(), which replaces write(),
/// refill() may follow any number of times.
template <class Offset, class Ordinal>
class HostPlanner {
 public:
  using Pattern = RawPattern<Offset, Ordinal>;

  /// `masks_allowed` says that the value kernels can take masks.
  HostPlanner(MemoryLedger& ledger, host::Isa isa, bool masks_allowed);

  /// False if either pattern is malformed.
  bool survey(const host::Workers& workers, const Pattern& a, const Pattern& b);

  /// Returns C's number of entries. `row_map` is complete only after write() or plan().
  std::int64_t count(const host::Workers& workers, Offset* row_map);

  /// Leaves room for the `bytes` that C's arrays will take.
  void make_room(std::size_t bytes);

  /// Frees all that merely saves time. Not for use after plan(). True if there was any.
  bool shed() noexcept;

  void write(const host::Workers& workers, Offset* row_map, Ordinal* entries,
             const host::RowFiller<Ordinal>& fill);

  /// Frees all that refill() does not need.
  void plan(const host::Workers& workers, Offset* row_map, Ordinal* entries);

  void refill(const host::Workers& workers, const host::RowFiller<Ordinal>& fill);

  const host::Plan& maps() const { return plan_; }

 private:
  using Table = host::WordTable<Ordinal>;

  template <class Survey>
  void share_out(const host::Workers& workers, const Survey& survey);
  void take_row_records(std::int64_t products);

  void write_rows(const host::Workers& workers, Offset* row_map, Ordinal* entries,
                  const host::RowFiller<Ordinal>* fill);

  MemoryLedger& ledger_;
  const host::Isa best_isa_;
  const bool masks_allowed_;

  Arena needed_;   // Chunks and tables.
  Arena records_;  // The plan's arrays.
  Arena passing_;  // All else that ends with the second pass.
  host::Headroom headroom_;
  host::Pool column_pool_;
  host::Pool map_pool_;

  host::Isa isa_ = host::Isa::portable;
  host::Operands<Offset, Ordinal> operands_;

  std::span<host::Model<Ordinal>> twins_;  // An equal share for each worker.
  std::span<host::Chunk> chunks_;          // In row order, except that the heaviest rows lead.
  std::span<Table> tables_;                // One for each worker, to fit chunks from its first on.
  std::span<host::TaskQueue::Range> ranges_;
  host::Plan plan_;
  host::KeptRows<Ordinal> kept_;
};

}  // namespace weft::detail
