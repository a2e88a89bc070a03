#include <host/harness.hpp>

#include <support/compare.hpp>
#include <support/host_rig.hpp>
#include <support/oracle.hpp>
#include <weft/config.hpp>
#include <weft/core/memory_source.hpp>
#include <weft/spgemm/host/planner.hpp>
#include <weft/spgemm/host/values.hpp>

namespace weft::test {
namespace {

template <class Scalar, class Offset, class Ordinal>
Outcome multiply(const HostMatrix& left, const HostMatrix& right, const Settings& settings) {
  using Values = detail::HostValues<Scalar, Offset, Ordinal>;
  const Stored<Scalar, Offset, Ordinal> a(left);
  const Stored<Scalar, Offset, Ordinal> b(right);
  const PlainThreads workers(settings.threads);
  detail::MemoryLedger ledger(detail::memory_source<Kokkos::HostSpace>(), settings.budget);
  detail::HostPlanner<Offset, Ordinal> planner(ledger, settings.isa, Values::takes_masks());
  if (!planner.survey(workers, a.raw.pattern, b.raw.pattern)) {
    throw Error(ErrorCode::malformed_matrix, "the survey found a fault");
  }
  std::vector<Offset> row_map(left.num_rows + 1);
  const Index nnz = planner.count(workers, row_map.data());
  if (settings.shed) planner.shed();
  std::vector<Ordinal> entries(nnz);
  std::vector<Scalar> values(nnz, Scalar(-1));
  const detail::RawPattern<Offset, Ordinal> c{
      row_map.data(), entries.data(), Ordinal(left.num_rows), Ordinal(right.num_cols), Offset(nnz)};
  const Values fill{a.raw, b.raw, c, values.data(), planner.maps(), settings.isa};
  if (settings.reuse) {
    planner.plan(workers, row_map.data(), entries.data());
    planner.refill(workers, fill);
  } else {
    planner.write(workers, row_map.data(), entries.data(), fill);
  }

  Outcome outcome;
  outcome.c = {left.num_rows,
               right.num_cols,
               {row_map.begin(), row_map.end()},
               {entries.begin(), entries.end()},
               values_from(values.data(), nnz)};
  std::set<const std::byte*> maps;
  for (Index row = 0; row < left.num_rows; ++row) {
    if (row_map[row] == row_map[row + 1]) continue;
    const Method method = fill.plan.rows != nullptr ? fill.plan.rows[row].method : Method::ranked;
    outcome.methods.insert(method);
    if (method != Method::ranked) maps.insert(fill.plan.maps[row]);
  }
  outcome.distinct_maps = maps.size();
  outcome.peak_bytes = ledger.peak();
  outcome.most_workers = workers.most_workers;
  return outcome;
}

template <class Scalar>
void add_builds(std::vector<Build>& list, const char* name) {
  constexpr bool complex = !std::is_arithmetic_v<Scalar>;
  [[maybe_unused]] constexpr Index narrow = std::numeric_limits<std::int32_t>::max();
#ifdef WEFT_HAS_32_32
  list.push_back({name, complex, narrow, multiply<Scalar, std::int32_t, std::int32_t>});
#elif defined(WEFT_HAS_64_32)
  list.push_back({name, complex, narrow, multiply<Scalar, std::int64_t, std::int32_t>});
#endif
#ifdef WEFT_HAS_64_64
  list.push_back({name, complex, std::numeric_limits<Index>::max(),
                  multiply<Scalar, std::int64_t, std::int64_t>});
#endif
}

}  // namespace

const std::vector<Build>& builds() {
  static const std::vector<Build> all = [] {
    std::vector<Build> list;
#ifdef WEFT_HAS_DOUBLE
    add_builds<double>(list, "double");
#endif
#ifdef WEFT_HAS_FLOAT
    add_builds<float>(list, "float");
#endif
#ifdef WEFT_HAS_COMPLEX_DOUBLE
    add_builds<Kokkos::complex<double>>(list, "complex double");
#endif
#ifdef WEFT_HAS_COMPLEX_FLOAT
    add_builds<Kokkos::complex<float>>(list, "complex float");
#endif
    return list;
  }();
  return all;
}

std::vector<Isa> isas() {
  std::vector<Isa> list{Isa::portable, Isa::avx2, Isa::avx512};
  std::erase_if(list, [](Isa isa) { return isa > detail::host::best_isa(); });
  return list;
}

testing::AssertionResult all_multiply(const HostMatrix& a, const HostMatrix& b, Settings settings) {
  const HostMatrix expected[] = {product(real_part(a), real_part(b)), product(a, b)};
  for (const Build& build : builds()) {
    if (b.num_cols > build.most_columns) continue;
    for (const Isa isa : isas()) {
      for (const bool reuse : {false, true}) {
        settings.isa = isa;
        settings.reuse = reuse;
        const HostMatrix c = build.multiply(a, b, settings).c;
        if (c == expected[int(build.complex)]) continue;
        return matches(c, expected[int(build.complex)])
               << " (" << build.name << ", up to " << build.most_columns << " columns, Isa "
               << int(isa) << (reuse ? ", on a plan)" : ")");
      }
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace weft::test
