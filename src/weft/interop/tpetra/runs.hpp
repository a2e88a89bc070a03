// Moves rows between arrays. Neighbouring rows merge into runs, so most of a matrix moves as fast
// as memory allows, whatever its row lengths.
#pragma once

#include <weft/core/operation.hpp>
#include <weft/interop/tpetra/local.hpp>

namespace weft::detail::distributed {

struct Run {
  std::size_t from, to, length;
};

class RunList {
 public:
  void add(std::size_t from, std::size_t to, std::size_t length) {
    if (length == 0) return;
    if (from != open_.from + open_.length || to != open_.to + open_.length) {
      close();
      open_ = {from, to, 0};
    }
    open_.length += length;
  }

  template <class Matrix>
  Array<Matrix, Run> finish() {
    close();
    return to_device<Matrix>("weft::tpetra::runs", runs_);
  }

 private:
  /// Short enough to share out among threads, and long enough to hide the cost of starting one.
  static constexpr std::size_t longest = 2048;

  void close() {
    for (std::size_t done = 0; done < open_.length; done += longest) {
      runs_.push_back({open_.from + done, open_.to + done, std::min(longest, open_.length - done)});
    }
    open_.length = 0;
  }

  Run open_{};
  std::vector<Run> runs_;
};

/// Calls visit(from, to) for each element. A run takes one host thread, or a GPU's warp.
template <class Runs, class Visit>
void for_each_element(const char* label, const Runs& list, const Visit visit) {
  using ExecutionSpace = typename Runs::execution_space;
  constexpr std::size_t lanes = runs_on_host<ExecutionSpace> ? 1 : 32;
  const Run* runs = list.data();
  Kokkos::parallel_for(
      label, indices(ExecutionSpace(), std::int64_t(list.size() * lanes)),
      KOKKOS_LAMBDA(std::int64_t thread) {
        const Run run = runs[std::size_t(thread) / lanes];
        const Visit own = visit;  // A copy, which no store through its pointers can change.
        for (std::size_t k = std::size_t(thread) % lanes; k < run.length; k += lanes) {
          own(run.from + k, run.to + k);
        }
      });
}

template <class Runs, class T>
void copy_runs(const Runs& runs, const T* source, T* target) {
  for_each_element(
      "weft::tpetra::copy_runs", runs,
      KOKKOS_LAMBDA(std::size_t from, std::size_t to) { target[to] = source[from]; });
}

/// Sets used[c - first] for each column c from `first` on.
template <class Runs, class Column>
void mark_columns(const Runs& runs, const Column* columns, Column first, Column* used) {
  for_each_element(
      "weft::tpetra::mark_columns", runs, KOKKOS_LAMBDA(std::size_t from, std::size_t) {
        if (columns[from] >= first) Kokkos::atomic_store(used + (columns[from] - first), Column(1));
      });
}

/// Copies columns, putting table[c - first] in place of each c from `first` on.
template <class Runs, class Column>
void renumber_columns(const Runs& runs, const Column* source, Column first, const Column* table,
                      Column* target) {
  for_each_element(
      "weft::tpetra::renumber_columns", runs, KOKKOS_LAMBDA(std::size_t from, std::size_t to) {
        const Column column = source[from];
        target[to] = column < first ? column : table[column - first];
      });
}

}  // namespace weft::detail::distributed
