#include <weft/spgemm/host/pool.hpp>

#include <weft/core/host_memory.hpp>
#include <weft/spgemm/host/tuning.hpp>

#include <algorithm>

namespace weft::detail::host {

bool Headroom::allows(std::size_t touched) {
  if (ledger_.held() <= unquestioned_bytes) return true;
  if (!room_) room_ = touched + std::min(spare_host_memory(), ~touched);
  return 2 * ledger_.held() + promised_ <= *room_;
}

bool Headroom::reserve(Arena& arena, std::size_t bytes) {
  const std::size_t held = ledger_.held();
  const Arena::Mark mark = arena.mark();
  if (!arena.try_reserve(bytes)) return false;
  if (ledger_.held() <= held || allows(held)) return true;
  arena.rewind(mark);
  arena.trim();
  return false;
}

void Pool::open(std::size_t expected_bytes, int workers) {
  arena_.rewind();
  rest_ = {};

  // Several slabs for each worker, however small the product or the budget.
  const std::size_t share =
      std::min(expected_bytes, arena_.ledger().available()) / 4 / std::size_t(workers);
  slab_bytes_ = Arena::bytes_for<std::byte>(
      std::int64_t(std::clamp(share, 4 * PoolWriter::slack, tuning::slab_bytes)));
  block_bytes_ = 8 * slab_bytes_ * std::size_t(workers);
  exhausted_ = !add_block(slab_bytes_);
}

void Pool::clear() noexcept {
  arena_.clear();
  rest_ = {};
  exhausted_ = true;
}

bool Pool::add_block(std::size_t least_bytes) {
  for (std::size_t bytes = std::max(block_bytes_, least_bytes); bytes >= least_bytes;
       bytes = bytes / 2 / Arena::alignment * Arena::alignment) {
    if (!headroom_.reserve(arena_, bytes)) {
      if (bytes <= arena_.ledger().available()) break;  // The machine is short, not the budget.
      continue;
    }
    rest_ = {arena_.take<std::byte>(std::int64_t(bytes)), bytes};
    block_bytes_ = std::min(2 * block_bytes_, tuning::largest_block_bytes);
    return true;
  }
  return false;
}

std::span<std::byte> Pool::take_slab(std::size_t bytes) {
  if (exhausted_) return {};
  std::unique_lock lock(headroom_.guard, std::defer_lock);
  for (int attempt = 1; !lock.try_lock(); ++attempt) {
    if (attempt < tuning::lock_attempts) continue;
    lock.lock();
    break;
  }
  // A large request gets room for a few like it, so that the ends of slabs waste little.
  const std::size_t least = Arena::bytes_for<std::byte>(std::int64_t(bytes));
  const std::size_t wanted = std::max(slab_bytes_, 8 * least);
  if (rest_.size() < least && !add_block(least)) {
    exhausted_ = true;
    return {};
  }
  const std::span<std::byte> slab = rest_.first(std::min(wanted, rest_.size()));
  rest_ = rest_.subspan(slab.size());
  return slab;
}

}  // namespace weft::detail::host
