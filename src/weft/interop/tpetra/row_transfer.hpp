// Moves a matrix's rows along the route of an Import or Export; rows that meet are added.
//
// A target row that gets nothing from other ranks is "plain": it is copied, with its ghost columns
// renumbered. Every other row is a weighted sum of "pieces", the received rows and any local one.
// One product of a matrix of weights with the pieces adds and sorts them all, and its plan refills
// them. The host sees only row offsets and the patterns of the pieces and weights.
#pragma once

#include <weft/interop/tpetra/mail.hpp>
#include <weft/interop/tpetra/own_rows.hpp>
#include <weft/interop/tpetra/runs.hpp>
#include <weft/spgemm.hpp>

#include <algorithm>
#include <numeric>
#include <span>

namespace weft::detail::distributed {

/// Without `left`, the rows of one matrix move, and every weight is one. With it, the target is
/// `kept` plus left's ghost columns times the rows that arrive for them. The route then leads to
/// left's columns and permutes none, and `kept` has the columns of `sent`.
template <class Matrix>
struct Sources {
  const Local<Matrix>& sent;
  const Local<Matrix>& kept = sent;
  const Local<Matrix>* left = nullptr;
};

template <class Matrix>
class RowTransfer {
  using Index = Ordinal<Matrix>;
  using Indices = Array<Matrix, Index>;
  using Offsets = Array<Matrix, Offset<Matrix>>;
  using Values = Array<Matrix, Scalar<Matrix>>;

 public:
  RowTransfer(Teuchos::RCP<const Route<Matrix>> route, const Options& options)
      : route_(route), mail_(route), adder_(options) {}

  /// Makes `target` with unset values, and returns its columns. Sorted rows stay sorted. Where rows
  /// leave, only the ghost columns in use remain. The sources are valid. Collective.
  Axis<Matrix> plan(Team& team, const Sources<Matrix>& from, const Axis<Matrix>& columns,
                    Local<Matrix>& target) {
    Draft draft;
    team.attempt([&] {
      draft.places = columns.places();
      draft.row_map = to_host(from.kept.graph.row_map);
      if (from.left != nullptr) {
        list_terms_of(*from.left, draft);
      } else {
        list_arrivals(draft);
      }
      classify_rows(draft);
      pack(from, draft);
    });
    draft.delivery = mail_.send_patterns(team, draft.packed.data(), draft.places, *columns.owned());
    team.attempt([&] {
      draft.num_owned = Index(columns.owned()->getLocalNumElements());
      list_ghosts(from, draft);
      plan_sums(draft);
      target = lay_out(from.kept, draft);
    });
    // The same columns need no new map and importer.
    if (team.agree(draft.places.num_same == draft.num_owned && draft.ghosts == draft.places.others))
      return columns;
    return {columns.owned(), std::move(draft.ghosts)};
  }

  /// Moves values only. Collective.
  void fill(Team& team, const Sources<Matrix>& from, const Local<Matrix>& target) {
    team.attempt([&] { copy_runs(to_mail_, from.sent.values.data(), buffer_.data()); });
    mail_.send_values(part(buffer_, 0, mail_.num_sent()),
                      part(buffer_, buffer_.size() - mail_.num_received(), mail_.num_received()));
    team.attempt([&] {
      copy_runs(plain_, from.kept.values.data(), target.values.data());
      if (sums_.nnz() == 0) return;
      copy_runs(to_pieces_, from.kept.values.data(), buffer_.data());
      if (from.left != nullptr)
        copy_runs(to_weights_, from.left->values.data(), weights_.values.data());
      spgemm_numeric(Space<Matrix>(), adder_, weights_, pieces_, sums_);
      copy_runs(from_sums_, sums_.values.data(), target.values.data());
    });
  }

 private:
  static constexpr Index none = -1;

