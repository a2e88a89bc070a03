// With small pages, first touching the arrays is a large share of a read.
#pragma once

#include <weft/core/host_memory.hpp>

#include <cstdint>
#include <memory_resource>

namespace weft::detail {

/// The heap, on huge pages.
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
