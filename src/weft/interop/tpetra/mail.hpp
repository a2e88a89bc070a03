// The messages that carry rows along the route of an Import or Export, through its Distributor.
//
// A pattern travels as a dictionary of the columns that the receiver has not yet been told of, and
// a small code for each entry. Global numbers and owners are thus looked up once a column, not once
// an entry. A code counts back from the dictionary's end, so the receiver can join the dictionaries
// of all senders.
#pragma once

#include <weft/interop/tpetra/axis.hpp>

#include <Tpetra_Details_Behavior.hpp>
#include <Tpetra_Distributor.hpp>

#include <limits>

namespace weft::detail::distributed {

/// The base of Import and Export.
template <class Matrix>
using Route = Tpetra::Details::Transfer<Ordinal<Matrix>, typename Matrix::global_ordinal_type,
                                        typename Matrix::node_type>;

/// The entries of received rows, as positions in `columns`.
template <class Matrix>
struct Delivery {
  std::vector<Ordinal<Matrix>> entries;
  std::vector<Place<Matrix>> columns;
};

template <class Matrix>
class Mail {
  using Column = Ordinal<Matrix>;
  using Global = typename Matrix::global_ordinal_type;
  using Values = Array<Matrix, Scalar<Matrix>>;
  using Memory = typename Values::memory_space;
  /// The memory that MPI may be given, which is never managed memory.
  using Direct =
      Tpetra::Details::DefaultTypes::comm_buffer_memory_space<typename Values::device_type>;
  using Counts = std::vector<std::size_t>;

 public:
  explicit Mail(Teuchos::RCP<const Route<Matrix>> route) : route_(std::move(route)) {}

  /// Call it for each of the route's export rows, in order.
  void add_row(std::size_t length) { sent_.add(length); }
  std::size_t num_sent() const { return sent_.total; }
  std::size_t num_received() const { return received_.total; }
  const Counts& received_lengths() const { return received_.lengths; }

  /// `entries` is on the host and holds the rows added. Collective.
  Delivery<Matrix> send_patterns(Team& team, const Column* entries, const Places<Matrix>& places,
                                 const typename Matrix::map_type& domain) {
    Patterns out, in;
    team.attempt([&] {
      sent_.check_size();
      encode(entries, places, domain, out);
      in.sizes.resize(2 * route_->getNumRemoteIDs());
    });
    team.agree();
    route_->getDistributor().doPostsAndWaits(view_of(out.sizes), 2, view_of(in.sizes));

    team.attempt([&] {
      for (std::size_t k = 0; k < in.sizes.size(); k += 2) {
        received_.add(in.sizes[k]);
        in.words.add(in.sizes[k + 1]);
      }
      received_.check_size();
      in.codes.resize(received_.total);
      in.dictionary.resize(in.words.total);
      if (!sends_directly()) {
        staged_ = allocate<Staged>("weft::tpetra::staged_values", num_sent() + num_received());
      }
    });
    team.agree();
    exchange(view_of(out.codes), sent_, view_of(in.codes), received_);
    exchange(view_of(out.dictionary), out.words, view_of(in.dictionary), in.words);

    Delivery<Matrix> delivery;
    team.attempt([&] { delivery = decode(in, domain); });
    return delivery;
  }

  /// Every rank takes part, even after a fault of its own.
  void send_values(const Values& out, const Values& in) const {
    if constexpr (std::is_same_v<Memory, Direct>) {
      if (staged_.size() == 0) {
        Space<Matrix>().fence("weft::tpetra::send_values");
        return exchange(out, sent_, in, received_);
      }
    }
    const Staged staged_out = part(staged_, 0, num_sent());
    const Staged staged_in = part(staged_, num_sent(), num_received());
    copy_and_wait<Space<Matrix>>(staged_out, out);
    exchange(staged_out, sent_, staged_in, received_);
    copy_and_wait<Space<Matrix>>(in, staged_in);
  }

 private:
  using Staged = Kokkos::View<Scalar<Matrix>*, Kokkos::HostSpace>;