  /// A received row, by its place in the mail, on its way into a row of the target.
  struct Term {
    Index row, arrival;
    std::optional<std::size_t> weight;  ///< Its position in the left operand.
  };

  /// What only planning needs.
  struct Draft {
    Places<Matrix> places;                                           ///< The sources' columns.
    Kokkos::View<const Offset<Matrix>*, Kokkos::HostSpace> row_map;  ///< Of the kept rows.
    std::vector<Index> source_row;  ///< For each plain target row, the local row that goes there.
    std::vector<Term> terms;        ///< In the order of their rows.
    std::vector<Index> summed;      ///< The target rows that are not plain, ascending.
    std::vector<Index> piece_row;   ///< For each local piece, its target row.
    std::vector<Offset<Matrix>> piece_map{0};
    Kokkos::View<Index*, Kokkos::HostSpace> packed;  ///< Entries to send, then of local pieces.
    Delivery<Matrix> delivery;
    Index num_owned = 0;
    std::vector<Place<Matrix>> ghosts;

    std::size_t length(Index row) const { return row_map(row + 1) - row_map(row); }
    std::size_t num_cols() const { return std::size_t(num_owned) + ghosts.size(); }

    std::vector<Index> target_columns(const std::vector<Place<Matrix>>& list) const {
      std::vector<Index> numbers;
      numbers.reserve(list.size());
      for (const auto& place : list) {
        if (place.owner == Place<Matrix>::here) {
          numbers.push_back(Index(place.id));
        } else {
          const auto ghost = std::lower_bound(ghosts.begin(), ghosts.end(), place);
          numbers.push_back(num_owned + Index(ghost - ghosts.begin()));
        }
      }
      return numbers;
    }
  };

  void list_arrivals(Draft& draft) const {
    draft.source_row.assign(route_->getTargetMap()->getLocalNumElements(), none);
    std::iota(draft.source_row.begin(), draft.source_row.begin() + route_->getNumSameIDs(), 0);
    const auto from = route_->getPermuteFromLIDs();
    const auto to = route_->getPermuteToLIDs();
    for (int k = 0; k < to.size(); ++k) draft.source_row[to[k]] = from[k];
    const auto remote = route_->getRemoteLIDs();
    for (Index k = 0; k < remote.size(); ++k) draft.terms.push_back({remote[k], k, {}});
    if (!std::ranges::is_sorted(remote)) std::ranges::stable_sort(draft.terms, {}, &Term::row);
  }

  void list_terms_of(const Local<Matrix>& left, Draft& draft) const {
    draft.source_row.resize(left.numRows());
    std::iota(draft.source_row.begin(), draft.source_row.end(), 0);
    const auto same = Index(route_->getNumSameIDs());
    const auto remote = route_->getRemoteLIDs();
    std::vector<Index> arrival(remote.size());
    for (Index k = 0; k < remote.size(); ++k) arrival[remote[k] - same] = k;
    const auto entries = list_ghost_entries<Matrix>(left, same);
    draft.terms.reserve(entries.size());
    for (const auto& [row, column, position] : std::span(entries.data(), entries.size())) {
      draft.terms.push_back({row, arrival[column - same], position});
    }
  }

  static void classify_rows(Draft& draft) {
    if (std::is_sorted(draft.places.others.begin(), draft.places.others.end())) {
      for (const Term& term : draft.terms) {
        if (draft.summed.empty() || draft.summed.back() != term.row)
          draft.summed.push_back(term.row);
      }
    } else {
      // Renumbering changes the columns' order, so every row needs sorting.
      draft.summed.resize(draft.source_row.size());
      std::iota(draft.summed.begin(), draft.summed.end(), 0);
    }
  }

