// Moves a matrix's rows along the route of an Import or Export; rows that meet are added.
//
// A target row that gets nothing from other ranks is "plain": it is copied, with its ghost columns
// renumbered. Every other row is the sum of its "pieces", the received rows and any local one. One
// product of a matrix of ones with the pieces adds and sorts them all, and its plan refills them.
// The host sees only row offsets and the pieces' patterns.
#pragma once

#include <weft/interop/tpetra/mail.hpp>
#include <weft/interop/tpetra/runs.hpp>
#include <weft/spgemm.hpp>

#include <algorithm>
#include <numeric>

namespace weft::detail::distributed {

template <class Matrix>
class RowTransfer {
  using Index = Ordinal<Matrix>;
  using Indices = Array<Matrix, Index>;
  using Offsets = Array<Matrix, Offset<Matrix>>;
  using Values = Array<Matrix, Scalar<Matrix>>;

 public:
  RowTransfer(Teuchos::RCP<const Route<Matrix>> route, const Options& options)
      : route_(route), mail_(route), adder_(options) {}

  /// Makes `target` with unset values, and returns its columns. Sorted rows stay sorted, and only
  /// the ghost columns in use remain. `source` is valid. Collective.
  Axis<Matrix> plan(Team& team, const Local<Matrix>& source, const Axis<Matrix>& columns,
                    Local<Matrix>& target) {
    Draft draft;
    team.attempt([&] {
      draft.places = columns.places();
      draft.row_map = to_host(source.graph.row_map);
      classify_rows(draft);
      pack(source, draft);
    });
    draft.delivery = mail_.send_patterns(team, draft.packed.data(), draft.places, *columns.owned());
    team.attempt([&] {
      draft.num_owned = Index(columns.owned()->getLocalNumElements());
      list_ghosts(source, draft);
      plan_sums(draft);
      target = lay_out(source, draft);
    });
    team.agree();
    return {columns.owned(), std::move(draft.ghosts)};
  }

  /// Moves values only. Collective.
  void fill(Team& team, const Local<Matrix>& source, const Local<Matrix>& target) {
    team.attempt([&] { copy_runs(to_buffer_, source.values.data(), buffer_.data()); });
    mail_.send_values(part(buffer_, 0, mail_.num_sent()),
                      part(buffer_, buffer_.size() - mail_.num_received(), mail_.num_received()));
    team.attempt([&] {
      copy_runs(plain_, source.values.data(), target.values.data());
      if (sums_.nnz() == 0) return;
      spgemm_numeric(Space<Matrix>(), adder_, ones_, pieces_, sums_);
      copy_runs(from_sums_, sums_.values.data(), target.values.data());
    });
  }

 private:
  static constexpr Index none = -1;

  /// What only planning needs.
  struct Draft {
    Places<Matrix> places;  ///< The source's columns.
    Kokkos::View<const Offset<Matrix>*, Kokkos::HostSpace> row_map;
    std::vector<Index> source_row;  ///< For each target row, the local row that goes there.
    std::vector<Index> summed;      ///< The target rows that are not plain, ascending.
    std::vector<Index> piece_row;   ///< For each piece, local ones first, its target row.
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

  void classify_rows(Draft& draft) const {
    draft.source_row.assign(route_->getTargetMap()->getLocalNumElements(), none);
    std::iota(draft.source_row.begin(), draft.source_row.begin() + route_->getNumSameIDs(), 0);
    const auto from = route_->getPermuteFromLIDs();
    const auto to = route_->getPermuteToLIDs();
    for (int k = 0; k < to.size(); ++k) draft.source_row[to[k]] = from[k];

    if (std::is_sorted(draft.places.others.begin(), draft.places.others.end())) {
      const auto remote = route_->getRemoteLIDs();
      draft.summed.assign(remote.begin(), remote.end());
      std::sort(draft.summed.begin(), draft.summed.end());
      draft.summed.erase(std::unique(draft.summed.begin(), draft.summed.end()), draft.summed.end());
    } else {
      // Renumbering changes the columns' order, so every row needs sorting.
      draft.summed.resize(draft.source_row.size());
      std::iota(draft.summed.begin(), draft.summed.end(), 0);
    }
  }

