// The precompiled side of MatrixMarketReader and MatrixMarketWriter.
#pragma once

#include <weft/core/raw_csr.hpp>
#include <weft/io/executor.hpp>
#include <weft/io/header.hpp>
#include <weft/io/options.hpp>

namespace weft::detail {

class OutputFile;

inline constexpr const char* read_operation = "weft::read_matrix_market";
inline constexpr const char* write_operation = "weft::write_matrix_market";

template <class Scalar, class Offset, class Ordinal>
class MatrixMarket {
 public:
  /// Reads the entries that follow `header` into `storage`, and the transpose of that matrix into
  /// `transpose` unless it is null.
  static void read(const Executor& executor, TextInput& input, const MatrixMarketHeader& header,
                   const ReadOptions& options, ResultStorage& storage, ResultStorage* transpose);

  /// `a` must be valid CSR.
  static void write(const Executor& executor, OutputFile& output,
                    const RawCsr<Scalar, Offset, Ordinal>& a, const WriteOptions& options);
};

}  // namespace weft::detail
