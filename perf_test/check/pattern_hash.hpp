// A pattern's hash is the sum over its entries of row_key(row) * column_key(column), modulo 2^64,
// so the entries may come in any order.
#pragma once

#include <cstdint>

#if defined(__CUDACC__) || defined(__HIPCC__)
#define WEFT_BENCH_ANYWHERE __host__ __device__ inline
#else
#define WEFT_BENCH_ANYWHERE inline
#endif

namespace bench {

WEFT_BENCH_ANYWHERE std::uint64_t column_key(std::int64_t col) {
  std::uint64_t z = (std::uint64_t(col) + 1) * 0xD6E8FEB86659FD93;
  z = (z ^ (z >> 32)) * 0xD6E8FEB86659FD93;
  return z ^ (z >> 32);
}

WEFT_BENCH_ANYWHERE std::uint64_t row_key(std::int64_t row) {
  return column_key(-2 - row) | 1;
}

}  // namespace bench
