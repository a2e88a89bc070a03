// Memory that only buys speed. It is refused, and never an error, when the budget or the machine
// has too little.
#pragma once

#include <weft/core/memory.hpp>

#include <atomic>
#include <mutex>
#include <span>

namespace weft::detail::host {

/// Reserves `bytes` in the arena, unless the ledger would then hold more than the machine has left
/// after `promised` further bytes.
bool reserve_if_spare(Arena& arena, std::size_t bytes, std::size_t promised = 0);

/// An arena that workers draw on while they run, since what they will keep is not known before.
class Pool {
 public:
  /// `guard` is shared by all pools of one ledger.
  Pool(MemoryLedger& ledger, const char* label, std::mutex& guard)
      : arena_(ledger, label), guard_(guard) {}

  /// Starts afresh, in the blocks of the last use.
  void open(std::size_t expected_bytes, int workers);
  /// Leaves room from now on for this much memory that others are yet to touch.
  void leave_room(std::size_t bytes) { promised_ = bytes; }
  void trim() noexcept { arena_.trim(); }
  void clear() noexcept;

  /// At least `bytes`, or nothing.
  std::span<std::byte> take_slab(std::size_t bytes);

 private:
  bool add_block(std::size_t least_bytes);

  Arena arena_;
  std::mutex& guard_;
  std::span<std::byte> rest_;
  std::size_t block_bytes_ = 0;
  std::size_t slab_bytes_ = 0;
  std::size_t promised_ = 0;
  std::atomic<bool> exhausted_ = true;
};

/// One worker's end of a pool.
class PoolWriter {
 public:
  /// Kernels may read and write whole vectors at the end of an array.
  static constexpr std::size_t slack = 128;

  explicit PoolWriter(Pool& pool) : pool_(pool) {}

  /// Room for `count` elements, or null. It stays free until keep().
  template <class T>
  T* room(std::int64_t count) {
    const std::size_t bytes = std::size_t(count) * sizeof(T) + slack;
    if (std::size_t(end_ - next_) < bytes) {
      const std::span<std::byte> slab = pool_.take_slab(bytes);
      if (slab.empty()) return nullptr;
      next_ = slab.data();
      end_ = next_ + slab.size();
    }
    return reinterpret_cast<T*>(next_);
  }

  template <class T>
  void keep(std::int64_t count) {
    next_ += (std::size_t(count) * sizeof(T) + 3) / 4 * 4;  // Aligned for the widest slots.
  }

 private:
  Pool& pool_;
  std::byte* next_ = nullptr;
  std::byte* end_ = nullptr;
};

}  // namespace weft::detail::host
