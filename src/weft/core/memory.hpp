// A handle's own memory: counted against its budget, and carved from a few large blocks, because
// one device allocation costs as much as a small product.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace weft::detail {

/// Hands out raw memory from one memory space and keeps the total within a budget.
class MemoryLedger {
 public:
  /// `allocate` returns null on failure; `release` never throws.
  struct Source {
    void* (*allocate)(const char* label, std::size_t bytes);
    void (*release)(const char* label, void* data, std::size_t bytes);
  };

  /// While it lives, the ledger holds at most `bytes` more than it did.
  class Ration {
   public:
    Ration(MemoryLedger& ledger, std::size_t bytes) : ledger_(ledger), budget_(ledger.budget_) {
      if (bytes < ledger.available()) ledger.budget_ = ledger.held_ + bytes;
    }
    Ration(const Ration&) = delete;
    Ration& operator=(const Ration&) = delete;
    ~Ration() { ledger_.budget_ = budget_; }

   private:
    MemoryLedger& ledger_;
    std::size_t budget_;
  };

  MemoryLedger(Source source, std::size_t budget) : source_(source), budget_(budget) {}
  MemoryLedger(const MemoryLedger&) = delete;
  MemoryLedger& operator=(const MemoryLedger&) = delete;

  /// Null when the budget or the memory space cannot give that much.
  void* try_allocate(const char* label, std::size_t bytes);
  void release(const char* label, void* data, std::size_t bytes) noexcept;
  [[noreturn]] void throw_exhausted(std::size_t bytes) const;

  std::size_t held() const { return held_; }
  std::size_t peak() const { return peak_; }
  std::size_t available() const { return budget_ - held_; }
  std::size_t budget() const { return budget_; }
  bool has_budget() const { return budget_ != ~std::size_t(0); }

 private:
  Source source_;
  std::size_t budget_;
  std::size_t held_ = 0;
  std::size_t peak_ = 0;
};

/// Bump allocation of uninitialised arrays. After rewind() the blocks serve again, so the same
/// sequence of requests allocates nothing the second time.
class Arena {
 public:
  /// A pair of cache lines on a CPU, and a whole memory transaction on a GPU.
  static constexpr std::size_t alignment = 128;

  /// Where the next array will start.
  struct Mark {
    std::size_t block = 0;
    std::size_t used = 0;
  };

  Arena(MemoryLedger& ledger, const char* label) : ledger_(ledger), label_(label) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() { clear(); }

  /// What take<T>(count) uses up.
  template <class T>
  static constexpr std::size_t bytes_for(std::int64_t count) {
    return (std::size_t(count) * sizeof(T) + alignment - 1) / alignment * alignment;
  }

  /// Makes the next `bytes` of arrays come from one block. False if they are not to be had.
  bool try_reserve(std::size_t bytes);
  void reserve(std::size_t bytes);

  template <class T>
  T* take(std::int64_t count) {
    return static_cast<T*>(take_bytes(bytes_for<T>(count)));
  }

  Mark mark() const { return next_; }
  /// Ends the life of the arrays taken since `mark`, or of all.
  void rewind(Mark mark) { next_ = mark; }
  void rewind() { next_ = {}; }
  /// Gives the blocks that hold no live array back to the memory space.
  void trim() noexcept;
  void clear() noexcept;

  MemoryLedger& ledger() const { return ledger_; }

 private:
  struct Block {
    std::byte* data;
    std::size_t size;
  };

  void* take_bytes(std::size_t bytes);

  MemoryLedger& ledger_;
  const char* label_;
  std::vector<Block> blocks_;
  Mark next_;
};

}  // namespace weft::detail
