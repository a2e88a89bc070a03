// Shares out the rows in chunks, and runs the passes. One worker owns a chunk, so there are no
// atomics. With the mask, one scan of the products flags the places that are reached, and C is
// those places moved together. With its complement, C's pattern comes first and the scan follows.
#pragma once

#include <weft/masked/host/complement_rows.hpp>
#include <weft/masked/host/findings.hpp>
#include <weft/masked/host/planner.hpp>
#include <weft/masked/host/row_scanner.hpp>

#include <array>

namespace weft::detail::masked {

template <class Offset, class Ordinal>
HostPlanner<Offset, Ordinal>::HostPlanner(MemoryLedger& ledger, host::Isa isa)
    : ledger_(ledger),
      best_isa_(isa),
      needed_(ledger, "weft::masked::tables"),
      passing_(ledger, "weft::masked::workspace"),
      listed_(ledger, "weft::masked::plan"),
      headroom_(ledger) {}

template <class Offset, class Ordinal>
bool HostPlanner<Offset, Ordinal>::survey(const host::Workers& workers,
                                          const MaskedProblem<Offset, Ordinal>& problem) {
  const std::array patterns{problem.a, problem.b, problem.m};
  const auto& [a, b, m] = patterns;
  const double work = double(a.nnz) * (double(b.nnz) / double(greater(b.num_rows, 1)) +
                                       double(host::tuning::entry_work)) +
                      double(m.nnz) + double(b.nnz);
  const bool fits_lanes = std::max<std::int64_t>({b.num_cols, b.nnz, m.nnz}) <= largest<int>;
  isa_ = fits_lanes ? best_isa_ : std::min(best_isa_, host::Isa::avx2);
  const int threads = work < host::tuning::least_parallel_work ? 1 : workers.concurrency();

  // What the last product left must not decide this one's fate under a budget.
  for (Arena* arena : {&needed_, &passing_})
    ledger_.has_budget() ? arena->clear() : arena->rewind();
  listed_.clear();
  terms_ = nullptr;
  headroom_.begin_product();

  std::array<Findings, 3> found;
  workers.run("weft::masked::survey", threads, [&](int worker) {
    std::array<Findings, 3> own;
    for (std::size_t p = 0; p < own.size(); ++p) {
      const auto same = std::find(patterns.begin(), patterns.end(), patterns[p]) - patterns.begin();
      const std::int64_t rows = patterns[p].num_rows;
      own[p] = own[same];
      if (std::size_t(same) != p) continue;
      host::with_ops<host::Isa::avx2>(isa_, [&]<class Ops>(Ops) {
        own[p] = Ops::call([&] {
          return inspect_rows(patterns[p], host::part_begin(rows, worker, threads),
                              host::part_begin(rows, worker + 1, threads));
        });
      });
    }
    const std::scoped_lock lock(headroom_.guard);
    for (std::size_t p = 0; p < own.size(); ++p) found[p].include(own[p]);
  });
  if (!found[0].valid || !found[1].valid || !found[2].valid) return false;

  in_ = {.a = a, .b = b, .packed = {}};
  mask_ = m;
  keep_ = problem.keep;
  b_sorted_ = found[1].sorted;
  cut_chunks(threads);
  if (!found[2].sorted) sort_mask(workers);
  if (keep_ == Keep::mask) reached_ = passing_.take<host::Flag>(m.nnz);
  make_tables(keep_ == Keep::mask ? found[2].longest_row : most_row_products(workers),
              std::int64_t(std::min(work, 1e18)));
  return true;
}

template <class Offset, class Ordinal>
void HostPlanner<Offset, Ordinal>::cut_chunks(std::int64_t threads) {
  const std::int64_t rows = in_.a.num_rows;
  const auto size_before = [&](std::int64_t row) {
    return row + in_.a.row_map[row] + (mask_.nnz > 0 ? mask_.row_map[row] : 0);
  };
  const std::int64_t size = size_before(rows);
  const auto affordable = std::int64_t(ledger_.available() / 16 / sizeof(Chunk)) + 1;
  const std::int64_t most =
      std::min({std::max(size / tuning::chunk_size, (threads - 1) * tuning::chunks_per_worker) + 1,
                rows, affordable});
  needed_.reserve(Arena::bytes_for<Chunk>(most) +
                  Arena::bytes_for<host::TaskQueue::Range>(threads));
  Chunk* const first = needed_.take<Chunk>(most);
  Chunk* last = first;
  for (std::int64_t row = 0; row < rows; ++last) {
    const std::int64_t target = host::part_begin(size, last - first + 1, most);
    std::int64_t end = row + 1;
    for (std::int64_t beyond = rows; end < beyond;) {
      const std::int64_t middle = end + (beyond - end) / 2;
      if (size_before(middle) < target) {
        end = middle + 1;
      } else {
        beyond = middle;
      }
    }
    std::construct_at(last);
    last->begin = std::exchange(row, end);
    last->end = end;
    last->scattered = host::is_scattered(in_, *last);
  }
  chunks_ = {first, last};
  ranges_ = {needed_.take<host::TaskQueue::Range>(threads),
             std::min(std::size_t(threads), chunks_.size())};
}

/// Calls body(chunk, worker) for each chunk.
template <class Offset, class Ordinal>
template <class Body>
void HostPlanner<Offset, Ordinal>::each_chunk(const host::Workers& workers, const char* label,
                                              const Body& body) {
  const host::TaskQueue queue(ranges_, std::ssize(chunks_));
  workers.run(label, int(ranges_.size()), [&](int worker) {
    queue.drain(worker, [&](std::size_t task) { body(chunks_[task], worker); });
  });
}

template <class Offset, class Ordinal>
void HostPlanner<Offset, Ordinal>::sort_mask(const host::Workers& workers) {
  auto* sorted = passing_.take<Ordinal>(mask_.nnz);
  each_chunk(workers, "weft::masked::sort_mask", [&](const Chunk& chunk, int /*worker*/) {
    for (std::int64_t row = chunk.begin; row < chunk.end; ++row) {
      Ordinal* begin = sorted + mask_.row_map[row];
      Ordinal* end = std::copy(mask_.entries + mask_.row_map[row],
                               mask_.entries + mask_.row_map[row + 1], begin);
      std::sort(begin, end);
      std::fill(std::unique(begin, end), end, -1);
    }
  });
  mask_.entries = sorted;
}

template <class Offset, class Ordinal>
std::int64_t HostPlanner<Offset, Ordinal>::most_row_products(const host::Workers& workers) {
  each_chunk(workers, "weft::masked::measure", [&](Chunk& chunk, int /*worker*/) {
    std::int64_t most = 0;
    for (std::int64_t row = chunk.begin; row < chunk.end; ++row) {
      most = std::max(most, host::count_products(in_, in_.a.row_map[row], in_.a.row_map[row + 1]));
    }
    chunk.row_products = most;
  });
  std::int64_t most = 0;
  for (const Chunk& chunk : chunks_) most = std::max(most, chunk.row_products);
  return most;
}

/// If memory is short, the tables are first hashed and then fewer.
template <class Offset, class Ordinal>
void HostPlanner<Offset, Ordinal>::make_tables(std::int64_t row_columns, std::int64_t work) {
  const std::int64_t columns = in_.b.num_cols;
  row_columns = std::min(row_columns, columns);
  whole_row_length_ = keep_ == Keep::complement ? round_up(row_columns, 32) : 0;
  bool lean = host::words_for(columns) > std::min(host::tuning::most_direct_words, work);
  for (auto count = std::ssize(ranges_);;) {
    const auto size = (lean ? Table::Size::smallest : Table::Size::direct)(columns, row_columns);
    const std::size_t bytes = Arena::bytes_for<Table>(count) + count * size.bytes() +
                              Arena::bytes_for<Ordinal>(count * whole_row_length_);
    if (lean && count == 1) {
      needed_.reserve(bytes);
    } else if (!headroom_.reserve(needed_, bytes)) {
      if (std::exchange(lean, true)) count = (count + 1) / 2;
      continue;
    }
    ranges_ = ranges_.first(count);
    tables_ = needed_.take<Table>(count);
    whole_rows_ = needed_.take<Ordinal>(count * whole_row_length_);
    for (std::int64_t w = 0; w < count; ++w) std::construct_at(tables_ + w, size, needed_);
    return;
  }
}

template <class Offset, class Ordinal>
void* HostPlanner<Offset, Ordinal>::take_sums(std::size_t scalar_bytes) {
  const auto bytes = std::int64_t(mask_.nnz * scalar_bytes);
  const bool taken =
      keep_ == Keep::mask && headroom_.reserve(passing_, Arena::bytes_for<std::byte>(bytes));
  return taken ? passing_.take<std::byte>(bytes) : nullptr;
}

/// A row's columns, without the negative ones that may end it.
template <class Offset, class Ordinal>
std::span<const Ordinal> proper_row(const RawPattern<Offset, Ordinal>& p, std::int64_t row) {
  if (p.nnz == 0) return {};
  const Ordinal* begin = p.entries + p.row_map[row];
  const Ordinal* end = p.entries + p.row_map[row + 1];
  while (end != begin && end[-1] < 0) --end;
  return {begin, end};
}

template <class Offset, class Ordinal>
void HostPlanner<Offset, Ordinal>::scan(const Chunk& chunk, const Pattern& wanted, Table& table,
                                        const Adder& add) const {
  const auto with = [&]<class Ops>(Ops) {
    Ops::call([&] {
      RowScanner<Ops, Offset, Ordinal> scanner(in_.a, in_.b, b_sorted_, chunk.scattered, table,
                                               wanted.row_map[chunk.begin], add);
      for (std::int64_t row = chunk.begin; row < chunk.end; ++row) {
        const auto columns = proper_row(wanted, row);
        scanner.scan(row, columns.data(), std::ssize(columns), wanted.row_map[row]);
      }
      scanner.flush(wanted.row_map[chunk.end]);
    });
  };
  host::with_ops(wanted.nnz <= largest<int> ? isa_ : std::min(isa_, host::Isa::avx2), with);
}

template <class Offset, class Ordinal>
void HostPlanner<Offset, Ordinal>::count_inside(Chunk& chunk, Table& table, const Adder& add) {
  std::int64_t terms = 0;
  const auto flag = [&terms, &add, reached = reached_](const host::Terms<Offset>& batch) {
    std::fill(reached + batch.fresh_begin, reached + batch.fresh_end, host::Flag::clear);
    for (std::int64_t i = 0; i < batch.count; ++i) reached[batch.c[i]] = host::Flag::set;
    terms += batch.count;
    if (add) add(batch);
  };
  scan(chunk, mask_, table, std::cref(flag));
  chunk.terms = terms;
  chunk.entries = std::count(reached_ + mask_.row_map[chunk.begin],
                             reached_ + mask_.row_map[chunk.end], host::Flag::set);
}

template <class Offset, class Ordinal>
std::int64_t HostPlanner<Offset, Ordinal>::count(const host::Workers& workers, Offset* row_map,
                                                 const Adder& add) {
  each_chunk(workers, "weft::masked::count", [&](Chunk& chunk, int worker) {
    if (keep_ == Keep::mask) return count_inside(chunk, tables_[worker], add);
    host::with_ops(isa_, [&]<class Ops>(Ops) {
      chunk.entries = Ops::call([&] {
        const ComplementRows<Ops, Offset, Ordinal> rows{in_, tables_[worker]};
        std::int64_t entries = 0;
        for (std::int64_t row = chunk.begin; row < chunk.end; ++row) {
          row_map[row + 1] = Offset(rows.count(row, proper_row(mask_, row)));
          entries += row_map[row + 1];
        }
        return entries;
      });
    });
  });
  std::int64_t entries = 0;
  for (Chunk& chunk : chunks_) chunk.first_entry = std::exchange(entries, entries + chunk.entries);
  return entries;
}

/// Goes by tiles of places rather than by rows, whose ends a processor mispredicts.
template <class Offset, class Ordinal>
void HostPlanner<Offset, Ordinal>::write_inside(const Chunk& chunk, Offset* row_map,
                                                Ordinal* entries, const Mover& move) const {
  constexpr std::int64_t tile = 1024;
  const Pattern mask = mask_;
  const std::int64_t last = mask.row_map[chunk.end];
  Offset kept[tile];
  int kept_before[tile + 1];
  std::int64_t written = chunk.first_entry;
  for (std::int64_t row = chunk.begin, first = mask.row_map[row]; row < chunk.end; first += tile) {
    const std::int64_t length = std::min(tile, last - first);
    int count = 0;
    for (std::int64_t i = 0; i < length; ++i) {
      kept_before[i] = count;
      kept[count] = Offset(first + i);
      count += int(reached_[first + i]);
    }
    kept_before[length] = count;
    for (; row < chunk.end && mask.row_map[row + 1] <= first + length; ++row) {
      row_map[row + 1] = Offset(written + kept_before[mask.row_map[row + 1] - first]);
    }
    for (int i = 0; i < count; ++i) entries[written + i] = mask.entries[kept[i]];
    if (move) move(kept, count, written);
    written += count;
  }
}

template <class Offset, class Ordinal>
void HostPlanner<Offset, Ordinal>::write(const host::Workers& workers, Offset* row_map,
                                         Ordinal* entries, const Mover& move) {
  row_map[0] = 0;
  each_chunk(workers, "weft::masked::write", [&](const Chunk& chunk, int worker) {
    if (keep_ == Keep::mask) return write_inside(chunk, row_map, entries, move);
    host::with_ops(isa_, [&]<class Ops>(Ops) {
      Ops::call([&] {
        const ComplementRows<Ops, Offset, Ordinal> rows{in_, tables_[worker]};
        std::int64_t written = chunk.first_entry;
        for (std::int64_t row = chunk.begin; row < chunk.end; ++row) {
          if (row_map[row + 1] != 0) {
            rows.write(row, proper_row(mask_, row), whole_rows_ + worker * whole_row_length_,
                       entries + written);
          }
          written += row_map[row + 1];
          row_map[row + 1] = Offset(written);
        }
      });
    });
  });
}

template <class Offset, class Ordinal>
void HostPlanner<Offset, Ordinal>::plan(const host::Workers& workers, const Pattern& c) {
  passing_.clear();
  std::int64_t terms = 0;
  for (Chunk& chunk : chunks_) chunk.first_term = std::exchange(terms, terms + chunk.terms);
  const std::int64_t entries = std::int64_t(in_.a.nnz) + in_.b.nnz + c.nnz;
  if (terms == 0 || terms > tuning::listed_terms_per_entry * entries ||
      !headroom_.reserve(listed_, Arena::bytes_for<Offset>(3 * terms))) {
    return;
  }
  terms_ = listed_.take<Offset>(3 * terms);
  each_chunk(workers, "weft::masked::list_terms", [&](const Chunk& chunk, int worker) {
    Offset* next = terms_ + 3 * chunk.first_term;
    const auto list = [&](const host::Terms<Offset>& batch) {
      std::copy_n(batch.a, batch.count, next);
      std::copy_n(batch.b, batch.count, next + chunk.terms);
      std::copy_n(batch.c, batch.count, next + 2 * chunk.terms);
      next += batch.count;
    };
    scan(chunk, c, tables_[worker], std::cref(list));
  });
}

template <class Offset, class Ordinal>
void HostPlanner<Offset, Ordinal>::fill(const host::Workers& workers, const Pattern& a,
                                        const Pattern& b, const Pattern& c, const Adder& add) {
  in_.a = a;
  in_.b = b;
  each_chunk(workers, "weft::masked::fill", [&](const Chunk& chunk, int worker) {
    if (terms_ == nullptr) return scan(chunk, c, tables_[worker], add);
    const Offset* listed = terms_ + 3 * chunk.first_term;
    add({chunk.first_entry, chunk.first_entry + chunk.entries, listed, listed + chunk.terms,
         listed + 2 * chunk.terms, chunk.terms});
  });
}

}  // namespace weft::detail::masked
