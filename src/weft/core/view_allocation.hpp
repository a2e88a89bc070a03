// Allocates a result's Views. This is most of what a call would cost to compile, so the library
// holds it ready for the Views of a default CsrMatrix; other Views compile their own.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <string>

namespace weft::detail {

/// Frees `view`, then gives it `length` uninitialised elements. Returns their address.
template <class View, class Space>
void* reallocate(View& view, const Space& exec, const char* label, std::int64_t length) {
  view = View();
  view = View(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string(label)),
              std::size_t(length));
  return view.data();
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are keywords and types.
#define WEFT_REALLOCATE(KEYWORDS, T)                                          \
  KEYWORDS void* reallocate(Kokkos::View<T*, Kokkos::DefaultExecutionSpace>&, \
                            const Kokkos::DefaultExecutionSpace&, const char*, std::int64_t);
// NOLINTEND(bugprone-macro-parentheses)

#define WEFT_EACH_REALLOCATE(KEYWORDS)              \
  WEFT_REALLOCATE(KEYWORDS, std::int32_t)           \
  WEFT_REALLOCATE(KEYWORDS, std::int64_t)           \
  WEFT_REALLOCATE(KEYWORDS, float)                  \
  WEFT_REALLOCATE(KEYWORDS, double)                 \
  WEFT_REALLOCATE(KEYWORDS, Kokkos::complex<float>) \
  WEFT_REALLOCATE(KEYWORDS, Kokkos::complex<double>)

WEFT_EACH_REALLOCATE(extern template)

}  // namespace weft::detail
