// Where an output goes, and what becomes of the file that was there.
#include <support/compare.hpp>
#include <support/scratch.hpp>
#include <weft/io/output_file.hpp>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>

namespace weft::test {
namespace {

namespace fs = std::filesystem;
using Names = std::set<std::string>;

void put(const std::string& path, const std::string& text = "new") {
  detail::OutputFile output(path);
  output.write(text);
  output.commit();
}

TEST(Output, KeepsAnOldFilesPermissionsAndGivesANewOneTheUsual) {
  const Scratch scratch;
  const std::string path = scratch.file("old and longer");
  put(scratch.path("fresh"));
  EXPECT_EQ(fs::status(scratch.path("fresh")).permissions(), fs::status(path).permissions());
  fs::permissions(path, fs::perms(0640));
  put(path);
  EXPECT_EQ(contents(path), "new");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms(0640));
  EXPECT_EQ(scratch.names(), (Names{"a.mtx", "fresh"}));
}

TEST(Output, KeepsTheOwnerOrRespectsAReadOnlyFile) {
  const Scratch scratch;
  const std::string path = scratch.file("old");
  fs::permissions(path, fs::perms(0444));
  if (geteuid() != 0) {
    EXPECT_TRUE(throws(ErrorCode::io_failure, {path, "Permission denied"}, [&] { put(path); }));
    EXPECT_EQ(contents(path), "old");
    return;
  }
  if (chown(path.c_str(), 12, 34) != 0) GTEST_SKIP() << "there is no other user";
  put(path);
  struct stat status {};
  ASSERT_EQ(stat(path.c_str(), &status), 0);
  EXPECT_EQ(std::pair(status.st_uid, status.st_gid), std::pair(12U, 34U));
}

TEST(Output, GoesThroughLinksEvenToAFileThatIsNotThereYet) {
  const Scratch scratch;
  fs::create_directory(scratch.path("folder"));
  fs::create_symlink("folder/inner", scratch.path("outer"));
  fs::create_symlink("../target", scratch.path("folder/inner"));
  for (const char* text : {"first", "second"}) {
    put(scratch.path("outer"), text);
    EXPECT_EQ(contents(scratch.path("target")), text);
    EXPECT_TRUE(fs::is_symlink(scratch.path("outer")));
  }
}

TEST(Output, GoesStraightIntoAPipe) {
  const Scratch scratch;
  const std::string path = scratch.path("pipe");
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  const int reader = open(path.c_str(), O_RDONLY | O_NONBLOCK);
  put(path);
  std::string received(3, ' ');
  EXPECT_EQ(read(reader, received.data(), received.size()), 3);
  close(reader);
  EXPECT_EQ(received, "new");
  EXPECT_TRUE(fs::is_fifo(path));
}

TEST(Output, AddsToAnOpenDescriptorAndDoesNotReplaceItsFile) {
  const Scratch scratch;
  const std::string path = scratch.file("old ");
  const int descriptor = open(path.c_str(), O_WRONLY | O_APPEND);
  put("/dev/fd/" + std::to_string(descriptor));
  EXPECT_EQ(close(descriptor), 0);
  EXPECT_EQ(contents(path), "old new");
}

TEST(Output, LeavesTheOldFileWhenSpaceRunsOut) {
  const Scratch scratch;
  const std::string path = scratch.file("old");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{100, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const auto refused =
      throws(ErrorCode::io_failure, {path}, [&] { put(path, std::string(200, 'x')); });
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_TRUE(refused);
  EXPECT_EQ(contents(path), "old");
  EXPECT_EQ(scratch.names(), Names{"a.mtx"});
}

TEST(Output, NamesWhyItCannotBeOpened) {
  const Scratch scratch;
  fs::create_symlink("loop", scratch.path("loop"));
  const auto refuses = [](const std::string& path, const std::string& cause) {
    return throws(ErrorCode::io_failure, {path, cause}, [&] { detail::OutputFile output(path); });
  };
  EXPECT_TRUE(refuses(scratch.path("absent/a.mtx"), "No such file"));
  EXPECT_TRUE(refuses(scratch.path(), "directory"));
  EXPECT_TRUE(refuses(scratch.path("loop"), ""));
  EXPECT_TRUE(refuses("", "No such file"));
}

}  // namespace
}  // namespace weft::test
