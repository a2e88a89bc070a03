// Products that any SpGEMM kernel must get right, chosen with no knowledge of its design.
#pragma once

#include <support/host_matrix.hpp>

#include <array>
#include <optional>
#include <string>

namespace weft::test {

/// Two operands whose product is exact in every scalar type.
class Problem {
 public:
  Problem(std::string title, HostMatrix left, HostMatrix right)
      : name(std::move(title)), a(std::move(left)), b(std::move(right)) {}

  /// The product of the operands, or of their real parts. Computed once.
  const HostMatrix& expected(bool complex) const;

  std::string name;
  HostMatrix a;
  HostMatrix b;

 private:
  mutable std::array<std::optional<HostMatrix>, 2> products_;
};

/// A product of random structure, shape and order, of up to some 100,000 terms.
Problem random_problem(std::uint64_t seed);

/// One product with rows of every class from empty to tens of thousands of terms.
Problem mixed_problem();

/// One below, at and one above each power of two and three times each, up to about `most`.
std::vector<Index> threshold_sizes(Index most);

/// Which property of a row of the product is set to a given size.
enum class Measure {
  a_length,            ///< Entries of A, each bringing one term in a column of its own.
  a_length_colliding,  ///< Entries of A, whose terms fall in a few columns.
  b_length,            ///< Entries of the one row of B that is used.
  products,            ///< Terms, from several rows of B that overlap.
  c_length,            ///< Entries of C, side by side, from about three terms each.
  c_length_scattered,  ///< Entries of C, far apart, from about three terms each.
  span_short_row,      ///< Distance from the first column to the last, with a few between.
  span_long_row,       ///< The same, with up to a thousand between.
};
inline constexpr std::array length_measures{Measure::a_length, Measure::a_length_colliding,
                                            Measure::b_length, Measure::products,
                                            Measure::c_length, Measure::c_length_scattered};
inline constexpr std::array span_measures{Measure::span_short_row, Measure::span_long_row};

/// A product with one row for each of `sizes`.
Problem threshold_problem(Measure measure, const std::vector<Index>& sizes);

}  // namespace weft::test