  struct Rows {
    Counts lengths;
    std::size_t total = 0;

    void add(std::size_t length) {
      lengths.push_back(length);
      total += length;
    }

    /// MPI counts a message's bytes in an int, and Tpetra would throw on two ranks only. The
    /// largest part of an entry is its column's two words in the dictionary.
    void check_size() const {
      constexpr std::size_t most = std::numeric_limits<int>::max() / (2 * sizeof(Global));
      if (total <= most) return;
      throw Error(ErrorCode::index_overflow, with_commas(std::int64_t(total)) +
                                                 " entries would pass to or from other ranks, " +
                                                 "but the most is " + with_commas(most) +
                                                 "; use more ranks");
    }
  };

  struct Patterns {
    Counts sizes;  ///< For each row its entries, then its words.
    std::vector<Column> codes;
    std::vector<Global> dictionary;  ///< Two words a column: the owner and the global number.
    Rows words;
  };

  static bool sends_directly() {
    return std::is_same_v<Memory, Kokkos::HostSpace> ||
           (std::is_same_v<Memory, Direct> && Tpetra::Details::Behavior::assumeMpiIsGPUAware());
  }

  template <class View>
  void exchange(const View& out, const Rows& sent, const View& in, const Rows& received) const {
    using Lengths = Teuchos::ArrayView<const std::size_t>;
    route_->getDistributor().doPostsAndWaits(out, Lengths(sent.lengths), in,
                                             Lengths(received.lengths));
  }

  void encode(const Column* entries, const Places<Matrix>& places,
              const typename Matrix::map_type& domain, Patterns& out) const {
    if (sent_.lengths.empty()) return;
    const int rank = domain.getComm()->getRank();
    const auto receivers = route_->getExportPIDs();
    // A column's position in the dictionary, from 1. Up to `stale` they went to other receivers.
    std::vector<Column> positions(places.size(), 0);
    Column size = 0, stale = 0;
    out.codes.resize(sent_.total);
    Column* codes = out.codes.data();
    for (std::size_t row = 0; row < sent_.lengths.size(); ++row) {
      if (row > 0 && receivers[row] != receivers[row - 1]) stale = size;
      const std::size_t length = sent_.lengths[row];
      for (std::size_t k = 0; k < length; ++k) {
        Column& position = positions[entries[k]];
        if (position <= stale) {
          position = ++size;
          const auto [owner, id] = places[entries[k]];
          const bool own = owner == Place<Matrix>::here;
          out.dictionary.push_back(own ? rank : owner);
          out.dictionary.push_back(own ? domain.getGlobalElement(Column(id)) : id);
        }
        codes[k] = position;
      }
      for (std::size_t k = 0; k < length; ++k) codes[k] = size - codes[k];
      out.words.add(out.dictionary.size() - out.words.total);
      out.sizes.insert(out.sizes.end(), {length, out.words.lengths.back()});
      entries += length;
      codes += length;
    }
  }

  Delivery<Matrix> decode(Patterns& in, const typename Matrix::map_type& domain) const {
    const int rank = domain.getComm()->getRank();
    Delivery<Matrix> delivery{std::move(in.codes), {}};
    for (std::size_t k = 0; k < in.dictionary.size(); k += 2) {
      const auto owner = int(in.dictionary[k]);
      const Global id = in.dictionary[k + 1];
      delivery.columns.push_back(
          owner == rank ? Place<Matrix>{Place<Matrix>::here, domain.getLocalElement(id)}
                        : Place<Matrix>{owner, id});
    }
    Column* entry = delivery.entries.data();
    Column last = -1;
    for (std::size_t row = 0; row < received_.lengths.size(); ++row) {
      last += Column(in.words.lengths[row] / 2);
      for (const Column* end = entry + received_.lengths[row]; entry < end; ++entry) {
        *entry = last - *entry;
      }
    }
    return delivery;
  }

  Teuchos::RCP<const Route<Matrix>> route_;
  Rows sent_;
  Rows received_;
  Staged staged_;
};

}  // namespace weft::detail::distributed
