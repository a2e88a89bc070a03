// Generated SpGEMM problems: the benchmark's cases, at any size. The same name and size give the
// same bits on any number of threads. Values lie in [0.5, 1.5), so nothing cancels. Rows are
// sorted, except in the cases whose names start with "unsorted".
#pragma once

#include <gallery/matrix.hpp>

#include <memory>
#include <span>
#include <string_view>

namespace weft::gallery {

/// The operands of A·B. For a square, both point to the same matrix.
struct Problem {
  std::shared_ptr<const Matrix> a;
  std::shared_ptr<const Matrix> b;
};

/// The kernels are tuned on `large` and `small`; `held_out` and `tiny` show whether that carries
/// over.
enum class Group { large, small, held_out, tiny };

/// "large", "small", "held-out" or "tiny".
std::string_view to_string(Group group);

struct Case {
  std::string_view name;
  Group group;
  std::string_view description;
  Problem (*make)(double size);
};

std::span<const Case> cases();

/// Throws std::invalid_argument, with the list of names, if there is no such case.
const Case& find_case(std::string_view name);

/// The named case with about `size` times its usual number of products. Throws
/// std::invalid_argument for an unknown name, or a size that is not positive or would take 2^31
/// rows.
Problem generate(std::string_view name, double size = 1.0);

}  // namespace weft::gallery
