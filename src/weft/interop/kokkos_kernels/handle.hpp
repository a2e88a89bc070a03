// Kokkos Kernels' handle with Weft's plans beside it, and its arguments as Weft's matrices.
#pragma once

#include <weft/spadd.hpp>
#include <weft/spgemm.hpp>

#include <KokkosKernels_Handle.hpp>
#include <KokkosSparse_CrsMatrix.hpp>

#include <memory>
#include <optional>
#include <string>

namespace weft::detail::kokkos_kernels {

/// One family's plan. The View forms hand C's columns over only in the numeric call, so they wait
/// here.
template <class WeftHandle, class Matrix>
struct Plan {
  explicit Plan(const Options& options) : handle(options) {}

  WeftHandle handle;
  std::optional<typename Matrix::entries_type> entries;
};

}  // namespace weft::detail::kokkos_kernels

namespace weft::kokkos_kernels {

/// Everything of Kokkos Kernels' handle stays, for its other kernels. Its choices of algorithm and
/// tuning have no effect on Weft.
template <class Offset, class Ordinal, class Scalar, class ExecutionSpace, class TemporaryMemory,
          class PersistentMemory>
class KokkosKernelsHandle
    : public KokkosKernels::Experimental::KokkosKernelsHandle<
          Offset, Ordinal, Scalar, ExecutionSpace, TemporaryMemory, PersistentMemory> {
  using Base =
      KokkosKernels::Experimental::KokkosKernelsHandle<Offset, Ordinal, Scalar, ExecutionSpace,
                                                       TemporaryMemory, PersistentMemory>;
  using Space = typename Base::HandleExecSpace;

 public:
  using Matrix = CsrMatrix<std::remove_const_t<Scalar>,
                           Kokkos::Device<Space, typename Base::HandlePersistentMemorySpace>,
                           std::remove_const_t<Offset>, std::remove_const_t<Ordinal>>;

  KokkosKernelsHandle() = default;
  explicit KokkosKernelsHandle(const Options& options) : options_(options) {}

  void create_spgemm_handle(
      KokkosSparse::SPGEMMAlgorithm algorithm = KokkosSparse::SPGEMM_DEFAULT) {
    Base::create_spgemm_handle(algorithm);
    product_ = std::make_unique<Product>(options_);
  }
  void destroy_spgemm_handle() {
    Base::destroy_spgemm_handle();
    product_.reset();
  }

  /// Weft finds out for itself whether rows are sorted and merged.
  void create_spadd_handle(bool input_sorted = false, bool /*input_merged*/ = false) {
    Base::create_spadd_handle(input_sorted);
    sum_ = std::make_unique<Sum>(options_);
  }
  void destroy_spadd_handle() {
    Base::destroy_spadd_handle();
    sum_.reset();
  }

  /// These two are for the functions of this namespace; they are not part of the public interface.
  auto& product_plan(const char* operation) { return created(product_, operation, "spgemm"); }
  auto& sum_plan(const char* operation) { return created(sum_, operation, "spadd"); }

 private:
  using Product = detail::kokkos_kernels::Plan<SpgemmHandle<Matrix, Space>, Matrix>;
  using Sum = detail::kokkos_kernels::Plan<SpaddHandle<Matrix, Space>, Matrix>;

  template <class Plan>
  static Plan& created(const std::unique_ptr<Plan>& plan, const std::string& operation,
                       const std::string& family) {
    if (plan) return *plan;
    throw Error(ErrorCode::invalid_argument, operation + ": the handle has no " + family +
                                                 " part; call create_" + family + "_handle first");
  }

  Options options_;
  std::unique_ptr<Product> product_;
  std::unique_ptr<Sum> sum_;
};

}  // namespace weft::kokkos_kernels

