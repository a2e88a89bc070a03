#include <weft/io/output_file.hpp>

#include <weft/io/system_error.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <charconv>
#include <filesystem>
#include <random>
#include <utility>
#include <vector>

namespace weft::detail {
namespace {

namespace fs = std::filesystem;

constexpr mode_t new_file_mode = 0666;
constexpr mode_t private_mode = 0600;

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

/// The number in /dev/fd/N, under any of that folder's names; -1 for other paths.
int descriptor_named(const fs::path& path) {
  std::error_code error;
  const fs::path folder = fs::canonical(folder_of(path), error);
  int descriptor = -1;
  if (!error && folder == fs::canonical("/dev/fd", error)) {
    const std::string number = path.filename();
    std::from_chars(number.data(), number.data() + number.size(), descriptor);
  }
  return descriptor;
}

/// Follows links, even to a file that does not exist yet, but not through an open descriptor:
/// /dev/stdout means the stream, not the file that the shell has pointed it to.
fs::path follow_links(const std::string& name) {
  constexpr int max_links = 40;
  fs::path path = name;
  for (int links = 0; links < max_links; ++links) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link || descriptor_named(path) >= 0) return path;
    path = path.parent_path() / next;
  }
  throw_system_error("write", name, ELOOP);
}

std::string path_of(int descriptor) {
  return "/proc/self/fd/" + std::to_string(descriptor);
}

/// Without its access list, a file's group would get the rights of the list's most trusted user.
void copy_access_list([[maybe_unused]] const std::string& from, [[maybe_unused]] int to) {
#ifdef __linux__
  const char* const attribute = "system.posix_acl_access";
  std::vector<char> list(std::size_t(1) << 16);
  const ssize_t size = getxattr(from.c_str(), attribute, list.data(), list.size());
  if (size > 0) {
    fsetxattr(to, attribute, list.data(), std::size_t(size), 0);
  } else {
    fremovexattr(to, attribute);
  }
#endif
}

}  // namespace

OutputFile::OutputFile(const std::string& path) : name_(path == "-" ? "standard output" : path) {
  const fs::path target = path == "-" ? fs::path() : follow_links(path);
  stream_ = path == "-" ? STDOUT_FILENO : descriptor_named(target);
  struct stat status {};
  if (stream_ >= 0) {
    descriptor_ = fcntl(stream_, F_DUPFD_CLOEXEC, 0);
  } else if (stat(path.c_str(), &status) == 0 ? S_ISREG(status.st_mode)
                                              : errno == ENOENT && target.has_filename()) {
    target_ = target;
    open_draft();
  } else {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  }
  if (descriptor_ < 0) throw_system_error("write", name_);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!draft_.empty()) unlink(draft_.c_str());
}

template <class Create>
void OutputFile::name_draft(Create create) {
  for (std::random_device random; draft_.empty();) {
    const fs::path draft = folder_of(target_) / (".weft-" + std::to_string(random()) + ".part");
    if (create(draft.c_str())) {
      draft_ = draft;
    } else if (errno != EEXIST) {
      throw_system_error("create a file in the folder of", name_);
    }
  }
}

void OutputFile::open_draft() {
  // A rename would get past a file's own protection.
  const bool replaces = faccessat(AT_FDCWD, target_.c_str(), W_OK, AT_EACCESS) == 0;
  if (!replaces && errno != ENOENT) throw_system_error("write", name_);
  const mode_t mode = replaces ? private_mode : new_file_mode;
#ifdef O_TMPFILE
  // A draft without a name leaves nothing behind, however the process ends.
  descriptor_ = open(folder_of(target_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  if (descriptor_ >= 0) {
    if (access(path_of(descriptor_).c_str(), F_OK) == 0) return;
    close(descriptor_);
  }
#endif
  name_draft([&](const char* draft) {
    descriptor_ = open(draft, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
    return descriptor_ >= 0;
  });
}

void OutputFile::claim() {
  if (std::exchange(claimed_, true)) {
    throw Error(ErrorCode::invalid_argument,
                "this writer has been used; open " + name_ + " with a new one");
  }
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(std::size_t(count));
    } else if (errno != EINTR) {
      throw_system_error("write", name_);
    }
  }
}

bool OutputFile::copy_permissions() const {
  struct stat old {};
  if (stat(target_.c_str(), &old) != 0) return false;
  // Only root may give a file away, and only a member may keep its group. Another group must not
  // inherit the old one's rights.
  const bool same_group = fchown(descriptor_, old.st_uid, old.st_gid) == 0 ||
                          fchown(descriptor_, uid_t(-1), old.st_gid) == 0;
  copy_access_list(target_, descriptor_);
  const mode_t others_as_group = (old.st_mode & S_IRWXO) << 3U;
  const mode_t group = same_group ? S_IRWXG : others_as_group;
  // This fails only on file systems that have no permissions to keep.
  fchmod(descriptor_, old.st_mode & (S_IRWXU | group | S_IRWXO));
  return true;
}

void OutputFile::commit() {
  if (!target_.empty()) {
    // The old content is given up only for content that is on the disk.
    if (copy_permissions() && fsync(descriptor_) != 0) throw_system_error("write", name_);
    name_draft([&](const char* draft) {
      return linkat(AT_FDCWD, path_of(descriptor_).c_str(), AT_FDCWD, draft, AT_SYMLINK_FOLLOW) ==
             0;
    });
  }
  if (close(std::exchange(descriptor_, -1)) != 0) throw_system_error("write", name_);
  if (target_.empty()) return;
  if (rename(draft_.c_str(), target_.c_str()) != 0) throw_system_error("replace", name_);
  draft_.clear();
}

}  // namespace weft::detail
