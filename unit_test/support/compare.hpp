// Comparisons that tell faults of order, pattern and values apart, and name the first one.
#pragma once

#include <support/host_matrix.hpp>
#include <weft/core/error.hpp>

#include <gtest/gtest.h>

#include <functional>

namespace weft::test {

/// Valid CSR whose rows are sorted and free of repeats.
testing::AssertionResult is_sorted_csr(const HostMatrix& actual);

/// The same shape, and the same columns in each row.
testing::AssertionResult same_pattern(const HostMatrix& actual, const HostMatrix& expected);

/// For two matrices of one pattern. Without `bounds`, one for each entry, values must be equal.
testing::AssertionResult same_values(const HostMatrix& actual, const HostMatrix& expected,
                                     const std::vector<double>& bounds = {});

/// The three above, in turn.
testing::AssertionResult matches(const HostMatrix& actual, const HostMatrix& expected,
                                 const std::vector<double>& bounds = {});

/// `call` throws a weft::Error with this code, whose message holds each of `words`.
testing::AssertionResult throws(ErrorCode code, const std::vector<std::string>& words,
                                const std::function<void()>& call);

}  // namespace weft::test
