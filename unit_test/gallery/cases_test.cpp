#include <gallery/assembly.hpp>
#include <gallery/cases.hpp>

#include <gtest/gtest.h>

#include <bit>
#include <cmath>

namespace weft::gallery {
namespace {

std::int64_t products(const Problem& problem) {
  std::int64_t count = 0;
  for (const Index inner : problem.a->entries) count += std::ssize(row_of(*problem.b, inner));
  return count;
}

/// Depends on every column and every bit of every value, and on their order.
std::uint64_t checksum(const Matrix& m) {
  std::uint64_t sum = 0;
  for (std::int64_t k = 0; k < m.nnz(); ++k) {
    sum += (k + 1) * (m.entries[k] + std::bit_cast<std::uint64_t>(m.values[k]));
  }
  return sum;
}

/// Returns whether all rows are sorted.
bool expect_valid(const Matrix& m) {
  EXPECT_EQ(std::ssize(m.row_map), m.num_rows + 1);
  EXPECT_EQ(m.row_map.front(), 0);
  EXPECT_EQ(m.row_map.back(), m.nnz());
  EXPECT_TRUE(std::ranges::is_sorted(m.row_map));
  EXPECT_EQ(m.values.size(), m.entries.size());
  EXPECT_TRUE(std::ranges::all_of(m.values, [](double v) { return v >= 0.5 && v < 1.5; }));
  EXPECT_TRUE(std::ranges::all_of(m.entries, [&](Index j) { return j >= 0 && j < m.num_cols; }));
  bool sorted = true;
  for (Index row = 0; row < m.num_rows; ++row) {
    Columns columns(row_of(m, row).begin(), row_of(m, row).end());
    sorted &= std::ranges::is_sorted(columns);
    std::ranges::sort(columns);
    EXPECT_EQ(std::ranges::adjacent_find(columns), columns.end()) << "row " << row;
  }
  return sorted;
}

// The figures are from an independent NumPy and SciPy statement of the cases.
TEST(GalleryCases, TunedCasesKeepTheirExactPatternsAndValues) {
  struct Known {
    const char* name;
    std::int64_t products;
    std::uint64_t checksum;
  };
  for (const Known& known : std::initializer_list<Known>{
           {"poisson2d", 99928008, 2137237014769253612U},
           {"poisson3d", 198711040, 13421223192419603152U},
           {"brick", 704969000, 592818197154909312U},
           {"elastic", 2029089096, 9363213433722463262U},
           {"cloud", 290463518, 1339725026468326002U},
           {"poisson_ap", 85223680, 14926434850020487713U},
           {"poisson_rap", 77806648, 15557262087310945259U},
           {"elastic_ap", 674307072, 17056959907865979980U},
           {"elastic_rap", 512096256, 13197319102626084392U},
           {"scattered", 99999032, 14010955114790690704U},
           {"rmat_dense", 401569429, 6725637979395052636U},
           {"rmat_sparse", 117429838, 17384277173857712568U},
           {"gram", 199264776, 9687268308397678539U},
           {"small2d", 246408, 9039232073799063820U},
           {"small3d", 4913000, 5097943584341419490U},
       }) {
    const Problem problem = generate(known.name);
    EXPECT_EQ(products(problem), known.products) << known.name;
    EXPECT_EQ(checksum(*problem.a) + checksum(*problem.b), known.checksum) << known.name;
  }
}

TEST(GalleryCases, EveryCaseIsAValidProductAtAnySize) {
  for (const Case& known : cases()) {
    for (const double size : {1e-12, 0.003}) {
      SCOPED_TRACE(std::string(known.name) + " at " + std::to_string(size));
      const Problem problem = generate(known.name, size);
      EXPECT_EQ(problem.a->num_cols, problem.b->num_rows);
      EXPECT_GT(products(problem), 0);
      const bool sorted = expect_valid(*problem.a);
      EXPECT_EQ(expect_valid(*problem.b), sorted);
      if (size > 1e-12) {
        EXPECT_NE(sorted, known.name.starts_with("unsorted"));
      }
    }
  }
}

TEST(GalleryCases, SizeScalesTheProducts) {
  for (const Case& known : cases()) {
    const bool is_big = known.group == Group::large || known.group == Group::held_out;
    const double size = is_big ? 0.01 : 2;
    const double growth = double(products(generate(known.name, 10 * size))) /
                          double(products(generate(known.name, size)));
    EXPECT_GT(growth, 5) << known.name;
    EXPECT_LT(growth, 25) << known.name;
  }
}

TEST(GalleryCases, ASquareSharesItsMatrix) {
  const Problem problem = generate("tiny2d");
  EXPECT_EQ(problem.a, problem.b);
}

TEST(GalleryCases, WideCasesStayWideWhenSmall) {
  for (const char* name : {"wide_scattered", "wide_mesh"}) {
    const Problem problem = generate(name, 0.001);
    EXPECT_GE(problem.b->num_cols, 100'000'000);
    EXPECT_GT(std::ranges::max(problem.b->entries), 90'000'000);
  }
}

TEST(GalleryCases, AnUnknownNameIsRefusedWithTheKnownOnes) {
  try {
    generate("poisson4d");
    FAIL();
  } catch (const std::invalid_argument& error) {
    EXPECT_NE(std::string(error.what()).find("poisson3d"), std::string::npos);
  }
}

TEST(GalleryCases, ImpossibleSizesAreRefusedAtOnce) {
  for (const Case& known : cases()) {
    for (const double size : {0.0, -1.0, double(NAN), double(INFINITY), 1e9, 1e300}) {
      EXPECT_THROW(generate(known.name, size), std::invalid_argument) << known.name << " " << size;
    }
  }
}

}  // namespace
}  // namespace weft::gallery
