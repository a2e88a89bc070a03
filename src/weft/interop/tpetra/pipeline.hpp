// The steps that distributed operations are made of. A step makes a rank's local matrix from
// earlier ones. In one call it computes values at once; in a symbolic call it makes the pattern,
// and leaves a function that refills the values.
#pragma once

#include <weft/core/pattern_checks.hpp>
#include <weft/interop/tpetra/jacobi.hpp>
#include <weft/interop/tpetra/row_transfer.hpp>
#include <weft/transpose.hpp>

#include <functional>
#include <memory>

namespace weft::detail::distributed {

/// Refills share these, so a numeric call can put its own operands and result in their place.
template <class Matrix>
using Slot = std::shared_ptr<Local<Matrix>>;

template <class Matrix>
using Refill = std::function<void(Team&, const Job<Matrix>&)>;

/// A distributed matrix. Where ranks have a row in common, it is the sum of theirs.
template <class Matrix>
struct Spread {
  Slot<Matrix> local;
  Axis<Matrix> rows, columns;
  const char* name = "the product";
  bool checked = true;  ///< False of an operand's own arrays.
};

/// Every member is collective.
template <class Matrix>
class Pipeline {
  using Spread = distributed::Spread<Matrix>;
  using Map = typename Axis<Matrix>::Map;
  using Way = Teuchos::RCP<const Route<Matrix>>;

 public:
  /// Plans if it is given a list for the refills.
  Pipeline(Team& team, const Options& options, const Job<Matrix>& job,
           std::vector<Refill<Matrix>>* refills)
      : team_(team), options_(options), job_(job), refills_(refills), workspace_(options) {
    options_.check_pattern = false;  // A numeric call checks its operands and result first.
  }

  /// `a` is the job's operand of that number, which says whether to conjugate.
  Spread transposed(const Spread& a, std::size_t operand) {
    const Spread t{new_slot(), a.columns, a.rows, a.name};
    if (refills_ == nullptr) {
      team_.attempt([&] {
        TransposeHandle<Local<Matrix>> handle(options_);
        *t.local =
            transpose(exec(), handle, *a.local, job_.operands[operand].orientation.conjugate);
      });
      return t;
    }
    const auto handle = std::make_shared<TransposeHandle<Local<Matrix>>>(options_);
    team_.attempt([&] { *t.local = transpose_symbolic(exec(), *handle, *a.local); });
    locally([handle, operand, from = a.local, to = t.local](const Job<Matrix>& job) {
      transpose_numeric(exec(), *handle, *from, *to, job.operands[operand].orientation.conjugate);
    });
    return t;
  }

  Spread product(Spread a, const Spread& b) {
    require_inner_size(a, b);
    a.columns.complete(team_);
    const Spread whole = settled(b);
    const auto route = route_to_columns(whole, a);
    if (route.is_null()) return local_product(a, whole);
    if (reads_in_place(a, whole, *route)) return product_in_place(a, whole, route);
    return local_product(a, moved(whole, route));
  }

  Spread smoothed(const Spread& fine, const Spread& tentative) {
    require_square(fine);
    require_inner_size(fine, tentative);
    Spread a = settled(fine);
    a.columns.complete(team_);
    const auto jacobi = std::make_shared<Jacobi<Matrix>>();
    const auto find_factors = [jacobi, from = a.local](const Job<Matrix>& job) {
      jacobi->find_factors(*from, job.damping);
    };
    if (refills_ != nullptr) {
      // A zero on the diagonal stops every rank before it writes its result.
      locally(find_factors);
      refills_->push_back([](Team& team, const auto&) { team.agree(); });
    }
    Spread p = settled(tentative);
    if (const auto route = route_to_columns(p, a); !route.is_null()) p = moved(p, route);
    const Spread s = local_product(a, p);
    team_.attempt([&] {
      jacobi->plan(a.rows.owned(), *a.columns.local());
      jacobi->require_diagonal(*a.local);
    });
    if (refills_ == nullptr) locally(find_factors);
    locally([jacobi, from = p.local, to = s.local](const auto&) { jacobi->apply(*from, *to); });
    return s;
  }

  /// Each row on its owner alone.
  Spread settled(const Spread& a) {
    if (a.rows.importer().is_null()) return a;
    return moved(a, Teuchos::rcp(new typename Matrix::export_type(*a.rows.importer())));
  }

  /// `c` is settled, and its rows are sorted.
  Teuchos::RCP<Matrix> fill_complete(Spread c) {
    c.columns.complete(team_);
    team_.attempt([] { exec().fence("weft::tpetra::fill_complete"); });
    team_.agree();
    return Teuchos::rcp(new Matrix(*c.local, c.rows.owned(), c.columns.local(), c.columns.owned(),
                                   c.rows.owned(), c.columns.importer(), Teuchos::null));
  }

  static void require_square(const Spread& a) {
    if (a.rows.global_size() == a.columns.global_size()) return;
    throw Error(ErrorCode::invalid_argument, describe(a) + "; it must be square");
  }

