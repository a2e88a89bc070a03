// What a rank's local row or column numbers stand for. Rows and columns are described alike, so a
// transposition only swaps the two.
#pragma once

#include <weft/interop/tpetra/local.hpp>
#include <weft/interop/tpetra/team.hpp>

#include <compare>

namespace weft::detail::distributed {

/// A row or column, in the order of Tpetra's column maps: this rank's own, then by owner.
template <class Matrix>
struct Place {
  static constexpr int here = -1;

  int owner = here;
  /// The local number in the owning map if the owner is `here`, and otherwise the global number.
  typename Matrix::global_ordinal_type id = 0;

  std::strong_ordering operator<=>(const Place&) const = default;
};

/// Local numbers below `num_same` are those of the owning map. `others` lists the rest.
template <class Matrix>
struct Places {
  Ordinal<Matrix> num_same = 0;
  std::vector<Place<Matrix>> others;

  std::size_t size() const { return std::size_t(num_same) + others.size(); }
  Place<Matrix> operator[](Ordinal<Matrix> i) const {
    return i < num_same ? Place<Matrix>{Place<Matrix>::here, i} : others[i - num_same];
  }
};

template <class Matrix>
class Axis {
 public:
  using Map = Teuchos::RCP<const typename Matrix::map_type>;
  using Import = typename Matrix::import_type;

  static Axis rows_of(const Matrix& A) {
    const auto exporter = A.getCrsGraph()->getExporter();
    return {A.getRangeMap(), A.getRowMap(),
            exporter.is_null() ? Teuchos::null : Teuchos::rcp(new Import(*exporter))};
  }
  static Axis columns_of(const Matrix& A) {
    return {A.getDomainMap(), A.getColMap(), A.getCrsGraph()->getImporter()};
  }

  Axis() = default;
  /// Each rank has just its own indices.
  explicit Axis(const Map& owned) : owned_(owned), local_(owned) {}
  /// Each rank has its own indices and then `ghosts`, which are sorted. Tpetra's objects cost
  /// messages, so they wait for `complete`.
  Axis(const Map& owned, std::vector<Place<Matrix>> ghosts)
      : owned_(owned), ghosts_(std::move(ghosts)) {}

  /// The domain or range map.
  const Map& owned() const { return owned_; }
  /// The column or row map of a complete axis.
  const Map& local() const { return local_; }
  /// From owned() to local(). Null on every rank if they are the same.
  const Teuchos::RCP<const Import>& importer() const { return importer_; }
  std::int64_t global_size() const { return std::int64_t(owned_->getGlobalNumElements()); }

  /// Whether every local index has an owner.
  bool has_owners() const {
    if (importer_.is_null()) return local_->getLocalNumElements() == owned_->getLocalNumElements();
    return delivers_all(*importer_);
  }

  static bool delivers_all(const Import& route) {
    return route.getNumSameIDs() + route.getNumPermuteIDs() +
               route.getDistributor().getTotalReceiveLength() ==
           route.getTargetMap()->getLocalNumElements();
  }

  Places<Matrix> places() const {
    if (importer_.is_null()) return {Ordinal<Matrix>(owned_->getLocalNumElements()), ghosts_};
    const auto same = Ordinal<Matrix>(importer_->getNumSameIDs());
    std::vector<Place<Matrix>> others(local_->getLocalNumElements() - std::size_t(same));
    const auto from = importer_->getPermuteFromLIDs();
    const auto to = importer_->getPermuteToLIDs();
    for (int k = 0; k < to.size(); ++k) others[to[k] - same] = {Place<Matrix>::here, from[k]};
    const auto senders = importer_->getDistributor().getProcsFrom();
    const auto counts = importer_->getDistributor().getLengthsFrom();
    const auto remote = importer_->getRemoteLIDs();
    for (int sender = 0, k = 0; sender < senders.size(); ++sender) {
      for (std::size_t n = 0; n < counts[sender]; ++n, ++k) {
        others[remote[k] - same] = {senders[sender], local_->getGlobalElement(remote[k])};
      }
    }
    return {same, std::move(others)};
  }

  /// Makes local() and importer(). Collective.
  void complete(Team& team) {
    if (!local_.is_null()) return;
    std::vector<typename Matrix::global_ordinal_type> ids;
    Teuchos::Array<int> owners;
    team.attempt([&] {
      const auto own = owned_->getLocalElementList();
      ids.reserve(std::size_t(own.size()) + ghosts_.size());
      ids.assign(own.begin(), own.end());
      for (const auto& ghost : ghosts_) {
        ids.push_back(ghost.id);
        owners.push_back(ghost.owner);
      }
    });
    if (team.agree(ghosts_.empty())) {
      local_ = owned_;
      return;
    }
    local_ = Teuchos::rcp(new typename Matrix::map_type(
        Teuchos::OrdinalTraits<Tpetra::global_size_t>::invalid(), ids.data(),
        Ordinal<Matrix>(ids.size()), owned_->getIndexBase(), owned_->getComm()));
    importer_ = Teuchos::rcp(new Import(owned_, local_, owners));
  }

 private:
  Axis(const Map& owned, const Map& local, const Teuchos::RCP<const Import>& importer)
      : owned_(owned), local_(local), importer_(importer) {}

  Map owned_;
  Map local_;
  Teuchos::RCP<const Import> importer_;
  std::vector<Place<Matrix>> ghosts_;
};

}  // namespace weft::detail::distributed
