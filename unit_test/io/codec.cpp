// The codecs, and the tests of the reader and writer objects, which need the types.
#include <io/codec.hpp>
#include <support/crs_matrix.hpp>
#include <weft/config.hpp>
#include <weft/io.hpp>

#include <shipped_matrices.hpp>

#include <cstring>
#include <future>

namespace weft::test {
namespace {

using detail::MatrixTraits;

/// Takes a device's path through host copies, on more threads than the machine may have.
class PretendDevice final : public detail::Executor {
 public:
  bool on_host() const override { return false; }
  void copy_to_device(void* to, const void* from, std::size_t bytes) const override {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }
  void copy_to_host(void* to, const void* from, std::size_t bytes) const override {
    copy_to_device(to, from, bytes);
  }
  void fence() const override {}
  int num_threads() const override { return 5; }
  void run(const char*, int count, const std::function<void(int)>& task) const override {
    std::vector<std::future<void>> tasks(count);
    for (int t = 0; t < count; ++t) tasks[t] = std::async(std::launch::async, task, t);
    for (auto& each : tasks) each.get();
  }
};

template <class View>
auto download(const View& view) {
  using Space = typename View::execution_space;
  std::vector<typename View::non_const_value_type> host(view.size());
  detail::SpaceExecutor<Space>(Space()).copy_to_host(host.data(), view.data(),
                                                     host.size() * sizeof(host[0]));
  return host;
}

template <class Matrix>
HostMatrix to_host(const Matrix& a) {
  using Traits = MatrixTraits<Matrix>;
  const auto row_map = download(Traits::row_map(a));
  const auto entries = download(Traits::entries(a));
  const auto values = download(a.values);
  return {Traits::num_rows(a),
          Traits::num_cols(a),
          {row_map.begin(), row_map.end()},
          {entries.begin(), entries.end()},
          values_from(values.data(), Index(values.size()))};
}

template <class Matrix>
Matrix from_host(const HostMatrix& a) {
  using Traits = MatrixTraits<Matrix>;
  using Space = typename Traits::Space;
  using Array = detail::ResultStorage::Array;
  const Space exec;
  detail::ViewStorage<Matrix, Space> storage(exec);
  const auto upload = [&](Array array, const auto& host) {
    detail::SpaceExecutor<Space>(exec).copy_to_device(storage.allocate(array, Index(host.size())),
                                                      host.data(), host.size() * sizeof(host[0]));
  };
  upload(Array::row_map, std::vector<typename Traits::Offset>(a.row_map.begin(), a.row_map.end()));
  upload(Array::entries, std::vector<typename Traits::Ordinal>(a.entries.begin(), a.entries.end()));
  upload(Array::values, values_as<typename Traits::Scalar>(a.values));
  return storage.matrix(a.num_rows, a.num_cols);
}

template <class Traits>
Codec describe(const std::string& name) {
  using Scalar = typename Traits::Scalar;
  Codec codec{name};
  codec.complex = !std::is_arithmetic_v<Scalar>;
  codec.single = sizeof(Scalar) == sizeof(float) * (codec.complex ? 2 : 1);
  codec.wide_offsets = sizeof(typename Traits::Offset) == sizeof(Index);
  codec.wide_ordinals = sizeof(typename Traits::Ordinal) == sizeof(Index);
  codec.name.append(codec.complex ? "_complex" : "").append(codec.single ? "_float" : "_double");
  codec.name.append(codec.wide_offsets ? "_64" : "_32").append(codec.wide_ordinals ? "_64" : "_32");
  return codec;
}

template <class Matrix>
Codec public_codec(const std::string& name = MatrixTraits<Matrix>::Space::name()) {
  Codec codec = describe<MatrixTraits<Matrix>>(name);
  codec.reader = [](const std::string& path, const ReadOptions& options) {
    return to_host(read_matrix_market<Matrix>(path, options));
  };
  codec.writer = [](const std::string& path, const HostMatrix& a, const WriteOptions& options) {
    write_matrix_market(path, from_host<Matrix>(a), options);
  };
  return codec;
}

using Host = Kokkos::DefaultHostExecutionSpace;
using First = MatrixTraits<std::tuple_element_t<0, std::tuple<WEFT_SHIPPED_MATRICES>>>;
using HostCsr = CsrMatrix<First::Scalar, Host, First::Offset, First::Ordinal>;

Codec pretend_device_codec() {
  using Precompiled = detail::MatrixMarketFor<HostCsr>;
  Codec codec = describe<First>("PretendDevice");
  codec.reader = [](const std::string& path, const ReadOptions& options) {
    detail::TextInput input(path);
    MatrixMarketHeader header = detail::read_header(input);
    const Host exec;
    detail::ViewStorage<HostCsr, Host> storage(exec);
    Precompiled::read(PretendDevice(), input, header, options, storage, nullptr);
    if (options.transpose) std::swap(header.num_rows, header.num_cols);
    return to_host(storage.matrix(header.num_rows, header.num_cols));
  };
  codec.writer = [](const std::string& path, const HostMatrix& a, const WriteOptions& options) {
    detail::OutputFile output(path);
    Precompiled::write(PretendDevice(), output,
                       detail::raw<Host>(from_host<HostCsr>(a), "test", "A"), options);
  };
  return codec;
}

template <class... Matrices>
std::vector<Codec> make_codecs() {
  std::vector<Codec> all = {public_codec<Matrices>()..., pretend_device_codec()};
#if defined(WEFT_HAS_DOUBLE) && defined(WEFT_HAS_32_32)
  all.push_back(public_codec<CrsMatrix<int>>("CrsMatrix"));
#endif
#if defined(WEFT_HAS_DOUBLE) && defined(WEFT_HAS_64_32)
  all.push_back(public_codec<CrsMatrix<std::size_t>>("CrsMatrix"));
#endif
  return all;
}

TEST(Reader, GivesTheHeaderBeforeTheEntries) {
  const Scratch scratch;
  MatrixMarketReader reader(scratch.file(banner("coordinate integer symmetric") + "%\n3 3 2\nx"));
  EXPECT_EQ(reader.header().form(), "matrix coordinate integer symmetric");
  EXPECT_EQ(reader.header().num_rows, 3);
  EXPECT_EQ(reader.header().listed_entries, 2);
  EXPECT_EQ(reader.header().max_nnz(), 4);
  EXPECT_TRUE(throws(ErrorCode::malformed_file, {"weft::read_matrix_market", "line 4"},
                     [&] { reader.read<HostCsr>(Host()); }));
}

TEST(Reader, GivesAMatrixAndItsTransposeFromItsOnePass) {
  const Scratch scratch;
  MatrixMarketReader reader(scratch.file(banner() + "2 3 2\n1 3 5\n2 1 7\n"));
  const auto [a, a_transposed] = reader.read_with_transpose<HostCsr>(Host());
  EXPECT_EQ(to_host(a), from_dense({{0, 0, 5}, {7, 0, 0}}));
  EXPECT_EQ(to_host(a_transposed), transposed(to_host(a)));
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, {"used"}, [&] { reader.read<HostCsr>(Host()); }));
}

