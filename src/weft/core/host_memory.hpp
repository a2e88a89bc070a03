// What the operating system can tell about, and do for, large host arrays.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::detail {

/// Asks for huge pages under an array that has not been touched yet. The first touch of small
/// pages costs more than most sparse kernels. Does nothing where they are not to be had.
void advise_huge_pages(void* data, std::size_t bytes) noexcept;

/// Returns `data`, so advised.
template <class T>
T* prefer_huge_pages(T* data, std::int64_t length) {
  advise_huge_pages(data, std::size_t(length) * sizeof(T));
  return data;
}

/// The bytes that this process can still touch without swapping or meeting one of its limits; the
/// largest size where that is unknown. An allocation that succeeds proves no such thing.
std::size_t spare_host_memory() noexcept;

/// The most that this process could ever touch, swap included; the largest size where that is
/// unknown.
std::size_t total_host_memory() noexcept;

/// Less than this is taken without asking the system what it has to spare.
inline constexpr std::size_t unquestioned_bytes = std::size_t(32) << 20;

/// What a result's entries and values take. Throws if the system has less, for it may well promise
/// that much and then end the process.
std::size_t checked_result_bytes(std::int64_t nnz, std::size_t entry_bytes);

}  // namespace weft::detail
