// With small pages, first touching the arrays is a large share of a read.
#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <memory>
#include <memory_resource>

namespace weft::detail {

/// Advises the system that all of this untouched array is about to be written. Returns `data`.
template <class T>
T* prefer_huge_pages(T* data, [[maybe_unused]] std::int64_t length) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t(1) << 21;
  void* first = data;
  std::size_t bytes = std::size_t(length) * sizeof(T);
  if (std::align(huge_page, huge_page, first, bytes) != nullptr) {
    madvise(first, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
#endif
  return data;
}

/// The heap, with that advice.
class HugePageHeap final : public std::pmr::memory_resource {
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    void* const data = std::pmr::new_delete_resource()->allocate(bytes, alignment);
    return prefer_huge_pages(static_cast<char*>(data), std::int64_t(bytes));
  }
  void do_deallocate(void* data, std::size_t bytes, std::size_t alignment) override {
    std::pmr::new_delete_resource()->deallocate(data, bytes, alignment);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

}  // namespace weft::detail
