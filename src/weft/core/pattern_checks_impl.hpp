// Validation by reduction to the first fault, and a position-keyed hash whose terms simply add.
#pragma once

#include <weft/core/arrays.hpp>
#include <weft/core/error.hpp>
#include <weft/core/host_isa.hpp>
#include <weft/core/pattern_checks.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <limits>

namespace weft::detail {

/// The first index below `count` that meets `is_fault`, or the largest 64-bit number.
template <class Space, class Predicate>
std::int64_t first_fault(const Space& exec, std::int64_t count, const Predicate& is_fault) {
  std::int64_t first = 0;
  Kokkos::parallel_reduce(
      "weft::validate", Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(exec, 0, count),
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t & least) {
        if (i < least && is_fault(i)) least = i;
      },
      Kokkos::Min<std::int64_t>(first));
  return first;
}

template <class Space, class Offset, class Ordinal>
void PatternChecks<Space, Offset, Ordinal>::validate(const Space& exec, const Pattern& pattern,
                                                     const char* name) {
  if (pattern.row_map == nullptr) return;
  const auto fail = [&](const std::string& fault) {
    throw Error(ErrorCode::malformed_matrix, name + (" is not valid CSR: " + fault));
  };
  const auto offset = [&](std::int64_t row) { return read_back(exec, pattern.row_map + row); };
  const Pattern p = pattern;

  if (offset(0) != 0) fail("row_map starts at " + with_commas(offset(0)) + "; it must start at 0");
  const std::int64_t row = first_fault(
      exec, p.num_rows, KOKKOS_LAMBDA(std::int64_t i) { return p.row_map[i + 1] < p.row_map[i]; });
  if (row < p.num_rows) {
    fail("row_map falls from " + with_commas(offset(row)) + " to " + with_commas(offset(row + 1)) +
         " in row " + with_commas(row) + "; offsets must not decrease");
  }
  if (offset(p.num_rows) != p.nnz) {
    fail("row_map ends at " + with_commas(offset(p.num_rows)) + "; it must end at the " +
         with_commas(p.nnz) + " entries stored");
  }
  const std::int64_t entry = first_fault(
      exec, p.nnz,
      KOKKOS_LAMBDA(std::int64_t k) { return p.entries[k] < 0 || p.entries[k] >= p.num_cols; });
  if (entry < p.nnz) {
    fail("entry " + with_commas(entry) + " has column " +
         with_commas(read_back(exec, p.entries + entry)) +
         "; columns count from 0 and must be below " + with_commas(p.num_cols));
  }
}

/// Sums a strong mix of (position, content) over each array, 64 bits of content to a term.
template <class Offset, class Ordinal>
struct HashPatterns {
  struct Sums {
    std::uint64_t of[3] = {};
    KOKKOS_INLINE_FUNCTION void operator+=(const Sums& other) {
      for (int p = 0; p < 3; ++p) of[p] += other.of[p];
    }
    KOKKOS_INLINE_FUNCTION void operator+=(const volatile Sums& other) volatile {
      for (int p = 0; p < 3; ++p) of[p] = of[p] + other.of[p];
    }
  };
  using value_type = Sums;

  RawPattern<Offset, Ordinal> patterns[3];
  std::int64_t workers;
  bool interleaved;  // GPU threads read side by side; a host thread reads a run of its own.

