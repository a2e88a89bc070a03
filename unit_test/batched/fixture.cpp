#include "fixture.hpp"

#include <support/recorder.hpp>

#include <algorithm>
#include <cstring>

namespace weft::test {
namespace {

constexpr std::byte nan_byte{0xFF};

/// Calls visit(place in a Dense, place in memory) for each element.
void for_each_place(const Strided& m, const std::function<void(Index, Index)>& visit) {
  Index next = 0;
  for (Index i = 0; i < m.extents[0]; ++i) {
    for (Index j = 0; j < m.extents[1]; ++j) {
      for (Index k = 0; k < m.extents[2]; ++k) {
        visit(next++, i * m.strides[0] + j * m.strides[1] + k * m.strides[2]);
      }
    }
  }
}

}  // namespace

std::vector<BatchedSubject> scalar_subjects() {
  std::vector<BatchedSubject> subjects = batched_subjects();
  const BatchedSubject first = subjects.front();
  std::erase_if(subjects, [&](const BatchedSubject& subject) {
    return subject.offset_size != first.offset_size || subject.ordinal_size != first.ordinal_size;
  });
  return subjects;
}

Value BatchedTest::fraction() {
  constexpr Index steps = 1 << 16;
  const auto part = [&] { return double(random.between(-steps, steps)) / steps; };
  return {part(), subject().complex ? part() : 0};
}

Dense BatchedTest::fractions(Index first, Index second, Index third) {
  Dense m(first, second, third);
  for (Value& value : m.values) value = fraction();
  return m;
}

std::size_t BatchedTest::size_of(Numbers numbers) const {
  return subject().scalar_size / (numbers == Numbers::real && subject().complex ? 2 : 1);
}

Strided BatchedTest::blank(const std::array<Index, 3>& extents, Order order,
                           Numbers numbers) const {
  Strided m{{}, extents, {}};
  Index length = 1;
  for (const int d : order == Order::left ? std::array{0, 1, 2} : std::array{2, 1, 0}) {
    m.strides[d] = length;
    length = length * std::max<Index>(extents[d], 1) + (length == 1 && extents[d] > 1 ? 1 : 0);
  }
  const auto owner = instance->allocate(length * size_of(numbers));
  m.array = {owner, owner.get(), length};
  instance->write(m.array.data, Bytes(length * size_of(numbers), nan_byte));
  return m;
}

Strided BatchedTest::upload(const Dense& m, Order order) const {
  Strided stored = blank(m.extents, order);
  const std::size_t size = subject().scalar_size;
  const Bytes packed = subject().encode(m.values);
  Bytes bytes(stored.array.length * size, nan_byte);
  for_each_place(stored, [&](Index from, Index to) {
    std::memcpy(&bytes[to * size], &packed[from * size], size);
  });
  instance->write(stored.array.data, bytes);
  return stored;
}

Dense BatchedTest::download(const Strided& m, Numbers numbers) const {
  Dense result(m.extents[0], m.extents[1], m.extents[2]);
  const std::size_t size = size_of(numbers);
  Bytes bytes = instance->read(m.array.data, m.array.length * size);
  Bytes packed(result.values.size() * subject().scalar_size);
  for_each_place(m, [&](Index to, Index from) {
    std::memcpy(&packed[to * subject().scalar_size], &bytes[from * size], size);
    std::fill_n(&bytes[from * size], size, nan_byte);
  });
  EXPECT_EQ(std::ranges::count(bytes, nan_byte), std::ssize(bytes)) << "the padding was written";
  result.values = subject().decode(packed);
  return result;
}

void BatchedTest::expect_clean_repeat(const std::function<void()>& call) const {
  call();
  const Recorder recorder;
  call();
  // Kokkos reports an empty allocation of team scratch with each launch on Cuda.
  for (const auto& event : recorder.allocations) EXPECT_EQ(event.bytes, 0U) << event.label;
  EXPECT_TRUE(subject().simulated || !recorder.kernels.empty());
  for (const auto& event : recorder.kernels) {
    EXPECT_TRUE(event.label.starts_with("weft::")) << event.label;
    EXPECT_EQ(event.instance, instance->id()) << event.label;
  }
  for (const auto& event : recorder.fences)
    EXPECT_EQ(event.instance, instance->id()) << event.label;
}

}  // namespace weft::test
