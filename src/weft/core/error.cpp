#include <weft/core/error.hpp>

#include <new>

namespace weft::detail {

std::string with_commas(std::int64_t count) {
  std::string text = std::to_string(count);
  const std::size_t first_digit = count < 0 ? 1 : 0;
  for (std::size_t end = text.size(); end > first_digit + 3;) {
    end -= 3;
    text.insert(end, 1, ',');
  }
  return text;
}

std::string shape_text(std::int64_t rows, std::int64_t cols) {
  return with_commas(rows) + " x " + with_commas(cols);
}

void rethrow_from(const char* operation) {
  const std::string prefix = std::string(operation) + ": ";
  try {
    throw;
  } catch (const Error& error) {
    throw Error(error.code(), prefix + error.what());
  } catch (const std::bad_alloc&) {
    throw Error(ErrorCode::out_of_memory, prefix + "the host is out of memory");
  } catch (const std::exception& error) {
    throw Error(ErrorCode::backend_failure, prefix + error.what());
  }
}

}  // namespace weft::detail