  void pack(const Sources<Matrix>& from, Draft& draft) {
    RunList sent, pieces;
    const auto sent_map = from.left != nullptr
                              ? decltype(draft.row_map)(to_host(from.sent.graph.row_map))
                              : draft.row_map;
    for (const Index row : route_->getExportLIDs()) {
      const std::size_t length = sent_map(row + 1) - sent_map(row);
      sent.add(sent_map(row), mail_.num_sent(), length);
      mail_.add_row(length);
    }
    for (const Index target_row : draft.summed) {
      const Index row = std::exchange(draft.source_row[target_row], none);
      if (row == none) continue;
      pieces.add(draft.row_map(row), mail_.num_sent() + draft.piece_map.back(), draft.length(row));
      draft.piece_map.push_back(draft.piece_map.back() + draft.length(row));
      draft.piece_row.push_back(target_row);
    }
    to_mail_ = sent.finish<Matrix>();
    to_pieces_ = pieces.finish<Matrix>();
    const auto packed =
        allocate<Indices>("weft::tpetra::packed", mail_.num_sent() + draft.piece_map.back());
    copy_runs(to_mail_, from.sent.graph.entries.data(), packed.data());
    copy_runs(to_pieces_, from.kept.graph.entries.data(), packed.data());
    draft.packed = to_host(packed);
  }

  void list_ghosts(const Sources<Matrix>& from, Draft& draft) const {
    const auto& places = draft.places;
    const std::size_t same = route_->getNumSameIDs();
    auto& ghosts = draft.ghosts;
    if (same == std::size_t(from.sent.numRows())) {
      ghosts = places.others;
    } else if (!places.others.empty()) {
      RunList kept;
      if (same > 0) kept.add(0, 0, draft.row_map(same));
      for (const Index row : route_->getPermuteFromLIDs()) {
        kept.add(draft.row_map(row), draft.row_map(row), draft.length(row));
      }
      const auto marks = allocate<Indices>("weft::tpetra::used_columns", places.others.size());
      fill_zero(Space<Matrix>(), marks.data(), std::int64_t(marks.size()));
      const auto runs = kept.finish<Matrix>();
      mark_columns(runs, from.kept.graph.entries.data(), places.num_same, marks.data());
      const auto used = to_host(marks);
      for (std::size_t k = 0; k < used.size(); ++k) {
        if (used(k) != 0) ghosts.push_back(places.others[k]);
      }
    }
    ghosts.insert(ghosts.end(), draft.delivery.columns.begin(), draft.delivery.columns.end());
    std::erase_if(ghosts, [](const auto& place) { return place.owner == Place<Matrix>::here; });
    std::sort(ghosts.begin(), ghosts.end());
    ghosts.erase(std::unique(ghosts.begin(), ghosts.end()), ghosts.end());
    if (draft.num_cols() > std::size_t(std::numeric_limits<Index>::max())) {
      throw Error(ErrorCode::index_overflow,
                  with_commas(std::int64_t(draft.num_cols())) +
                      " columns are too many for the local ordinal type; use more ranks");
    }
  }

  /// The local pieces and then the received ones, with the target's column numbers.
  Local<Matrix> list_pieces(Draft& draft) {
    std::vector<Index> entries;
    entries.reserve(draft.piece_map.back() + mail_.num_received());
    const Index same = draft.places.num_same;
    const auto of_local = draft.target_columns(draft.places.others);
    for (std::size_t k = mail_.num_sent(); k < draft.packed.size(); ++k) {
      const Index column = draft.packed(k);
      entries.push_back(column < same ? column : of_local[column - same]);
    }
    const auto of_received = draft.target_columns(draft.delivery.columns);
    for (const Index position : draft.delivery.entries) entries.push_back(of_received[position]);

    for (const std::size_t length : mail_.received_lengths()) {
      draft.piece_map.push_back(draft.piece_map.back() + length);
    }
    buffer_ = allocate<Values>("weft::tpetra::buffer", mail_.num_sent() + entries.size());
    return make_local<Matrix>(draft.piece_map.size() - 1, draft.num_cols(),
                              to_device<Matrix>("weft::tpetra::pieces", draft.piece_map),
                              to_device<Matrix>("weft::tpetra::pieces", entries),
                              part(buffer_, mail_.num_sent(), entries.size()));
  }

