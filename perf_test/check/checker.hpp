// Checks a result in the execution space, in one pass over its entries: its offsets, the order of
// its rows, its pattern against the reference, and C·x against A·(B·x) row by row for a random x.
#pragma once

#include "check/reference.hpp"

#include <stdexcept>

namespace bench {

struct Expect {
  bool sorted = true;
  bool values = true;
};

class WrongResult : public std::runtime_error {
 public:
  explicit WrongResult(const std::string& fault) : std::runtime_error("wrong result: " + fault) {}
};

class Checker {
 public:
  /// Keeps nothing of the operands. Results may have any index widths.
  Checker(const Operands& operands, PatternSummary pattern);
  ~Checker();

  /// Throws WrongResult.
  void check(const Csr& c, Expect expect) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// These overwrite a result with finite nonsense. The warm allocator and a plan both hand the same
/// arrays to the next call, which could otherwise pass by writing nothing.
void spoil_values(const Csr& c);
void spoil(const Csr& c);

}  // namespace bench