  static void require_inner_size(const Spread& a, const Spread& b) {
    if (a.columns.global_size() == b.rows.global_size()) return;
    throw Error(ErrorCode::invalid_argument, describe(a) + " and " + describe(b) + "; " + a.name +
                                                 " needs as many columns as " + b.name +
                                                 " has rows");
  }

 private:
  static Space<Matrix> exec() { return {}; }
  static Slot<Matrix> new_slot() { return std::make_shared<Local<Matrix>>(); }

  template <class Offset, class Ordinal>
  static void require_valid(const RawPattern<Offset, Ordinal>& pattern, const char* name) {
    PatternChecks<Space<Matrix>, Offset, Ordinal>::validate(exec(), pattern, name);
  }

  static std::string describe(const Spread& a) {
    return a.name + (" is " + shape_text(a.rows.global_size(), a.columns.global_size()));
  }

  void now_or_later(Refill<Matrix> refill) {
    if (refills_ != nullptr) return refills_->push_back(std::move(refill));
    refill(team_, job_);
  }

  template <class Work>
  void locally(const Work& work) {
    now_or_later([work](Team& team, const Job<Matrix>& job) { team.attempt([&] { work(job); }); });
  }

  /// A times right(B), on this rank.
  template <class Right = std::identity>
  Spread local_product(const Spread& a, const Spread& b, const Right& right = {}) {
    const Spread c{new_slot(), a.rows, b.columns};
    if (refills_ == nullptr) {
      team_.attempt([&] { *c.local = spgemm(exec(), workspace_, *a.local, right(*b.local)); });
      return c;
    }
    const auto handle = std::make_shared<SpgemmHandle<Local<Matrix>>>(options_);
    team_.attempt([&] { *c.local = spgemm_symbolic(exec(), *handle, *a.local, right(*b.local)); });
    locally([handle, right, first = a.local, second = b.local, to = c.local](const auto&) {
      spgemm_numeric(exec(), *handle, *first, right(*second), *to);
    });
    return c;
  }

  /// Either the rank's rows of B or those of the result must be copied to join what arrives. A
  /// restriction's result is the smaller. Ranks may differ in this, as the messages are the same.
  static bool reads_in_place(const Spread& a, const Spread& b, const Route<Matrix>& route) {
    return 2 * a.rows.global_size() <= b.rows.global_size() && b.local->numRows() > 0 &&
           route.getNumSameIDs() == std::size_t(b.local->numRows());
  }

  Spread product_in_place(const Spread& a, const Spread& b, const Way& route) {
    Padding<Matrix> padding;
    team_.attempt([&] { padding.plan(*b.local, route->getTargetMap()->getLocalNumElements()); });
    const Slot<Matrix> own = local_product(a, b, padding).local;
    const auto sources = [sent = b.local, own, left = a.local] {
      return Sources<Matrix>{*sent, *own, left.get()};
    };
    return transferred(route, sources, {new_slot(), a.rows, b.columns});
  }

  /// Brings the rows of the settled matrix `b` that a's local columns stand for. Null if they are
  /// the rows that each rank has.
  Way route_to_columns(const Spread& b, const Spread& a) {
    const Map& rows = b.rows.owned();
    if (team_.agree(rows->locallySameAs(*a.columns.owned()))) return a.columns.importer();
    const auto route = Teuchos::rcp(new typename Matrix::import_type(rows, a.columns.local()));
    team_.attempt([&] {
      if (Axis<Matrix>::delivers_all(*route)) return;
      throw Error(ErrorCode::invalid_argument,
                  a.name + std::string(" has columns whose global numbers are not rows of ") +
                      b.name + "; number both alike");
    });
    return route;
  }

  Spread moved(const Spread& a, const Way& route) {
    if (!a.checked)
      team_.attempt([&] { require_valid(pattern_of<Matrix>(*a.local, a.name), a.name); });
    const auto sources = [from = a.local] { return Sources<Matrix>{*from}; };
    return transferred(route, sources,
                       {new_slot(), Axis<Matrix>(route->getTargetMap()), a.columns, a.name});
  }

  /// Completes `target`, which comes with the sources' columns.
  template <class GetSources>
  Spread transferred(const Way& route, const GetSources& sources, Spread target) {
    const auto transfer = std::make_shared<RowTransfer<Matrix>>(route, options_);
    const Slot<Matrix> to = target.local;
    target.columns = transfer->plan(team_, sources(), target.columns, *to);
    if (refills_ != nullptr) fill_zero(exec(), to->values.data(), std::int64_t(to->nnz()));
    now_or_later(
        [transfer, sources, to](Team& team, const auto&) { transfer->fill(team, sources(), *to); });
    return target;
  }

  Team& team_;
  Options options_;
  const Job<Matrix>& job_;
  std::vector<Refill<Matrix>>* refills_;
  SpgemmHandle<Local<Matrix>> workspace_;
};

}  // namespace weft::detail::distributed
