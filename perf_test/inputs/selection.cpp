#include "inputs/selection.hpp"

#include <gallery/cases.hpp>

#include <algorithm>
#include <filesystem>

namespace bench {
namespace {

namespace fs = std::filesystem;

fs::path without_gz(const fs::path& path) {
  return path.extension() == ".gz" ? path.stem() : path.filename();
}

Source file_source(const fs::path& path, const Published& published) {
  const std::string name = without_gz(path).stem().string();
  const auto listed = published.find(name);
  return {name, listed == published.end() ? "files" : listed->second.group(),
          fs::absolute(path).lexically_normal().string()};
}

std::vector<Source> folder_sources(const fs::path& folder, const Published& published) {
  std::vector<Source> sources;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (without_gz(entry.path()).extension() == ".mtx") {
      sources.push_back(file_source(entry.path(), published));
    }
  }
  if (sources.empty()) throw std::runtime_error(folder.string() + " holds no .mtx or .mtx.gz file");
  std::ranges::sort(sources, {}, &Source::path);
  return sources;
}

}  // namespace

std::vector<Source> select_cases(const Settings& settings, const Published& published) {
  std::vector<Source> known;
  for (const auto& generated : weft::gallery::cases()) {
    known.push_back({std::string(generated.name), std::string(to_string(generated.group)), ""});
  }
  if (!settings.matrices.empty()) {
    std::ranges::move(folder_sources(settings.matrices, published), std::back_inserter(known));
  }

  const auto sources_for = [&](const std::string& word) {
    std::vector<Source> sources;
    std::ranges::copy_if(known, std::back_inserter(sources), [&](const Source& source) {
      return word == "all" || word == source.name || word == source.group ||
             (word == "files" && !source.path.empty());
    });
    if (!sources.empty()) return sources;
    if (fs::is_directory(word)) return folder_sources(word, published);
    if (fs::exists(word)) return std::vector{file_source(word, published)};
    throw std::runtime_error("'" + word +
                             "' is no case, group, file or folder; --list shows the generated "
                             "cases, and --matrices adds files");
  };

  std::vector<Source> chosen;
  for (const std::string& word : settings.cases) {
    for (const Source& source : sources_for(word)) {
      const auto same = [&](const Source& other) {
        return other.name == source.name && other.path == source.path;
      };
      if (std::ranges::none_of(chosen, same)) chosen.push_back(source);
    }
  }
  return chosen;
}

HostProblem load(const Source& source, const Settings& settings) {
  if (!source.path.empty()) return read_problem(source.path, settings.types);
  const auto problem = weft::gallery::generate(source.name, settings.size);
  return {{problem.a, nullptr}, {problem.b, nullptr}};
}

}  // namespace bench
