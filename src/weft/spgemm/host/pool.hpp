// Memory that only buys speed. It is refused, and never an error, when the budget or the machine
// has too little.
#pragma once

#include <weft/core/memory.hpp>
#include <weft/spgemm/host/prefetch.hpp>

#include <atomic>
#include <mutex>
#include <optional>
#include <span>

namespace weft::detail::host {

/// Decides, for one product, how much of the machine's memory its arenas may take: half of what was
/// to spare, after what is promised to others. It asks the system once, and only for large sums.
class Headroom {
 public:
  explicit Headroom(MemoryLedger& ledger) : ledger_(ledger) {}

  void begin_product() {
    room_.reset();
    promised_ = 0;
  }

  /// Leaves room from now on for this much memory that others are yet to touch.
  void promise(std::size_t bytes) { promised_ = bytes; }

  /// Whether what is held now is within the share.
  bool suffices() { return allows(ledger_.held()); }

  /// Arena::try_reserve, within the share.
  bool reserve(Arena& arena, std::size_t bytes);

  /// To be locked by a worker that uses the ledger.
  std::mutex guard;

 private:
  bool allows(std::size_t touched);

  MemoryLedger& ledger_;
  std::optional<std::size_t> room_;
  std::size_t promised_ = 0;
};

/// An arena that workers draw on while they run, since what they will keep is not known before.
class Pool {
 public:
  Pool(MemoryLedger& ledger, const char* label, Headroom& headroom)
      : arena_(ledger, label), headroom_(headroom) {}

  /// Starts afresh, in the blocks of the last use.
  void open(std::size_t expected_bytes, int workers);

  void trim() noexcept { arena_.trim(); }
  void clear() noexcept;

  /// At least `bytes`, or nothing.
  std::span<std::byte> take_slab(std::size_t bytes);

 private:
  bool add_block(std::size_t least_bytes);

  Arena arena_;
  Headroom& headroom_;
  std::span<std::byte> rest_;
  std::size_t block_bytes_ = 0;
  std::size_t slab_bytes_ = 0;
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
    for (int line = 0; line < (sizeof(T) == 1 ? 3 : 5); ++line) prefetch_onward(next_, line);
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
