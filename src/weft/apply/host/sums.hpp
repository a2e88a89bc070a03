// The arithmetic that all kernels share. The order of a row's additions depends only on its length,
// so its bits depend neither on the threads nor on the kernel that takes it.
#pragma once

#include <weft/apply/dense.hpp>
#include <weft/apply/host/tuning.hpp>
#include <weft/core/host_primitives.hpp>
#include <weft/spgemm/host/isa.hpp>

#include <array>

namespace weft::detail::applying::cpu {

/// Calls body(Ops()) in code for the best instructions. They pay only for real numbers.
template <class Scalar, class Body>
void with_best_ops(const Body& body) {
  const auto call = [&]<class Ops>(Ops) { Ops::call([&] { body(Ops()); }); };
  if constexpr (std::is_arithmetic_v<Scalar>) {
    host::with_ops<host::Isa::avx2>(host::best_isa(), call);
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

/// `count` sums of `length` terms. step(i, sums) adds term i to each. The terms go in turn to
/// `chains` partial sums, which do not wait for one another; round(i) starts each round.
template <class Scalar, int count, int chains, class Step, class Round>
inline std::array<Scalar, count> chained_sums(std::int64_t length, const Step& step,
                                              const Round& round) {
  std::array<Scalar, count> parts[chains] = {};
  std::int64_t i = 0;
  for (; i + chains <= length; i += chains) {
    round(i);
    each_of<chains>([&](int chain) { step(i + chain, parts[chain]); });
  }
  each_of<chains - 1>(
      [&](int chain) { each_of<count>([&](int s) { parts[0][s] += parts[chain + 1][s]; }); });
  each_of_few<chains - 1>(i, length, [&](std::int64_t last) { step(last, parts[0]); });
  return parts[0];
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

/// chained_sums with the chains for a row of this length.
template <class Scalar, int count, int chains = 4, class Step, class Fetch>
inline std::array<Scalar, count> row_sums(std::int64_t length, const Step& step,
                                          const Fetch& fetch) {
  if (length >= tuning::long_row) return chained_sums<Scalar, count, chains>(length, step, fetch);
  std::array<Scalar, count> sums{};
  in_fours(
      length, [&](std::int64_t i) { step(i, sums); }, fetch);
  return sums;
}

template <class Ops, class Scalar>
inline Scalar dot(std::int64_t length, const Scalar* u, std::int64_t u_step, const Scalar* v,
                  std::int64_t v_step) {
  const auto step = [&](std::int64_t i, auto& sums) {
    host::multiply_add<Ops::fuses>(sums[0], u[i * u_step], v[i * v_step]);
  };
  return chained_sums<Scalar, 1, 8>(length, step, [](std::int64_t) {})[0];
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
