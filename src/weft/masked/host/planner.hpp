// The half of the host's masked product that knows neither the scalar type nor the execution space.
#pragma once

#include <weft/core/workers.hpp>
#include <weft/masked/problem.hpp>
#include <weft/spgemm/host/isa.hpp>
#include <weft/spgemm/host/plan.hpp>
#include <weft/spgemm/host/pool.hpp>
#include <weft/spgemm/host/terms.hpp>

namespace weft::detail::masked {

/// A product is survey(), count() and write(), in that order; fill() may follow any number of
/// times. A *place* is an entry of the mask in count(), and of C from then on.
template <class Offset, class Ordinal>
class HostPlanner {
 public:
  using Pattern = RawPattern<Offset, Ordinal>;
  using Adder = host::TermAdder<Offset>;
  /// Copies the sums of `count` places of the mask to C's values, from `first` on.
  using Mover = std::function<void(const Offset* places, std::int64_t count, std::int64_t first)>;

  HostPlanner(MemoryLedger& ledger, host::Isa isa);

  /// False if a pattern is malformed.
  bool survey(const host::Workers& workers, const MaskedProblem<Offset, Ordinal>& problem);

  /// Room for a sum at each place of the mask, which saves a pass. Null for a complement, and if
  /// memory is short.
  void* take_sums(std::size_t scalar_bytes);

  /// Returns C's number of entries. With room from take_sums(), `add` gets the terms.
  std::int64_t count(const host::Workers& workers, Offset* row_map, const Adder& add);

  /// Completes C's pattern. If count() had the terms, `move` delivers the values.
  void write(const host::Workers& workers, Offset* row_map, Ordinal* entries, const Mover& move);

  /// Frees all that fill() does not need, and lists the terms if they are few enough.
  void plan(const host::Workers& workers, const Pattern& c);

  void fill(const host::Workers& workers, const Pattern& a, const Pattern& b, const Pattern& c,
            const Adder& add);

 private:
  using Table = host::WordTable<Ordinal>;

  struct Chunk : host::Chunk {
    std::int64_t first_entry = 0;  ///< Of C.
    std::int64_t terms = 0;
    std::int64_t first_term = 0;
  };

  void cut_chunks(std::int64_t threads);
  void sort_mask(const host::Workers& workers);
  std::int64_t most_row_products(const host::Workers& workers);
  void make_tables(std::int64_t row_columns, std::int64_t work);

  template <class Body>
  void each_chunk(const host::Workers& workers, const char* label, const Body& body);
  void scan(const Chunk& chunk, const Pattern& wanted, Table& table, const Adder& add) const;
  void count_inside(Chunk& chunk, Table& table, const Adder& add);
  void write_inside(const Chunk& chunk, Offset* row_map, Ordinal* entries, const Mover& move) const;

  MemoryLedger& ledger_;
  const host::Isa best_isa_;
  Arena needed_;   // Chunks and tables.
  Arena passing_;  // What ends with write().
  Arena listed_;   // A plan's terms.
  host::Headroom headroom_;

  host::Isa isa_ = host::Isa::portable;
  host::Operands<Offset, Ordinal> in_;
  /// Sorted. Where that removed repeats, a row ends in negative columns.
  Pattern mask_;
  Keep keep_ = Keep::mask;
  bool b_sorted_ = false;

  std::span<Chunk> chunks_;
  std::span<host::TaskQueue::Range> ranges_;  // One for each worker.
  Table* tables_ = nullptr;
  host::Flag* reached_ = nullptr;  // For each place of the mask, whether a product lands there.
  Ordinal* whole_rows_ = nullptr;  // For a complement, each worker's room for a row of A·B.
  std::int64_t whole_row_length_ = 0;
  Offset* terms_ = nullptr;  // Each chunk's entries of A, then of B, then of C.
};

}  // namespace weft::detail::masked
