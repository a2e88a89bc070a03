// A libFuzzer target. Any bytes must read as sorted CSR, or give an error that names the file.
#include <weft/io/matrix_market_impl.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <iostream>
#include <span>

namespace weft::detail {
namespace {

/// A larger matrix is valid, and would only spend the fuzzer's time on its row map.
constexpr std::int64_t most_rows = 1 << 16;

void require(bool holds, const char* what) {
  if (holds) return;
  std::cerr << "Wrong: " << what << '\n';
  std::abort();
}

/// Does the work of three threads, in turn.
class InTurn final : public Executor {
 public:
  bool on_host() const override { return true; }
  void copy_to_device(void*, const void*, std::size_t) const override { std::abort(); }
  void copy_to_host(void*, const void*, std::size_t) const override { std::abort(); }
  void fence() const override {}
  int num_threads() const override { return 3; }
  void run(const char*, int count, const std::function<void(int)>& task) const override {
    for (int i = 0; i < count; ++i) task(i);
  }
};

template <class Scalar, class Index>
class Stored final : public ResultStorage {
 public:
  void* allocate(Array array, std::int64_t length) override {
    if (array == Array::values) return (values_ = std::vector<Scalar>(length)).data();
    return ((array == Array::row_map ? row_map_ : entries_) = std::vector<Index>(length, -1))
        .data();
  }

  /// Returns the number of entries.
  std::size_t check(std::int64_t num_rows, std::int64_t num_cols) const {
    require(std::ssize(row_map_) == num_rows + 1 && values_.size() == entries_.size(), "lengths");
    require(row_map_.front() == 0 && row_map_.back() == std::ssize(entries_) &&
                std::ranges::is_sorted(row_map_),
            "offsets");
    for (std::int64_t i = 0; i < num_rows; ++i) {
      for (Index k = row_map_[i]; k < row_map_[i + 1]; ++k) {
        const Index least = k == row_map_[i] ? 0 : entries_[k - 1] + 1;
        require(least <= entries_[k] && entries_[k] < num_cols, "columns");
      }
    }
    return entries_.size();
  }

 private:
  std::vector<Index> row_map_, entries_;
  std::vector<Scalar> values_;
};

template <class Scalar, class Index>
void read_as(TextInput& input, const MatrixMarketHeader& header) {
  Stored<Scalar, Index> a, transpose;
  MatrixMarket<Scalar, Index, Index>::read(InTurn(), input, header, {}, a, &transpose);
  const std::size_t nnz = a.check(header.num_rows, header.num_cols);
  require(nnz == transpose.check(header.num_cols, header.num_rows), "the transpose's entries");
  require(std::int64_t(nnz) <= header.max_nnz(), "the header's bound");
}

void read_bytes(std::span<const std::uint8_t> bytes) {
  static const int file = memfd_create("input", 0);
  static const std::string path = "/proc/self/fd/" + std::to_string(file);
  require(
      ftruncate(file, 0) == 0 && pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
      "the input could not be stored");
  try {
    TextInput input(path);
    const MatrixMarketHeader header = read_header(input);
    if (std::max(header.num_rows, header.num_cols) > most_rows) return;
    if (header.field == MatrixMarketHeader::Field::complex || bytes.size() % 2 == 0) {
      read_as<Kokkos::complex<float>, std::int64_t>(input, header);
    } else {
      read_as<double, std::int32_t>(input, header);
    }
  } catch (const Error& error) {
    require(error.code() == ErrorCode::malformed_file || error.code() == ErrorCode::index_overflow,
            error.what());
    require(std::string_view(error.what()).find(path + ", line ") != std::string_view::npos,
            error.what());
  }
}

}  // namespace
}  // namespace weft::detail

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  weft::detail::read_bytes({data, size});
  return 0;
}
