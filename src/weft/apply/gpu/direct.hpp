// A sparse matrix times several dense columns, or a matrix of blocks times any, with a warp for
// each task and no scratch, which leaves the cache to the dense rows that neighbours share.
//
// The warp splits its lanes three ways: over dense columns, over rows, and where those are few
// over a row's entries. The lanes of that last split are the row's *members*.
#pragma once

#include <weft/apply/gpu/pack.hpp>
#include <weft/apply/gpu/product.hpp>
#include <weft/apply/gpu/split.hpp>
#include <weft/core/lane_copies.hpp>

namespace weft::detail::applying {

/// The dense columns that a lane holds.
enum class Reach {
  pack,           ///< One pack, where a row has few.
  packs,          ///< Two, with the entries loaded once for all lanes of a member.
  strided,        ///< Single elements, for any layout.
  blocks,         ///< The same, for a matrix of blocks.
  blocks_vector,  ///< The only column, for such a matrix.
};

template <class Scalar, class Offset, class Ordinal, Reach reach>
struct MultiplyDirect {
  static constexpr bool packed = reach == Reach::pack || reach == Reach::packs;
  static constexpr bool blocked = reach == Reach::blocks || reach == Reach::blocks_vector;
  /// A lane makes `loads` loads of `count` elements from each of `depth` dense rows at once.
  static constexpr int count = packed ? pack_size<Scalar> : 1;
  static constexpr int loads = reach == Reach::packs                               ? 2
                               : reach == Reach::strided || reach == Reach::blocks ? 4
                                                                                   : 1;
  static constexpr int depth = reach == Reach::blocks ? 2 : reach == Reach::strided ? 3 : 4;
  /// The kernel waits on its loads, so as many warps as these leave registers for.
  static constexpr int resident_teams = (reach == Reach::pack     ? 5
                                         : reach == Reach::blocks ? 3
                                                                  : 4) -
                                        (sizeof(Scalar) > 8 || sizeof(Offset) > 4 ? 1 : 0);
  using Elements = Pack<Scalar, count>;
  using Sums = Elements[loads];

  Product<Scalar, Offset, Ordinal> product;
  Split split;
  bool packed_y;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const std::int64_t t = global_warp(team);
    if (t >= product.tasks.count) return;
    const Task task = load_whole(product.tasks.list + t);
    const auto& a = product.a;
    if (!blocked) product.fetch_first_entries(team, task);
    bool faulty = t == 0 && !a.has_sound_ends();
    const int warp_bits = log2_of(Team::width) - split.column_bits;
    const int bits =
        warp_bits - greater(lesser(bits_for(task.rows) - split.pass_bits, warp_bits), 0);
    const int member = (team.lane() >> split.column_bits) & ((1 << bits) - 1);
    const int own_column = (team.lane() & ((1 << split.column_bits) - 1)) * count;
    WEFT_KEEP_ROLLED
    for (int done = 0; done < task.rows; done += 1 << (warp_bits - bits)) {
      const int r = done + (team.lane() >> (split.column_bits + bits));
      const std::int64_t row = task.first_row + r;
      const std::int64_t stored = blocked ? a.stored_row(row) : row;
      auto span = r < task.rows ? a.span(stored, faulty) : typename Rows<Offset, Ordinal>::Span();
      task.narrow_to_part(span.begin, span.end);
      WEFT_KEEP_ROLLED
      for (int first = 0; first < int(product.job.y.num_cols);
           first += loads * count << split.column_bits) {
        const int column = first + own_column;
        Sums sums{};
        if constexpr (reach == Reach::packs) {
          add_shared(team, span.begin, span.end - span.begin, member, bits, column, sums, faulty);
        } else {
          add(span.begin, span.end - span.begin - member, member, bits,
              int(row - stored * a.block.height), column, sums, faulty);
        }
        join(team, bits, sums);
        if (r < task.rows && member == 0) write(task, t, row, column, sums);
      }
    }
    product.finish(team, faulty);
  }

  KOKKOS_FORCEINLINE_FUNCTION int column_of(int column, int load) const {
    return column + (load * count << split.column_bits);
  }

  /// Adds values[d] times the dense row rows[d], for each of these that is not negative.
  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION void add_terms(const Index (&rows)[depth],
                                             const Scalar (&values)[depth], int column,
                                             Sums& sums) const {
    const auto& x = product.job.x;
    // Packed rows are near enough for a cheaper multiplication.
    const std::int64_t stride = packed ? int(x.row_stride) : x.row_stride;
    Elements factors[depth][loads] = {};
    WEFT_UNROLL
    for (int load = 0; load < loads; ++load) {
      const int c = column_of(column, load);
      const Scalar* start = x.data + (packed ? c : c * x.col_stride);
      WEFT_UNROLL
      for (int d = 0; d < depth; ++d) {
        if (rows[d] >= 0 && c < int(x.num_cols))
          factors[d][load] = Elements::load(start + rows[d] * stride);
      }
    }
    WEFT_UNROLL
    for (int d = 0; d < depth; ++d) {
      const Scalar value = conjugate_if(product.conjugated, values[d]);
      WEFT_UNROLL
      for (int h = 0; h < loads * count; ++h)
        sums[h / count].of[h % count] += value * factors[d][h / count].of[h % count];
    }
  }

