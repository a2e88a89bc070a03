#include <weft/core/host_memory.hpp>

#include <weft/core/error.hpp>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#ifdef __linux__
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#endif

namespace weft::detail {

#ifdef __linux__

namespace {

constexpr const char* group_limit = "/sys/fs/cgroup/memory.max";

/// The number after the word `key` in a file, or the file's first number if there is no key.
std::optional<std::size_t> read_number(const char* path, std::string_view key = {}) noexcept {
  try {
    std::ifstream file(path);
    std::string word;
    while (word != key && file >> word) continue;
    std::size_t number = 0;
    return file >> number ? std::optional(number) : std::nullopt;
  } catch (const std::exception&) {
    return 0;  // Not even a file buffer was to be had.
  }
}

}  // namespace

void advise_huge_pages(void* data, std::size_t bytes) noexcept {
  constexpr std::size_t huge_page = std::size_t(2) << 20;
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(data) % huge_page;
  if (bytes < lead + huge_page) return;
  madvise(static_cast<std::byte*>(data) + lead, (bytes - lead) / huge_page * huge_page,
          MADV_HUGEPAGE);
}

std::size_t spare_host_memory() noexcept {
  constexpr std::size_t kibibyte = 1024;
  std::size_t spare = std::numeric_limits<std::size_t>::max();
  const auto respect = [&](std::size_t limit, std::size_t used) {
    spare = std::min(spare, limit - std::min(limit, used));
  };
  if (const auto free = read_number("/proc/meminfo", "MemAvailable:")) spare = *free * kibibyte;
  if (const auto limit = read_number(group_limit)) {
    respect(*limit, read_number("/sys/fs/cgroup/memory.stat", "anon").value_or(0));
  }
  rlimit addresses{};
  if (getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur != RLIM_INFINITY) {
    respect(addresses.rlim_cur, read_number("/proc/self/status", "VmSize:").value_or(0) * kibibyte);
  }
  return spare;
}

std::size_t total_host_memory() noexcept {
  struct sysinfo machine {};
  if (sysinfo(&machine) != 0) return std::numeric_limits<std::size_t>::max();
  const std::size_t memory = machine.totalram * machine.mem_unit;
  return std::min(memory, read_number(group_limit).value_or(memory)) +
         machine.totalswap * machine.mem_unit;
}

#else

void advise_huge_pages(void*, std::size_t) noexcept {}

std::size_t spare_host_memory() noexcept {
  return std::numeric_limits<std::size_t>::max();
}

std::size_t total_host_memory() noexcept {
  return std::numeric_limits<std::size_t>::max();
}

#endif

std::size_t checked_result_bytes(std::int64_t nnz, std::size_t entry_bytes) {
  if (std::size_t(nnz) > unquestioned_bytes / entry_bytes &&
      std::size_t(nnz) > total_host_memory() / entry_bytes) {
    throw Error(ErrorCode::out_of_memory, "the result has " + with_commas(nnz) + " entries of " +
                                              std::to_string(entry_bytes) +
                                              " bytes, but there are only " +
                                              with_commas(std::int64_t(total_host_memory())) +
                                              " bytes of memory; compute fewer rows at a time");
  }
  return std::size_t(nnz) * entry_bytes;
}

}  // namespace weft::detail
