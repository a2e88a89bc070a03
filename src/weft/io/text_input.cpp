#include <weft/io/text_input.hpp>

#include <weft/io/system_error.hpp>
#include <weft/io/tuning.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>

namespace weft::detail {

TextInput::TextInput(const std::string& path)
    : name_(path == "-" ? "standard input" : path), file_(nullptr, gzclose) {
  const int descriptor = path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw_system_error("open", name_);
  // zlib passes text that is not compressed straight through.
  file_.reset(gzdopen(descriptor, "rb"));
  if (!file_) {
    close(descriptor);
    throw std::bad_alloc();
  }
  struct stat status {};
  if (fstat(descriptor, &status) == 0 && S_ISDIR(status.st_mode)) {
    throw_system_error("read", name_, EISDIR);
  }
  gzbuffer(file_.get(), io_tuning::gzip_buffer_bytes);
}

std::size_t TextInput::read(char* data, std::size_t size) {
  const int count = gzread(file_.get(), data, unsigned(size));
  // The next read may clear the status of a stream that ends early.
  int status = Z_OK;
  const std::string_view message = gzerror(file_.get(), &status);
  if (status == Z_OK) return std::size_t(count);
  if (status == Z_BUF_ERROR) {
    throw Error(ErrorCode::malformed_file,
                "the gzip data is cut short; copy or download the file again");
  }
  // zlib puts the descriptor's number before the cause.
  const std::string cause(message.substr(message.find('>') + 1));
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status == Z_ERRNO) throw Error(ErrorCode::io_failure, "cannot read" + cause);
  throw Error(ErrorCode::malformed_file, "the gzip data is damaged" + cause);
}

std::string_view TextInput::next_lines(std::vector<char>& buffer) {
  std::size_t size = pending_.size();
  const auto make_room = [&] {
    buffer.resize(std::max(buffer.size(), size + io_tuning::read_block_bytes));
  };
  make_room();
  pending_.copy(buffer.data(), size);
  pending_.clear();
  for (std::size_t searched = 0;; make_room()) {
    const std::string_view text(buffer.data(), size);
    // A CR in the last byte may be half of a CRLF, so it does not end a line yet.
    const std::size_t settled = text.ends_with('\r') ? size - 1 : size;
    for (std::size_t end = settled; end > searched; --end) {
      if (text[end - 1] != '\n' && text[end - 1] != '\r') continue;
      pending_ = text.substr(end);
      return text.substr(0, end);
    }
    searched = settled;
    if (size > io_tuning::max_line_bytes) {
      throw Error(ErrorCode::malformed_file, "the line is longer than " +
                                                 with_commas(io_tuning::max_line_bytes) +
                                                 " bytes, which Matrix Market text never is");
    }
    const std::size_t count = read(buffer.data() + size, io_tuning::read_block_bytes);
    if (count == 0) {
      if (size > 0) buffer[size++] = '\n';
      return {buffer.data(), size};
    }
    size += count;
  }
}

void TextInput::claim() {
  if (claimed_ || !file_) {
    throw Error(ErrorCode::invalid_argument,
                "this reader has been used; open " + name_ + " with a new one");
  }
  claimed_ = true;
}

void TextInput::fail(std::int64_t line, ErrorCode code, const std::string& fault) const {
  throw Error(code, name_ + ", line " + std::to_string(line) + ": " + fault);
}

}  // namespace weft::detail
