// Shares out rows and memory, and runs the passes. Only chunks and tables are needed; everything
// else is taken if there is room, and a row without it is found again and ranked.
#pragma once

#include <weft/spgemm/host/planner.hpp>
#include <weft/spgemm/host/row_passes.hpp>
#include <weft/spgemm/host/survey.hpp>

#include <limits>

namespace weft::detail {

template <class Offset, class Ordinal>
HostPlanner<Offset, Ordinal>::HostPlanner(MemoryLedger& ledger, host::Isa isa, bool masks_allowed)
    : ledger_(ledger),
      best_isa_(isa),
      masks_allowed_(masks_allowed),
      needed_(ledger, "weft::spgemm::tables"),
      records_(ledger, "weft::spgemm::plan"),
      passing_(ledger, "weft::spgemm::workspace"),
      headroom_(ledger),
      column_pool_(ledger, "weft::spgemm::columns", headroom_),
      map_pool_(ledger, "weft::spgemm::maps", headroom_) {}

template <class Offset, class Ordinal>
bool HostPlanner<Offset, Ordinal>::shed() noexcept {
  const std::size_t held = ledger_.held();
  records_.clear();
  passing_.clear();
  column_pool_.clear();
  map_pool_.clear();
  operands_.packed = {operands_.b.row_map, operands_.b.entries, nullptr};
  operands_.bits = {};
  operands_.shapes = nullptr;
  operands_.blocked = false;
  twins_ = {};
  plan_ = {};
  kept_ = {};
  return ledger_.held() < held;
}

template <class Offset, class Ordinal>
bool HostPlanner<Offset, Ordinal>::survey(const host::Workers& workers, const Pattern& a,
                                          const Pattern& b) {
  const bool fits_lanes =
      std::max(a.num_cols, b.num_cols) <= std::numeric_limits<std::int32_t>::max();
  isa_ = fits_lanes ? best_isa_ : std::min(best_isa_, host::Isa::avx2);

  // Under a budget that could bind, what the last product left must not decide this one's fate,
  // and the shapes, which come first, must not crowd out the tables.
  const std::size_t budget = ledger_.budget();
  const std::size_t comfortable =
      (2 * sizeof(host::Model<Ordinal>) + 32) * std::size_t(b.num_rows) +
      std::size_t(workers.concurrency()) * Table::Size::smallest(b.num_cols, b.nnz).bytes();
  if (ledger_.has_budget()) {
    shed();
    needed_.clear();
  }
  headroom_.begin_product();
  needed_.rewind();
  records_.rewind();
  passing_.rewind();

  const bool masks_possible = masks_allowed_ && isa_ == host::Isa::avx512;
  const bool joins_bits = isa_ != host::Isa::avx512;  // Its rows of bits always give masks.
  const bool with_shapes =
      fits_lanes && budget >= comfortable &&
      !((masks_possible || joins_bits) && b.num_cols <= host::tuning::most_unshaped_columns);
  const host::Survey<Offset, Ordinal> survey(workers, isa_, a, b, passing_, headroom_, with_shapes);
  if (!survey.valid) return false;
  operands_ = {.a = a,
               .b = b,
               .packed = {b.row_map, b.entries, nullptr},
               .shapes = survey.shapes,
               .blocked = survey.is_blocked(),
               .masks_allowed = masks_possible && survey.is_sorted()};
  share_out(workers, survey);
  if (!survey.is_regular()) {
    if (operands_.masks_allowed || joins_bits)
      operands_.bits = survey.spread(workers, operands_.masks_allowed, passing_, headroom_);
    if (operands_.bits.words == nullptr)
      operands_.packed = survey.pack(workers, passing_, headroom_);
  }
  operands_.sifting_pays = operands_.masks_allowed && !operands_.blocked &&
                           (operands_.packed.masks == nullptr ||
                            survey.packed_share() >= host::tuning::least_sifted_share);
  take_row_records(survey.products);
  return true;
}

/// Cuts the chunks and gives each worker a table. A worker starts on the chunk of its own number,
/// and the chunks with the heaviest rows lead, so one huge row enlarges only one table.
template <class Offset, class Ordinal>
template <class Survey>
void HostPlanner<Offset, Ordinal>::share_out(const host::Workers& workers, const Survey& survey) {
  namespace tuning = host::tuning;
  const std::int64_t least_work =
      survey.is_regular() ? tuning::least_shared_regular_work : tuning::least_shared_work;
  const std::int64_t threads =
      survey.work < least_work
          ? 1
          : std::min<std::int64_t>(survey.work / tuning::least_worker_work, workers.concurrency());
  const auto affordable = std::int64_t(ledger_.available() / 16 / sizeof(host::Chunk)) + 1;
  const std::int64_t wanted =
      std::min({threads * tuning::chunks_per_worker,
                std::max(threads, survey.work / tuning::least_chunk_work + 1), affordable});
  host::Chunk* const first = needed_.take<host::Chunk>(wanted + 1);
  host::Chunk* last = first;
  survey.cut(survey.work / wanted + 1, [&](const host::Chunk& chunk) { *last++ = chunk; });
  chunks_ = {first, last};

  std::int64_t count = std::min<std::int64_t>(threads, last - first);
  for (host::Chunk* lead = first; lead != first + count; ++lead) {
    host::Chunk* heaviest = std::max_element(
        lead, last, [](const auto& x, const auto& y) { return x.row_products < y.row_products; });
    std::rotate(lead, heaviest, heaviest + 1);
  }

  const std::int64_t columns = operands_.b.num_cols;
  bool lean = host::words_for(columns) > tuning::most_direct_words ||
              host::words_for(columns) > survey.products;
  const auto size_of = [&](std::int64_t worker) {
    return (lean ? Table::Size::smallest : Table::Size::direct)(columns,
                                                                first[worker].row_products);
  };
  for (;;) {
    std::size_t bytes =
        Arena::bytes_for<Table>(count) + Arena::bytes_for<host::TaskQueue::Range>(count);
    for (std::int64_t worker = 0; worker < count; ++worker) bytes += size_of(worker).bytes();
    if (lean && count == 1) {
      needed_.reserve(bytes);
      break;
    }
    if (headroom_.reserve(needed_, bytes)) break;
    if (std::exchange(lean, true)) count = (count + 1) / 2;
  }
  // The chunks that were to lead for workers without a table go back into row order.
  std::sort(first + count, last, [](const auto& x, const auto& y) { return x.begin < y.begin; });
  ranges_ = {needed_.take<host::TaskQueue::Range>(count), std::size_t(count)};
  tables_ = {needed_.take<Table>(count), std::size_t(count)};
  for (std::int64_t worker = 0; worker < count; ++worker) {
    std::construct_at(tables_.data() + worker, size_of(worker), needed_);
  }
}

template <class Offset, class Ordinal>
void HostPlanner<Offset, Ordinal>::take_row_records(std::int64_t products) {
  const std::int64_t rows = operands_.a.num_rows;
  const auto workers = std::int64_t(tables_.size());
  plan_ = {};
  kept_ = {};
  twins_ = {};
  if (products >= host::tuning::least_products_per_planned_row * rows &&
      headroom_.reserve(records_, Arena::bytes_for<host::RowPlan>(rows) +
                                      Arena::bytes_for<const std::byte*>(rows)) &&
      headroom_.reserve(passing_,
                        Arena::bytes_for<const Ordinal*>(rows) + Arena::bytes_for<Ordinal>(rows))) {
    plan_.rows = records_.take<host::RowPlan>(rows);
    plan_.maps = records_.take<const std::byte*>(rows);
    kept_ = {passing_.take<const Ordinal*>(rows), passing_.take<Ordinal>(rows)};
  }

  const std::int64_t remembered = workers * host::rows_to_remember(rows / workers);
  if (operands_.shapes != nullptr &&
      headroom_.reserve(passing_, Arena::bytes_for<host::Model<Ordinal>>(remembered))) {
    twins_ = {passing_.take<host::Model<Ordinal>>(remembered), std::size_t(remembered)};
  }

  if (plan_.rows != nullptr) {
    map_pool_.open(std::size_t(products), int(workers));
    column_pool_.open(std::size_t(products) * sizeof(Ordinal), int(workers));
  } else {
    records_.clear();
    map_pool_.clear();
    column_pool_.clear();
  }
}

template <class Offset, class Ordinal>
std::int64_t HostPlanner<Offset, Ordinal>::count(const host::Workers& workers, Offset* row_map) {
  const host::TaskQueue queue(ranges_, std::ssize(chunks_));
  workers.run("weft::spgemm::count", int(tables_.size()), [&](int worker) {
    const std::size_t share = twins_.size() / tables_.size();
    const auto twins = twins_.subspan(std::size_t(worker) * share, share);
    host::with_ops(isa_, [&]<class Ops>(Ops) {
      host::CountPass<Ops, Offset, Ordinal> pass(operands_, tables_[std::size_t(worker)], plan_,
                                                 kept_, twins, column_pool_, map_pool_);
      queue.drain(worker,
                  [&](std::size_t task) { Ops::call([&] { pass.run(chunks_[task], row_map); }); });
    });
  });

  // Each chunk's end gets its final offset. The leading chunks are merged back into row order.
  const auto leading = chunks_.first(tables_.size());
  auto following = leading.end();
  std::int64_t entries = 0;
  row_map[0] = 0;
  for (std::int64_t row = 0; row < operands_.a.num_rows;) {
    const auto starts_here = [&](const host::Chunk& chunk) { return chunk.begin == row; };
    const host::Chunk& chunk = following != chunks_.end() && starts_here(*following)
                                   ? *following++
                                   : *std::find_if(leading.begin(), leading.end(), starts_here);
    entries += chunk.entries;
    row = chunk.end;
    row_map[row] = Offset(entries);
  }
  return entries;
}

template <class Offset, class Ordinal>
void HostPlanner<Offset, Ordinal>::make_room(std::size_t bytes) {
  headroom_.promise(bytes);
  if (!headroom_.suffices()) shed();
}

template <class Offset, class Ordinal>
void HostPlanner<Offset, Ordinal>::write_rows(const host::Workers& workers, Offset* row_map,
                                              Ordinal* entries,
                                              const host::RowFiller<Ordinal>* fill) {
  const host::TaskQueue queue(ranges_, std::ssize(chunks_));
  workers.run("weft::spgemm::write", int(tables_.size()), [&](int worker) {
    host::with_ops(isa_, [&]<class Ops>(Ops) {
      host::WritePass<Ops, Offset, Ordinal> pass(operands_, tables_[std::size_t(worker)], plan_,
                                                 kept_, map_pool_);
      queue.drain(worker, [&](std::size_t task) {
        Ops::call([&] { pass.run(chunks_[task], row_map, entries, fill); });
      });
    });
  });
}

template <class Offset, class Ordinal>
void HostPlanner<Offset, Ordinal>::write(const host::Workers& workers, Offset* row_map,
                                         Ordinal* entries, const host::RowFiller<Ordinal>& fill) {
  write_rows(workers, row_map, entries, &fill);
}

template <class Offset, class Ordinal>
void HostPlanner<Offset, Ordinal>::plan(const host::Workers& workers, Offset* row_map,
                                        Ordinal* entries) {
  write_rows(workers, row_map, entries, nullptr);
  passing_.clear();
  column_pool_.clear();
  map_pool_.trim();
}

template <class Offset, class Ordinal>
void HostPlanner<Offset, Ordinal>::refill(const host::Workers& workers,
                                          const host::RowFiller<Ordinal>& fill) {
  const host::TaskQueue queue(ranges_, std::ssize(chunks_));
  workers.run("weft::spgemm::numeric", int(tables_.size()), [&](int worker) {
    queue.drain(worker, [&](std::size_t task) {
      const host::Chunk& chunk = chunks_[task];
      fill(chunk.begin, chunk.end, chunk.scattered, tables_[std::size_t(worker)]);
    });
  });
}

}  // namespace weft::detail
