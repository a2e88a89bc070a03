// A GPU's solver for systems that are too few, or laid out wrongly, for a thread each.
//
// A team takes a tile: the same run of *pieces* from a few systems, a piece to a thread. The thread
// reduces its rows to a segment in registers, and the team joins the segments in a binary tree in
// scratch. If the tile holds whole systems it closes them and goes back down the tree, so each
// number is read once. Otherwise the tile's segment becomes a piece of the level above, and a later
// launch repeats the reduction and goes down from the ends found there. No team waits for another.
#pragma once

#include <weft/banded/segments.hpp>

namespace weft::detail::banded {

/// How one level is cut into tiles.
struct Tiling {
  std::int64_t pieces;      ///< Of each system.
  std::int64_t piece_rows;  ///< The rows of the matrix that a piece stands for.
  int piece_bits;           ///< A tile has 2^piece_bits pieces of each of 2^system_bits systems.
  int system_bits;
  bool interleaved;  ///< Whether neighbouring threads take neighbouring systems.

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t tiles() const {
    return ((pieces - 1) >> piece_bits) + 1;
  }
  int threads() const { return 1 << (piece_bits + system_bits); }
};

template <class Rules>
struct Tiles {
  using Scalar = typename Rules::Scalar;
  using Segment = typename Rules::Segment;
  using Joint = typename Rules::Joint;
  static constexpr int half = Rules::half;
  static constexpr int length = Rules::length;
  static constexpr int leaf_bits = log2_of(length);
  using Edge = banded::Edge<Scalar, half>;
  using Ends = banded::Ends<Scalar, half>;
  static constexpr int resident_teams = sizeof(Scalar) * half > 8 ? 1 : 2;

  /// A piece of an upper level holds its segment on the way up, and its ends on the way down.
  struct Piece {
    Segment segment;
    Ends ends;
  };

  Systems<Scalar, half> systems;
  Tiling tiling;
  Piece* pieces;  ///< Null at the lowest level, whose pieces are rows.
  Piece* above;   ///< Null if the tiles hold whole systems.
  bool descends;

  /// A thread's slot in scratch holds its segment, then the joint at its left edge, then that edge.
  /// A system's first slot ends up with both its ends. The odd size and the gaps spread every
  /// level's accesses over the banks.
  static constexpr int slot_size =
      int(greater(sizeof(Segment), sizeof(Joint)) / sizeof(Scalar)) | 1;
  static constexpr int bank_bits = log2_of(128 / sizeof(Scalar));
  static_assert(slot_size > length, "The slots' memory also serves to transpose the leaves");

  KOKKOS_FORCEINLINE_FUNCTION static constexpr int slot_start(int slot) {
    return slot * slot_size + (slot >> bank_bits);
  }
  static int scratch_bytes(int threads) { return slot_start(threads) * int(sizeof(Scalar)); }

  /// A slot changes its type, so it is only ever touched as scalars.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T read(const Scalar* slot) {
    Scalar numbers[sizeof(T) / sizeof(Scalar)];
    WEFT_UNROLL
    for (Scalar& number : numbers) number = *slot++;
    T value;
    memcpy(static_cast<void*>(&value), numbers, sizeof(T));
    return value;
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static void write(Scalar* slot, const T& value) {
    Scalar numbers[sizeof(T) / sizeof(Scalar)];
    memcpy(static_cast<void*>(numbers), &value, sizeof(T));
    WEFT_UNROLL
    for (const Scalar& number : numbers) *slot++ = number;
  }

  template <class Team>
  struct Tile {
    const Team& team;
    std::int64_t first_system, index, first_piece;
    int num_systems, num_pieces, piece_bits;

    KOKKOS_FORCEINLINE_FUNCTION Scalar* slot(int system, int piece) const {
      return scratch_at<Scalar>(team, 0) + slot_start((system << piece_bits) + piece);
    }

    /// Of the segment from piece `begin` up to `end`, once the edges there are known.
    KOKKOS_FORCEINLINE_FUNCTION Ends ends(int system, int begin, int end) const {
      return {read<Edge>(slot(system, begin)),
              read<Edge>(end < num_pieces ? slot(system, end) : slot(system, 0) + 2 * half)};
    }

    /// Calls visit(system, left piece, right piece) if this thread has a join on a level of the
    /// tree. The joins go to the first threads, so that whole warps rest.
    template <class Visit>
    KOKKOS_FORCEINLINE_FUNCTION void with_join(int level, const Visit& visit) const {
      const int bits = piece_bits - level - 1;
      const int system = thread_of(team) >> bits;
      const int left = (thread_of(team) & ((1 << bits) - 1)) << (level + 1);
      const int right = left + (1 << level);
      if (system < num_systems && right < num_pieces) visit(system, left, right);
      team.barrier();
    }
  };

