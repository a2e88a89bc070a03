// Makes an error on one rank an error on all. A rank that fails notes the fault and skips its local
// work, but stays in step; the ranks agree before any message whose size depends on that work.
#pragma once

#include <weft/core/error.hpp>

#include <Teuchos_CommHelpers.hpp>

#include <array>
#include <optional>
#include <string>
#include <utility>

namespace weft::detail::distributed {

class Team {
 public:
  using Comm = Teuchos::RCP<const Teuchos::Comm<int>>;

  explicit Team(Comm comm) : comm_(std::move(comm)) {}

  const Comm& comm() const { return comm_; }

  /// Runs work that does not communicate, unless this rank has already failed.
  template <class Work>
  void attempt(const Work& work) {
    if (fault_) return;
    try {
      work();
    } catch (...) {
      note_fault();
    }
  }

  /// Throws the lowest failed rank's error on every rank. Otherwise returns whether all vote yes.
  bool agree(bool vote = true) {
    const std::array<int, 2> mine{fault_ ? comm_->getRank() : comm_->getSize(), vote ? 1 : 0};
    std::array<int, 2> least = mine;
    if (comm_->getSize() > 1) {
      Teuchos::reduceAll(*comm_, Teuchos::REDUCE_MIN, 2, mine.data(), least.data());
    }
    if (least[0] < comm_->getSize()) throw_fault_of(least[0]);
    return least[1] == 1;
  }

 private:
  void note_fault() {
    try {
      rethrow_from(("on rank " + std::to_string(comm_->getRank())).c_str());
    } catch (const Error& error) {
      fault_ = error;
    }
  }

  [[noreturn]] void throw_fault_of(int rank) const {
    std::string message = fault_ ? fault_->what() : "";
    std::array<int, 2> header{fault_ ? int(fault_->code()) : 0, int(message.size())};
    Teuchos::broadcast(*comm_, rank, 2, header.data());
    message.resize(std::size_t(header[1]));
    Teuchos::broadcast(*comm_, rank, header[1], message.data());
    throw Error(ErrorCode(header[0]), message);
  }

  Comm comm_;
  std::optional<Error> fault_;
};

}  // namespace weft::detail::distributed
