// Ranks the columns of a row of any size with one team.
//
// The products are read again for each level of the rank tree, and once more to hand out their
// slots. A row whose tree outgrows scratch is taken in windows of columns, from left to right.
#pragma once

#include <weft/spgemm/gpu/rank_tree.hpp>
#include <weft/spgemm/gpu/strips.hpp>

namespace weft::detail::gpu {

struct RankerSetup {
  int warps;
  int capacity;    ///< Nodes of the rank tree.
  int strip_bits;  ///< A strip has up to 2^strip_bits products, so a warp may take several at once.
  int batch;       ///< Segments staged at a time.
  int staging_bytes;

  int scratch_bytes() const { return staging_bytes + capacity * RankNodes::node_bytes; }
};

/// For rows of up to `most_products`, whose segments have about `mean_length` entries.
template <class Space, class Offset, class Ordinal>
RankerSetup ranker_setup(const Space& exec, const RawPattern<Offset, Ordinal>& b, int warps,
                         std::int64_t most_products, std::int64_t mean_length) {
  constexpr int width = Team<Space>::width;
  constexpr std::int64_t least_nodes = 128;  // Room for a path through the deepest tree.
  warps = std::min(warps, Team<Space>::max_warps);
  const int staging = StagedStrips<Offset>::scratch_bytes(warps * width);
  const std::int64_t room = (Team<Space>::scratch_limit(exec) - staging) / RankNodes::node_bytes;
  const std::int64_t flat = (b.num_cols >> level_bits) + 1;
  const auto capacity =
      int(std::max(least_nodes, std::min({room, flat + 3, most_products * 3 / 2}))) / 4 * 4;
  const auto lanes = int(std::min<std::int64_t>(
      width, std::max<std::int64_t>(2 * mean_length - 1, tuning::walk_depth)));
  // An int must count the strips of a batch, though each segment may be all of B.
  const auto batch = std::clamp<std::int64_t>(
      largest<int> / divide_up<std::int64_t>(b.nnz, 1 << log2_of(lanes)), 1, warps * width);
  return {warps, capacity, log2_of(lanes),
          most_products < largest<int> ? warps * width : int(batch), staging};
}

template <class Team, class Offset, class Ordinal>
class RowRanker {
  using Key = std::make_unsigned_t<Ordinal>;

 public:
  /// Unless B's rows are `sorted`, every window reads all products.
  KOKKOS_INLINE_FUNCTION RowRanker(const Team& team, const Operands<Offset, Ordinal>& operands,
                                   bool sorted, const RankerSetup& setup, std::int64_t row)
      : team_(team),
        operands_(operands),
        sorted_(sorted),
        setup_(setup),
        a_begin_(operands.a.row_map[row]),
        a_length_(operands.a.row_map[row + 1] - a_begin_),
        strips_(team, setup.strip_bits),
        nodes_(
            scratch_at<std::uint32_t>(team, StagedStrips<Offset>::scratch_bytes(threads_of(team))),
            setup.capacity) {
    find_span();
  }

  /// Returns the row's slot count. For each window, `opened(slots so far, whether it is the last)`
  /// says whether to call `visit(index in the map, column, slot)` for its products.
  template <class Opened, class Visit>
  KOKKOS_INLINE_FUNCTION Ordinal rank(Opened opened, Visit visit) {
    if (first_ > last_) return 0;
    const Key flat_width = Key(setup_.capacity) << level_bits;  // One level, which always fits.
    Key width = Key(last_ - first_) + 1;
    Ordinal count = 0;
    for (low_ = first_;;) {
      last_key_ = lesser(width - 1, Key(last_ - low_));
      const bool is_last = last_key_ == Key(last_ - low_);
      staged_ = false;
      const int slots = build_tree();
      if (slots < 0) {
        width = greater((last_key_ + 1) / Key(-slots), flat_width);
        continue;
      }
      if (opened(count + slots, is_last)) {
        walk(-level_bits, [&](unsigned index, Key key, unsigned slot) {
          visit(index, Ordinal(low_ + Ordinal(key)), Ordinal(count + Ordinal(slot)));
        });
      }
      count += slots;
      if (is_last) return count;
      low_ += Ordinal(last_key_ + 1);
      if (slots < setup_.capacity / 3 && width <= Key(last_ - low_)) width *= 2;
    }
  }

 private:
  KOKKOS_INLINE_FUNCTION void find_span() {
    first_ = 0;
    last_ = operands_.b.num_cols - 1;
    if (!sorted_ || (last_ >> level_bits) < lesser(setup_.capacity, 8 * threads_of(team_))) return;
    first_ = largest<Ordinal>;
    last_ = -1;
    for (std::int64_t s = thread_of(team_); s < a_length_; s += threads_of(team_)) {
      const auto segment = operands_.segment(a_begin_ + Offset(s), a_begin_);
      if (segment.mapped() == 0) continue;
      first_ = lesser(first_, operands_.b.entries[segment.begin]);
      last_ = greater(last_, operands_.b.entries[segment.begin + segment.length - 1]);
    }
    first_ = team_reduce(team_, first_, Least());
    last_ = team_reduce(team_, last_, Greatest());
  }