namespace weft::detail::kokkos_kernels {

template <class... Types>
using HandleMatrix = typename weft::kokkos_kernels::KokkosKernelsHandle<Types...>::Matrix;

/// The same elements as a `Target`, whether `view` is const, unmanaged or neither.
template <class Target, class View>
Target borrow(const View& view) {
  using Element = typename Target::value_type;
  static_assert(std::is_same_v<typename View::non_const_value_type, Element>,
                "Offsets, ordinals and scalars must have the handle's types");
  static_assert(Kokkos::SpaceAccessibility<typename Target::execution_space,
                                           typename View::memory_space>::accessible,
                "The handle's execution space cannot reach this View's memory");
  static_assert(!std::is_same_v<typename View::array_layout, Kokkos::LayoutStride>,
                "A matrix's Views must be contiguous");
  return Target(const_cast<Element*>(view.data()), view.extent(0));
}

template <class Matrix, class RowMap, class Entries, class Values = typename Matrix::values_type>
Matrix borrow_matrix(std::int64_t num_rows, std::int64_t num_cols, const RowMap& row_map,
                     const Entries& entries, const Values& values = {}) {
  using Ordinal = typename Matrix::ordinal_type;
  return {Ordinal(num_rows), Ordinal(num_cols), borrow<typename Matrix::row_map_type>(row_map),
          borrow<typename Matrix::entries_type>(entries),
          borrow<typename Matrix::values_type>(values)};
}

template <class Matrix, KokkosKernelsMembers Crs>
Matrix borrow_matrix(const Crs& A) {
  return borrow_matrix<Matrix>(A.numRows(), A.numCols(), A.graph.row_map, A.graph.entries,
                               A.values);
}

/// Weft's matrix type for a result that is to become a `Crs`.
template <class Crs>
using MatrixFor =
    CsrMatrix<typename Crs::non_const_value_type, typename Crs::device_type,
              typename Crs::non_const_size_type, typename Crs::non_const_ordinal_type>;

template <class Crs, class Matrix>
Crs share_as(const Matrix& C) {
  return Members<Crs>::make(C.num_rows(), C.num_cols(), C.row_map, C.entries, C.values);
}

/// Returns call(op(A), op(B)).
template <class Matrix, class Call>
auto with_transposes(const Matrix& A, bool transpose_a, const Matrix& B, bool transpose_b,
                     const Call& call) {
  if (transpose_a && transpose_b) return call(transposed(A), transposed(B));
  if (transpose_a) return call(transposed(A), B);
  return transpose_b ? call(A, transposed(B)) : call(A, B);
}

/// The part that is in use of one of C's Views.
template <class View>
View head(const View& view, std::size_t length, const char* operation, const char* name) {
  if (view.extent(0) >= length) return View(view.data(), length);
  throw Error(ErrorCode::invalid_argument, std::string(operation) + ": C's " + name + " View has " +
                                               with_commas(std::int64_t(view.extent(0))) +
                                               " elements; allocate " +
                                               with_commas(std::int64_t(length)));
}

/// Ends a symbolic call of either form. `info` is Kokkos Kernels' handle for the family.
template <class Info, class Matrix>
void note_planned(Info* info, const Matrix& C) {
  info->set_c_nnz(C.entries.extent(0));
  info->set_call_symbolic(true);
  info->set_call_numeric(false);
}

/// Ends a symbolic call of the View form.
template <class Space, class Plan, class Matrix, class RowMap>
void hand_over_row_map(const Space& exec, const char* operation, Plan& plan, const Matrix& C,
                       const RowMap& row_map) {
  const auto offsets = borrow<typename Matrix::row_map_type>(row_map);
  Kokkos::deep_copy(exec, head(offsets, C.row_map.extent(0), operation, "row map"), C.row_map);
  exec.fence();
  plan.entries = C.entries;
}

/// Starts a numeric call. After a symbolic call of the View form, it cuts C's Views to length and
/// writes the columns.
template <class Space, class Plan, class Matrix>
Matrix hand_over_entries(const Space& exec, const char* operation, const Plan& plan, Matrix C) {
  if (!plan.entries) return C;
  C.row_map = head(C.row_map, std::size_t(C.num_rows()) + 1, operation, "row map");
  C.entries = head(C.entries, plan.entries->extent(0), operation, "entries");
  C.values = head(C.values, plan.entries->extent(0), operation, "values");
  Kokkos::deep_copy(exec, C.entries, *plan.entries);
  return C;
}

}  // namespace weft::detail::kokkos_kernels