  /// A row for each summed row, with a weight for each of its pieces. They start as ones.
  Local<Matrix> list_weights(const Draft& draft) {
    const auto num_local = Index(draft.piece_row.size());
    std::vector<Offset<Matrix>> row_map{0};
    std::vector<Index> pieces;
    pieces.reserve(draft.piece_row.size() + draft.terms.size());
    RunList runs;
    Index local = 0;
    auto term = draft.terms.begin();
    for (const Index row : draft.summed) {
      if (local < num_local && draft.piece_row[local] == row) pieces.push_back(local++);
      for (; term != draft.terms.end() && term->row == row; ++term) {
        if (term->weight) runs.add(*term->weight, pieces.size(), 1);
        pieces.push_back(num_local + term->arrival);
      }
      row_map.push_back(pieces.size());
    }
    to_weights_ = runs.finish<Matrix>();
    std::vector<Scalar<Matrix>> ones(pieces.size(), Scalar<Matrix>(1));
    return make_local<Matrix>(draft.summed.size(), draft.piece_map.size() - 1,
                              to_device<Matrix>("weft::tpetra::weights", row_map),
                              to_device<Matrix>("weft::tpetra::weights", pieces),
                              to_device<Matrix>("weft::tpetra::weights", ones));
  }

  void plan_sums(Draft& draft) {
    pieces_ = list_pieces(draft);
    weights_ = list_weights(draft);
    sums_ = spgemm_symbolic(Space<Matrix>(), adder_, weights_, pieces_);
  }

  Local<Matrix> lay_out(const Local<Matrix>& source, Draft& draft) {
    const std::size_t num_rows = draft.source_row.size();
    const auto row_map = allocate<Offsets>("weft::row_map", num_rows + 1);
    const auto offsets = host_twin(row_map);
    const auto sum_map = to_host(sums_.graph.row_map);
    RunList plain, from_sums;
    std::size_t nnz = 0;
    for (std::size_t row = 0, sum = 0; row < num_rows; ++row) {
      offsets(row) = nnz;
      if (const Index from = draft.source_row[row]; from != none) {
        plain.add(draft.row_map(from), nnz, draft.length(from));
        nnz += draft.length(from);
      } else if (sum < draft.summed.size() && draft.summed[sum] == Index(row)) {
        from_sums.add(sum_map(sum), nnz, sum_map(sum + 1) - sum_map(sum));
        nnz += sum_map(sum + 1) - sum_map(sum);
        ++sum;
      }
    }
    offsets(num_rows) = nnz;
    copy_and_wait<Space<Matrix>>(row_map, offsets);
    plain_ = plain.finish<Matrix>();
    from_sums_ = from_sums.finish<Matrix>();

    const auto entries = allocate<Indices>("weft::entries", nnz);
    auto numbers = draft.target_columns(draft.places.others);
    const auto table = to_device<Matrix>("weft::tpetra::column_numbers", numbers);
    renumber_columns(plain_, source.graph.entries.data(), draft.places.num_same, table.data(),
                     entries.data());
    copy_runs(from_sums_, sums_.graph.entries.data(), entries.data());
    Space<Matrix>().fence("weft::tpetra::lay_out");
    return make_local<Matrix>(num_rows, draft.num_cols(), row_map, entries,
                              allocate<Values>("weft::values", nnz));
  }

  Teuchos::RCP<const Route<Matrix>> route_;
  Mail<Matrix> mail_;
  Values buffer_;  ///< The values to send, then those of the pieces.
  Array<Matrix, Run> to_mail_, to_pieces_, to_weights_, plain_, from_sums_;
  Local<Matrix> weights_, pieces_, sums_;
  SpgemmHandle<Local<Matrix>> adder_;
};

}  // namespace weft::detail::distributed
