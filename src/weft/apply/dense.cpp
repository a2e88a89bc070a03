#include <weft/apply/dense.hpp>

namespace weft::detail {
namespace {

/// A matrix as lines that start `step` bytes apart, each within `width` bytes.
struct Lines {
  std::int64_t step, width, end;

  explicit Lines(const Footprint& m) {
    const int outer = m.counts[1] == 1 || (m.counts[0] > 1 && m.steps[0] > m.steps[1]) ? 0 : 1;
    step = m.steps[outer];
    width = (m.counts[1 - outer] - 1) * m.steps[1 - outer] + m.element;
    end = m.start + (m.counts[outer] - 1) * step + width;
  }
};

bool may_meet(const Footprint& a, const Footprint& b) {
  if (a.counts[0] == 0 || a.counts[1] == 0 || b.counts[0] == 0 || b.counts[1] == 0) return false;
  const Lines first(a);
  const Lines second(b);
  if (first.end <= b.start || second.end <= a.start) return false;
  if (first.step != second.step || first.step == 0) return true;
  const std::int64_t offset = ((b.start - a.start) % first.step + first.step) % first.step;
  return offset < first.width || offset + second.width > first.step;
}

}  // namespace

void check_apart(const Footprint& written, const char* written_name, const Footprint& read,
                 const char* read_name) {
  if (!may_meet(written, read)) return;
  throw Error(ErrorCode::invalid_argument, std::string(written_name) + " overlaps " + read_name +
                                               "; give " + written_name + " a View of its own");
}

}  // namespace weft::detail
