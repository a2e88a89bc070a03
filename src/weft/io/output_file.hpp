// An output that replaces a file only once it is whole.
#pragma once

#include <string>
#include <string_view>

namespace weft::detail {

/// A regular file is written as a draft in its folder, which commit() renames over it. Symbolic
/// links are followed, and the old file's permissions are kept. What cannot be replaced ("-",
/// /dev/stdout, a pipe, a device) is written directly.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Drops a draft that was not committed.
  ~OutputFile();

  const std::string& name() const { return name_; }
  bool is_standard_output() const { return stream_ == 1; }

  /// Throws if it has been called before: what has been written cannot be taken back.
  void claim();
  void write(std::string_view bytes);
  void commit();

 private:
  void open_draft();
  /// Gives the draft a name by calling `create` with unused ones until it returns true.
  template <class Create>
  void name_draft(Create create);
  /// False if there is no old file.
  bool copy_permissions() const;

  std::string name_;
  std::string target_;  // Empty for a direct output.
  std::string draft_;   // Empty while the draft has no name.
  int stream_ = -1;     // The open descriptor that the path names, if it names one.
  int descriptor_ = -1;
  bool claimed_ = false;
};

}  // namespace weft::detail
