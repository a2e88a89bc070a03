#include <trilinos/distribution.hpp>

#include <Tpetra_Core.hpp>

#include <mpi.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace weft::test {
namespace {

using Global = Matrix::global_ordinal_type;

std::size_t sent = 0;

void count_sent(int count, MPI_Datatype type) {
  int size = 0;
  MPI_Type_size(type, &size);
  sent += std::size_t(count) * std::size_t(size);
}

Map map_of(const std::vector<Global>& ids) {
  return Teuchos::rcp(new Matrix::map_type(Teuchos::OrdinalTraits<Tpetra::global_size_t>::invalid(),
                                           ids.data(), int(ids.size()), 0,
                                           Tpetra::getDefaultComm()));
}

std::vector<Global> all_ids(Index size) {
  std::vector<Global> ids(size);
  std::iota(ids.begin(), ids.end(), 0);
  return ids;
}

}  // namespace

int rank() {
  return Tpetra::getDefaultComm()->getRank();
}

int num_ranks() {
  return Tpetra::getDefaultComm()->getSize();
}

std::size_t bytes_sent() {
  return sent;
}

Map make_map(Layout layout, Index size) {
  if (layout == Layout::blocks) {
    return Teuchos::rcp(new Matrix::map_type(size, 0, Tpetra::getDefaultComm()));
  }
  std::vector<Global> ids = all_ids(size), mine;
  std::mt19937 random(size);
  if (layout == Layout::scrambled) std::shuffle(ids.begin(), ids.end(), random);
  const int ranks = num_ranks();
  for (const Global id : ids) {
    int owner = ranks - 1;
    if (layout == Layout::cyclic) owner = int(id % ranks);
    if (layout == Layout::scrambled) owner = int(random() % ranks);
    if (layout == Layout::odd_ranks && ranks > 1) owner = int(id * (ranks / 2) / size) * 2 + 1;
    if (owner == rank()) mine.push_back(id);
  }
  return map_of(mine);
}

Distributed distribute(const HostMatrix& a, const Map& range, const Map& domain, Storage storage) {
  const bool shared = storage == Storage::shared_rows;
  const Map rows = shared ? map_of(all_ids(a.num_rows)) : range;
  std::vector<Global> columns = all_ids(a.num_cols);
  std::reverse(columns.begin(), columns.end());
  const Distributed A = Teuchos::rcp(storage == Storage::backward_columns
                                         ? new Matrix(rows, map_of(columns), columns.size())
                                         : new Matrix(rows, columns.size()));
  for (const Global row : rows->getLocalElementList()) {
    for (Index k = a.row_map[row]; k < a.row_map[row + 1]; ++k) {
      if (shared && k % num_ranks() != rank()) continue;
      const Global column = a.entries[k];
      const double value = a.values[k].real();
      A->insertGlobalValues(row, 1, &value, &column);
    }
  }
  A->fillComplete(domain, range);
  return A;
}

HostMatrix gather(const Matrix& A) {
  const auto num_rows = Index(A.getRangeMap()->getGlobalNumElements());
  const auto num_cols = Index(A.getDomainMap()->getGlobalNumElements());
  // Dense, with a count of entries beside each value.
  std::vector<double> mine(2 * num_rows * num_cols + 1), all(mine.size());
  const auto a = A.getLocalMatrixHost();
  for (int i = 0; i < a.numRows(); ++i) {
    const Index row = A.getRowMap()->getGlobalElement(i);
    for (auto k = a.graph.row_map(i); k < a.graph.row_map(i + 1); ++k) {
      const Index place = row * num_cols + A.getColMap()->getGlobalElement(a.graph.entries(k));
      mine[2 * place] += 1;
      mine[2 * place + 1] += a.values(k);
    }
  }
  Teuchos::reduceAll(*A.getComm(), Teuchos::REDUCE_SUM, int(all.size()), mine.data(), all.data());
  std::vector<Row> rows(num_rows);
  for (Index place = 0; place < num_rows * num_cols; ++place) {
    if (all[2 * place] > 0)
      rows[place / num_cols].push_back({place % num_cols, all[2 * place + 1]});
  }
  return from_rows(num_cols, rows);
}

testing::AssertionResult is_finished(const Matrix& C, const Map& range, const Map& domain) {
  const HostMatrix c = gather(C);
  const bool on_maps = C.isFillComplete() && C.getRowMap()->isSameAs(*range) &&
                       C.getRangeMap()->isSameAs(*range) && C.getDomainMap()->isSameAs(*domain);
  if (!on_maps) return testing::AssertionFailure() << "it is not fill complete on its maps";

  Tpetra::Vector<double> x(domain), y(range);
  for (const Global id : domain->getLocalElementList()) x.replaceGlobalValue(id, double(id + 1));
  C.apply(x, y);
  if (Index(C.getGlobalNumEntries()) != c.nnz()) {
    return testing::AssertionFailure() << "it counts " << C.getGlobalNumEntries() << " entries";
  }
  const auto results = y.getData();
  const auto graph = C.getLocalMatrixHost().graph;
  for (int i = 0; i < results.size(); ++i) {
    const Index row = range->getGlobalElement(i);
    double expected = 0;
    for (const Entry& entry : c.row(row)) expected += entry.value.real() * double(entry.column + 1);
    const int* columns = graph.entries.data();
    if (results[i] != expected ||
        !std::is_sorted(columns + graph.row_map(i), columns + graph.row_map(i + 1))) {
      return testing::AssertionFailure() << "row " << row << " is unsorted or applies wrongly";
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace weft::test

// MPI's profiling interface lets a program stand in for its calls.
int MPI_Send(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) {
  weft::test::count_sent(count, datatype);
  return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

int MPI_Isend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request* request) {
  weft::test::count_sent(count, datatype);
  return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const Tpetra::ScopeGuard tpetra(&argc, &argv);
  return RUN_ALL_TESTS();
}