  void pack(const Local<Matrix>& source, Draft& draft) {
    RunList runs;
    for (const Index row : route_->getExportLIDs()) {
      runs.add(draft.row_map(row), mail_.num_sent(), draft.length(row));
      mail_.add_row(draft.length(row));
    }
    for (const Index target_row : draft.summed) {
      const Index row = std::exchange(draft.source_row[target_row], none);
      if (row == none) continue;
      runs.add(draft.row_map(row), mail_.num_sent() + draft.piece_map.back(), draft.length(row));
      draft.piece_map.push_back(draft.piece_map.back() + draft.length(row));
      draft.piece_row.push_back(target_row);
    }
    to_buffer_ = runs.finish<Matrix>();
    const auto packed =
        allocate<Indices>("weft::tpetra::packed", mail_.num_sent() + draft.piece_map.back());
    copy_runs(to_buffer_, source.graph.entries.data(), packed.data());
    draft.packed = to_host(packed);
  }

  void list_ghosts(const Local<Matrix>& source, Draft& draft) const {
    const auto& places = draft.places;
    auto& ghosts = draft.ghosts;
    if (!places.others.empty()) {
      RunList kept;
      const std::size_t same = route_->getNumSameIDs();
      if (same > 0) kept.add(0, 0, draft.row_map(same));
      for (const Index row : route_->getPermuteFromLIDs()) {
        kept.add(draft.row_map(row), draft.row_map(row), draft.length(row));
      }
      const auto marks = allocate<Indices>("weft::tpetra::used_columns", places.others.size());
      fill_zero(Space<Matrix>(), marks.data(), std::int64_t(marks.size()));
      const auto runs = kept.finish<Matrix>();
      mark_columns(runs, source.graph.entries.data(), places.num_same, marks.data());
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

    const auto remote = route_->getRemoteLIDs();
    draft.piece_row.insert(draft.piece_row.end(), remote.begin(), remote.end());
    for (const std::size_t length : mail_.received_lengths()) {
      draft.piece_map.push_back(draft.piece_map.back() + length);
    }
    buffer_ = allocate<Values>("weft::tpetra::buffer", mail_.num_sent() + entries.size());
    return make_local<Matrix>(draft.piece_row.size(), draft.num_cols(),
                              to_device<Matrix>("weft::tpetra::pieces", draft.piece_map),
                              to_device<Matrix>("weft::tpetra::pieces", entries),
                              part(buffer_, mail_.num_sent(), entries.size()));
  }

  /// A row for each summed row, with a one for each of its pieces.
  static Local<Matrix> list_ones(const Draft& draft) {
    const auto& rows = draft.piece_row;
    std::vector<Index> pieces(rows.size());
    std::iota(pieces.begin(), pieces.end(), 0);
    std::stable_sort(pieces.begin(), pieces.end(),
                     [&](Index left, Index right) { return rows[left] < rows[right]; });
    std::vector<Offset<Matrix>> row_map{0};
    for (const Index row : draft.summed) {
      auto end = row_map.back();
      while (end < pieces.size() && rows[pieces[end]] == row) ++end;
      row_map.push_back(end);
    }
    std::vector<Scalar<Matrix>> ones(pieces.size(), Scalar<Matrix>(1));
    return make_local<Matrix>(draft.summed.size(), pieces.size(),
                              to_device<Matrix>("weft::tpetra::ones", row_map),
                              to_device<Matrix>("weft::tpetra::ones", pieces),
                              to_device<Matrix>("weft::tpetra::ones", ones));
  }

  void plan_sums(Draft& draft) {
    pieces_ = list_pieces(draft);
    ones_ = list_ones(draft);
    sums_ = spgemm_symbolic(Space<Matrix>(), adder_, ones_, pieces_);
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
  Array<Matrix, Run> to_buffer_, plain_, from_sums_;
  Local<Matrix> ones_, pieces_, sums_;
  SpgemmHandle<Local<Matrix>> adder_;
};

}  // namespace weft::detail::distributed