  /// A member takes every 2^bits-th entry; `left` of them lie from its first on.
  KOKKOS_FORCEINLINE_FUNCTION void add(Offset begin, Offset left, int member, int bits,
                                       [[maybe_unused]] int row_in_block, int column, Sums& sums,
                                       bool& faulty) const {
    const auto& a = product.a;
    WEFT_KEEP_ROLLED
    for (std::make_unsigned_t<Offset> k = std::make_unsigned_t<Offset>(begin) + member; left > 0;
         left -= depth << bits, k += depth << bits) {
      Ordinal columns[depth];
      Offset sources[depth];
      Scalar values[depth];
      WEFT_UNROLL
      for (int d = 0; d < depth; ++d) {
        const bool exists = d << bits < left;
        sources[d] = Offset(k + (d << bits));
        columns[d] = exists ? a.pattern.entries[sources[d]] : 0;
        if (exists && a.sources != nullptr) sources[d] = a.sources[sources[d]];
        if constexpr (!blocked) values[d] = exists ? product.values[sources[d]] : Scalar();
      }
      WEFT_UNROLL
      for (int d = 0; d < depth; ++d)
        columns[d] = d << bits < left ? a.checked(columns[d], faulty) : -1;
      if constexpr (blocked) {
        const auto [height, width] = a.block;
        WEFT_KEEP_ROLLED
        for (int j = 0; j < width; ++j) {
          const int place =
              a.sources != nullptr ? j * height + row_in_block : row_in_block * width + j;
          std::int64_t rows[depth];
          WEFT_UNROLL
          for (int d = 0; d < depth; ++d) {
            rows[d] = std::int64_t(columns[d]) * width + j;
            values[d] = columns[d] < 0
                            ? Scalar()
                            : product.values[std::int64_t(sources[d]) * (height * width) + place];
          }
          add_terms(rows, values, column, sums);
        }
      } else {
        add_terms(columns, values, column, sums);
      }
    }
  }

  /// A member takes `depth` neighbouring entries at a time, each loaded by one of its lanes.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void add_shared(const Team& team, Offset begin, Offset length,
                                              int member, int bits, int column, Sums& sums,
                                              bool& faulty) const {
    const auto& a = product.a;
    const int own = member * depth + team.lane() % depth;
    auto k = std::make_unsigned_t<Offset>(begin) + own;
    Offset left = length - own;
    Ordinal next_column = 0;
    Scalar next_value{};
    const auto fetch = [&] {
      if (left <= 0) return;
      next_column = a.pattern.entries[k];
      next_value = product.values[a.sources != nullptr ? a.sources[k] : Offset(k)];
    };
    fetch();
    WEFT_KEEP_ROLLED
    while (any_lane(team, left > 0)) {
      const Ordinal own_column = left > 0 ? a.checked(next_column, faulty) : -1;
      const Scalar own_value = left > 0 ? next_value : Scalar();
      k += depth << bits;
      left = greater(left - (depth << bits), 0);
      fetch();
      Ordinal columns[depth];
      Scalar values[depth];
      WEFT_UNROLL
      for (int d = 0; d < depth; ++d) {
        const int lane = team.lane() / depth * depth + d;
        columns[d] = team.shuffle(own_column, lane);
        values[d] = team.shuffle(own_value, lane);
      }
      add_terms(columns, values, column, sums);
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void join(const Team& team, int bits, Sums& sums) const {
    WEFT_KEEP_ROLLED
    for (int step = 1 << split.column_bits; step < 1 << (split.column_bits + bits); step *= 2) {
      WEFT_UNROLL
      for (int h = 0; h < loads * count; ++h) {
        Scalar& sum = sums[h / count].of[h % count];
        sum += team.shuffle(sum, team.lane() ^ step);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(const Task& task, std::int64_t t, std::int64_t row,
                                         int column, const Sums& sums) const {
    const auto& job = product.job;
    WEFT_UNROLL
    for (int load = 0; load < loads; ++load) {
      const int c = column_of(column, load);
      if (c >= int(job.y.num_cols)) return;
      if constexpr (count > 1) {
        if (packed_y && task.parts == 0) {
          Elements y = job.beta == Scalar() ? Elements{} : Elements::load(&job.y(row, c));
          WEFT_UNROLL
          for (int h = 0; h < count; ++h) update(y.of[h], job.alpha, sums[load].of[h], job.beta);
          store_in_passing(reinterpret_cast<Elements*>(&job.y(row, c)), y);
          continue;
        }
      }
      WEFT_UNROLL
      for (int h = 0; h < count; ++h) {
        if (c + h < int(job.y.num_cols)) product.put(task, t, row, c + h, sums[load].of[h]);
      }
    }
  }
};

}  // namespace weft::detail::applying
