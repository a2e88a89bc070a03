// The arithmetic that all kernels share. The order of a row's additions depends only on its length,
// so its bits depend neither on the threads nor on the kernel that takes it.
#pragma once

#include <weft/apply/dense.hpp>
#include <weft/apply/host/pack.hpp>
#include <weft/apply/host/tuning.hpp>

#include <array>

namespace weft::detail::applying::cpu {

/// Calls body(Ops()) in code for the best instructions. They pay only for real numbers.
template <class Scalar, host::Isa widest = host::Isa::avx2, class Body>
void with_best_ops(const Body& body) {
  const auto call = [&]<class Ops>(Ops) { Ops::call([&] { body(Ops()); }); };
  if constexpr (std::is_arithmetic_v<Scalar>) {
    host::with_ops<widest>(host::best_isa(), call);
  } else {
    call(host::Portable());
  }
}

/// Calls visit(i) for each i below `count`, unrolled.
template <int count, class Visit>
inline void each_of(const Visit& visit) {
#pragma GCC unroll 32
  for (int i = 0; i < count; ++i) visit(i);
}

/// Calls visit(i) from `begin` up to `end`, which are at most `most` apart. A loop would be
/// vectorised, and spend longer on its set-up than on so few terms.
template <int most, class Visit>
inline void each_of_few(std::int64_t begin, std::int64_t end, const Visit& visit) {
#pragma GCC unroll 8
  for (int i = 0; i < most; ++i) {
    if (begin + i == end) break;
    visit(begin + i);
  }
}

/// Calls visit(i) for each i below `length` in turn, and fetch(i) before every fourth.
template <class Visit, class Fetch>
inline void in_fours(std::int64_t length, const Visit& visit, const Fetch& fetch) {
  std::int64_t i = 0;
  for (; i + 4 <= length; i += 4) {
    fetch(i);
    each_of<4>([&](int j) { visit(i + j); });
  }
  each_of_few<3>(i, length, visit);
}

/// Adds `length` terms to each of some sums, as step(i, sums) does for term i. The terms go in turn
/// to `chains` partial sums, which do not wait for one another; fetch(i) starts each round.
template <int chains, class Sum, std::size_t count, class Step, class Fetch>
inline void add_chained(std::array<Sum, count>& sums, std::int64_t length, const Step& step,
                        const Fetch& fetch) {
  std::array<Sum, count> parts[chains] = {};
  std::int64_t i = 0;
  for (; i + chains <= length; i += chains) {
    fetch(i);
    each_of<chains>([&](int chain) { step(i + chain, chain == 0 ? sums : parts[chain]); });
  }
  each_of<chains - 1>(
      [&](int chain) { each_of<count>([&](int s) { sums[s] += parts[chain + 1][s]; }); });
  each_of_few<chains - 1>(i, length, [&](std::int64_t last) { step(last, sums); });
}

/// The same, but in one chain if the row is short.
template <int chains, class Sums, class Step, class Fetch>
inline void add_row(Sums& sums, std::int64_t length, const Step& step, const Fetch& fetch) {
  if (chains > 1 && length >= tuning::long_row)
    return add_chained<chains>(sums, length, step, fetch);
  in_fours(
      length, [&](std::int64_t i) { step(i, sums); }, fetch);
}

template <class Ops, class Scalar>
inline Scalar dot(std::int64_t length, const Scalar* u, std::int64_t u_step, const Scalar* v,
                  std::int64_t v_step) {
  const auto step = [&](std::int64_t i, auto& sums) {
    host::multiply_add<Ops::fuses>(sums[0], u[i * u_step], v[i * v_step]);
  };
  std::array<Scalar, 1> sum{};
  add_chained<8>(sum, length, step, [](std::int64_t) {});
  return sum[0];
}

/// update() for packs that are `step` elements apart.
template <class Ops, class Scalar, int lanes, std::size_t count>
inline void update_packs(Scalar* y, std::int64_t step, const Scalar& alpha,
                         const std::array<Pack<Scalar, lanes>, count>& sums, const Scalar& beta) {
  const bool overwrites = beta == Scalar();
  Pack<Scalar, lanes> alphas, betas, result, old;
  fill<Ops>(alphas, alpha);
  fill<Ops>(betas, beta);
  each_of<count>([&](int p) {
    result.raw = alphas.raw * sums[p].raw;
    if (!overwrites) {
      old.load(y + p * step);
      result.raw += betas.raw * old.raw;
    }
    result.store(y + p * step);
  });
}

/// Columns are fetched for the next tile, which is checked before it is multiplied.
template <class Ordinal>
__attribute__((always_inline)) inline void fetch_ahead(const void* values, const Ordinal* columns) {
  host::prefetch(values, tuning::ahead_bytes);
  host::prefetch(columns, tuning::tile_elements * sizeof(Ordinal));
}

/// y = β·y from `begin` up to `end`.
template <class Scalar>
void scale_range(Scalar* y, std::int64_t begin, std::int64_t end, const Scalar beta) {
  if (beta == Scalar()) {
    std::fill(y + begin, y + end, Scalar());
  } else if (beta != Scalar(1)) {
    for (std::int64_t i = begin; i < end; ++i) y[i] *= beta;
  }
}

}  // namespace weft::detail::applying::cpu
