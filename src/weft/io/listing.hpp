// Parses the entries of a file into blocks of triplets, in the file's order.
//
// Each thread takes the next block of text under a lock and parses it outside the lock, so reading,
// inflating and parsing overlap. Memory follows what the file holds, never what it promises. A
// block learns its line numbers only once all before it are parsed, so its fault waits until then.
#pragma once

#include <weft/io/executor.hpp>
#include <weft/io/header.hpp>
#include <weft/io/huge_pages.hpp>
#include <weft/io/options.hpp>
#include <weft/io/scalar_parts.hpp>
#include <weft/io/scanner.hpp>
#include <weft/io/text_input.hpp>

#include <cmath>
#include <deque>
#include <mutex>
#include <optional>

namespace weft::detail {

/// Where a block's entries are in the file. Threads count in neighbouring blocks at once, so each
/// has its own cache lines.
struct alignas(128) BlockLines {
  std::int64_t first_line = 0;
  std::int64_t first_entry = 0;
  std::int64_t num_entries = 0;
  std::int64_t num_skipped = 0;
  /// For each run of blank or comment lines: the entries before it, and the lines skipped by its
  /// end.
  std::vector<std::pair<std::int32_t, std::int32_t>> runs;
  /// What stopped the parse, on the line after those counted.
  std::optional<Error> fault;

  std::int64_t line_of(std::int64_t entry) const {
    std::int64_t skipped = 0;
    for (const auto& [entries, lines] : runs) skipped = entries <= entry ? lines : skipped;
    return first_line + entry + skipped;
  }

  void skip_line() {
    if (runs.empty() || runs.back().first != num_entries) runs.emplace_back(num_entries, 0);
    runs.back().second = std::int32_t(++num_skipped);
  }
};

template <class Scalar, class Ordinal>
class Listing {
  using Header = MatrixMarketHeader;
  using Real = typename ScalarParts<Scalar>::Real;

 public:
  struct Triplet {
    Ordinal row;
    Ordinal col;
    Scalar value;
  };

  struct Block : BlockLines {
    explicit Block(std::pmr::memory_resource& memory) : triplets(&memory) {}
    std::pmr::vector<Triplet> triplets;
  };

  Listing(const Executor& executor, TextInput& input, const Header& header,
          const ProgressCallback& progress)
      : input_(input), header_(header) {
    parse_all(executor, progress);
    number_lines();
    if (header.format == Header::Format::array) place_array_values(executor);
  }

  const std::deque<Block>& blocks() const { return blocks_; }

  /// A symmetric file may use either triangle for each pair. One that lists both is most likely a
  /// general matrix under the wrong banner, whose values mirroring would double.
  void refuse_mirrored_pairs() const {
    std::vector<std::pair<Ordinal, Ordinal>> upper;
    for (const Block& block : blocks_) {
      for (const Triplet& entry : block.triplets) {
        if (entry.row < entry.col) upper.emplace_back(entry.row, entry.col);
      }
    }
    std::sort(upper.begin(), upper.end());
    for (const Block& block : blocks_) {
      for (const Triplet& entry : block.triplets) {
        if (!std::binary_search(upper.begin(), upper.end(), std::pair(entry.col, entry.row)))
          continue;
        input_.fail(block.line_of(&entry - block.triplets.data()), ErrorCode::malformed_file,
                    "the mirror image of this entry is listed too, but the banner's symmetry "
                    "implies it; list one triangle, or declare the matrix general");
      }
    }
  }

 private:
  void parse_all(const Executor& executor, const ProgressCallback& progress) {
    std::mutex mutex;
    std::int64_t parsed = 0;
    bool stop = false;
    executor.run("weft::parse_entries", executor.tasks_for(header_.listed_entries), [&](int) {
      std::vector<char> buffer;
      std::vector<Triplet> scratch;
      std::unique_lock lock(mutex);
      auto& arena = arenas_.emplace_back(&heap_);
      while (!stop) {
        Block& block = blocks_.emplace_back(arena);
        std::string_view text;
        try {
          text = input_.next_lines(buffer);
          if (!text.empty()) {
            lock.unlock();
            parse(text, scratch, block);
          }
        } catch (const Error& error) {
          block.fault = error;
        } catch (const std::bad_alloc&) {
          block.fault = Error(ErrorCode::out_of_memory, "the entries do not fit in memory");
        }
        if (!lock) lock.lock();
        parsed += block.num_entries;
        const bool last = stop || text.empty() || block.fault || parsed > header_.listed_entries;
        stop = true;  // It stays so if the callback throws.
        if (progress && block.num_entries > 0 && parsed <= header_.listed_entries) {
          progress(double(parsed) / double(header_.listed_entries));
        }
        stop = last;
      }
    });
  }

