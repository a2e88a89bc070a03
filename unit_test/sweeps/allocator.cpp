// The host's heap, as a Shortage rations it.
#include <sweeps/shortage.hpp>
#include <weft/core/memory.hpp>

#include <cstdlib>
#include <new>

namespace {

using weft::test::Shortage;

/// Kokkos copies labels in destructors, where a failure would end the program.
constexpr std::size_t longest_label = 128;

bool refused(bool container) {
  Shortage* const shortage = Shortage::current;
  return shortage != nullptr && shortage->refuses(container);
}

}  // namespace

void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  return bytes > longest_label && refused(true) ? nullptr : std::malloc(bytes > 0 ? bytes : 1);
}

void* operator new(std::size_t bytes) {
  void* const data = operator new(bytes, std::nothrow);
  if (data == nullptr) throw std::bad_alloc();
  return data;
}

[[gnu::noinline]] void operator delete(void* data) noexcept {
  std::free(data);
}

[[gnu::noinline]] void operator delete(void* data, std::size_t) noexcept {
  std::free(data);
}

// Only workspace has an arena's alignment.
void* operator new(std::size_t bytes, std::align_val_t alignment, const std::nothrow_t&) noexcept {
  const bool workspace = std::size_t(alignment) == weft::detail::Arena::alignment;
  if (workspace && refused(false)) return nullptr;
  try {
    void* const data = operator new(bytes, alignment);
    Shortage::last_workspace = workspace ? data : nullptr;
    return data;
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}
