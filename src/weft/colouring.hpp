// Colours the graph of a square CSR or BSR matrix, so that no entry joins two rows of one colour.
//
// Rows i and j are joined if A stores (i, j) or (j, i), whatever the value; for BSR they are block
// rows. Rows may be unsorted and may repeat columns. The same call gives the same colours every
// time. Every fault is a weft::Error, after which the handle works again.
#pragma once

#include <weft/colouring/engine.hpp>
#include <weft/solve/operand.hpp>

namespace weft {

template <class Ordinals>
struct Colouring {
  /// Each row's colour, from 0.
  Ordinals colours;
  /// The rows by colour, ascending within each. A triangle of permute(exec, A, order, order) has no
  /// chain of dependencies longer than the number of colours.
  Ordinals order;
  /// Colour c has the rows from order(offsets(c)) up to order(offsets(c + 1)).
  Ordinals offsets;

  std::int64_t num_colours() const { return std::max<std::int64_t>(offsets.extent(0), 1) - 1; }
};

/// Keeps its workspace between calls. One thread uses a handle at a time.
template <class Matrix, class Space = detail::solving::SpaceFor<Matrix>>
class ColouringHandle
    : public detail::solving::HandleFor<detail::ColouringEngineFor, Matrix, Space> {
 public:
  ColouringHandle() = default;
  explicit ColouringHandle(const Options& options) : ColouringHandle::Handle(options) {}
};

/// Returns a Colouring, complete, in A's memory. It reads no values, so A need not have any.
template <class Matrix, class Space, class Operand>
auto colour(const std::type_identity_t<Space>& exec, ColouringHandle<Matrix, Space>& handle,
            const Operand& A) {
  using Traits = detail::solving::Format<Operand>;
  using Ordinal = typename Traits::Entries::non_const_value_type;
  using Exec = typename Space::execution_space;
  using Device =
      std::conditional_t<std::is_same_v<typename Exec::memory_space, typename Traits::Memory>, Exec,
                         typename Traits::Entries::device_type>;
  using Arrays = CsrMatrix<Ordinal, Device, Ordinal, Ordinal>;
  const auto a = detail::solving::raw_blocks<Space>(A, "weft::colour", detail::Reads::pattern);
  detail::ViewStorage<Arrays, Exec> storage(exec);
  handle.engine().colour(exec, a.pattern, storage);
  const Arrays arrays = storage.matrix(0, 0);
  return Colouring<typename Arrays::entries_type>{arrays.values, arrays.entries, arrays.row_map};
}

/// With default options, keeping nothing.
template <class Space, class Operand>
auto colour(const Space& exec, const Operand& A) {
  ColouringHandle<Operand, Space> handle;
  return colour(exec, handle, A);
}

}  // namespace weft
