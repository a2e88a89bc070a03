// Files that must be refused, with their line and cause.
#include <io/codec.hpp>
#include <support/environment.hpp>
#include <support/generators.hpp>

#include <sys/resource.h>

namespace weft::test {
namespace {

class Refuse : public CodecTest {
 protected:
  testing::AssertionResult refuses(const std::string& text, Index line, const std::string& cause,
                                   ErrorCode code = ErrorCode::malformed_file) const {
    return throws(code, {"a.mtx, line " + std::to_string(line) + ": ", cause},
                  [&] { read_text(text); });
  }
};
WEFT_RUN_ON_CODECS(Refuse);

TEST_P(Refuse, ABadHeader) {
  EXPECT_TRUE(refuses("", 1, "empty"));
  EXPECT_TRUE(refuses("2 2 1\n1 1 1\n", 1, "banner"));
  EXPECT_TRUE(refuses(std::string("\xFF\xFE%\0%\0M\0", 8), 1, "UTF-8"));
  EXPECT_TRUE(refuses(banner("coordinate real"), 1, "symmetry is missing"));
  EXPECT_TRUE(refuses(banner("sparse real general"), 1, "coordinate, array"));
  EXPECT_TRUE(refuses(banner("array pattern general"), 1, "pattern"));
  EXPECT_TRUE(refuses(banner() + "% note\n", 2, "sizes"));
  EXPECT_TRUE(refuses(banner() + "2 2\n", 2, "number of entries"));
  EXPECT_TRUE(refuses(banner() + "2 -2 0\n", 2, "negative"));
  EXPECT_TRUE(refuses(banner("array real general") + "2 2 4\n", 2, "'4' follows"));
  EXPECT_TRUE(refuses(banner("coordinate real symmetric") + "2 3 0\n", 2, "square"));
}

TEST_P(Refuse, ABadEntry) {
  const std::vector<std::pair<std::string, std::string>> entries = {
      {"0 1 1", "start at 1"},      {"1 4 1", "at most 3"},
      {"3 1 1", "at most 2"},       {"-1 1 1", "negative"},
      {"1.5 1 1", "whole"},         {"18446744073709551617 1 1", "digits"},
      {"1", "before the column"},   {"1 1", "before the value"},
      {"1 1 1,5", "decimal point"}, {"1,1,1", "spaces"},
      {"1 1 1.5x", "not a number"}, {"1 1 +-1", "not a number"},
      {"1 1 1e", "not a number"},   {"1\u00A01 1", "no-break space"},
      {"1 1 1e999", "too large"},   {"1 1 1 2", "follows the value"},
      {"1 1 \x1b[2J", "'\\x1b[2J'"}};
  for (const auto& [entry, cause] : entries) {
    EXPECT_TRUE(refuses(banner() + "2 3 2\n2 2 1\n\n" + entry, 5, cause)) << entry;
  }
  EXPECT_TRUE(refuses(banner("coordinate pattern general") + "1 1 1\n1 1 7", 3, "'7' follows"));
  EXPECT_TRUE(refuses(banner("coordinate integer general") + "1 1 1\n1 1 1.5", 3, "not whole"));
  if (codec().single) {
    EXPECT_TRUE(refuses(banner() + "1 1 1\n1 1 1e39", 3, "read it as double"));
  }
}

TEST_P(Refuse, BothTrianglesUnderASymmetricBanner) {
  EXPECT_TRUE(refuses(banner("coordinate real symmetric") + "2 2 3\n1 1 1\n1 2 5\n2 1 5\n", 5,
                      "declare the matrix general"));
}

TEST_P(Refuse, TooFewOrTooManyEntries) {
  EXPECT_TRUE(refuses(banner() + "2 2 3\n1 1 1\n2 2 1\n", 4, "after 2 entries"));
  EXPECT_TRUE(refuses(banner() + "2 2 1\n\n1 1 1\n%\n2 2 1\n\nx\n", 6, "too many"));
  EXPECT_TRUE(refuses(banner("array real general") + "1 1\n1\n2\n", 4, "too many"));
}

TEST_P(Refuse, AHeaderThatPromisesMoreThanMemoryHolds) {
  const std::string entries = banner() + "9 9 1000000000000\n1 1 1\n";
  EXPECT_TRUE(codec().wide_offsets ? refuses(entries, 3, "1,000,000,000,000")
                                   : refuses(entries, 2, "64-bit", ErrorCode::index_overflow));
  EXPECT_TRUE(refuses(banner() + "2000000000 2000000000 2000000000\n1 1 1\n", 3, "after 1 entry"));
  EXPECT_TRUE(refuses(banner("array real general") + "9000000000 9000000000\n", 2, "memory",
                      ErrorCode::index_overflow));
  EXPECT_TRUE(
      refuses(banner() + "100000000000000000 1 0\n", 2,
              codec().wide_ordinals ? "does not fit in memory" : "64-bit ordinals",
              codec().wide_ordinals ? ErrorCode::out_of_memory : ErrorCode::index_overflow));
}

TEST_P(Refuse, LargePromisesUnderACapOnMemory) {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlimit usual{};
  getrlimit(RLIMIT_AS, &usual);
  const rlimit capped{pages * sysconf(_SC_PAGESIZE) + (rlim_t(1) << 30), usual.rlim_max};
  if (pages == 0 || setrlimit(RLIMIT_AS, &capped) != 0) GTEST_SKIP() << "No cap can be set";
  EXPECT_TRUE(refuses(banner() + "2000000000 1 0\n", 2, "does not fit", ErrorCode::out_of_memory));
  EXPECT_TRUE(refuses(banner() + "9 9 2000000000\n1 1 1\n", 3, "after 1 entry"));
  EXPECT_TRUE(refuses(banner("array real general") + "40000 40000\n1\n", 3, "after 1 entry"));
  setrlimit(RLIMIT_AS, &usual);
}

TEST_P(Refuse, ALineWithoutEnd) {
  EXPECT_TRUE(
      throws(ErrorCode::malformed_file, {"line 1", "longer"}, [&] { codec().read("/dev/zero"); }));
}

TEST_P(Refuse, TheFirstFaultOfALargeFileAtItsLine) {
  // Each padding puts the end of a block at another place in a line, one of them inside a CRLF.
  const std::string entry = "1 1 1\r\n";
  std::string entries;
  for (int k = 0; k < 50'000; ++k) entries += entry;
  for (std::size_t padding = 0; padding < entry.size(); ++padding) {
    std::string text = banner() + std::string(padding, ' ') + "1 1 900000\r\n";
    text.append(entries).append("%\r\n").append(entries).append("1 1 first\r\n");
    text.append(entries).append("1 1 second\r\n");
    EXPECT_TRUE(refuses(text, 100'004, "'first'"));
  }
}

TEST_P(Refuse, DamagedGzip) {
  const std::string path = scratch().path("whole.gz");
  codec().write(path, Generator(1).uniform(300, 300, 5, 9));
  std::string bytes = contents(path);
  for (const std::size_t length : {std::size_t(12), bytes.size() / 2, bytes.size() - 1}) {
    EXPECT_TRUE(throws(ErrorCode::malformed_file, {"gzip", "cut short"},
                       [&] { read_text(bytes.substr(0, length)); }));
  }
  bytes[bytes.size() - 6] ^= 1;  // In the checksum.
  EXPECT_TRUE(throws(ErrorCode::malformed_file, {"gzip", "damaged"}, [&] { read_text(bytes); }));
}

TEST_P(Refuse, WhatIsNotAFile) {
  EXPECT_TRUE(throws(ErrorCode::io_failure, {"absent.mtx", "No such file"},
                     [&] { codec().read(scratch().path("absent.mtx")); }));
  EXPECT_TRUE(
      throws(ErrorCode::io_failure, {"directory"}, [&] { codec().read(scratch().path()); }));
}

TEST_P(Refuse, OrReadValidCsrFromRandomlyEditedFiles) {
  const std::string alphabet("0123 \n\r\t%.-+ed,\0", 16);
  Generator random(2);
  for (int round = 0; round < rounds(300); ++round) {
    std::string body = round % 2 == 0 ? "3 3 3\n1 1 1.5\n3 2 -2e1\n3 1 4\n" : "2 2\n1.5\n2\n3\n";
    for (Index edits = random.between(1, 3); edits > 0; --edits) {
      body.replace(random.between(0, Index(body.size()) - 1), random.between(0, 1),
                   random.between(0, 1), alphabet[random.between(0, Index(alphabet.size()) - 1)]);
    }
    const char* form = round % 2 == 0 ? "coordinate real general" : "array real symmetric";
    try {
      EXPECT_TRUE(is_sorted_csr(read_text(banner(form) + body))) << body;
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::malformed_file) << error.what();
    }
  }
}

}  // namespace
}  // namespace weft::test
