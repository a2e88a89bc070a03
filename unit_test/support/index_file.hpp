// The INDEX.tsv of a data folder: a row of column names, then a row for each file.
#pragma once

#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace weft::test {

using Record = std::map<std::string, std::string>;

inline std::vector<Record> read_index(const std::string& path) {
  std::ifstream file(path);
  std::string header;
  std::getline(file, header);
  std::vector<Record> records;
  for (std::string line; std::getline(file, line);) {
    std::istringstream names(header);
    std::istringstream fields(line);
    Record& record = records.emplace_back();
    for (std::string name; std::getline(names, name, '\t');) {
      std::getline(fields, record[name], '\t');
    }
  }
  return records;
}

}  // namespace weft::test