  KOKKOS_INLINE_FUNCTION static std::uint64_t mix(std::uint64_t position, std::uint64_t content) {
    std::uint64_t z = content + position * 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 32)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 32)) * 0x94D049BB133111EBU;
    return z ^ (z >> 32);
  }

  template <class Index>
  KOKKOS_INLINE_FUNCTION std::uint64_t hash(std::int64_t worker, const Index* data,
                                            std::int64_t length, std::int64_t salt) const {
    constexpr bool paired = sizeof(Index) == 4;
    const std::int64_t terms = paired ? length / 2 : length;
    const std::int64_t share = (terms + workers - 1) / workers;
    const std::int64_t begin = interleaved ? worker : worker * share;
    const std::int64_t end = interleaved || begin + share > terms ? terms : begin + share;
    const std::int64_t step = interleaved ? workers : 1;
    const auto term = [&](std::int64_t t) {
      const auto low = std::uint64_t(std::make_unsigned_t<Index>(data[t]));
      return mix(std::uint64_t(salt + t),
                 paired ? low | std::uint64_t(data[terms + t]) << 32 : low);
    };
    std::uint64_t sum = 0;
    std::int64_t t = begin;
    // Four terms at a time keep enough loads in flight for a GPU's bandwidth.
    for (; t + 3 * step < end; t += 4 * step) {
      sum += term(t) + term(t + step) + term(t + 2 * step) + term(t + 3 * step);
    }
    for (; t < end; t += step) sum += term(t);
    if (paired && worker == 0 && length % 2 == 1) {
      sum += mix(std::uint64_t(salt + terms), std::uint64_t(data[length - 1]));
    }
    return sum;
  }

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t worker, Sums& sums) const {
    for (int p = 0; p < 3; ++p) {
      const auto& pattern = patterns[p];
      if (pattern.nnz == 0) continue;
      const std::int64_t offsets =
          pattern.row_map != nullptr ? std::int64_t(pattern.num_rows) + 1 : 0;
      sums.of[p] += hash(worker, pattern.row_map, offsets, 0) +
                    hash(worker, pattern.entries, pattern.nnz, offsets);
    }
  }
};

/// The same sums, with eight 64-bit multiplications at a time where the processor has them.
template <class Offset, class Ordinal>
struct HashPatternsOnHost {
  using Hash = HashPatterns<Offset, Ordinal>;
  using value_type = typename Hash::Sums;

  Hash hash;

  void operator()(std::int64_t worker, value_type& sums) const {
#ifdef WEFT_HOST_X86
    if (host::best_isa() == host::Isa::avx512) return in_vectors(worker, sums);
#endif
    hash(worker, sums);
  }

#ifdef WEFT_HOST_X86
  WEFT_AVX512 __attribute__((flatten)) void in_vectors(std::int64_t worker,
                                                       value_type& sums) const {
    Hash contiguous = hash;
    contiguous.interleaved = false;  // Known here, so that the loop vectorises.
    contiguous(worker, sums);
  }
#endif
};

template <class Space, class Offset, class Ordinal>
std::array<Fingerprint, 3> PatternChecks<Space, Offset, Ordinal>::fingerprints(
    const Space& exec, const std::array<Pattern, 3>& patterns) {
  constexpr bool on_device = !Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;
  constexpr std::int64_t least_share = on_device ? 8 : 1 << 15;
  const bool squared = patterns[0] == patterns[1];
  const std::int64_t longest = std::max({patterns[0].nnz, patterns[1].nnz, patterns[2].nnz});
  const HashPatterns<Offset, Ordinal> hash{
      {patterns[0], squared ? Pattern() : patterns[1], patterns[2]},
      std::clamp<std::int64_t>(longest / least_share, 1, exec.concurrency()),
      on_device};

  const std::conditional_t<on_device, HashPatterns<Offset, Ordinal>,
                           HashPatternsOnHost<Offset, Ordinal>>
      kernel{hash};
  typename HashPatterns<Offset, Ordinal>::Sums sums;
  if (on_device || hash.workers > 1) {
    Kokkos::parallel_reduce("weft::fingerprint", Kokkos::RangePolicy<Space>(exec, 0, hash.workers),
                            kernel, sums);
  } else {
    kernel(0, sums);
  }
  if (squared) sums.of[1] = sums.of[0];

  std::array<Fingerprint, 3> prints;
  for (std::size_t p = 0; p < prints.size(); ++p) {
    prints[p] = {patterns[p].num_rows, patterns[p].num_cols, patterns[p].nnz, sums.of[p]};
  }
  return prints;
}

}  // namespace weft::detail
