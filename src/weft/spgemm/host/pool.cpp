#include <weft/spgemm/host/pool.hpp>

#include <weft/core/host_memory.hpp>
#include <weft/spgemm/host/tuning.hpp>

#include <algorithm>

namespace weft::detail::host {

bool reserve_if_spare(Arena& arena, std::size_t bytes, std::size_t promised) {
  const std::size_t total = arena.ledger().held() + bytes;
  if (total > tuning::unquestioned_bytes && bytes > tuning::unquestioned_bytes / 4 &&
      total + bytes + promised > spare_host_memory()) {
    return false;
  }
  return arena.try_reserve(bytes);
}

void Pool::open(std::size_t expected_bytes, int workers) {
  arena_.rewind();
  rest_ = {};
  promised_ = 0;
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
    if (!reserve_if_spare(arena_, bytes, promised_)) {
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
  const std::scoped_lock lock(guard_);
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
