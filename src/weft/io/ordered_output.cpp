// Threads take blocks in rising order, so the one whose turn it is to write is always running. Each
// block is a gzip member of its own, and its size is fixed, so the bytes do not depend on threads.
#include <weft/io/ordered_output.hpp>

#define ZLIB_CONST
#include <zlib.h>

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

namespace weft::detail {
namespace {

/// Returns `text` as one gzip member, held in `buffer`.
std::string_view gzip(std::string_view text, std::vector<char>& buffer) {
  constexpr int gzip_window = MAX_WBITS + 16;
  constexpr int memory_level = 8;
  z_stream stream{};
  if (deflateInit2(&stream, io_tuning::gzip_level, Z_DEFLATED, gzip_window, memory_level,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> guard(&stream, deflateEnd);
  // With this much room one call always finishes.
  buffer.resize(deflateBound(&stream, text.size()));
  stream.next_in = reinterpret_cast<const Bytef*>(text.data());
  stream.avail_in = uInt(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
  stream.avail_out = uInt(buffer.size());
  deflate(&stream, Z_FINISH);
  return {buffer.data(), stream.total_out};
}

}  // namespace

void write_in_order(const Executor& executor, OutputFile& output, const MatrixMarketHeader& header,
                    const WriteOptions& options, const EntryFormatter& format) {
  constexpr std::int64_t block = io_tuning::write_block_entries;
  const std::int64_t total = header.listed_entries;
  const bool compressed = output.name().ends_with(".gz");
  const auto encode = [compressed](std::string_view text, std::vector<char>& buffer) {
    return compressed ? gzip(text, buffer) : text;
  };
  output.claim();
  std::vector<char> packed_header;
  output.write(encode(header_text(header, options.comment), packed_header));

  std::atomic<std::int64_t> taken = 0;
  std::mutex mutex;
  std::condition_variable turn;
  std::int64_t written = 0;
  bool failed = false;
  const auto work = [&] {
    const std::unique_ptr<char[]> text(
        new char[std::size_t(std::min(block, total)) * 4 * max_field_bytes]);
    std::vector<char> packed;
    for (std::int64_t begin = 0; (begin = taken.fetch_add(block)) < total;) {
      const std::int64_t end = std::min(begin + block, total);
      const std::string_view bytes = encode({text.get(), format(begin, end, text.get())}, packed);
      std::unique_lock lock(mutex);
      turn.wait(lock, [&] { return failed || written == begin; });
      if (failed) return;
      output.write(bytes);
      if (options.progress) options.progress(double(end) / double(total));
      written = end;
      turn.notify_all();
    }
  };
  executor.run("weft::format_entries", executor.tasks_for(total), [&](int) {
    try {
      work();
    } catch (...) {
      const std::lock_guard lock(mutex);
      failed = true;
      turn.notify_all();
      throw;
    }
  });
  output.commit();
}

}  // namespace weft::detail
