// The constructors of the public reader and writer.
#include <weft/io.hpp>

namespace weft {

MatrixMarketReader::MatrixMarketReader(const std::string& path) try
    : input_(path), header_(detail::read_header(input_)) {
} catch (...) {
  detail::rethrow_from(detail::read_operation);
}

MatrixMarketWriter::MatrixMarketWriter(const std::string& path) try : output_(path) {
} catch (...) {
  detail::rethrow_from(detail::write_operation);
}

}  // namespace weft
