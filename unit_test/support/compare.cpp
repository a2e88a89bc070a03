#include <support/compare.hpp>

namespace weft::test {

using testing::AssertionFailure;
using testing::AssertionResult;
using testing::AssertionSuccess;

AssertionResult is_sorted_csr(const HostMatrix& actual) {
  const auto& row_map = actual.row_map;
  if (Index(row_map.size()) != actual.num_rows + 1 ||
      actual.values.size() != actual.entries.size()) {
    return AssertionFailure() << "arrays: " << row_map.size() << " offsets for " << actual.num_rows
                              << " rows, " << actual.values.size() << " values for " << actual.nnz()
                              << " entries";
  }
  if (row_map.front() != 0 || row_map.back() != actual.nnz()) {
    return AssertionFailure() << "offsets: they run from " << row_map.front() << " to "
                              << row_map.back() << " for " << actual.nnz() << " entries";
  }
  for (Index i = 0; i < actual.num_rows; ++i) {
    if (row_map[i] > row_map[i + 1] || row_map[i + 1] > actual.nnz()) {
      return AssertionFailure() << "offsets: row " << i << " runs from " << row_map[i] << " to "
                                << row_map[i + 1];
    }
    for (Index k = row_map[i] + 1; k < row_map[i + 1]; ++k) {
      if (actual.entries[k - 1] < actual.entries[k]) continue;
      return AssertionFailure() << "order: row " << i << " has column " << actual.entries[k]
                                << " after " << actual.entries[k - 1] << ", at place "
                                << k - row_map[i] << " of " << row_map[i + 1] - row_map[i];
    }
  }
  return AssertionSuccess();
}

AssertionResult same_pattern(const HostMatrix& actual, const HostMatrix& expected) {
  if (actual.num_rows != expected.num_rows || actual.num_cols != expected.num_cols) {
    return AssertionFailure() << "shape: " << actual.num_rows << " x " << actual.num_cols
                              << ", expected " << expected.num_rows << " x " << expected.num_cols;
  }
  for (Index i = 0; i < actual.num_rows; ++i) {
    const Index first = expected.row_map[i];
    const Index last = expected.row_map[i + 1];
    if (actual.row_map[i + 1] != last) {
      return AssertionFailure() << "pattern: row " << i << " has " << actual.row_map[i + 1] - first
                                << " entries, expected " << last - first;
    }
    for (Index k = first; k < last; ++k) {
      if (actual.entries[k] == expected.entries[k]) continue;
      return AssertionFailure() << "pattern: row " << i << " has column " << actual.entries[k]
                                << " at place " << k - first << " of " << last - first
                                << ", expected " << expected.entries[k];
    }
  }
  return AssertionSuccess();
}

AssertionResult same_values(const HostMatrix& actual, const HostMatrix& expected,
                            const std::vector<double>& bounds) {
  for (Index i = 0; i < expected.num_rows; ++i) {
    for (Index k = expected.row_map[i]; k < expected.row_map[i + 1]; ++k) {
      if (actual.values[k] == expected.values[k]) continue;
      const double error = std::abs(actual.values[k] - expected.values[k]);
      if (!bounds.empty() && error <= bounds[k]) continue;
      return AssertionFailure() << "values: (" << i << ", " << expected.entries[k] << ") is "
                                << actual.values[k] << ", expected " << expected.values[k]
                                << ", in a row of " << expected.row_map[i + 1] - expected.row_map[i]
                                << " entries";
    }
  }
  return AssertionSuccess();
}

AssertionResult matches(const HostMatrix& actual, const HostMatrix& expected,
                        const std::vector<double>& bounds) {
  if (auto order = is_sorted_csr(actual); !order) return order;
  if (auto pattern = same_pattern(actual, expected); !pattern) return pattern;
  return same_values(actual, expected, bounds);
}

AssertionResult throws(ErrorCode code, const std::vector<std::string>& words,
                       const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    const std::string message = error.what();
    if (error.code() != code) {
      return AssertionFailure() << "code " << int(error.code()) << ", expected " << int(code)
                                << ": " << message;
    }
    for (const std::string& word : words) {
      if (message.find(word) != std::string::npos) continue;
      return AssertionFailure() << "no \"" << word << "\" in: " << message;
    }
    return AssertionSuccess();
  }
  return AssertionFailure() << "no error";
}

}  // namespace weft::test
