#include <weft/apply/dense.hpp>

namespace weft::detail {
namespace {

/// A matrix as lines that start `step` bytes apart, each within `width` bytes.
struct Lines {
  std::int64_t step, width, end;

  Lines(const Footprint& m, int outer) {
    step = m.steps[outer];
    width = (m.counts[1 - outer] - 1) * m.steps[1 - outer] + m.element;
    end = m.start + (m.counts[outer] - 1) * step + width;
  }
};

bool may_meet(const Footprint& a, const Footprint& b) {
  if (a.counts[0] == 0 || a.counts[1] == 0 || b.counts[0] == 0 || b.counts[1] == 0) return false;
  for (const int a_outer : {0, 1}) {
    for (const int b_outer : {0, 1}) {
      const Lines first(a, a_outer);
      const Lines second(b, b_outer);
      if (first.end <= b.start || second.end <= a.start) return false;
      if (first.step != second.step || first.step == 0) continue;
      const std::int64_t offset = ((b.start - a.start) % first.step + first.step) % first.step;
      if (offset >= first.width && offset + second.width <= first.step) return false;
    }
  }
  return true;
}

}  // namespace

void check_apart(const Footprint& written, const char* written_name, const Footprint& read,
                 const char* read_name) {
  if (!may_meet(written, read)) return;
  throw Error(ErrorCode::invalid_argument, std::string(written_name) + " overlaps " + read_name +
                                               "; give " + written_name + " a View of its own");
}

}  // namespace weft::detail
