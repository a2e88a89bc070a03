// The steps of a read and of a write, and the checks that a file suits the matrix type.
#pragma once

#include <weft/core/host_memory.hpp>
#include <weft/core/region.hpp>
#include <weft/io/assembly.hpp>
#include <weft/io/format_entries.hpp>
#include <weft/io/host_copy.hpp>
#include <weft/io/matrix_market.hpp>
#include <weft/io/ordered_output.hpp>

namespace weft::detail {

[[noreturn]] inline void refuse_size(const TextInput& input, const MatrixMarketHeader& header) {
  input.fail(header.size_line, ErrorCode::out_of_memory,
             "a matrix of " + shape_text(header.num_rows, header.num_cols) +
                 " with these entries does not fit in memory");
}

/// The row map is the one array whose size only the header vouches for. A system that grants more
/// than it has would kill the process for filling it.
template <class Offset>
bool row_map_can_fit(std::int64_t num_rows) {
  const std::size_t bytes = std::size_t(num_rows) * sizeof(Offset);
  return bytes < io_tuning::unchecked_bytes || bytes < spare_host_memory();
}

template <class Scalar, class Offset, class Ordinal>
void check_type_suits(const TextInput& input, const MatrixMarketHeader& header) {
  if (header.field == MatrixMarketHeader::Field::complex && !ScalarParts<Scalar>::is_complex) {
    input.fail(1, ErrorCode::invalid_argument,
               "the file is complex; read it into a matrix of Kokkos::complex");
  }
  if (std::max(header.num_rows, header.num_cols) > std::numeric_limits<Ordinal>::max()) {
    input.fail(header.size_line, ErrorCode::index_overflow,
               shape_text(header.num_rows, header.num_cols) +
                   " is too large for the ordinal type; use 64-bit ordinals");
  }
  if (header.listed_entries > std::numeric_limits<Offset>::max()) {
    input.fail(header.size_line, ErrorCode::index_overflow,
               with_commas(header.listed_entries) +
                   " entries are too many for the offset type; use 64-bit offsets");
  }
}

template <class Scalar, class Offset, class Ordinal>
void MatrixMarket<Scalar, Offset, Ordinal>::read(const Executor& executor, TextInput& input,
                                                 const MatrixMarketHeader& header,
                                                 const ReadOptions& options, ResultStorage& storage,
                                                 ResultStorage* transpose) {
  const Region region(read_operation);
  try {
    check_type_suits<Scalar, Offset, Ordinal>(input, header);
    input.claim();
    const Listing<Scalar, Ordinal> listing(executor, input, header, options.progress);
    const auto assemble = [&](bool transposed, ResultStorage& destination) {
      if (!row_map_can_fit<Offset>(transposed ? header.num_cols : header.num_rows))
        refuse_size(input, header);
      HostCopy<Scalar, Offset, Ordinal> copy;
      try {
        Assembly<Scalar, Offset, Ordinal>(executor, listing, header, transposed,
                                          executor.on_host() ? destination : copy)
            .run();
        if (!executor.on_host()) copy.upload(executor, destination);
      } catch (const Error& error) {
        if (error.code() == ErrorCode::malformed_file) throw;
        if (error.code() == ErrorCode::out_of_memory) refuse_size(input, header);
        input.fail(header.size_line, error.code(), error.what());
      } catch (const std::bad_alloc&) {
        refuse_size(input, header);
      }
    };
    assemble(options.transpose, storage);
    if (transpose != nullptr) assemble(!options.transpose, *transpose);
  } catch (...) {
    rethrow_from(read_operation);
  }
}

template <class Scalar, class Offset, class Ordinal>
void MatrixMarket<Scalar, Offset, Ordinal>::write(const Executor& executor, OutputFile& output,
                                                  const RawCsr<Scalar, Offset, Ordinal>& a,
                                                  const WriteOptions& options) {
  using Field = MatrixMarketHeader::Field;
  const Region region(write_operation);
  executor.fence();
  HostCopy<Scalar, Offset, Ordinal> copy;
  const auto host = executor.on_host() || a.pattern.nnz == 0 ? a : copy.download(executor, a);
  const MatrixMarketHeader header{
      .field = ScalarParts<Scalar>::is_complex ? Field::complex : Field::real,
      .num_rows = a.pattern.num_rows,
      .num_cols = a.pattern.num_cols,
      .listed_entries = a.pattern.nnz};
  write_in_order(executor, output, header, options,
                 [&](std::int64_t begin, std::int64_t end, char* text) {
                   return format_entries(host, begin, end, text);
                 });
}

}  // namespace weft::detail
