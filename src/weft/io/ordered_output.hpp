// Formats and compresses a file's blocks in parallel, and writes them in order.
#pragma once

#include <weft/io/executor.hpp>
#include <weft/io/header.hpp>
#include <weft/io/options.hpp>
#include <weft/io/output_file.hpp>

namespace weft::detail {

/// Room for any index or value and its separator.
inline constexpr std::size_t max_field_bytes = 32;

/// Writes the lines of the entries from `begin` up to `end` at `text`, which has room for four
/// fields each, and returns their end.
using EntryFormatter = std::function<char*(std::int64_t begin, std::int64_t end, char* text)>;

/// Writes the whole file and commits it.
void write_in_order(const Executor& executor, OutputFile& output, const MatrixMarketHeader& header,
                    const WriteOptions& options, const EntryFormatter& format);

}  // namespace weft::detail