  void parse(std::string_view text, std::vector<Triplet>& scratch, Block& block) const {
    const Header header = header_;  // A copy stays in registers across the stores below.
    scratch.clear();
    for (Scanner scanner(text); !scanner.done();) {
      if (scanner.at_line_end() || scanner.at_comment()) {
        scanner.skip_line();
        block.skip_line();
      } else {
        scratch.push_back(parse_entry(scanner, header));
        ++block.num_entries;
      }
    }
    block.triplets.assign(scratch.begin(), scratch.end());
  }

  static Triplet parse_entry(Scanner& scanner, const Header& header) {
    Triplet entry{0, 0, Scalar(1)};
    const char* last = "the row index";
    if (header.format == Header::Format::coordinate) {
      entry.row = Ordinal(scanner.index(header.num_rows, last));
      if (header.object == Header::Object::matrix) {
        entry.col = Ordinal(scanner.index(header.num_cols, last = "the column index"));
      }
    }
    if (header.field != Header::Field::pattern) {
      const Real real = scanner.real<Real>(last = "the value");
      if (header.field == Header::Field::integer && real != std::trunc(real)) {
        throw Error(ErrorCode::malformed_file,
                    "the value is not whole, but the banner says integer; declare the field real");
      }
      entry.value = real;
    }
    if constexpr (ScalarParts<Scalar>::is_complex) {
      if (header.field == Header::Field::complex) {
        entry.value.imag() = scanner.real<Real>(last = "the imaginary part");
      }
    }
    scanner.end_line(last);
    return entry;
  }

  /// Throws the file's first fault, if it has one.
  void number_lines() {
    const std::string promise = "line " + std::to_string(header_.size_line) + " promises " +
                                with_commas(header_.listed_entries);
    std::int64_t line = header_.size_line + 1;
    std::int64_t entries = 0;
    for (Block& block : blocks_) {
      block.first_line = line;
      block.first_entry = entries;
      entries += block.num_entries;
      line += block.num_entries + block.num_skipped;
      if (entries > header_.listed_entries) {
        input_.fail(block.line_of(header_.listed_entries - block.first_entry),
                    ErrorCode::malformed_file, "one entry too many: " + promise);
      }
      if (block.fault) input_.fail(line, block.fault->code(), block.fault->what());
    }
    if (entries < header_.listed_entries) {
      input_.fail(line - 1, ErrorCode::malformed_file,
                  "the file ends after " + with_commas(entries) +
                      (entries == 1 ? " entry, but " : " entries, but ") + promise);
    }
  }

  /// An array lists its columns in turn; with a symmetry, only their parts in the lower triangle.
  void place_array_values(const Executor& executor) {
    const bool skew = header_.symmetry == Header::Symmetry::skew_symmetric;
    const std::int64_t rows = header_.num_rows;
    const auto top = [&](std::int64_t col) {
      return header_.symmetry == Header::Symmetry::general ? 0 : col + (skew ? 1 : 0);
    };
    std::vector<std::pair<std::int64_t, std::int64_t>> starts;
    std::int64_t next_row = top(0);
    std::int64_t next_col = 0;
    for (const Block& block : blocks_) {
      while (block.num_entries > 0 && next_row >= rows) next_row += top(++next_col) - rows;
      starts.emplace_back(next_row, next_col);
      next_row += block.num_entries;
    }
    executor.run("weft::place_array_values", int(blocks_.size()), [&](int b) {
      auto [row, col] = starts[std::size_t(b)];
      for (Triplet& entry : blocks_[std::size_t(b)].triplets) {
        if (row == rows) row = top(++col);
        entry.row = Ordinal(row++);
        entry.col = Ordinal(col);
      }
    });
    if (!skew) return;
    // An array stores every position, so the diagonal that the file leaves out is stored zeros.
    auto& diagonal = blocks_.emplace_back(heap_).triplets;
    for (Ordinal i = 0; i < rows; ++i) diagonal.push_back({i, i, Scalar(0)});
  }

  TextInput& input_;
  const Header& header_;
  HugePageHeap heap_;
  // Deques, so that what one thread works on stays in place while others add theirs.
  std::deque<std::pmr::monotonic_buffer_resource> arenas_;
  std::deque<Block> blocks_;
};

}  // namespace weft::detail
