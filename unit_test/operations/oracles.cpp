#include "oracles.hpp"

#include <map>

namespace weft::test {

Triplets triplets_of(const HostMatrix& a) {
  Triplets triplets;
  for (Index i = 0; i < a.num_rows; ++i) {
    for (const Entry& entry : a.row(i)) triplets.push_back({i, entry.column, entry.value});
  }
  return triplets;
}

HostMatrix summed(Index num_rows, Index num_cols, const Triplets& triplets) {
  std::vector<std::map<Index, Value>> sums(num_rows);
  for (const Triplet& t : triplets) sums.at(t.row)[t.column] += t.value;
  std::vector<Row> rows(num_rows);
  for (Index i = 0; i < num_rows; ++i) {
    for (const auto& [column, value] : sums[i]) rows[i].push_back({column, value});
  }
  return from_rows(num_cols, rows);
}

HostMatrix merged(const HostMatrix& a) {
  return summed(a.num_rows, a.num_cols, triplets_of(a));
}

HostMatrix rewritten(const HostMatrix& a, const std::function<bool(Triplet&)>& change) {
  Triplets kept;
  for (Triplet t : triplets_of(merged(a))) {
    if (change(t)) kept.push_back(t);
  }
  return summed(a.num_rows, a.num_cols, kept);
}

HostMatrix as_blocks(const HostMatrix& a, Index height, Index width) {
  std::map<std::pair<Index, Index>, std::vector<Value>> blocks;
  for (const Triplet& t : triplets_of(a)) {
    auto& block = blocks[{t.row / height, t.column / width}];
    block.resize(height * width);
    block[t.row % height * width + t.column % width] += t.value;
  }
  Triplets places;
  std::vector<Value> values;
  for (const auto& [place, block] : blocks) {
    places.push_back({place.first, place.second, 0});
    values.insert(values.end(), block.begin(), block.end());
  }
  HostMatrix result = summed(a.num_rows / height, a.num_cols / width, places);
  result.values = values;
  return result;
}

HostMatrix from_blocks(const HostMatrix& blocks, Index height, Index width) {
  Triplets triplets;
  auto value = blocks.values.begin();
  for (const Triplet& block : triplets_of(blocks)) {
    for (Index e = 0; e < height * width; ++e) {
      triplets.push_back(
          {block.row * height + e / width, block.column * width + e % width, *value++});
    }
  }
  return summed(blocks.num_rows * height, blocks.num_cols * width, triplets);
}

}  // namespace weft::test
