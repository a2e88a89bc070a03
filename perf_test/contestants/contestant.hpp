// What the harness asks of each library, and the list of those in this build.
#pragma once

#include "csr.hpp"

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

struct ContestantOptions {
  std::size_t memory_budget;
  bool check_pattern;
  int threads;
  /// One of the entrant's algorithms, if it lists any.
  std::string algorithm;
  /// Only GraphBLAS takes a mask, whose pattern or its complement limits the product.
  const Csr* mask = nullptr;
  bool complement = false;
};

/// One library at work on one product. The harness times multiply, multiply_cold, symbolic and
/// numeric, with a fence at both ends, and calls discard between one product and the next.
class Contestant {
 public:
  Contestant() = default;
  Contestant(const Contestant&) = delete;
  Contestant& operator=(const Contestant&) = delete;
  virtual ~Contestant() = default;

  /// From the inputs to sorted C, using nothing learnt about the matrices in an earlier call.
  virtual void multiply() = 0;
  /// The same, with no workspace kept either.
  virtual void multiply_cold() { multiply(); }
  /// C's pattern, and a plan.
  virtual void symbolic() {}
  /// C's values, by the plan.
  virtual void numeric() {}

  /// The last call's C, valid until the next call. The harness overwrites it once it is checked.
  virtual Csr result() = 0;
  /// Frees C and the plan.
  virtual void discard() = 0;
  /// Workspace or plan, without A, B and C, if the entrant tells its memory.
  virtual std::size_t memory_bytes() const { return 0; }
};

enum class Reuse { none, sorted, unsorted };

struct Entrant {
  std::string name;
  /// The heading of its columns in the table.
  std::string label;
  std::string version;
  bool is_weft = false;
  Reuse reuse = Reuse::sorted;
  bool needs_sorted_input = false;
  bool tells_memory = false;
  /// Each is tried, and the fastest that succeeds counts.
  std::vector<std::string> algorithms = {""};
  /// The types that it runs in when Weft runs in the given ones; none if it sits that run out.
  std::optional<Types> (*types_for)(Types) = nullptr;
  std::unique_ptr<Contestant> (*make)(const Operands&, const ContestantOptions&) = nullptr;
};

template <class Concrete>
std::unique_ptr<Contestant> make_contestant(const Operands& operands,
                                            const ContestantOptions& options) {
  return std::make_unique<Concrete>(operands, options);
}

/// Weft's native kernels come first.
const std::vector<Entrant>& entrants();

/// Null for a name that is not in this build.
const Entrant* find_entrant(const std::string& name);

/// Whether this build of Weft holds these types.
bool weft_has(Types types);

std::vector<Entrant> weft_entrants();
Entrant cusparse_entrant();
Entrant graphblas_entrant();
Entrant kokkos_kernels_entrant();
Entrant mkl_entrant();

}  // namespace bench