  /// Calls visit(j, system, row) for the rows that a thread moves to or from memory. With
  /// interleaved systems they are its leaf's. Otherwise its warp moves the warp's leaves side by
  /// side. A place outside the batch has a row past the end.
  template <class Team, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_row(const Tile<Team>& tile, int slot,
                                                const Visit& visit) const {
    const int row_bits = tiling.piece_bits + leaf_bits;
    const int first = tiling.interleaved
                          ? slot * length
                          : tile.team.warp() * Team::width * length + tile.team.lane();
    WEFT_UNROLL
    for (int j = 0; j < length; ++j) {
      const int place = first + j * (tiling.interleaved ? 1 : Team::width);
      const int system = place >> row_bits;
      const std::int64_t row = tile.first_piece * length + (place & ((1 << row_bits) - 1));
      visit(j, tile.first_system + system, system < tile.num_systems ? row : systems.rows());
    }
  }

  /// Takes a warp's numbers from side by side to a leaf a lane, or back.
  template <bool to_leaves, class Team, class Element>
  KOKKOS_FORCEINLINE_FUNCTION static void transpose(const Team& team, const Element& element) {
    Scalar* buffer = scratch_at<Scalar>(team, 0) + team.warp() * Team::width * (length + 1);
    const auto at = [&](bool in_leaves, int j) -> Scalar& {
      const int place = in_leaves ? team.lane() * length + j : j * Team::width + team.lane();
      return buffer[place + (place >> bank_bits)];
    };
    WEFT_UNROLL
    for (int j = 0; j < length; ++j) at(!to_leaves, j) = element(j);
    team.sync();
    WEFT_UNROLL
    for (int j = 0; j < length; ++j) element(j) = at(to_leaves, j);
    team.sync();
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void join_all(const Tile<Team>& tile, FaultKey& fault) const {
    for (int level = 0; 1 << level < tile.num_pieces; ++level) {
      tile.with_join(level, [&](int system, int left, int right) {
        auto joined = read<Segment>(tile.slot(system, left));
        Joint joint{};
        const int zero = Rules::join(joined, read<Segment>(tile.slot(system, right)), joint);
        write(tile.slot(system, left), joined);
        write(tile.slot(system, right), joint);
        if (zero == sound) return;
        const std::int64_t edge = (tile.first_piece + right) * tiling.piece_rows - half;
        systems.note_zero_pivot(tile.first_system + system, edge + zero, fault);
      });
    }
  }

  /// The top of the tree: hands the tile's segment up, or finds its ends.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void turn(const Tile<Team>& tile, FaultKey& fault) const {
    const int system = thread_of(tile.team);
    if (system >= tile.num_systems) return;
    const std::int64_t parent = (tile.first_system + system) * tiling.tiles() + tile.index;
    const auto segment = read<Segment>(tile.slot(system, 0));
    Ends ends;
    if (!descends) {
      above[parent].segment = segment;
      return;
    }
    if (above != nullptr) {
      ends = above[parent].ends;
    } else if (const int zero = Rules::close(segment, ends); zero != sound) {
      const std::int64_t skipped = zero < half ? 0 : round_up(systems.rows(), length) - 2 * half;
      systems.note_zero_pivot(tile.first_system + system, skipped + zero, fault);
    }
    write(tile.slot(system, 0), ends);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void split_all(const Tile<Team>& tile) {
    tile.team.barrier();
    if (tile.num_pieces == 1) return;
    for (int level = highest_bit(tile.num_pieces - 1); level >= 0; --level) {
      tile.with_join(level, [&](int system, int left, int right) {
        Scalar* slot = tile.slot(system, right);
        write(slot, Rules::split(read<Joint>(slot), tile.ends(system, left, 2 * right - left)));
      });
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Tile<Team> tile_of(const Team& team) const {
    // Teams that run together take the same rows, which share lines of cache or a matrix.
    const int across = int((systems.count() - 1) >> tiling.system_bits) + 1;
    const std::int64_t index = team.rank() / across;
    const auto first_system = std::int64_t(team.rank() % across) << tiling.system_bits;
    const std::int64_t first_piece = index << tiling.piece_bits;
    return {team,
            first_system,
            index,
            first_piece,
            int(lesser(systems.count() - first_system, 1 << tiling.system_bits)),
            int(lesser(tiling.pieces - first_piece, 1 << tiling.piece_bits)),
            tiling.piece_bits};
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const Tile<Team> tile = tile_of(team);
    const int thread = thread_of(team);
    const int system =
        tiling.interleaved ? thread & ((1 << tiling.system_bits) - 1) : thread >> tiling.piece_bits;
    const int piece =
        tiling.interleaved ? thread >> tiling.system_bits : thread & ((1 << tiling.piece_bits) - 1);
    const int slot = (system << tiling.piece_bits) + piece;
    const bool live = system < tile.num_systems && piece < tile.num_pieces;
    const auto own_piece = [&]() -> Piece& {
      return pieces[(tile.first_system + system) * tiling.pieces + tile.first_piece + piece];
    };
    FaultKey fault = no_fault;

    typename Rules::Leaf leaf{};
    if (pieces == nullptr) {
      Scalar rows[length][2 * half + 2];
      for_each_row(tile, slot, [&](int j, std::int64_t from, std::int64_t i) {
        systems.load(from, i, rows[j]);
      });
      if (!tiling.interleaved) {
        WEFT_UNROLL
        for (int c = 0; c < 2 * half + 2; ++c) {
          transpose<true>(team, [&](int j) -> Scalar& { return rows[j][c]; });
        }
        team.barrier();
      }
      Segment segment;
      const int zero = Rules::reduce(rows, leaf, segment);
      write(tile.slot(system, piece), segment);
      if (zero != sound) {
        systems.note_zero_pivot(tile.first_system + system,
                                (tile.first_piece + piece) * length + zero, fault);
      }
    } else if (live) {
      write(tile.slot(system, piece), Segment(own_piece().segment));
    }
    team.barrier();
    join_all(tile, fault);
    turn(tile, fault);

    if (descends) {
      split_all(tile);
      Ends ends{};
      if (live) ends = tile.ends(system, piece, piece + 1);
      if (pieces == nullptr) {
        Scalar x[length];
        Rules::expand(leaf, ends, x);
        if (!tiling.interleaved) {
          team.barrier();
          transpose<false>(team, [&](int j) -> Scalar& { return x[j]; });
        }
        for_each_row(tile, slot, [&](int j, std::int64_t to, std::int64_t i) {
          if (i < systems.rows()) systems.store(to, i, x[j], fault);
        });
      } else if (live) {
        own_piece().ends = ends;
      }
    }
    systems.faults.report(team, fault);
  }
};

/// Plans the levels and launches them: up from the rows, and down again.
template <class Rules, class Space>
class TileSolver {
  using Kernel = Tiles<Rules>;
  using Piece = typename Kernel::Piece;
  using Scalar = typename Rules::Scalar;
  static constexpr int width = Team<Space>::width;

 public:
  TileSolver(const Space& exec, const Systems<Scalar, Rules::half>& systems)
      : exec_(exec), systems_(systems) {
    const int limit = Team<Space>::scratch_limit(exec);
    while (Kernel::scratch_bytes(1 << most_bits_) > limit) --most_bits_;
    lowest_ = tile(divide_up(systems.rows(), Rules::length), Rules::length, systems.interleaved());
  }

  bool takes_one_pass() const { return lowest_.tiles() == 1; }

  /// Takes all its workspace before the first launch, so that a failure leaves nothing running.
  void solve(Arena& arena) const {
    std::int64_t pieces = 0;
    for (Tiling level = lowest_; level.tiles() > 1; level = above(level)) pieces += level.tiles();
    solve(lowest_, nullptr, arena.take<Piece>(pieces * systems_.count()));
  }

 private:
  static int bits_for(std::int64_t count) {
    return count <= 1 ? 0 : log2_of(int(lesser<std::int64_t>(count - 1, 1 << 20))) + 1;
  }

  Tiling tile(std::int64_t pieces, std::int64_t piece_rows, bool interleaved) const {
    const int all_systems = bits_for(systems_.count());
    const int whole = bits_for(pieces);
    const int usual = lesser(bits_for(tuning::tile_threads), most_bits_);
    const bool cached = systems_.rows() * systems_.count() <= tuning::cached_rows;
    // The systems that lie side by side in so many bytes, if that matters.
    const auto side = [&](int bytes) {
      if (!interleaved || (cached && whole <= most_bits_)) return 0;
      return lesser(all_systems, bits_for(bytes / int(sizeof(Scalar))));
    };
    int piece_bits = whole;
    if (whole + side(tuning::least_run_bytes) > most_bits_) {
      piece_bits = interleaved ? most_bits_ - side(tuning::good_run_bytes) : usual;
    }
    const int system_bits =
        std::max({lesser(side(tuning::good_run_bytes), most_bits_ - piece_bits),
                  lesser(usual - piece_bits, all_systems), bits_for(width) - piece_bits});
    return {pieces, piece_rows, piece_bits, system_bits, interleaved};
  }

  Tiling above(const Tiling& level) const {
    return tile(level.tiles(), level.piece_rows << level.piece_bits, false);
  }

  void solve(const Tiling& tiling, Piece* pieces, Piece* spare) const {
    const std::int64_t across = divide_up(systems_.count(), 1 << tiling.system_bits);
    const LaunchShape shape{across * tiling.tiles(), tiling.threads() / width,
                            Kernel::scratch_bytes(tiling.threads())};
    Kernel kernel{systems_, tiling, pieces, nullptr, false};
    if (tiling.tiles() > 1) {
      kernel.above = spare;
      Team<Space>::launch(exec_, "weft::banded::reduce_tiles", shape, kernel);
      solve(above(tiling), spare, spare + systems_.count() * tiling.tiles());
    }
    kernel.descends = true;
    Team<Space>::launch(exec_, "weft::banded::solve_tiles", shape, kernel);
  }

  const Space& exec_;
  const Systems<Scalar, Rules::half>& systems_;
  /// Of the most threads in a team.
  int most_bits_ = log2_of(Team<Space>::max_warps * width);
  Tiling lowest_{};
};

}  // namespace weft::detail::banded
