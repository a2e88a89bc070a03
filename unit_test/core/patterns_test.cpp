// Validation and fingerprints, on the default execution space with the narrowest shipped indices.
#include <support/compare.hpp>
#include <support/generators.hpp>
#include <weft/config.hpp>
#include <weft/core/pattern_checks.hpp>

#include <Kokkos_Core.hpp>

#include <set>

namespace weft::test {
namespace {

#ifdef WEFT_HAS_32_32
using Offset = std::int32_t;
#else
using Offset = std::int64_t;
#endif
#if defined(WEFT_HAS_32_32) || defined(WEFT_HAS_64_32)
using Ordinal = std::int32_t;
#else
using Ordinal = std::int64_t;
#endif
using Space = Kokkos::DefaultExecutionSpace;
using Checks = detail::PatternChecks<Space, Offset, Ordinal>;

template <class T>
Kokkos::View<T*, Space> to_space(const std::vector<Index>& indices) {
  std::vector<T> narrow(indices.begin(), indices.end());
  const Kokkos::View<T*, Space> view("test", narrow.size());
  Kokkos::deep_copy(view, Kokkos::View<T*, Kokkos::HostSpace>(narrow.data(), narrow.size()));
  return view;
}

struct Pattern {
  explicit Pattern(const HostMatrix& m)
      : row_map(to_space<Offset>(m.row_map)),
        entries(to_space<Ordinal>(m.entries)),
        raw{row_map.data(), entries.data(), Ordinal(m.num_rows), Ordinal(m.num_cols),
            Offset(m.nnz())} {}

  Kokkos::View<Offset*, Space> row_map;
  Kokkos::View<Ordinal*, Space> entries;
  Checks::Pattern raw;
};

std::uint64_t hash_of(const HostMatrix& m) {
  const Pattern pattern(m);
  return Checks::fingerprints(Space(), {pattern.raw, {}, {}})[0].hash;
}

TEST(Validation, NamesTheFirstOfSeveralFaults) {
  HostMatrix m = Generator(1).uniform(20'000, 500, 5, 5);
  const auto validate = [&] { Checks::validate(Space(), Pattern(m).raw, "M"); };
  EXPECT_NO_THROW(validate());
  m.entries[99'999] = -1;
  m.entries[61'234] = 500;
  EXPECT_TRUE(throws(ErrorCode::malformed_matrix, {"M ", "entry 61,234 has column 500"}, validate));
  m.row_map[19'000] = 0;
  m.row_map[7001] = 3;
  EXPECT_TRUE(throws(ErrorCode::malformed_matrix, {"from 35,000 to 3 in row 7,000"}, validate));
}

TEST(Fingerprints, DependOnTheContentAndNotOnTheArraysOrTheOtherTwo) {
  Generator random(2);
  const HostMatrix m = random.uniform(101, 500, 0, 9);
  const Pattern first(m);
  const Pattern second(m);
  const Pattern large(random.uniform(30'000, 500, 0, 9));
  const auto prints = Checks::fingerprints(Space(), {first.raw, first.raw, second.raw});
  EXPECT_TRUE(prints[0] == prints[1] && prints[0] == prints[2]);
  EXPECT_TRUE(prints[0] == Checks::fingerprints(Space(), {large.raw, second.raw, large.raw})[1]);
}

TEST(Fingerprints, ChangeWithEveryElementAndEverySwap) {
  for (const Index num_rows : {20, 21}) {
    const HostMatrix m = Generator(3).banded(num_rows, 500, 1);
    std::set<std::uint64_t> seen{hash_of(m)};
    for (auto array : {&HostMatrix::row_map, &HostMatrix::entries}) {
      for (std::size_t k = 0; k < (m.*array).size(); ++k) {
        HostMatrix changed = m;
        ++(changed.*array)[k];
        EXPECT_TRUE(seen.insert(hash_of(changed)).second) << "changed at " << k;
        if (k == 0) continue;
        changed = m;
        std::swap((changed.*array)[k], (changed.*array)[k / 2]);
        EXPECT_TRUE(seen.insert(hash_of(changed)).second) << "swapped at " << k;
      }
    }
  }
}

TEST(Fingerprints, CoverAllOfAPatternThatThreadsShare) {
  Generator random(4);
  HostMatrix m = random.uniform(20'001, 500, 0, 9);
  std::set<std::uint64_t> seen{hash_of(m)};
  for (Index eighth = 0; eighth <= 8; ++eighth) {
    ++m.entries[(m.nnz() - 1) * eighth / 8];
    EXPECT_TRUE(seen.insert(hash_of(m)).second) << eighth;
  }
}

}  // namespace
}  // namespace weft::test
