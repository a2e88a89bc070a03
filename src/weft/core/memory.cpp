#include <weft/core/memory.hpp>

#include <weft/core/error.hpp>

#include <algorithm>

namespace weft::detail {

void* MemoryLedger::try_allocate(const char* label, std::size_t bytes) {
  void* data = bytes <= available() ? source_.allocate(label, bytes) : nullptr;
  if (data != nullptr) {
    held_ += bytes;
    peak_ = std::max(peak_, held_);
  }
  return data;
}

void MemoryLedger::release(const char* label, void* data, std::size_t bytes) noexcept {
  source_.release(label, data, bytes);
  held_ -= bytes;
}

void MemoryLedger::throw_exhausted(std::size_t bytes) const {
  const std::string need =
      "the workspace needs at least " + with_commas(std::int64_t(held_ + bytes)) + " bytes";
  if (bytes > available()) {
    throw Error(ErrorCode::out_of_memory, need + ", but memory_budget is " +
                                              with_commas(std::int64_t(budget_)) + "; raise it");
  }
  throw Error(ErrorCode::out_of_memory,
              need + ", which do not fit in memory; free memory or compute fewer rows at a time");
}

bool Arena::try_reserve(std::size_t bytes) {
  const auto has_room = [&](std::size_t block, std::size_t used) {
    return block < blocks_.size() && blocks_[block].size - used >= bytes;
  };
  if (bytes == 0 || has_room(next_.block, next_.used)) return true;
  const std::size_t block = next_.used == 0 ? next_.block : next_.block + 1;
  if (!has_room(block, 0)) {
    trim();
    blocks_.reserve(block + 1);
    void* data = ledger_.try_allocate(label_, bytes);
    if (data == nullptr) return false;
    blocks_.push_back({static_cast<std::byte*>(data), bytes});
  }
  next_ = {block, 0};
  return true;
}

void Arena::reserve(std::size_t bytes) {
  if (!try_reserve(bytes)) ledger_.throw_exhausted(bytes);
}

void* Arena::take_bytes(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  reserve(bytes);
  std::byte* data = blocks_[next_.block].data + next_.used;
  next_.used += bytes;
  return data;
}

void Arena::trim() noexcept {
  const std::size_t live = next_.used == 0 ? next_.block : next_.block + 1;
  for (; blocks_.size() > live; blocks_.pop_back()) {
    ledger_.release(label_, blocks_.back().data, blocks_.back().size);
  }
}

void Arena::clear() noexcept {
  rewind();
  trim();
}

}  // namespace weft::detail