TEST(Writer, ChangesNothingUntilItWritesItsOneMatrix) {
  const Scratch scratch;
  const std::string path = scratch.file("old");
  { const MatrixMarketWriter unused(path); }
  MatrixMarketWriter writer(path);
  EXPECT_EQ(contents(path), "old");
  writer.write(Host(), HostCsr());
  EXPECT_TRUE(contents(path).ends_with("general\n0 0 0\n"));
  EXPECT_TRUE(
      throws(ErrorCode::invalid_argument, {"used"}, [&] { writer.write(Host(), HostCsr()); }));
  EXPECT_EQ(scratch.names(), std::set<std::string>{"a.mtx"});
}

TEST(Writer, RefusesAMalformedMatrix) {
  const Scratch scratch;
  const std::string path = scratch.file("old");
  HostMatrix a = identity(3);
  a.entries[1] = 3;
  EXPECT_TRUE(throws(ErrorCode::malformed_matrix, {"weft::write_matrix_market"},
                     [&] { write_matrix_market(Host(), path, from_host<HostCsr>(a)); }));
  EXPECT_EQ(contents(path), "old");
}

}  // namespace

const std::vector<Codec>& codecs() {
  static const std::vector<Codec> all = make_codecs<WEFT_SHIPPED_MATRICES>();
  return all;
}

}  // namespace weft::test
