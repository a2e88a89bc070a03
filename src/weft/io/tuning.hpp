// The constants of reading and writing.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::detail::io_tuning {

/// A block of text and its entries stay in a core's own cache between the read and the parse.
inline constexpr std::size_t read_block_bytes = std::size_t(1) << 18;

/// Under half a block, so that zlib fills blocks directly and not through this buffer.
inline constexpr unsigned gzip_buffer_bytes = 1U << 16;

/// Bounds the memory spent on a file that is not text. The format's own limit is 1,024.
inline constexpr std::size_t max_line_bytes = std::size_t(1) << 24;

/// Asking how much memory is free takes longer than reading a small file.
inline constexpr std::size_t unchecked_bytes = std::size_t(1) << 24;

/// Entries formatted, compressed and written at a time: about half a megabyte of text.
inline constexpr std::int64_t write_block_entries = 1 << 14;

/// Fewer entries or rows than this do not repay waking a thread.
inline constexpr std::int64_t items_per_task = 1 << 13;

/// Rows differ in length, so each thread gets several ranges of them.
inline constexpr int row_ranges_per_thread = 8;

/// Digits compress little better at the default level, which takes several times as long.
inline constexpr int gzip_level = 1;

}  // namespace weft::detail::io_tuning