  /// Returns the window's slots; or, if the tree does not fit, minus the parts to cut it into.
  KOKKOS_INLINE_FUNCTION int build_tree() {
    const bool flat = (last_key_ >> level_bits) < Key(setup_.capacity);
    top_shift_ = flat ? 0 : top_shift(last_key_, setup_.capacity / 3);
    int begin = 0;
    int count = int(last_key_ >> top_shift_ >> level_bits) + 1;
    for (int shift = top_shift_; shift >= 0; shift -= level_bits) {
      const int end = begin + RankNodes::padded(count);
      if (end > setup_.capacity) return -(end / setup_.capacity + 1);
      team_.barrier();
      nodes_.clear(begin, count, thread_of(team_), threads_of(team_));
      team_.barrier();
      walk(shift, [&](unsigned /*index*/, Key key, unsigned node) {
        team_.scratch_or(nodes_.bits(node), RankNodes::bit(key >> shift));
      });
      team_.barrier();
      // All levels share one array, so ranks above the last level count from the next one's start.
      count = nodes_.count_level(begin, count, thread_of(team_), threads_of(team_), [&](int bits) {
        const Prefix<int> prefix = team_scan(team_, bits);
        return Prefix<int>{prefix.before + (shift > 0 ? end : 0), prefix.total};
      });
      begin = end;
    }
    team_.barrier();
    return count;
  }

  /// Stages the parts that lie in the window, of the segments from `first` on.
  KOKKOS_INLINE_FUNCTION void stage(std::int64_t first, unsigned& mapped) {
    const int batch = int(lesser<std::int64_t>(a_length_ - first, setup_.batch));
    const auto segment =
        thread_of(team_) < batch
            ? operands_.segment(a_begin_ + Offset(first) + thread_of(team_), a_begin_)
            : Segment<Offset>();
    const Ordinal* columns = operands_.b.entries + segment.begin;
    const Ordinal high = low_ + Ordinal(last_key_);
    Offset from = 0;
    Offset to = segment.mapped();
    if (sorted_ && low_ > first_) from = count_below(columns, to, low_);
    if (sorted_ && high < last_) to = from + count_below(columns + from, to - from, high + 1);
    strips_.stage(team_, batch, segment, from, to, mapped);
  }

  /// Calls visit(index in the map, column less the window's first, node) for the window's products.
  /// The node is the one that holds the column on the level at `shift`; below the last, its slot.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void walk(int shift, Visit visit) {
    unsigned mapped = 0;
    for (std::int64_t first = 0; first < a_length_; first += setup_.batch) {
      if (!staged_) stage(first, mapped);
      staged_ = a_length_ <= setup_.batch;
      const int share = divide_up(strips_.count(), team_.warps());
      const int end = lesser((team_.warp() + 1) * share, strips_.count());
      for (int strip = team_.warp() * share; strip < end; strip += Team::width) {
        const int own = strip + team_.lane();
        walk_strips(own < end ? strips_.find(own, strips_.segment_of(own)) : Strip<Offset>(),
                    lesser(end - strip, Team::width), shift, visit);
      }
    }
  }

  /// The first `count` lanes each bring a strip.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void walk_strips(Strip<Offset> own, int count, int shift,
                                               Visit visit) const {
    constexpr int depth = lesser(tuning::walk_depth, Team::width);
    const int groups = Team::width >> setup_.strip_bits;
    const int group = team_.lane() >> setup_.strip_bits;
    const auto member = unsigned(team_.lane() - (group << setup_.strip_bits));
    WEFT_KEEP_ROLLED
    for (int first = 0; first < count; first += groups * depth) {
      Strip<Offset> strips[depth];
      Key keys[depth];
      unsigned nodes[depth];
      bool present[depth];
      WEFT_UNROLL
      for (int d = 0; d < depth; ++d) {
        strips[d] = team_.shuffle(own, first + d * groups + group);
        present[d] = member < strips[d].length();
        keys[d] = Key(operands_.b.entries[strips[d].begin + (present[d] ? member : 0)]);
      }
      WEFT_UNROLL
      for (int d = 0; d < depth; ++d) {
        keys[d] -= Key(low_);
        present[d] = present[d] && (sorted_ || keys[d] <= last_key_);
        nodes[d] = unsigned(keys[d] >> top_shift_ >> level_bits);
      }
      WEFT_KEEP_ROLLED
      for (int level = top_shift_; level > shift; level -= level_bits) {
        WEFT_UNROLL
        for (int d = 0; d < depth; ++d) {
          nodes[d] = nodes_.rank(present[d] ? nodes[d] : 0, keys[d] >> level);
        }
      }
      WEFT_UNROLL
      for (int d = 0; d < depth; ++d) {
        if (present[d]) visit(strips[d].map_index() + member, keys[d], nodes[d]);
      }
    }
  }

  const Team& team_;
  const Operands<Offset, Ordinal>& operands_;
  bool sorted_;
  const RankerSetup& setup_;
  Offset a_begin_, a_length_;
  StagedStrips<Offset> strips_;
  RankNodes nodes_;
  Ordinal first_ = 0, last_ = 0;  // The row's columns lie between these.
  Ordinal low_ = 0;               // The window is low_ through low_ + last_key_.
  Key last_key_ = 0;
  int top_shift_ = 0;
  bool staged_ = false;
};

}  // namespace weft::detail::gpu
